"""The commands, with the native console behind them."""

import errno
import json
import os
import re
import shlex
from pathlib import Path

import pytest
from support import nist, oracle

from litesike.cli.main import commands, make_parser
from litesike.schemes.sike import validity
from litesike.schemes.sike.params import SETS

pytestmark = pytest.mark.usefixtures("native")

P434 = SETS["SIKEp434"]
RECORD = nist.record(P434).results
KEYGEN = f"keygen --seed {nist.seed(0).hex()}"
REFERENCE = Path(__file__).parents[2] / "docs" / "reference.md"


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("form", ["", "--hex"])
def test_an_exchange_on_files(cli, form):
    for line in (
        f"{KEYGEN} --pk pk --sk sk",
        "encaps --pk pk --ct ct --ss sent",
        "decaps --sk sk --ct ct --ss got",
    ):
        outcome = cli(f"{line} {form}")
        assert (outcome.status, outcome.out, outcome.err) == (0, "", "")
    files = folder()
    assert sorted(files) == ["ct", "got", "pk", "sent", "sk"]
    assert files["sk"] == (RECORD["sk"].hex().upper().encode() + b"\n" if form else RECORD["sk"])
    assert files["sent"] == files["got"]
    assert {os.stat(name).st_mode & 0o777 for name in ("sk", "sent", "got")} == {0o600}


def test_a_secret_seed_comes_from_a_file_or_stdin(cli):
    Path("seed").write_text(nist.seed(0).hex())
    assert (
        cli("keygen --seed-file seed").out == cli("keygen --seed-file -", nist.seed(0)).out == cli(KEYGEN).out
    )
    assert "--seed-file and --sk both name" in cli("keygen --seed-file seed --sk seed --force").err
    assert "stdin: seed has 1 bytes" in cli("keygen --seed-file -", b"12").err


def test_an_exchange_through_pipes(cli):
    keys = cli(KEYGEN).raw
    sent = cli("encaps", stdin=keys).raw
    assert cli("decaps", stdin=keys + sent).raw == sent.splitlines(keepends=True)[1]
    Path("sk").write_bytes(RECORD["sk"])
    assert cli("decaps --sk sk --ss -", stdin=RECORD["ct"]).raw == RECORD["ss"]


def test_the_set_follows_from_the_input(cli):
    record = nist.record(SETS["SIKEp503"])
    assert cli("decaps --ss -", stdin=str(record).encode()).raw == record.results["ss"]


def test_a_named_pipe_is_written_into(cli):
    os.mkfifo("fifo")
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert cli(f"{KEYGEN} --pk fifo --sk sk").status == 0
        assert reader.read() == RECORD["pk"]


