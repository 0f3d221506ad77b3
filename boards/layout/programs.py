"""Builds and runs the C++ programs in cpp/, whose files are 32-bit integers."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from ...errors import LiteSikeError
from ...toolchain import cache, tools

T = TypeVar("T")

NONE = -1
_SOURCES = Path(__file__).with_name("cpp")
# No fused multiply-add, so that every processor rounds alike.
_FLAGS = ("-std=c++17", "-O2", "-ftree-vectorize", "-ffp-contract=off", "-Wall", "-Wextra", "-Werror")


class Numbers:
    """A file for cpp/numbers.h to read."""

    def __init__(self) -> None:
        self.values = array("i")

    def add(self, *values: int) -> None:
        self.values.extend(values)

    def list(self, values: Sequence[int]) -> None:
        self.values.append(len(values))
        self.values.extend(values)

    def records(self, records: Sequence[Iterable[int]]) -> None:
        self.each(records, self.values.extend)

    def each(self, items: Sequence[T], write: Callable[[T], object]) -> None:
        self.values.append(len(items))
        for item in items:
            write(item)


def shared_sources() -> list[Path]:
    """The code on which any family's layout depends."""
    layout = _SOURCES.parent
    timer = [layout.parent / name for name in ("timing.py", "crossings.py", "netlist.py", "rings.py")]
    return [*sorted(layout.glob("*.py")), *sorted(_SOURCES.iterdir()), *timer]


def thousandths(value: float) -> int:
    """Also the picoseconds in so many nanoseconds."""
    return round(1000 * value)


def program(name: str, defines: Sequence[str] = ()) -> Path:
    source, flags = _SOURCES / f"{name}.cpp", [*_FLAGS, *(f"-D{define}" for define in defines)]

    def make(folder: Path) -> None:
        tools.run(tools.CXX, *flags, source, "-o", folder / name)

    inputs: list[cache.Input] = [tools.version(tools.CXX), *flags, source, *sorted(_SOURCES.glob("*.h"))]
    return cache.build(name, inputs, make, f"Compiling the program `{name}`") / name


def solve(name: str, problem: Numbers, label: str, *given: Path, defines: Sequence[str] = ()) -> array[int]:
    """The program's result, which is kept in the cache beside its log. Each of `given` lies in the cache."""
    built = program(name, defines)

    def make(folder: Path) -> None:
        log = folder / f"{name}.log"
        log.touch()

        def latest() -> str:
            return "".join(f"({line.partition(';')[0]})" for line in log.read_text().splitlines()[-1:])

        with cache.scratch() as scratch, cache.progress(label, latest):
            (scratch / "problem").write_bytes(problem.values)
            try:
                tools.run(tools.Tool(str(built), ()), *given, scratch / "problem", folder / "result", log)
            except LiteSikeError as error:
                raise LiteSikeError(f"{label} failed: {str(error).splitlines()[-1]}") from error

    inputs: list[cache.Input] = [built, *(path.parent.name for path in given), problem.values.tobytes()]
    return array("i", (cache.build(f"{name}-result", inputs, make) / "result").read_bytes())
