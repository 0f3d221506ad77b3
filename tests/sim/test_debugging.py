"""The timeline, the debugger and the places of traps, on the manual's own program."""

import json
import re
import shlex
import subprocess
from collections import Counter
from itertools import pairwise

import pytest
from support.pages import RUN, blocks, shell

from litesike.drivers import LiteSikeError, Target
from litesike.sim.gdb import SCRIPT
from litesike.toolchain import tools

PAGE = "debugging.md"
GDB = tools.Tool("gdb-multiarch", ("gdb-multiarch",))


def program(folder, old="", new=""):
    (folder / "cube.py").write_text(blocks(PAGE, "python")[0])
    (folder / "main.c").write_text(blocks(PAGE, "c")[0].replace(old, new))
    return folder / "main.c"


def debugged(folder, start, *commands):
    line = [
        tools.find(GDB),
        "-batch",
        "-nx",
        *start,
        *(word for command in commands for word in ("-ex", command)),
    ]
    return subprocess.run(
        line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def on_a_pipe(folder, *commands):
    return debugged(folder, ["-x", SCRIPT], f"target remote | {RUN} sim --firmware main.c --gdb -", *commands)


def test_the_timeline_has_each_call_in_its_place(tmp_path):
    cycles = int(re.search(r"cycles = (\d+)", shell(blocks(PAGE, "sh")[0], tmp_path).stdout)[1])
    events = json.loads((tmp_path / "calls.json").read_bytes())["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    rows = {name: [e for e in events if e["ph"] == "X" and e["tid"] == row] for row, name in names.items()}
    counts = {name: Counter(span["name"] for span in spans) for name, spans in rows.items()}
    assert (counts["queue 0"]["kernel_shift_and_add"], counts["queue 2"]["kernel_add"]) == (
        2 * 64,
        2 * (64 + 14),
    )
    assert counts["queue 0"]["waits for queue 2"] == 2 * 64 and counts["transfers"]["engine_store"] == 2 * 4
    assert counts["CPU"]["waits for the engine"] and rows["timer"][0]["dur"] == pytest.approx(
        cycles / 100, abs=0.02
    )
    for spans in rows.values():
        assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in pairwise(spans))
    # Each step on the chain starts only after its addend has been made, and they fill most of the time.
    steps = [span for span in rows["queue 0"] if span["name"] == "kernel_shift_and_add"][:64]
    addends = [span for span in rows["queue 2"] if span["name"] == "kernel_add"][14:78]
    assert all(made["ts"] + made["dur"] < step["ts"] for made, step in zip(addends, steps, strict=True))
    assert 0.4 < sum(step["dur"] for step in steps) / rows["timer"][0]["dur"] < 0.8


def test_gdb_on_a_port_does_what_the_page_shows(tmp_path):
    program(tmp_path)
    session = blocks(PAGE, "text")[0].splitlines()
    typed = [line.removeprefix("(gdb) ") for line in session if line.startswith("(gdb)")]
    command = [*shlex.split(RUN), "sim", "--firmware", "main.c", "--gdb", "0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as sim:
        _, *start = shlex.split(next(line for line in sim.stderr if "target remote 127.0.0.1:" in line))
        more = "print words[0]", "monitor slot 0", "set var number = 1", "finish", "continue"
        heard = debugged(tmp_path, start, *typed, *more)
        assert sim.communicate()[0] == "125\n" and sim.returncode == 0
    plain = re.sub(r"0x[0-9a-f]{8} in ", "", heard.replace(f"{tmp_path}/", ""))
    expected = ["$2 = 5", "element = 0x0", "Cannot access memory", "returned is $3 = 125", "exited normally"]
    assert [
        line for line in [*session, *expected] if not line.startswith("(gdb)") and line not in plain
    ] == []


def test_gdb_sees_each_store_at_once_and_can_interrupt(tmp_path):
    loop = "static volatile unsigned n; for (;;) n++;"
    program(tmp_path, "field_open();", loop)
    # Six instructions make a round, and a step must never show a count that is behind its register's.
    steps = ["break main", "continue", "delete", *["stepi", "print n", "x/i $pc"] * 30]
    alarm = "python import threading, os; threading.Timer(0.5, os.kill, [os.getpid(), 2]).start()"
    heard = on_a_pipe(tmp_path, *steps, alarm, "continue", "print n > 100", "kill")
    seen = re.findall(r"\$\d+ = (\d+)\n=> \S+ <main\S*>:\s+(\w+)", heard)
    assert len(seen) == 30 and int(seen[-1][0]) >= 3
    assert all(int(b) - int(a) == (op == "sw") for (a, op), (b, _) in pairwise(seen))
    assert "SIGINT" in heard and "$31 = 1" in heard


@pytest.mark.parametrize(
    ("mistake", "signal"),
    [
        ("*(volatile int *)16 = 3;", "SIGSEGV"),
        ('__asm__ volatile(".insn r 0x0B, 0, 0, x0, x0, x0");', "SIGILL"),
        pytest.param("((void (*volatile)(void))(uintptr_t)number)();", "SIGSEGV", marks=pytest.mark.slow),
    ],
)
def test_a_trap_has_its_function_file_and_line(tmp_path, mistake, signal):
    source = program(tmp_path, "kernel_cube(ON(0), &s->y, &s->x);", mistake.replace("number", "(number - 5)"))
    assert re.search(
        r"\n  in cubed at \S+/main.c:12\b", shell("./run sim --firmware main.c", tmp_path, 3).stderr
    )
    with (
        Target(firmware=source).start() as started,
        pytest.raises(LiteSikeError, match="(?s)CPU trap.*main.c:12"),
    ):
        started.request("anything")
    assert re.search(rf"{signal}.*\n.*cubed .*main.c:12\n", on_a_pipe(tmp_path, "continue", "kill"))


def test_a_copy_of_a_program_is_located_in_its_own_folder(tmp_path):
    for folder in tmp_path / "original", tmp_path / "copy":
        folder.mkdir()
        source = program(folder, "field_open();", "*(volatile int *)16 = 3;")
        assert f" at {source}:" in shell("./run sim --firmware main.c", folder, 3).stderr


def test_a_forgotten_field_open_is_named(tmp_path):
    program(tmp_path, "field_open();")
    assert blocks(PAGE, "text")[-1] in shell("./run sim --firmware main.c", tmp_path).stdout
    assert "its time means nothing" in shell("./run bench --firmware main.c", tmp_path, 1).stderr


@pytest.mark.parametrize(
    "options",
    [
        "--gdb 70000",
        "--gdb host:1",
        "--gdb --pty",
        "--gdb --port auto",
        "--timeline t.json --backend portable",
    ],
)
def test_options_that_cannot_work_are_refused(cli, options):
    assert (outcome := cli(f"sim {options}")).status == 2 and options.split()[0] in outcome.err
