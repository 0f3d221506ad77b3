"""The text of `bench` for the back ends that run on the SoC."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..schemes.registry import named
from ..software.emulators.rv32im import SOFTWARE
from ..tables import table
from .measure import Result


def counts_in(result: Result) -> list[str]:
    """The operations' keys: the whole numbers that follow the unit."""
    after = list(result)[list(result).index("unit") + 1 :]
    return list(takewhile(lambda key: isinstance(result[key], int) and key != "stack", after))


def counts_table(results: Sequence[Result], keys: Sequence[str], heading: Sequence[str] = ()) -> str:
    return table(
        [["", *(heading or keys)], *([r["set"], *(f"{r[key]:,.0f}" for key in keys)] for r in results)]
    )


def engine(results: Sequence[Result], where: str) -> Iterator[str]:
    first, names, counts = results[0], [result["set"] for result in results], counts_in(results[0])
    ours = f"LiteSIKE, {first['board']} at {first['clock_hz'] / 1e6:g} MHz"
    ours += f", engine at {first['engine_hz'] / 1e6:.4g}" + ", with masks" * first["protect"]
    times = [["", *names], [ours, *(f"{result[counts[-1] + '_ms']:.2f}" for result in results)]]
    for design in named(names[0])[0].published:
        cells = [str(design.milliseconds.get(name, "-")) for name in names]
        if set(cells) != {"-"}:
            times.append([f"{design.source}, {design.device}", *cells])
    yield f"Cycles, counted {where}; {named(names[0])[0].legend}"
    yield counts_table(results, counts)
    if recorded := [result for result in results if "setup" in result]:
        yield "Cycles spent once for a set, and not counted above, to record calls for the DMA"
        yield counts_table(recorded, ["setup"])
    yield f"The {counts[-1]} in milliseconds: those cycles at the nominal clock, then the published figures"
    yield table(times)


def without_engine(results: Sequence[Result]) -> Iterator[str]:
    if "unit" in (first := results[0]):
        counts, time = counts_in(first), f"ms at {first['clock_hz'] / 1e6:g} MHz"
        yield f"Cycles, counted in simulation without the engine; {named(first['set'])[0].legend}"
        more = {f"{counts[-1]}_ms": time} | ({"stack": "stack bytes"} if "stack" in first else {})
        yield counts_table(results, [*counts, *more], [*counts, *more.values()])
    for result in results:
        if found := result.get("techniques"):
            best = SOFTWARE.best(named(result["set"])[1].p)
            rows = (
                [name + " *" * (name == best), *(f"{n:,}" for n in found[name].values())] for name in found
            )
            yield f"One call at {result['set']}: cycles in simulation, with warm caches; * is the default"
            yield table([["", *next(iter(found.values()))], *rows])


def profile(result: Result) -> str:
    found, headline = result["profile"], counts_in(result)[-1]
    total, columns = result[headline], list(found["waits"]["cpu"])

    def row(label: str, part: Result, *more: str) -> list[str]:
        cycles = [f"{part[key]:,}" for key in columns]
        return [label, *cycles, f"{part['cycles'] / total:.1%}", *(more or ("", ""))]

    rows = [["", *columns, "share", "runs", "products"]]
    for phase, whole in found["phases"].items():
        rows.append(row(phase, whole))
        for name, kernel in found["kernels"].items():
            if kernel["phase"] == phase:
                runs = f"{kernel['runs']:,}" if kernel["runs"] else ""
                rows.append(row(f"  {name}", kernel, runs, f"{kernel['products']:,}"))
    rows += [row(f"waiting for the {who.upper()}", part) for who, part in found["waits"].items()]
    return (
        f"Profile of {result['set']}'s {headline}, from the engine's counters\n\n{table(rows)}\n\n"
        f"  The multipliers are busy {found['multipliers_busy']:.1%} of the time: "
        f"{found['products']:,} products of {found['steps']} engine cycles, on {found['lanes']} lane(s).\n"
        f"  Limit with every lane always busy: {found['lane_limit']:,} cycles.\n"
        f"  Limit with all {found['dsps']} DSPs always busy, on tiles cut for this prime: "
        f"{found['dsp_limit']:,} cycles."
    )
