"""Open the firmware's console on the simulated SoC, a software back end or a board.

At a terminal, type `help`, and leave with Ctrl-D or Ctrl-C. From a pipe or a file, there is no echo or
prompt, and the command ends once all input has been answered.

examples:
  litesike sim
  printf 'keygen\\nencaps\\ndecaps\\n' | litesike sim
  litesike sim --set SIKEp434_compressed
  litesike sim --firmware main.c      your own C in place of our console
  litesike sim --firmware main.c --port auto
  litesike sim --pty                  prints a port for picocom, litex_term or --port
  litesike sim --firmware main.c --gdb
  litesike sim --firmware main.c --timeline calls.json
  printf 'trigger inversion\\nkeygen\\n' | litesike sim --waveform inversion.vcd --window
"""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from ..drivers.console import Console
from ..drivers.program import Program
from ..errors import LiteSikeError, UsageError
from ..outputs import PRIVATE, Outputs
from ..schemes import options
from ..schemes.options import Arguments, flag, option
from ..schemes.registry import named
from ..soc.own_firmware import OURS
from ..soc.symbols import located
from .debugging import PIPE, USUAL_PORT, debug

_CTRL_D = b"\x04"
_QUIET_SECONDS = 1.0
_TRAP = re.compile(rb"error: CPU trap: .* pc (0x[0-9A-F]{8})")
_COMPLETE = (0, 3, 4, 5)  # the simulator's statuses after the input's end, a trap, a hang and a race

NAME = "sim"
OPTIONS = (
    option("--set", "boot the firmware for this set, of any scheme"),
    flag("--pty", "serve the console on a pseudo-terminal"),
    option("--waveform", "record every signal, as VCD", type=Path, metavar="FILE"),
    flag("--window", "record only while the trigger pin is high"),
    option("--timeline", "record each call, transfer and wait, for Perfetto", type=Path, metavar="FILE.json"),
    option(
        "--gdb",
        f"serve GDB on that port of this machine (default: {USUAL_PORT}), or for {PIPE} on stdin and stdout",
        nargs="?",
        const=USUAL_PORT,
        metavar="PORT",
    ),
    *options.TARGET,
)


def run(args: Arguments) -> int:
    if args.window and not args.waveform:
        raise UsageError("--window limits a waveform; give --waveform FILE too")
    target = options.target(args)
    ours = target.firmware in (None, OURS)
    needs = None if args.set is None else named(args.set)[1]
    if (args.timeline or args.gdb) and (args.port is not None or target.device.software):
        raise UsageError(
            "--timeline and --gdb look into the simulated engine, so leave out --port and --backend"
        )
    if args.gdb and (args.pty or args.waveform or args.timeout):
        raise UsageError("--gdb cannot go with --pty, --waveform or --timeout")
    if args.port is not None:
        if args.pty or args.waveform:
            raise UsageError("--pty and --waveform are for the simulator, so they cannot go with --port")
        with target.connect(needs) if ours else target.start(needs) as board:
            if isinstance(board, Console):
                board.leaves_keys = True  # as a terminal does: they are the user's own
            _relay(board, args.timeout or _QUIET_SECONDS)
        return 0
    with Outputs(args.force) as outputs:
        draft = args.waveform and outputs.draft(args.waveform, PRIVATE)
        timeline = ["--timeline", str(outputs.draft(args.timeline).absolute())] if args.timeline else []
        if args.gdb:
            return debug(target, needs, args.gdb, timeline)
        command = target.command(needs, draft, args.window) + timeline
        if args.pty and target.device.on_soc:
            command.append("--survive-traps")
        if args.timeout and target.device.on_soc:
            command += ["--timeout", str(math.ceil(args.timeout * 1000))]
        try:
            status = _simulate(command, args, ours, target.is_own_console)
        except (KeyboardInterrupt, BrokenPipeError):  # the usual ways to leave
            outputs.finish()
            raise
        if (file := args.waveform or args.timeline) and status not in _COMPLETE:
            raise LiteSikeError(f"the simulator failed, so {file} was not written")
    return status


