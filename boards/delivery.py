"""How either family's open flow ends: the bitstream goes to the user's folder, and its clocks are named."""

from __future__ import annotations

from pathlib import Path

from ..outputs import Folder

BITSTREAM = "litesike.bit"
_EARLIER = f"{BITSTREAM}.old"


class Delivery:
    """Refuses at once, before any long work, a folder where someone's file would be lost."""

    def __init__(self, folder: Path, force: bool = False) -> None:
        self._path, self._folder = folder / BITSTREAM, Folder(folder, "bitstream", force)
        self._folder.check(later=[BITSTREAM, *[_EARLIER] * self._path.exists()])

    def write(self, bitstream: bytes) -> Path:
        """A bitstream that this one replaces becomes NAME.old."""
        files = {BITSTREAM: bitstream}
        if self._path.is_file() and (earlier := self._path.read_bytes()) != bitstream:
            files[_EARLIER] = earlier
        self._folder.write(files, whole=False)
        return self._path


def is_delivered(folder: Path) -> bool:
    """Whether the folder's bitstream is an open flow's."""
    return Folder(folder, "bitstream").holds(BITSTREAM)


def set_aside(folder: Path, force: bool) -> None:
    """Renames an open flow's bitstream to NAME.old, so that it is not taken for Vivado's."""
    if is_delivered(folder):
        Folder(folder, "bitstream", force).write({_EARLIER: (folder / BITSTREAM).read_bytes()})


def announce(name: str, asked_mhz: float, mhz: float, highest_mhz: float) -> None:
    lowered = f", lowered from {asked_mhz:.4g}" if mhz < asked_mhz else ""
    print(f"{name} clock: {mhz:.4g} MHz{lowered}. The router confirms {highest_mhz:.2f}.")
