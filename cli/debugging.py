"""`sim --gdb`: the simulator, with a debugger beside its console."""

from __future__ import annotations

import os
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, nullcontext
from dataclasses import replace

from ..errors import LiteSikeError, UsageError
from ..schemes.target import Needs, Target
from ..sim import gdb, launch
from ..soc.symbols import elf_of

PIPE, USUAL_PORT = "-", "3333"
_LOOPBACK = "127.0.0.1"


def _listening(port: str) -> socket.socket:
    if not (port.isascii() and port.isdecimal() and len(port) <= 5 and int(port) < 2**16):
        raise UsageError(
            f"--gdb takes the number of a port on {_LOOPBACK}, or {PIPE} for a pipe, not {port!r}"
        )
    try:
        return socket.create_server((_LOOPBACK, int(port)))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise LiteSikeError(f"cannot listen on port {port}: {cause}; --gdb 0 takes any free one") from error


def debug(target: Target, needs: Needs, where: str, more: list[str]) -> int:
    """Gives the simulator's status. `more` is for its command line. On a pipe, the console gets no input."""
    with ExitStack() as stack:
        server = None if where == PIPE else stack.enter_context(_listening(where))
        source, sink = sys.stdin.fileno(), sys.stdout.fileno()
        with nullcontext() if server else gdb.keeping_patient(sink):
            hardware = target.device.hardware
            firmware = replace(target.wanted(needs)(hardware), debugged=True)
            command, image = launch.command(hardware, firmware), launch.image_of(hardware, firmware)
        if server:
            remote = f"target remote {_LOOPBACK}:{server.getsockname()[1]}"
            line = shlex.join(["gdb-multiarch", "-x", str(gdb.SCRIPT), "-ex", remote, str(elf_of(image))])
            print(
                f"The SoC waits at its reset. In another terminal, run:\n  {line}",
                file=sys.stderr,
                flush=True,
            )
            with server:
                connection = stack.enter_context(server.accept()[0])
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            source = sink = connection.fileno()

        ours, theirs = map(stack.enter_context, socket.socketpair())
        process = stack.enter_context(
            subprocess.Popen(
                [*command, *more, "--debug", str(theirs.fileno())],
                stdin=None if server else subprocess.DEVNULL,
                stdout=None if server else sys.stderr,
                pass_fds=[theirs.fileno()],
            )
        )
        stack.callback(process.terminate)
        theirs.close()
        primes = [field.p for library in firmware.libraries for field in library.fields]
        if not gdb.Server(ours, image, hardware.shape, primes).serve(source, sink):
            ours.shutdown(socket.SHUT_RDWR)
        return process.wait()