MISTAKES = [
    ("keygen --pk new --sk ./new", "--pk and --sk both name"),
    ("keygen --pk -", "stdout to itself"),
    ("keygen --seed 12", "seed has 1 bytes, expected 48"),
    ("keygen --set p999", "unknown parameter set"),
    ("decaps --sk sk --ct ct --ss sk --force", "--sk and --ss both name"),
    ("kat rsp --count 3", "--count must be from 1 to 2"),
    ("kat rsp --count 0", "--count must be from 1 to 2"),
    ("sim --window", "give --waveform"),
    ("keygen --board arty", "unknown board 'arty'; the boards are"),
    ("report --board arty", "unknown board"),
    ("keygen --fit=", "--fit is empty"),
    ("sim --firmware=", "--firmware is empty"),
    ("schedule --fit 15", "15 is composite"),
    ("demo --backend fpga", "unknown back end"),
    ("demo --timeout 0", "a positive number"),
    ("bench --part kem", "for the software back ends"),
    ("bench --backend portable --firmware console", "leave --firmware out"),
    ("bench --set CSIDH-512 --protect", "CSIDH has none"),
]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *MISTAKES,
        ("keygen --pk new --sk sk", "sk exists; give --force"),
        ("keygen --pk new --sk nowhere/sk", "its folder does not exist"),
        ("keygen --sk . --force", "it is a folder"),
        ("decaps --sk ct --ct ct", "ct: sk has 346 bytes, expected 374 for SIKEp434; that suits the ct"),
        ("decaps --sk sk --ct ct --set p751", "expected 596 for SIKEp751"),
        ("encaps --pk sk", "no set has a pk of 374 bytes; that suits the sk of SIKEp434"),
        ("encaps --pk absent", "cannot read absent: No such file"),
        ("encaps --pk rsp", "rsp has 2 `pk =` lines"),
        ("encaps", "stdin is empty"),
        ("kat -", "stdin holds no records"),
        ("kat sk", "not a text file"),
        ("kat rsp --set p610", "holds records of SIKEp434, but SIKEp610 was asked for"),
        ("bench --set p503 --fit p434", "it needs the build --fit SIKEp503"),
    ],
)
def test_a_refusal_is_one_line_comes_before_any_work_and_loses_nothing(cli, native, line, cause):
    before = {"sk": RECORD["sk"], "ct": RECORD["ct"], "rsp": nist.response(P434).encode()}
    for name, data in before.items():
        Path(name).write_bytes(data)
    outcome = cli(line)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1 + ((line, cause) in MISTAKES), "", 1)
    assert cause in outcome.err
    assert (folder(), native.calls) == (before, [])


def test_force_replaces_a_readable_file_with_a_private_one(cli):
    Path("sk").write_bytes(b"old")
    Path("sk").chmod(0o644)
    assert cli(f"{KEYGEN} --sk sk --force").status == 0
    assert (folder(), os.stat("sk").st_mode & 0o777) == ({"sk": RECORD["sk"]}, 0o600)


def test_a_file_that_appears_during_the_operation_is_kept(cli, native):
    honest = native.functions["keygen"]
    native.functions["keygen"] = lambda *arguments: Path("sk").write_bytes(b"new") and honest(*arguments)
    assert "sk exists" in cli(f"{KEYGEN} --sk sk").err
    assert folder() == {"sk": b"new"}


def test_a_full_disk_leaves_the_old_pair(cli, monkeypatch):
    def full_on_second(descriptor, calls=iter((False, True))):  # noqa: B008
        if next(calls):
            raise OSError(errno.ENOSPC, "No space left on device")

    for name in ("pk", "sk"):
        Path(name).write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_on_second)
    assert "cannot write sk: No space" in cli(f"{KEYGEN} --pk pk --sk sk --force").err
    assert folder() == {"pk": b"old", "sk": b"old"}


@pytest.mark.parametrize("before", [{}, {"sk": b"old"}])
def test_half_of_a_pair_is_never_left(cli, before):
    for name, data in before.items():
        Path(name).write_bytes(data)
    assert "No space left" in cli(f"{KEYGEN} --pk /dev/full --sk sk --force").err
    assert folder() == before


def test_a_pair_whose_second_file_appears_meanwhile_loses_its_first(cli, native):
    honest = native.functions["keygen"]
    native.functions["keygen"] = lambda *arguments: Path("sk").write_bytes(b"new") and honest(*arguments)
    assert "sk exists" in cli(f"{KEYGEN} --pk pk --sk sk").err
    assert folder() == {"sk": b"new"}


def by_coordinate(change):
    parts = (int.from_bytes(RECORD["pk"][at : at + 55], "little") for at in range(0, 330, 55))
    return b"".join(map(change, parts))


