"""The whole KEM on every back end without the SoC, through its console."""

import random
import re
from dataclasses import replace

import pytest
from support import nist, oracle
from support.cases import ALL_RECORDS, edge_cases, slow
from support.transcript import upper

from litesike.bench import software as measure
from litesike.drivers import Console, ProcessLink, Target
from litesike.drivers.device import BACKENDS, Device
from litesike.schemes.sike.catalogue import KNOWN_ANSWERS
from litesike.schemes.sike.params import ALL_SETS, COMPRESSED, ROUND3, SETS
from litesike.schemes.sike.scheme import SCHEME as SIKE
from litesike.soc.firmware import Sources
from litesike.software import program as programs
from litesike.software.emulators import trace
from litesike.software.emulators.machine import Machine
from litesike.software.program import Software

P434 = SETS["SIKEp434"]
SOFTWARE = {name: backend for name, backend in BACKENDS.items() if not Device(backend=name).on_soc}
EMULATED = [name for name in SOFTWARE if name != "portable"]


def cases(backends, quick, sets=ALL_SETS):
    return [(pytest.param if quick(b, s) else slow)(b, s) for b in backends for s in sets]


@pytest.mark.parametrize(
    ("backend", "name"),
    cases(SOFTWARE, lambda b, s: s == P434.name, SETS)
    + cases(SOFTWARE, lambda b, s: (b, s) == ("portable", "SIKEp434_compressed"), COMPRESSED),
)
def test_the_first_known_answer(backend, name):
    with Target(backend=backend).connect(ALL_SETS[name]) as console:
        assert (console.info["backend"], console.sets) == (backend, [name])
        assert nist.replayed(console, ALL_SETS[name], 1) == KNOWN_ANSWERS[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL_SETS)
def test_every_known_answer_on_portable(name):
    with Target(backend="portable").connect(ALL_SETS[name]) as console:
        assert nist.replayed(console, ALL_SETS[name], 100) == ALL_RECORDS[name]


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "technique"), [(b, t) for b in SOFTWARE for t in SOFTWARE[b].techniques])
def test_the_first_known_answer_by_every_technique(backend, technique):
    with Target(backend=backend, technique=technique).connect(P434) as console:
        assert console.info["technique"] == technique
        assert nist.replayed(console, P434, 1) == KNOWN_ANSWERS[P434.name]


def test_one_console_holds_all_the_sets():
    with Target(backend="portable").connect() as console:
        assert console.request("selftest") == dict.fromkeys(["keccak", "drbg", *SETS], "pass")


@pytest.mark.parametrize(("backend", "name"), cases(SOFTWARE, lambda b, s: (b, s) == ("portable", P434.name)))
def test_edge_cases_agree_with_the_model(backend, name):
    params = ALL_SETS[name]
    with Target(backend=backend).connect(params) as console:
        for case, (sk, ct, _) in edge_cases(params).items():
            console.assign("sk", sk)
            console.assign("ct", ct)
            assert console.request("validate")["valid"] == ("yes" if oracle.validate(params, ct) else "no"), (
                case
            )
            assert console.request("decaps")["ss"] == upper(oracle.decaps(params, sk, ct)), case


def digests(machine, program, data):
    """By operation, the digests of two exchanges. The second's ciphertext is valid, but is rejected."""
    with trace.record(machine, program, data=data) as recording:
        with Console(ProcessLink(recording.command)) as console:
            for forged in (0, 1):
                console.assign("seed", random.Random(forged).randbytes(48))
                console.request("keygen")
                sent = console.request("encaps")
                console.assign(
                    "ct", bytes.fromhex(sent["ct"][:-2]) + bytes([int(sent["ct"][-2:], 16) ^ forged])
                )
                assert (console.request("decaps")["ss"] != sent["ss"]) == forged
        found = [period.digest for period in recording.periods()]
    assert len(found) == 6
    return {name: set(found[i::3]) for i, name in enumerate(("keygen", "encaps", "decaps"))}


def leaking(backend, params, data=False, spoil=lambda firmware: firmware):
    host, machine = Software(SOFTWARE[backend]), Machine(SOFTWARE[backend].processor, emulated=True)
    program = programs.linked(host, spoil(SIKE.firmware(params, host)), machine)
    return [name for name, found in digests(machine, program, data).items() if len(found) > 1]


@pytest.mark.parametrize(("backend", "name"), cases(EMULATED, lambda b, s: s == P434.name, SETS))
def test_different_secrets_run_the_same_instructions(backend, name):
    assert leaking(backend, SETS[name]) == []


@pytest.mark.slow
@pytest.mark.parametrize("backend", SOFTWARE)
def test_different_secrets_load_and_store_at_the_same_addresses(backend):
    assert leaking(backend, P434, data=True) == []


def test_a_branch_on_the_secret_key_is_caught():
    def spoil(firmware):
        sources, leak = firmware.sources(0), r"\g<0> for (volatile int i = sk[0]; i--;) {}"
        text = re.sub(r"sike_fault sike_decaps\([^)]*\) \{", leak, sources.generated["dispatch.c"])
        spoilt = sources + Sources(generated={"dispatch.c": text})
        return replace(firmware, key=(firmware.key, leak), sources=lambda _: spoilt)

    assert leaking("cortex-m4", P434, spoil=spoil) == ["decaps"]


@pytest.mark.parametrize("params", [*map(slow, ROUND3[:-1]), ROUND3[-1]], ids=lambda params: params.name)
def test_the_cortex_m4_needs_under_16_kb(params):
    found = measure.operations(SIKE, Software(SOFTWARE["cortex-m4"]), params)
    assert 20 * params.fp_bytes < found["stack"] + found["static"] < 16_000
