"""Runs a simulator to its end, and reads the evidence that it leaves."""

import json
import signal
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from litesike.schemes.sike.params import parameter_set
from litesike.schemes.sike.scheme import SCHEME as SIKE
from litesike.sim import launch, simulator
from litesike.soc.image import build_image
from litesike.soc.memory_map import RAM_BASE
from litesike.toolchain import tools

PROGRAMS = Path(__file__).parents[1] / "programs"
SMALL_RAM = 28 * 1024  # three banks
SMALL_SET = parameter_set("2^41*3^22-1")  # the same C as SIKEp434, in a tenth of the cycles
TRAPPED, HUNG, RACED = 3, 4, 5
TRACES = {"cycles", "cpu_pc", "cpu_address", "engine_instruction", "engine_address", "dma_address"}


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def software_of(build):
    return launch._elaborated(build, True)[1]


def image_of(build, firmware):
    return build_image(build, software_of(build), firmware)


def argv_for(params, build):
    """A simulator whose console has that set."""
    return simulator(build, program=SIKE.firmware(params, build))


def symbols(firmware):
    """By name, the offsets in main RAM that each symbol of an image covers. Of namesakes, the largest."""
    lines = tools.run(tools.RISCV_NM, "--portability", firmware.with_suffix(".elf")).splitlines()
    places = ((name, int(at, 16) - RAM_BASE, size) for name, _, at, *size in map(str.split, lines))
    ranges = [(name, range(at, at + int("".join(size) or "0", 16))) for name, at, size in places]
    return dict(sorted(ranges, key=lambda item: len(item[1])))


def run(argv, script, *options, status=0):
    """Input comes from a file, so that each byte arrives on the same cycle in every run."""
    with tempfile.TemporaryFile() as file:
        file.write(script.encode() if isinstance(script, str) else script)
        file.seek(0)
        result = subprocess.run([*argv, *map(str, options)], stdin=file, capture_output=True, timeout=900)
    assert result.returncode == status, result.stderr
    return result


@contextmanager
def on_pty(*options):
    """`sim --pty`, with its `port`. It must end at Ctrl-C, which a shell's background job would ignore."""
    start = "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", f"{start}runpy.run_module('litesike')", "sim", "--pty", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.port = process.stdout.readline().strip()
            yield process
            process.send_signal(signal.SIGINT)
            process.wait(60)
        finally:
            process.kill()


def audit(argv, script, *options):
    """What was printed, the trace digests of each timed operation, and those of the whole run."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "audit")
        output = run(argv, script, "--audit", path, *options).stdout
        *operations, whole = map(json.loads, path.read_text().splitlines())
    return output, operations, whole


def differences(spans):
    assert len(spans) > 1 and all(span.keys() == TRACES | {"span", "triggered"} for span in spans)
    return {trace for trace in TRACES if len({span[trace] for span in spans}) > 1}


def snapshot(argv, script, *options, status=0):
    """What was printed, and every memory's bytes at the end, by name.

    Unless `options` say otherwise there is no entropy, so that two runs differ by their secrets alone.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "snapshot")
        output = run(argv, script, "--snapshot", path, "--noise", "stuck", *options, status=status).stdout
        lines = [line.split() for line in path.read_text().splitlines()]
    memories = {name: bytes.fromhex(contents) for name, _, contents in lines}
    planes = [memories.pop(f"ways_0_data_symbol{i}") for i in range(4)]
    memories["data_cache"] = bytes(byte for word in zip(*planes, strict=True) for byte in word)
    return output, memories


def main_ram(memories):
    return b"".join(contents for name, contents in sorted(memories.items()) if name.startswith("main_ram"))


def differing(first, second, ignored=()):
    """Where the memories differ, apart from the `ignored` offsets of main RAM."""
    found = {name for name in first if first[name] != second[name] and not name.startswith("main_ram")}
    rams = map(main_ram, (first, second))
    offsets = [at for at, (a, b) in enumerate(zip(*rams, strict=True)) if a != b and at not in ignored]
    return found | {f"0x{RAM_BASE + at & ~255:08X}" for at in offsets}


def register_file(memories):
    banks = [contents for name, contents in memories.items() if name.startswith("slots")]
    assert banks
    return b"".join(banks)


def keccak_is_clear(memories):
    lanes = [contents for name, contents in memories.items() if name.startswith("keccak_lane_")]
    assert len(lanes) == 25
    return not any(map(any, lanes))


def holders(memories, secret):
    """The memories that hold any six bytes in a row of `secret`, raw or in hex."""
    pieces = [secret[i : i + 6] for i in range(len(secret) - 5)]
    pieces += [text.encode() for piece in pieces for text in (piece.hex(), piece.hex().upper())]
    return {name for name, contents in memories.items() if any(piece in contents for piece in pieces)}
