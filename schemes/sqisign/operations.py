"""What `bench` times."""

from __future__ import annotations

from statistics import fmean

from ...drivers.console import Console, Reply
from ...errors import LiteSikeError
from ..scheme import Counters, Timed
from . import host, kat

PHASES = {
    "bases": ("curve_of", "seeds", "is_square", "clear_cofactor", "double_point", "either_difference"),
    "matrix": ("matrix", "fold"),
    "gluing": ("lift", "double_jacobian", "glue"),
    "chain": ("theta", "step", "split"),
    "models": ("models",),
    "challenge": ("",),
}


def mean_over(signatures: list[kat.Signed], console: Console, profiled: bool) -> Timed:
    replies = [host.ask(console, *signed, "profile" if profiled else "verify") for signed in signatures]
    if failed := next(filter(None, map(host.failed_check, replies)), None):
        raise LiteSikeError(f"{console.link.name} refused a valid signature, at the check `{failed}`")

    def mean(name: str) -> str:
        columns = zip(*(map(int, reply.get(name, "0 0").split()) for reply in replies), strict=True)
        return " ".join(str(round(fmean(column))) for column in columns)

    counts = {"verify": int(mean("cycles"))}
    if not profiled:
        return Timed(counts)
    names = dict.fromkeys(name for reply in replies for name in reply if name.startswith("verify_"))
    means = Reply({name: mean(name) for name in names}, verify=mean("cycles"))
    return Timed(counts, Counters(means, {"verify": "verify"}, PHASES))


def signing(console: Console, params: object, seeds: int) -> dict[str, list[int]]:
    """Each seed makes a key, and signs 32 bytes with it. The firmware verifies the signature."""
    counts: dict[str, list[int]] = {"keygen": [], "sign": []}
    for number in range(seeds):
        console.assign("seed", bytes([number % 256]) * 47 + bytes([number // 256]))
        console.assign("msg", bytes(32))
        for line, found in counts.items():
            found.append(console.request(line).number("cycles"))
    return counts
