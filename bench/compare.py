"""`bench --formulas`: the original formulas beside their replacements, under one scheduler."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..schemes.registry import named
from ..tables import table
from .measure import Result
from .report import counts_in


def _rows(result: Result) -> Iterator[list[str]]:
    def row(label: str, old: float, new: float) -> list[str]:
        change = f"{new / old - 1:+.2%}" if old and new != old else ""
        return [label, f"{round(old):,}", f"{round(new):,}", change]

    before = result["before"]
    yield [result["set"], "before", "after", "change"]
    for name, costs in result["formulas"].items():
        yield from (row(f"{name}: {key}", before["formulas"][name][key], n) for key, n in costs.items())
    for prime, n in result["multiplications"].items():
        yield row(f"{prime}-side strategy: multiplications", before["multiplications"][prime], n)
    yield from (row(count, before[count], result[count]) for count in counts_in(result))


def report(results: Sequence[Result], where: str) -> Iterator[str]:
    yield (
        f"Cycles on {results[0]['board']}, counted {where}; {named(results[0]['set'])[0].legend}\n"
        f"Before and after, the list scheduler orders {', '.join(results[0]['formulas'])}."
    )
    yield from (table(list(_rows(result))) for result in results)
