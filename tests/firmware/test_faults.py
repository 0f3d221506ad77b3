"""An engine fault reaches the user as one error, and the next operation is sound."""

import pytest
from support.cases import slow
from support.soc import PROGRAMS, run, words

from litesike.gateware.fp_alu import isa
from litesike.schemes.sike import model
from litesike.schemes.sike.params import parameter_set
from litesike.sim import simulator
from litesike.soc.memory_map import KECCAK_BASE, RAM_BASE

P434 = parameter_set("p434")
EMPTY_KERNEL = isa.CALL.pack(first=isa.KERNEL_WORDS - 1, last=isa.KERNEL_WORDS - 1)

FAULTS = {
    "load from nowhere": (lambda end: b"l" + words(0), "bad DMA address"),
    "load past the end": (lambda end: b"l" + words(end - 4), "bad DMA address"),
    "store to a peripheral": (lambda end: b"s" + words(KECCAK_BASE), "bad DMA address"),
    "illegal instruction": (lambda end: b"c" + words(EMPTY_KERNEL), "illegal instruction"),
}
QUICK = ("load past the end", "illegal instruction")


@pytest.mark.parametrize("fault", [name if name in QUICK else slow(name) for name in FAULTS])
def test_a_fault_is_reported_once(build, fault):
    command, cause = FAULTS[fault]
    pk, _ = model.keygen(P434, bytes(16), b"\x55" * P434.scalar3_bytes)
    ct, _ = model.encaps(P434, pk, bytes(16))
    script = command(RAM_BASE + build.ram_bytes) + f"echo off\nct = {ct.hex()}\nvalidate\nvalidate\n".encode()
    output = run(simulator(build, program=[PROGRAMS / "faulty.c"]), script).stdout.decode()
    *_, error, verdict, _, ok = output.splitlines()
    assert error.startswith("error: ") and cause in error
    assert (verdict, ok) == ("valid = yes", "ok")


def test_a_faulted_operation_gives_no_key(build):
    script = b"l" + words(0) + b"echo off\nkeygen\nshow sk\n"
    output = run(simulator(build, program=[PROGRAMS / "faulty.c"]), script).stdout.decode()
    *_, failed, shown = output.splitlines()
    assert "bad DMA address" in failed and shown.startswith("error: no sk")
