"""What only the Cortex-M4 has: its timing model, its FPU, and its choice of compilers and ABIs."""

import re
import subprocess

import pytest

from litesike.errors import LiteSikeError
from litesike.schemes.sike.in_software import unit_files
from litesike.schemes.sike.params import ROUND3, SETS
from litesike.software import unit
from litesike.software.backends import BACKENDS
from litesike.software.emulators import cortex_m4
from litesike.software.emulators.machine import Machine, program_files
from litesike.software.emulators.probe import Probe
from litesike.software.emulators.trace import Block, Instruction
from litesike.toolchain import tools

M4 = BACKENDS["cortex-m4"]
P434 = SETS["SIKEp434"]
CLANG = tools.Tool("clang", ("clang",))


def block(text, count=1, taken=0):
    """Instructions are 16 bits wide, unless they end in .w."""
    instructions, address = [], 0
    for line in text.split("; "):
        mnemonic, _, operands = line.partition(" ")
        instructions.append(Instruction(address, 4 if mnemonic.endswith(".w") else 2, mnemonic, operands))
        address += instructions[-1].size
    return Block(tuple(instructions), count, taken)


@pytest.mark.parametrize(
    ("text", "cycles"),
    [
        # The manual's own examples.
        ("ldr r0, [r1]; ldr r1, [r2]", 3),
        ("ldr r0, [r1, r2]; str r0, [r3, #20]", 3),
        ("ldr r0, [r1, r2]; str r1, [r3, r2]", 3),
        ("ldr r0, [r1, r5]; ldr r1, [r2]; ldr r2, [r3, #4]", 4),
        ("stmia r0!, {r1, r2, r3, r4, r5, r6, r7, r8}", 9),
        # What keeps loads and stores from overlapping.
        ("ldr r0, [r1]; ldr r2, [r0, #4]", 2 + 2),
        ("ldr.w ip, [r1]; str.w r2, [r12]", 2 + 2),
        ("ldr r0, [r1]; adds r4, r4, r5; ldr r2, [r3]", 2 + 1 + 2),
        ("str r0, [r1, #4]; ldr r2, [r3]", 1 + 2),
        ("str r0, [r1, r2]; str r0, [r1, r3]", 2 + 2),
        ("ldr r0, [r1]; ldrd r2, r3, [r4]; ldr r5, [r1]", 2 + 3 + 2),
        ("ldr.w r0, [r1], #4; ldr.w r2, [r3]; str.w r0, [r4, #4]!", 2 + 2 + 2),
        ("ldr.w r0, [r1]; ldr.w r2, [r3]; str.w r0, [r4]", 2 + 1 + 1),
        ("nop; ldr.w r0, [r1]; ldr.w r2, [r3]; str.w r0, [r4]", 1 + 2 + 2 + 2),
        ("ldr r0, [r1]; ldr r2, [pc, #8]", 2 + 3),
        # An address that was only just computed.
        ("adds r1, #4; ldr r0, [r1]", 1 + 3),
        ("cmp r1, #4; ldr r0, [r1]", 1 + 2),
        ("umaal r0, r1, r2, r3; strb r4, [r1]", 1 + 2),
        ("vmov.32 r1, d0[1]; ldr r0, [r1]; vmov.32 d0[1], r1; ldr r0, [r1]", 1 + 3 + 1 + 2),
        ("sub sp, #8; push {r4, lr}", 1 + 4),
        # The FPU.
        ("vmov r0, s1; vmov d1, r0, r1; vmov.f32 s0, s1", 2 + 2 + 1),
        ("vpush {d8-d15}; vldmia r0, {s0-s13}; vldr d7, [r0]; vstr s0, [r0]", 17 + 15 + 3 + 2),
        # Ranges, and mnemonics that end in a condition.
        ("udiv r0, r0, r1; mls r0, r1, r2, r3", 12 + 2),
        ("cmp r0, r1; ite hi; strhi r0, [r2]; lslls r0, r0, #1", 4),
        ("bl 8000 <f>", 4),
        ("pop {r4, r5, pc}", 4 + 3),
        ("ldr.w pc, [sp], #4", 2 + 3),
        ("tbb [pc, r0]", 6),
    ],
)
def test_hand_counted_sequences(text, cycles):
    assert cortex_m4.cycles(block(text)) == cycles