@pytest.mark.parametrize(
    "key, cause",
    [
        (bytes(330), "no basis"),
        (oracle.flipped(RECORD["pk"]), "no basis"),
        (RECORD["ct"][:330], "no basis"),
        (RECORD["pk"][:110] * 2 + RECORD["pk"][220:], "no basis"),
        (RECORD["pk"][110:220] + RECORD["pk"][:110] + RECORD["pk"][220:], "changed places"),
        (RECORD["pk"][::-1], "reversed"),
        (bytes(RECORD["pk"][at ^ 1] for at in range(330)), "16-bit words"),
        (by_coordinate(lambda x: x.to_bytes(55, "big")), "big-endian coordinates"),
        (by_coordinate(lambda x: ((x << 448) % P434.p).to_bytes(55, "little")), "Montgomery form"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_key_that_is_not_valid_is_refused_with_the_cause(cli, key, cause):
    outcome = cli("encaps", stdin=key)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert outcome.err.startswith("litesike: error: stdin: pk is no valid SIKEp434") and cause in outcome.err


@pytest.mark.parametrize("params", SETS.values(), ids=SETS)
def test_a_good_key_of_any_set_is_valid(params):
    assert validity.flaw(params, nist.record(params).results["pk"]) is None


def test_kat_shows_progress_and_passes(cli):
    outcome = cli("kat -", stdin=nist.response(P434).encode("utf-16"))
    assert (outcome.status, outcome.out) == (0, "SIKEp434: 2 of 2 records match\n")
    assert "[2/2] record 1 matches" in outcome.err


@pytest.mark.parametrize("field", ["pk", "sk", "ct", "ss"])
def test_kat_names_the_record_and_the_field_that_differ(cli, field):
    value = nist.record(P434, 1).results[field]
    wrong = nist.response(P434).replace(
        *(f"{field} = {v.hex().upper()}" for v in (value, oracle.flipped(value, 9)))
    )
    outcome = cli("kat -", stdin=wrong.encode())
    assert (outcome.status, outcome.out) == (1, "")
    assert f"record 1: {field} differs from byte 9" in outcome.err
    assert cli("kat - --count 1", stdin=wrong.encode()).status == 0


def test_kat_checks_decapsulation_too(cli, native):
    native.corrupt("decaps")
    assert "record 0: the ss from decaps differs" in cli("kat -", stdin=nist.response(P434).encode()).err


def test_a_request_is_answered_with_its_response(cli):
    assert cli("kat - --set p434", stdin=nist.request().encode()).out == nist.response(P434)


def test_bench_subtracts_what_it_measured(cli):
    (result,) = json.loads(cli("bench --set p434 --json").out)
    assert result.pop("published")[0]["total_ms"] == 11.0
    assert result == {
        "set": "SIKEp434",
        "backend": "engine",
        "board": "arty-a7-100",
        "clock_hz": 100_000_000,
        "engine_hz": 100_000_000,
        "protect": True,
        "unit": "cycles",
        "keygen": 300_000,
        "encaps": 500_000,
        "decaps": 560_000,
        "validation": 70_000,
        "total": 990_000,
        "total_ms": 9.9,
    }
    assert re.search(
        r"100 MHz, engine at 100, with masks +9.90 +9.90 +9.90 +9.90\n.*200T +11.0 +15.7", cli("bench").out
    )


def test_demo_fails_if_the_secrets_differ(cli, native):
    native.corrupt("decaps")
    outcome = cli("demo")
    assert outcome.status == 1 and "secrets differ" in outcome.err and "match" not in outcome.out


@pytest.mark.parametrize("command", [module.NAME for module in commands()])
def test_help_has_examples_that_parse_and_the_reference_has_every_option(cli, command):
    shown = cli(f"{command} --help").out
    examples = re.findall(
        r"litesike ([^|<>\n]*?)(?:  | [|<>]|$)", shown.partition("examples:")[2], re.MULTILINE
    )
    assert examples
    for example in examples:
        args, rest = make_parser().parse_known_args(shlex.split(example))
        assert not rest or command == "test"
    reference = REFERENCE.read_text(encoding="utf-8")
    options = set(re.findall(r"^  (--[\w-]+)", shown, re.MULTILINE))
    assert [name for name in (command, *options) if f"`{name}" not in reference] == []
