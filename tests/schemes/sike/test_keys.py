"""Keys that are damaged, of the other round or of another format, on each way in."""

import base64

import pytest
from support import nist
from support.cases import SMALL_PRIME, bad_public_keys, bad_secret_keys, slow
from support.transcript import talk, upper

from litesike.drivers import CommandError, KeyEncapsulation, LiteSikeError, Target
from litesike.schemes.sike import fields, model, validity
from litesike.schemes.sike.params import ALL_SETS, COMPRESSED, SETS, parameter_set

P434, P503, P503_R1 = (SETS[f"SIKE{name}"] for name in ("p434", "p503", "p503-r1"))
RECORD = nist.record(P434).results
ON_CONSOLES = [
    ("portable", "SIKEp434"),
    ("portable", "SIKEp434_compressed"),
    ("engine", SMALL_PRIME),
    *(slow("portable", name) for name in ALL_SETS if "p434" not in name),
    *(slow(backend, "SIKEp434") for backend in ("engine", "cortex-m4")),
]


def lines(**values):
    return "".join(f"{name} = {value.hex()}\n" for name, value in values.items()).encode()


@pytest.mark.parametrize(("backend", "name"), ON_CONSOLES)
def test_a_console_refuses_bad_keys_and_keeps_its_values(backend, name):
    params = parameter_set(name)
    _, sk, ct, ss = nist.record(params).results.values()
    with Target(backend=backend).connect(params) as console:
        console.use(params)
        console.assign("sk", sk)
        console.assign("ct", ct)
        for key in bad_secret_keys(params).values():
            with pytest.raises(CommandError, match="sk does not match its public part"):
                console.assign("sk", key)
        for key in bad_public_keys(params).values():
            console.assign("pk", key)
            with pytest.raises(CommandError, match="pk is no valid public key"):
                console.request("encaps")
        assert console.request("decaps")["ss"] == upper(ss)


def test_the_model_refuses_them_too():
    for key in bad_secret_keys(P434).values():
        with pytest.raises(LiteSikeError, match="sk does not match"):
            model.decaps(P434, key, RECORD["ct"])
    for key in bad_public_keys(P434).values():
        with pytest.raises(LiteSikeError, match="pk is no valid SIKEp434 public key"):
            model.encaps(P434, key, bytes(16))


@pytest.mark.parametrize("case", bad_secret_keys(P434))
def test_decaps_refuses_a_bad_secret_key_and_writes_nothing(cli, native, tmp_path, case):
    outcome = cli("decaps --ss ss", stdin=lines(sk=bad_secret_keys(P434)[case], ct=RECORD["ct"]))
    assert (outcome.status, outcome.out, [*tmp_path.iterdir()]) == (1, "", [])
    assert ("sk is damaged" if case == "its last byte" else "sk does not match") in outcome.err


def test_python_checks_a_secret_key_once_when_it_comes_in(native):
    with pytest.raises(LiteSikeError, match="sk does not match"):
        KeyEncapsulation("SIKEp434", bad_secret_keys(P434)["a bit of the scalar"])
    native.calls.clear()
    with KeyEncapsulation("SIKEp434", RECORD["sk"]) as kem:
        assert native.calls == ["check"]
        with pytest.raises(LiteSikeError, match="no basis"):
            kem.encap_secret(bytes(330))
        kem.encap_secret(nist.record(P434, 1).results["pk"])
        assert kem.decap_secret(RECORD["ct"]) == kem.decap_secret(RECORD["ct"]) == RECORD["ss"]
    assert native.calls.count("check") == 1


def test_a_key_is_not_taken_if_its_check_faults(native):
    native.fail("check", "the engine stopped")
    refused, shown = talk(native, f"sk = {RECORD['sk'].hex()}", "show sk")
    assert refused == "the engine stopped" and shown.startswith("no sk yet")


@pytest.mark.parametrize("name", ["SIKEp503-r1", "SIKEp503", slow("SIKEp751-r1"), slow("SIKEp964-r1")])
def test_the_commands_find_a_keys_round(cli, name):
    params = SETS[name]
    pk, sk, ct, ss = nist.record(params).results.values()
    assert cli("decaps --backend portable", stdin=lines(sk=sk, ct=ct)).out == f"ss = {upper(ss)}\n"
    sent = cli("encaps --backend portable", stdin=pk).out.split()
    assert upper(model.decaps(params, sk, bytes.fromhex(sent[2]))) == sent[5]


@pytest.mark.parametrize(("own", "other"), [(P503_R1, P503), (P503, P503_R1)], ids=["round 1", "round 3"])
def test_a_key_that_contradicts_the_set_is_refused_with_its_own(cli, native, own, other):
    record, cause = nist.record(own).results, f"is of round {own.round}, so its set is {own.name}, not"
    for command, field in (("encaps", "pk"), ("decaps", "sk")):
        outcome = cli(f"{command} --set {other.name}", stdin=lines(**record))
        assert (outcome.status, outcome.out) == (1, "") and f"{field} {cause}" in outcome.err
    with pytest.raises(LiteSikeError, match=cause):
        KeyEncapsulation(other.name, record["sk"])


def test_a_basis_that_no_isogeny_gave_is_no_key():
    """Anyone could compute a secret that was sent to the starting curve's own basis."""
    basis = b"".join(part.to_bytes(P434.fp_bytes, "little") for x in P434.basis2 for part in x)
    assert "Weil pairing" in validity.flaw(P434, basis)


FORMS = {"raw": bytes, "hex": lambda value: value.hex().encode(), "base64": base64.b64encode}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("line", "value", "cause"),
    [
        ("decaps --ct ct", RECORD["sk"][:44], "lacks its public key"),
        ("decaps --ct ct", RECORD["sk"][16:44], "lacks its public key"),
        ("decaps --ct ct", RECORD["sk"][:239], "SIKEp434_compressed in its format of 2019"),
        ("decaps --sk ct", RECORD["ct"][:209], "SIKEp434_compressed in its format of 2019"),
        ("encaps", RECORD["pk"][:196], "SIKEp434_compressed in its format of 2019"),
    ],
    ids=["s and the scalar", "the scalar", "old sk", "old ct", "old pk"],
)
def test_another_programs_file_is_named_for_what_it_is(cli, tmp_path, form, line, value, cause):
    (tmp_path / "ct").write_bytes(RECORD["ct"])
    outcome = cli(line, stdin=FORMS[form](value))
    assert outcome.status == 1 and cause in outcome.err


SIZES_OF_2019 = [(196, 239, 209), (224, 280, 248), (273, 336, 297), (334, 413, 363)]  # PQCrypto-SIDH 3.2


@pytest.mark.parametrize(("name", "sizes"), [*zip(COMPRESSED, SIZES_OF_2019, strict=True)], ids=COMPRESSED)
def test_every_compressed_set_knows_its_sizes_of_2019(name, sizes):
    for field, size in zip(("pk", "sk", "ct"), sizes, strict=True):
        with pytest.raises(LiteSikeError, match=f"{name} in its format of 2019"):
            fields.checked(COMPRESSED[name], field, bytes(size))


def test_the_console_names_those_causes_too():
    with Target(backend="portable").connect(COMPRESSED["SIKEp434_compressed"]) as console:
        old = [
            (field, size, "2019") for field, size in zip(("pk", "sk", "ct"), SIZES_OF_2019[0], strict=True)
        ]
        for field, size, cause in (*old, ("sk", 43, "lacks its public key")):
            with pytest.raises(CommandError, match=cause):
                console.assign(field, bytes(size))