@pytest.mark.parametrize(
    ("last", "cycles"), [("bls.n 0 <f>", 1), ("cbz r0, 8 <f>", 1), ("popeq {r4, pc}", 3)]
)
def test_only_taken_branches_refill_the_pipeline(last, cycles):
    assert cortex_m4.cycles(block(f"subs r0, #1; {last}", count=10, taken=9)) == 10 * (1 + cycles) + 9 * 3


@pytest.mark.parametrize("text", ["wfi", "vdiv.f32 s0, s1, s2", "ldrex r0, [r1]", "vmov.i32 q0, #0"])
def test_unknown_instructions_are_refused(text):
    with pytest.raises(LiteSikeError, match=text.split()[0]):
        cortex_m4.cycles(block(text))


def write(files, folder):
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2", "-O3"])
def test_the_model_knows_all_that_gcc_emits(level, tmp_path):
    write(unit_files(P434, M4.arithmetic(P434.p, "c-karatsuba-32")), tmp_path)
    tools.run(M4.processor.compiler, *M4.processor.flags, level, "-c", *tmp_path.glob("*.c"), cwd=tmp_path)
    listing = tools.run(M4.processor.utility("objdump"), "-d", "--no-show-raw-insn", *tmp_path.glob("*.o"))
    lines = re.findall(r":\t([a-z]\S*)\t?([^@\n]*)", listing)
    assert len(lines) > 1000
    assert all(cortex_m4.cycles(block(" ".join(line))) for line in lines)


@pytest.mark.parametrize("abi", ["hard", "softfp"])
@pytest.mark.parametrize(
    "compiler", [(M4.processor.compiler,), (CLANG, "--target=arm-none-eabi")], ids=["gcc", "clang"]
)
def test_assembles_with_only_wide_instructions(compiler, abi, tmp_path):
    write(unit.field_sources(P434.p, M4.arithmetic(P434.p)), tmp_path)
    tools.run(*compiler, *M4.processor.flags, f"-mfloat-abi={abi}", "-c", "cortex_m4.S", cwd=tmp_path)
    listing = tools.run(M4.processor.utility("objdump"), "-d", tmp_path / "cortex_m4.o")
    assert "umaal" in listing and not re.search(r":\t[0-9a-f]{4} +\t", listing)


def test_one_technique_needs_no_fpu(tmp_path):
    write(unit.field_sources(P434.p, M4.arithmetic(P434.p, "karatsuba-no-fpu")), tmp_path)
    tools.run(M4.processor.compiler, "-mcpu=cortex-m4+nofp", "-c", "cortex_m4.S", cwd=tmp_path)
    assert "FP_arch" not in tools.run(M4.processor.utility("readelf"), "-A", tmp_path / "cortex_m4.o")


@pytest.mark.parametrize(
    "params", [P434, *(pytest.param(s, marks=pytest.mark.slow) for s in ROUND3[1:])], ids=lambda s: s.name
)
def test_the_default_technique_is_the_fastest(params):
    def cycles(technique):
        costs = Probe(M4.processor, params.p, M4.arithmetic(params.p, technique)).costs(["fp2_mul"])
        return costs["fp2_mul"].cycles["Cortex-M4"]

    assert min(M4.own, key=cycles) == M4.best(params.p)


SHOW_FPU = """
#include "field.h"
#include "system.h"
int main(void) {
    static fp2 a = {{FIELD_R_SQUARED}, {FIELD_ONE}};
    static const fp p = {FIELD_P};
    uint32_t seen[2][16];
    fp2_mul(&a, &a, &a, &p);
    __asm__ volatile("vstm %0, {s0-s15}" : : "r"(seen[0]) : "memory");
    fp_mul(&a.re, &a.re, &a.im);
    __asm__ volatile("vstm %0, {s0-s15}" : : "r"(seen[1]) : "memory");
    system_write(seen, sizeof seen);
}
"""


def test_the_last_multiplication_leaves_nothing_in_the_fpu():
    files = unit.field_sources(P434.p, M4.arithmetic(P434.p)) | program_files("system.h")
    machine = Machine.of(M4.processor)
    program = machine.link(unit.compiled(M4.processor, files | {"main.c": SHOW_FPU}))
    seen = subprocess.run(machine.command(program), capture_output=True, check=True).stdout
    assert any(seen[:64]) and seen[64:] == bytes(64)