def _simulate(command: list[str], args: Arguments, ours: bool, by_lines: bool) -> int:
    console = _serve_terminal if sys.stdin.isatty() else _serve_pipe
    serve = _serve_pty if args.pty else console if ours else partial(_serve_as_is, b"\n" * by_lines)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin and process.stdout
        if args.pty:
            signal.signal(signal.SIGUSR1, lambda number, _: process.send_signal(number))  # the RESET button
        try:
            serve(process.stdin, process.stdout)
            status = process.wait()
        finally:
            process.terminate()
            process.wait()  # for it to finish the waveform
    if status < 0:
        raise LiteSikeError(f"the simulator was killed by signal {-status}")
    return status


def _relay(board: Program, quiet_seconds: float) -> None:
    """Ends once input has ended and the board has then been quiet for that long."""

    def send() -> None:
        with contextlib.suppress(LiteSikeError):  # the reader reports a lost board
            for chunk in _chunks(sys.stdin.fileno()):
                board.write(chunk)

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    line = b""
    while True:
        sending = sender.is_alive()
        if chunk := board.read(quiet_seconds):
            _print([chunk])
            *ended, line = (line[-200:] + chunk).split(b"\n")
            for trap in map(_TRAP.match, ended):
                if trap and board.image:
                    print(f"  in {located(board.image, trap[1].decode())}", file=sys.stderr)
        elif not sending:
            return


def _serve_as_is(ending: bytes, uart_in: IO[bytes], uart_out: IO[bytes]) -> None:
    _feed(uart_in, itertools.chain(_chunks(sys.stdin.fileno()), [ending]))
    _print(_chunks(uart_out.fileno()))


def _serve_pipe(uart_in: IO[bytes], uart_out: IO[bytes]) -> None:
    # The final newline ends a last line that has none.
    _feed(uart_in, itertools.chain([b"echo off\n"], _chunks(sys.stdin.fileno()), [b"\n"]))
    while (line := uart_out.readline()) not in (b"ok\r\n", b""):  # which answers a line the user did not send
        if line.startswith((b"#", b"error:")):
            _print([line])
    _print(_chunks(uart_out.fileno()))


def _serve_terminal(uart_in: IO[bytes], uart_out: IO[bytes]) -> None:
    import termios
    import tty

    def keys() -> Iterator[bytes]:
        for chunk in _chunks(sys.stdin.fileno()):
            typed, ended, _ = chunk.partition(_CTRL_D)
            yield typed
            if ended:
                return

    saved = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)  # the firmware does the echo and the editing
        print("Leave with Ctrl-D or Ctrl-C.", file=sys.stderr)
        _feed(uart_in, keys())
        _print(_chunks(uart_out.fileno()))
        print()
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)


def _serve_pty(uart_in: IO[bytes], uart_out: IO[bytes]) -> None:
    import tty

    ours, theirs = os.openpty()  # holding both ends open lets clients come and go
    tty.setraw(theirs)
    print("The console is on this port until you press Ctrl-C:", file=sys.stderr)
    print(os.ttyname(theirs), flush=True)
    _feed(uart_in, _chunks(ours))
    with open(ours, "wb") as terminal:
        for chunk in _chunks(uart_out.fileno()):
            terminal.write(chunk)
            terminal.flush()


def _chunks(descriptor: int) -> Iterator[bytes]:
    return iter(lambda: os.read(descriptor, 4096), b"")


def _feed(uart_in: IO[bytes], chunks: Iterable[bytes]) -> None:
    """Sends `chunks` in the background, and then ends the input."""

    def send() -> None:
        with contextlib.suppress(OSError, ValueError), uart_in:  # the simulator may end first
            for chunk in chunks:
                uart_in.write(chunk)

    threading.Thread(target=send, daemon=True).start()


def _print(chunks: Iterable[bytes]) -> None:
    for chunk in chunks:
        sys.stdout.buffer.write(chunk.replace(b"\r", b""))
        sys.stdout.buffer.flush()
