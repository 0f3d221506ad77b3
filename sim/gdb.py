"""GDB's remote protocol, in front of the simulator's harness/debugger.h. It looks, and changes nothing."""

from __future__ import annotations

import os
import re
import select
import signal
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..gateware.fp_alu import Shape
from ..kernels.ir.trace import Constant
from ..kernels.primes import trailing_zeros
from ..soc.symbols import elf_of, symbols

SCRIPT = Path(__file__).with_name("in_gdb") / "slots.py"

_PACKET = re.compile(rb"\x03|\$([^#]*)#(..)", re.DOTALL)
_INTERRUPT, _REFUSED = "\x03", "E01"
_TARGET = (
    '<target version="1.0"><architecture>riscv:rv32</architecture><osabi>none</osabi>'
    '<feature name="org.gnu.gdb.riscv.cpu">'
    + "".join(f'<reg name="x{number}" bitsize="32"/>' for number in range(32))
    + '<reg name="pc" bitsize="32" type="code_ptr"/></feature></target>'
)
_A0, _PC = 10, 32
_USAGE = f"""monitor slot N: that slot of the engine, as an integer and as an element of the open field
For `print` to show slots in that way: source {SCRIPT}
"""


@contextmanager
def keeping_patient(sink: int) -> Iterator[None]:
    """GDB gives up after two seconds of silence, so it is sent acknowledgements, which it skips."""
    done = threading.Event()

    def acknowledge() -> None:
        with suppress(OSError):
            while not done.wait(0.3):
                os.write(sink, b"+")

    (thread := threading.Thread(target=acknowledge)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


class _Ended(Exception):
    """The simulator has."""


class Server:
    """`harness` is the other end of the simulator's --debug. The firmware may open any of `primes`."""

    def __init__(self, harness: socket.socket, image: Path, shape: Shape, primes: Sequence[int]) -> None:
        self._harness, self._answers = harness, harness.makefile("rb", buffering=0)
        self._shape, self._primes = shape, primes
        self._files = {"features": _TARGET, "exec-file": os.fsencode(elf_of(image)).decode("latin-1")}
        self._end = symbols(image).get("program_end")
        self._breakpoints: set[int] = set()
        self._heard, self._signal = b"", 0

    def serve(self, source: int, sink: int) -> bool:
        """Talks to GDB through those descriptors. Gives False if the simulator is still to be ended."""
        self._source, self._sink = source, sink
        try:
            self._signal = int(self._answer())
            for packet in self._packets():
                if packet.startswith("D"):
                    self._send("OK")
                    return self._run_on()
                if packet.startswith(("k", "vKill")):
                    self._send("OK")
                    return False
                if packet != _INTERRUPT:
                    self._send(reply := self._reply(packet))
                    if reply.startswith("W"):
                        return self._run_on(until_end=True)
        except _Ended:
            self._send(
                f"X{signal.SIGABRT:02x}" if self._signal not in (signal.SIGTRAP, signal.SIGINT) else "W00"
            )
            return True
        return False

    def _packets(self) -> Iterator[str]:
        while True:
            while found := _PACKET.search(self._heard):
                self._heard = self._heard[found.end() :]
                if found[0] in self._heard:  # GDB has lost patience, and sent it again
                    continue
                if found[1] is not None:
                    os.write(self._sink, b"+")
                yield _INTERRUPT if found[1] is None else found[1].decode("latin-1")
            if not (more := os.read(self._source, 4096)):
                return
            self._heard += more

    def _send(self, text: str) -> None:
        data = re.sub(rb"[#$}*]", lambda found: bytes([ord("}"), found[0][0] ^ 0x20]), text.encode("latin-1"))
        os.write(self._sink, b"$%s#%02x" % (data, sum(data) % 256))

    def _reply(self, packet: str) -> str:
        if packet == "?":
            return f"S{self._signal:02x}"
        if packet == "g":
            return self._ask("registers")
        if packet.startswith("qSupported"):
            return "PacketSize=1000;qXfer:features:read+;qXfer:exec-file:read+"
        if found := re.fullmatch(r"qXfer:([\w-]+):read:[^:]*:([0-9a-f]+),([0-9a-f]+)", packet):
            rest, length = self._files.get(found[1], "")[int(found[2], 16) :], int(found[3], 16)
            return "ml"[len(rest) <= length] + rest[:length]
        if found := re.fullmatch(r"m([0-9a-f]+),([0-9a-f]{1,4})", packet):
            return self._memory(int(found[1], 16), int(found[2], 16))
        if found := re.fullmatch(r"([zZ])[01],([0-9a-f]+),.*", packet):
            (self._breakpoints.add if found[1] == "Z" else self._breakpoints.discard)(int(found[2], 16))
            return "OK"
        if re.fullmatch(r"[cs]|[CS]..", packet):
            return self._resume(step=packet[0] in "sS")
        if found := re.fullmatch(r"qRcmd,((?:[0-9a-f]{2})*)", packet):
            self._send("O" + self._monitor(bytes.fromhex(found[1]).decode("latin-1")).encode().hex())
            return "OK"
        return _REFUSED if packet.startswith(tuple("GMPX")) else "OK" if packet.startswith("H") else ""

    def _memory(self, address: int, length: int) -> str:
        """The pointers that name slots seem to point at zeros, so that GDB can print a struct of them."""
        if address // self._shape.slots == 256:
            return "00" * length
        return self._ask(f"memory {address} {length}") or _REFUSED

    def _register(self, number: int) -> int:
        return int.from_bytes(bytes.fromhex(self._ask("registers"))[4 * number :][:4], "little")

    def _resume(self, step: bool) -> str:
        stops = [*self._breakpoints, *filter(None, [self._end])]
        self._tell(" ".join(map(str, ["run", int(step), *stops])))
        harness = self._harness.fileno()
        while harness not in select.select([harness, self._source], [], [])[0]:
            self._heard += (more := os.read(self._source, 4096))
            if not more or _INTERRUPT.encode() in more:
                self._tell("stop")
                break
        self._signal = int(self._answer())
        if self._register(_PC) == self._end:
            return f"W{self._register(_A0) % 256:02x}"
        return f"S{self._signal:02x}"

    def _run_on(self, until_end: bool = False) -> bool:
        """Without GDB, through any trap. With `until_end`, the program has ended, and nothing can stop it."""
        try:
            while True:
                self._tell("run 0")
                if until_end:
                    return True
                self._answer()
        except _Ended:
            return True

    def _monitor(self, line: str) -> str:
        if not (found := re.fullmatch(r"\s*slot\s+([0-9]{1,9})\s*", line)):
            return _USAGE
        if (number := int(found[1])) >= self._shape.slots:
            return f"the slots are 0 to {self._shape.slots - 1}\n"
        held, multiple = self._slot(number), self._slot(Constant.MODULUS)
        element = "unknown, since no field is open"
        if multiple > 0:  # under modular_set, the modulus times a power of two
            known = (p for p in self._primes if multiple % 2 and multiple % p == 0)
            modulus = next(known, multiple >> trailing_zeros(multiple))
            try:
                element = hex(held * pow(self._slot(Constant.ONE), -1, modulus) % modulus)
            except ValueError:
                element = "unknown, until the modulus has been set"
        return f"integer = {held:#x}\nelement = {element}\n"

    def _slot(self, number: int) -> int:
        sign = 1 << self._shape.width - 1
        return (int.from_bytes(bytes.fromhex(self._ask(f"slot {int(number)}")), "little") ^ sign) - sign

    def _tell(self, line: str) -> None:
        try:
            self._harness.sendall(f"{line}\n".encode())
        except OSError:
            raise _Ended from None

    def _answer(self) -> str:
        try:
            if line := self._answers.readline():
                return line.decode().strip()
        except OSError:
            pass
        raise _Ended

    def _ask(self, line: str) -> str:
        self._tell(line)
        return self._answer()
