"""What only the AArch64 back ends promise. test_field.py checks their answers."""

import re

import pytest
from support.operands import PRIMES, SIKE_PRIMES

from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.emulators.probe import Probe
from litesike.toolchain import tools

CLANG = tools.Tool("clang", ("clang",))
OBJDUMP = tools.Tool("llvm-objdump", ("llvm",))
AARCH64, MIXED = BACKENDS["aarch64"], BACKENDS["aarch64-mixed"]

PUBLISHED_CYCLES = {"p434": 461, "p503": 552, "p610": 927, "p751": 1233}


@pytest.mark.parametrize(("backend", "prime"), [(AARCH64, "p503"), (MIXED, "p964")], ids=["a64", "mixed"])
def test_assembles_for_macos_and_keeps_its_rules(backend, prime, tmp_path):
    arithmetic = backend.arithmetic(PRIMES[prime])
    for name, text in unit.field_sources(PRIMES[prime], arithmetic, "set").items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    tools.run(CLANG, "--target=arm64-apple-macos", "-Werror", "-c", *arithmetic.files, cwd=tmp_path)
    listing = tools.run(OBJDUMP, "--syms", "--reloc", *tmp_path.glob("*.o"))
    exported = re.findall(r" g +F __TEXT,__text (\w+)", listing)
    assert set(exported) == {f"_set_{name}" for name in arithmetic.routines}
    assert "ARM64_RELOC" not in listing

    source = "".join(arithmetic.files.values())
    assert not re.search(r"\b[wx](18|29)\b|\[sp, #-", source)
    assert {int(step) % 16 for step in re.findall(r"sp, sp, #(\d+)", source)} == {0}


@pytest.mark.slow
@pytest.mark.parametrize("prime", SIKE_PRIMES)
def test_default_is_the_fastest_by_the_estimate(prime):
    def cycles(technique):
        probe = Probe(AARCH64.processor, PRIMES[prime], AARCH64.arithmetic(PRIMES[prime], technique))
        return {name: cost.cycles["Cortex-A72"] for name, cost in probe.costs(["fp_mul", "fp2_mul"]).items()}

    costs = {technique: cycles(technique) for technique in AARCH64.own}
    default = costs[AARCH64.best(PRIMES[prime])]
    for routine, spent in default.items():
        assert spent <= 1.01 * min(cost[routine] for cost in costs.values()), costs
    if prime in PUBLISHED_CYCLES:
        assert default["fp_mul"] <= PUBLISHED_CYCLES[prime]
