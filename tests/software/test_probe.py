"""The probe and the counts, on routines whose faults and costs are known."""

import os
import runpy
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.operands import PRIMES

from litesike.errors import LiteSikeError
from litesike.software import assembly, processors, unit
from litesike.software.arithmetic import Arithmetic, Layout
from litesike.software.emulators.machine import Machine, program_files
from litesike.software.emulators.probe import Probe, ProbeCall
from litesike.toolchain import tools

P = PRIMES["q127"]
ROUTINES = ("fp_add", "fp_sub", "fp_mul", "fp_sqr", "fp2_mul", "fp2_sqr")

# In the order of ROUTINES: two registers, the stack pointer, a store, a branch on an operand, a load by one.
THUMB = [
    ["mov r11, r0"],
    ["vmov s31, r0"],
    ["sub sp, #8"],
    ["str r0, [r0, #-4]"],
    ["ldr r1, [r1]", "1:", "subs r1, #1", "bne 1b"],
    ["ldr r1, [r1]", "ldrb r1, [r0, r1]"],
]
A64 = [
    ["mov x28, x0"],
    ["fmov d15, x0"],
    ["sub sp, sp, 16"],
    ["str x0, [x1]"],
    ["ldr x1, [x1]", "1:", "subs x1, x1, 1", "b.ne 1b"],
    ["ldr x1, [x1]", "ldrb w1, [x0, x1]"],
]
RISCV = [
    ["mv s11, a0"],
    ["mv tp, a0"],
    ["addi sp, sp, -16"],
    ["sw a0, 20(a0)"],
    ["lw a1, 0(a1)", "1:", "addi a1, a1, -1", "bnez a1, 1b"],
    ["lw a1, 0(a1)", "add a1, a1, a0", "lb a1, 0(a1)"],
]
PLANTED = {
    "cortex-m4": (processors.CORTEX_M4, THUMB, "bx lr", [".syntax unified", ".thumb"]),
    "aarch64": (processors.AARCH64, A64, "ret", []),
    "rv32im": (processors.RV32IM, RISCV, "ret", []),
}

COUNTING = """
#include <string.h>
#include "system.h"
int main(void) {
    const char *counter = counter_open();
    system_write(counter, strlen(counter));
    counter_start();
    for (volatile int i = 0; i < 1000000; i++) {}
    return counter_stop() < 100000;
}
"""


def probe_of(processor, bodies, leave, directives):
    functions = (assembly.function(name, [*body, leave]) for name, body in zip(ROUTINES, bodies, strict=True))
    files = {"planted.S": assembly.source("Planted", *functions, directives=directives)}
    arithmetic = Arithmetic(Layout.of(P, processor.word), files, frozenset(ROUTINES))
    return Probe(Machine(processor, emulated=True), P, arithmetic)


@pytest.fixture(scope="module", params=PLANTED)
def planted(request):
    return probe_of(*PLANTED[request.param])


def test_what_a_routine_must_keep_is_checked(planted):
    for routine, cause in zip(ROUTINES, ["register", "register", "stack pointer", "outside"], strict=False):
        with pytest.raises(LiteSikeError, match=f"^{routine} .*{cause}"):
            planted.run([ProbeCall(routine, [1], [2])])


def test_a_loop_is_counted_exactly_and_changes_the_digest(planted):
    short, same, long = planted.periods([ProbeCall("fp2_mul", [turns]) for turns in (3, 3, 10)])
    assert short.digest == same.digest != long.digest
    assert len(long.trace) == long.by_function().total() == 1 + 2 * 10 + 1
    assert sum(block.taken for block in long.blocks) == 9 + 1


def test_a_load_that_an_operand_places_changes_only_the_digest_with_data(planted):
    calls = [ProbeCall("fp2_sqr", [offset]) for offset in (1, 2)]
    distinct = [len({period.digest for period in planted.periods(calls, data)}) for data in (False, True)]
    assert distinct == [1, 2]


def test_the_cortex_a72_estimates_follow_the_multiplier():
    independent = [f"{kind} x{i}, x16, x17" for i in range(10) for kind in ("mul", "umulh")]
    dependent = [
        "mov x3, 20",
        "1:",
        "add x4, x4, x5",
        "add x4, x4, x5",
        "add x4, x4, x5",
        "subs x3, x3, 1",
        "b.ne 1b",
    ]
    probe = probe_of(processors.AARCH64, [independent, dependent, [], [], [], []], "ret", [])
    products, chain = probe.costs(ROUTINES[:2]).values()
    assert (products.instructions, products.cycles) == (21, {"Cortex-A72": 70, "stock llvm-mca": 20})
    assert chain.cycles["Cortex-A72"] == 3 * 20


@pytest.mark.parametrize(
    ("system", "native"),
    [
        ("aarch64-unknown-linux-gnu", "AARCH64"),
        ("armv7l-unknown-linux-gnueabihf", "ARMV7"),
        ("arm64-apple-darwin", ""),
    ],
)
def test_arm_linux_uses_its_own_compiler(monkeypatch, system, native):
    monkeypatch.setattr(sysconfig, "get_config_var", {"HOST_GNU_TYPE": system}.get)
    found = runpy.run_path(processors.__file__, {"__package__": processors.__package__}, processors.__name__)
    assert [name for name in ("AARCH64", "ARMV7", "CORTEX_M4") if found[name].is_host] == native.split()


@pytest.mark.parametrize("processor", [processors.AARCH64, processors.ARMV7], ids=["aarch64", "armv7"])
def test_the_native_counter_works_on_arm_linux(processor):
    """A program built to run natively, here under QEMU, which has no cycle counter to give it."""
    files = program_files("system.h") | {"main.c": COUNTING}
    program = Machine(processor, emulated=False).link(unit.compiled(processor, files))
    libraries = Path(tools.run(processor.compiler, "-print-file-name=libc.so.6").strip()).resolve().parents[1]
    command = Machine(processor, emulated=True).command(program)
    done = subprocess.run(command, env={**os.environ, "QEMU_LD_PREFIX": str(libraries)}, capture_output=True)
    assert done.returncode == 0 and b"nanoseconds, as the cycle counter is not available" in done.stdout
