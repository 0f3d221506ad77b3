"""Loads firmware into a board over its UART."""

from __future__ import annotations

import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import LiteSikeError
from ..soc import boot
from ..soc.builds import Hardware
from ..soc.firmware import Firmware
from ..soc.image import build_image
from ..toolchain import cache
from .errors import HeldKeyError, LinkError
from .link import BAUD, Link
from .program import Program
from .serial_link import SerialLink

_ANSWER = re.compile(rb"# boot: ([^\r\n]*)\r\n")
_PATIENCE_SECONDS, _POLL_SECONDS, _FIRST_RETRY_SECONDS = 2.0, 0.04, 0.5
# The boot block listens for only a moment after a reset, so the line must never fall idle between two reads.
_UNBROKEN_BYTES = BAUD // 10 // 16
_UNBROKEN_KNOCKING = bytes([boot.KNOCK]) * _UNBROKEN_BYTES
_WRITE_BYTES = 1024
# A secret key brings its public key. The first line spoils any half-typed one.
_SHOW_KEY, _KEY_SHOWN, _INPUT_LOST = b"\x03\nshow pk\n", b"\npk = ", b"error: input overrun"
REMEDY = "run `litesike build --load` once, which erases any key on the board"


class OtherSocError(LiteSikeError):
    """The image is not for this SoC. It reaches the user only once build, clock and rings all match."""

    def __init__(self, port: str, holds: boot.Variant) -> None:
        super().__init__(f"{port} holds {holds}, from another version, so nothing was loaded; {REMEDY}")
        self.holds = holds


def load_firmware(
    device: Callable[[], str], hardware: Hardware, firmware: Firmware, timeout: float, force: bool = False
) -> Program:
    """Compiles `firmware` and starts it. The port is opened only once that has compiled."""
    from ..boards.design import design

    def image(target: Hardware) -> Path:
        return build_image(target, design(target).software, firmware)

    def started(path: Path) -> Program:
        program = Program(link, timeout, upload(link, path.read_bytes(), timeout, force))
        program.image = path
        return program

    usual = image(hardware)
    link = SerialLink(device())
    try:
        try:
            return started(usual)
        except OtherSocError as error:
            name, clock_mhz, rings = error.holds
            if name != hardware.build:
                raise LiteSikeError(
                    f"{link.name} holds the build {name}, not {hardware.build}, so nothing was loaded; "
                    "give its --board and --fit"
                ) from None
            if (held := replace(hardware, clock_mhz=clock_mhz, rings=rings)) == hardware:
                raise
        return started(image(held))
    except BaseException:
        link.close()
        raise


def upload(link: Link, firmware: bytes, timeout: float, force: bool = False) -> bytes:
    """Sends a memory image and starts it. Returns what has arrived of its output.

    A board that holds a key is refused, unless `force` is given.
    """
    answers = _Answers(link, timeout)
    _offer(link, firmware, answers, keyless=force or _is_keyless(link, answers))
    with cache.progress(f"Loading {len(firmware) - boot.BOOT_BYTES:,} bytes of firmware"):
        frame = boot.image_frame(firmware)
        for start in range(0, len(frame), _WRITE_BYTES):
            link.write(frame[start : start + _WRITE_BYTES])
        answers.restart_clock()
        while (answer := answers.next()) != "started":
            if answer in ("damaged", "no firmware") or answers.overdue:
                raise LinkError(
                    f"the firmware did not reach {link.name} whole, and the board now has none; load it again"
                )
    return answers.pending


def _is_keyless(link: Link, answers: _Answers) -> bool:
    """Asks the running firmware, which may be any program. False if it reads nothing; a key is an error."""
    while _reads_its_input(link, answers):
        answers.forget()
        link.write(_SHOW_KEY)
        if not _reads_its_input(link, answers):
            break
        if _KEY_SHOWN in answers.heard:
            link.write(b"\x03\n")  # spoils the line that the knocks began
            raise HeldKeyError(link.name, "other firmware")
        if _INPUT_LOST not in answers.heard:
            return True
    return False


def _reads_its_input(link: Link, answers: _Answers) -> bool:
    """Waits until the firmware has read all that was sent, for a quarter of the timeout."""
    tag, start, told = _new_tag(), time.monotonic(), False
    seconds, next_offer = answers.timeout / 4, 0.0
    while (waited := time.monotonic() - start) < seconds:
        if waited >= next_offer:  # a reset may have eaten the last, but a slow SoC must not be flooded
            link.write(boot.void_offer(tag))
            next_offer = 2 * waited + _FIRST_RETRY_SECONDS
        if waited > _PATIENCE_SECONDS and not told:
            told = True
            print(
                f"The firmware may be busy with a key, so it gets {seconds:g} s to answer before you are "
                "asked to press the board's RESET. --force skips this wait.",
                file=sys.stderr,
            )
        if any(whose == tag for whose, _ in answers.verdicts()):
            return True
    return False


def _offer(link: Link, firmware: bytes, answers: _Answers, keyless: bool) -> None:
    """Repeats the offer until RAM has been erased for it. Unless `keyless`, only a reset lets it be taken."""
    tag = _new_tag()
    offer, after_reset = boot.offer_frame(firmware, tag), boot.offer_after_reset(firmware, tag)
    unbroken = _UNBROKEN_KNOCKING + offer if keyless else after_reset * (_UNBROKEN_BYTES // len(after_reset))
    patient_until, accepted, asked = time.monotonic() + _PATIENCE_SECONDS * keyless, False, False
    answers.restart_clock()
    while not answers.overdue:
        insist = not accepted and time.monotonic() >= patient_until
        if insist and not asked:
            print("The firmware is not reading its input: press the board's RESET.", file=sys.stderr)
        asked |= insist
        link.write(unbroken if insist else offer)
        for verdict in (verdict for whose, verdict in answers.verdicts() if whose == tag):
            if verdict == "ready":
                return
            if verdict == "too large":
                raise LiteSikeError(f"the firmware is too large for {link.name}, so nothing was loaded")
            if verdict.startswith("this is "):
                raise OtherSocError(link.name, boot.Variant.parse(verdict.removeprefix("this is ")))
            accepted = True
    raise LinkError(f"{link.name} takes no firmware; is the LiteSIKE bitstream loaded?")


def _new_tag() -> str:
    return secrets.token_urlsafe(3)[:3]


class _Answers:
    """The boot block's lines, picked out of whatever else arrives."""

    def __init__(self, link: Link, timeout: float) -> None:
        self.link, self.timeout, self.pending = link, timeout, b""
        self.heard: set[bytes] = set()
        """Which of _KEY_SHOWN and _INPUT_LOST the running firmware has said."""
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + self.timeout

    @property
    def overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def forget(self) -> None:
        self.pending, self.heard = b"", set()

    def verdicts(self) -> Iterator[tuple[str, str]]:
        """The tag and the verdict of each answer that is there now."""
        for answer in iter(self.next, None):
            whose, _, verdict = answer.partition(" ")
            yield whose, verdict

    def next(self) -> str | None:
        """Gives None if there is none within one of the port's polls."""
        if not _ANSWER.search(self.pending):
            self.pending = self.pending[-200:] + self.link.read(_POLL_SECONDS)
            self.heard |= {words for words in (_KEY_SHOWN, _INPUT_LOST) if words in self.pending}
        if not (found := _ANSWER.search(self.pending)):
            return None
        self.pending = self.pending[found.end() :]
        return found[1].decode(errors="replace")
