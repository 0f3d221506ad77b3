"""Asks a board that has just been given a bitstream whether it works."""

from __future__ import annotations

import time

from ..errors import LiteSikeError
from ..soc.builds import Build
from .console import Console
from .link import Link

_ANSWER_SECONDS = 30
# The open flow's bitstream is read at the chip's slowest rate, about 3 Mbit/s. The 100T's has 31 Mbit.
FLASH_BOOT_SECONDS = 20


def selftest(link: Link, build: Build, from_flash: bool = False) -> list[str]:
    """What passed. A failure, or a board that runs another build, is an error. Closes `link`."""
    if from_flash:
        _await_banner(link)
    with Console(link, _ANSWER_SECONDS) as console:
        held, wanted = console.info["board"], build.board.name
        if held != wanted:
            raise LiteSikeError(f"{link.name} runs a build for the {held}, not the {wanted}; give --port")
        if not console.sets:
            return ["the console; this build has no set, and so no known answers"]
        return list(console.request("selftest"))


def _await_banner(link: Link) -> None:
    """If the board has greeted already, this wait is in vain, and the handshake finds it all the same."""
    deadline = time.monotonic() + FLASH_BOOT_SECONDS
    link.write(b"\x03\n")  # a console that is running answers even this
    while not link.read(0.5) and time.monotonic() < deadline:
        pass
