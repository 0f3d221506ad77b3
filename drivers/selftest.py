"""Asks a board that has just been given a bitstream whether it works."""

from __future__ import annotations

from ..errors import LiteSikeError
from ..soc.builds import Hardware
from .console import Console
from .link import Link

# Time enough to start from flash: a 100T reads the open flow's 31 Mbit at its slowest rate, about 3 Mbit/s.
_ANSWER_SECONDS = 30


def selftest(link: Link, hardware: Hardware) -> list[str]:
    """What passed. A failure, or a board that runs another build, is an error. Closes `link`."""
    with Console(link, _ANSWER_SECONDS) as console:
        held, wanted = console.info["board"], hardware.board.name
        if held != wanted:
            raise LiteSikeError(f"{link.name} runs a build for the {held}, not the {wanted}; give --port")
        if not console.sets:
            return ["the console; this build has no set, and so no known answers"]
        return list(console.request("selftest"))
