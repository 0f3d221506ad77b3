"""The builds' figures: their cycles, their area and their clocks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ...gateware.fp_alu import Shape, isa
from ...schemes.csidh import host
from ...schemes.csidh.params import CSIDH512
from ...schemes.csidh.scheme import PUBLISHED as CSIDH
from ...schemes.published import Design
from ...schemes.sike.operations import COUNTS, PHASES
from ...schemes.sike.params import ROUND3
from ...schemes.sike.params import SETS as SIKE_SETS
from ...schemes.sike.published import ARTIX7, DESIGNS
from ...schemes.target import Target
from ...soc.boards import DEFAULT_BOARD
from ...soc.builds import Hardware, select
from ...soc.shipped import ROUTED, SHIPPED
from .. import area, measure
from . import ROUTED_LABEL, Figures, label_of, markdown, masks, row_label
from .plot import bar_chart

SETS = [params.name for params in ROUND3]
OURS = "LiteSIKE"
# The shipped builds for SIKE, as a board and its --fit.
MEASURED = [(board, fit) for board, fit, _ in SHIPPED if fit in (None, *SIKE_SETS)]
AREA = ("lut", "ff", "dsp", "bram36", "fmax_mhz", "engine_fmax_mhz")
_KEPT, _LIMITS = (*COUNTS, "total_ms", "setup"), ("lane_limit", "dsp_limit")
_QUICKER = ("estimate", "placement")  # ways to find a limit, beside a route
CSIDH_KEYS = {DEFAULT_BOARD: 4, "arty-a7-35": 1}


def builds(board: str | None = None) -> Iterator[tuple[Hardware, str | None]]:
    """Each, or each of `board`, with its --fit."""
    return ((select(its, fit), fit) for its, fit in MEASURED if board in (None, its))


def summary(
    result: measure.Result, kept: Iterable[str] = _KEPT, of_profile: Iterable[str] = _LIMITS
) -> Figures:
    """What is kept of an object of `bench --profile --json`."""
    found = result["profile"]
    parts = {name: part["cycles"] for name, part in (found["phases"] | found["waits"]).items()}
    limits = {name: found[name] for name in of_profile}
    return {name: result[name] for name in kept if name in result} | parts | limits


def _cycles(board: str) -> Figures:
    targets = {build.name: Target(board, fit, protect=False) for build, fit in builds(board)}
    return {
        name: {r["set"]: summary(r) for r in measure.results(t, None, True)} for name, t in targets.items()
    }


def _area(board: str) -> Figures:
    """Each build is taken as far as its clock was."""
    found = {}
    for build, fit in builds(board):
        stage, firmware = build.own_clock.stage, Target(board, fit).wanted()(build)
        report = area.figures(build, firmware, Path("build", build.name), stage)
        simulated = build.clock_mhz, round(build.engine_hz / 1e6, 2)
        assert simulated == (report["clock_mhz"], report["engine_mhz"]), "soc/shipped.py has other clocks"
        quicker = (name for name in _QUICKER if stage == ROUTED and name in report)
        found[build.name] = {key: report[key] for key in AREA}
        found[build.name] |= {name: report[name]["engine_fmax_mhz"] for name in quicker}
    return found


def _csidh(board: str) -> Figures:
    if board not in CSIDH_KEYS:
        return {}
    with Target(board).connect(CSIDH512) as console:
        clocks = {"clock_hz": console.clock_hz, "engine_hz": console.engine_hz}
        return {board: host.measure(console, CSIDH_KEYS[board]) | clocks}


SECTIONS = {"cycles": _cycles, "area": _area, "csidh": _csidh}  # each measures one board's part


def _measured(figures: Figures) -> Iterator[tuple[Hardware, str | None, str, str, dict[str, Any]]]:
    """The build, its --fit, its row's label, a set, and that set's cycles."""
    for build, fit in builds():
        for name, cycles in figures["cycles"].get(build.name, {}).items():
            yield build, fit, row_label(build.board.name, fit), name, cycles


def _as_designs(figures: Figures) -> list[Design]:
    """Our builds in the form of the published ones, the routed ones first.

    A board's --fit builds share a row, if their clocks were found in the same way.
    """
    rows: dict[tuple[str, str], Design] = {}
    for build, _, label, name, cycles in _measured(figures):
        found, used = label_of(build), figures["area"][build.name]
        row = rows.get((label, found), Design(OURS, label, {}, found=found))
        rows[label, found] = replace(
            row,
            milliseconds=row.milliseconds | {name: cycles["total_ms"]},
            dsps=row.dsps | {name: used["dsp"]},
            luts=row.luts | {name: used["lut"]},
            mhz=(*row.mhz, build.engine_hz / 1e6),
        )
    return sorted(rows.values(), key=lambda row: row.found != ROUTED_LABEL)


def _is_headline(row: Design) -> bool:
    """Of the routed rows, each board's fastest, and the default build's."""
    return row.found == ROUTED_LABEL and row.device.endswith(("--fit", row_label(DEFAULT_BOARD, None)))


def time_cells(design: Design, sets: Iterable[str]) -> list[str]:
    return [f"{design.milliseconds[s]:.1f}" if s in design.milliseconds else "" for s in sets]


def time_table(designs: Iterable[Design]) -> str:
    def clocks(design: Design) -> str:
        ends = dict.fromkeys(f"{end(design.mhz):.0f}" for end in (min, max) if design.mhz)
        return f"{' to '.join(ends)}, {design.found}" if ends else ""

    rows = ([d.source, d.device, clocks(d), *time_cells(d, SETS)] for d in designs)
    return markdown(["Design", "Device", "Engine, MHz"], SETS, rows)


def area_table(designs: Iterable[Design], resource: str) -> str:
    def cell(design: Design, name: str) -> str:
        if (used := getattr(design, resource).get(name)) is None:
            return ""
        return f"{used:,} ({used * design.milliseconds[name] / 1000:,.{2 if resource == 'dsps' else 0}f})"

    rows = ([d.source, d.device, *(cell(d, s) for s in SETS)] for d in designs if getattr(d, resource))
    return markdown(["Design", "Device"], SETS, rows)


def _profile_row(board: str, name: str, cycles: dict[str, int]) -> list[str]:
    shares = (f"{cycles[part] / cycles['total']:.0%}" for part in (*PHASES, "dma", "cpu", "lane_limit"))
    return [board, name, *shares]


def _limits_table(figures: Figures) -> str:
    cells: dict[str, dict[str, str]] = {}
    for build, _, label, name, cycles in _measured(figures):
        times = (cycles[key] / build.clock_mhz / 1000 for key in ("total", *_LIMITS))
        cells.setdefault(label, {})[name] = "**{:.1f}** / {:.1f} / {:.1f}".format(*times)
    return markdown(
        ["Build"], SETS, ([label, *(row.get(s, "") for s in SETS)] for label, row in cells.items())
    )


def _area_row(build: Hardware, fit: str | None, found: dict[str, float]) -> list[str]:
    used = [f"{found['lut'] / build.board.luts:.0%}", f"{found['dsp'] / build.board.dsps:.0%}"]
    used.append(f"{found['bram36']:g} ({found['bram36'] / build.board.bram36:.0%})")
    clocks = (found["fmax_mhz"], area.rounded_down(build.engine_hz / 1e6), found["engine_fmax_mhz"])
    cells = [*used, f"{found['ff']:,}", *(f"{mhz:.1f}" for mhz in clocks)]
    return [f"`{build.board.name}`", fit or "all four", *cells, build.own_clock.stage]


def _errors_row(build: Hardware, fit: str | None, found: dict[str, float]) -> list[str]:
    errors = (f"{found[n] / found['engine_fmax_mhz'] - 1:+.0%}" if n in found else "" for n in _QUICKER)
    return [f"`{build.board.name}`", fit or "all four", *errors]


def _shape_row(build: Hardware, fit: str | None) -> list[str]:
    values = (getattr(build.shape, field.name) for field in fields(Shape))
    cells = (("no", "yes")[value] if isinstance(value, bool) else str(value) for value in values)
    steps = ", ".join(str(build.shape.steps(params.p)) for params in ROUND3 if fit in (None, params.name))
    return [f"`{build.board.name}`", fit or "all four", *cells, steps]


def _csidh_row(board: str, found: dict[str, float]) -> list[str]:
    spread = f"{found['least']:,} to {found['most']:,}" if CSIDH_KEYS[board] > 1 else ""
    cycles = [f"{found['action']:,.0f}", spread, f"{found['validation']:,.0f}"]
    clocks = f"{found['clock_hz'] / 1e6:g}, engine {found['engine_hz'] / 1e6:.4g}"
    times = [clocks, f"{found['action'] * 1000 / found['clock_hz']:.0f}"]
    return [OURS, f"`{board}`", str(CSIDH_KEYS[board]), *cycles, *times]


def _speed_ups(figures: Figures) -> dict[str, str]:
    """The software's total, and how many times it is that of each kind of build."""
    simulated, modelled = figures["rv32im"], {s: figures["software"]["rv32im"][s]["estimate"] for s in SETS}
    millions, ratios = modelled | simulated, dict[str, dict[str, float]]()
    for _, _, label, name, cycles in _measured(figures):
        ratios.setdefault(label, {})[name] = millions.get(name, 0) * 1e6 / cycles["total"]
    totals = (f"{millions[s]:,.0f}" + " (model)" * (s not in simulated) for s in SETS)
    rows = [["`rv32im`, in millions of cycles", *totals]]
    for label, by_set in ratios.items():
        rows.append([f"Speed-up of {label}", *(f"{by_set[s]:,.0f}×" if s in by_set else "" for s in SETS)])
    first, ratio = SETS[0], ratios[f"{DEFAULT_BOARD}, all sets"][SETS[0]]
    note = f"At {first}, the model is {1 - modelled[first] / simulated[first]:.1%} below the simulation.\n"
    action = _csidh_row(DEFAULT_BOARD, figures["csidh"][DEFAULT_BOARD])[-1]
    agreed, shared = next(iter(figures["mike"][DEFAULT_BOARD].items()))
    signed, verified = next(iter(figures["sqisign"][DEFAULT_BOARD].items()))
    return {
        "speedup": f"{markdown([''], SETS, rows)}\n{note}",
        "beyond": f"- {first} is {ratio:.0f} times as fast as [tuned assembly](docs/software.md) on the same "
        f"CPU.\n- A [CSIDH-512](docs/csidh.md) group action takes {action} ms.\n"
        f"- A signature of {signed} takes {figures['signing'][signed]['sign_ms']:.0f} ms "
        f"[to make](docs/signing.md), and {verified['verify_ms']:.1f} ms [to verify](docs/sqisign.md).\n"
        f"- A shared secret of [{agreed}](docs/mike.md) takes {shared['shared_ms']:.1f} ms.\n",
    }


def _engine_tables() -> dict[str, str]:
    def format_row(name: str, word: isa.Word) -> list[str]:
        return [name, ", ".join(f"`{field}` {at.stop - at.start}" for field, at in word.fields.items())]

    formats = (format_row(name, word) for name, word in vars(isa).items() if isinstance(word, isa.Word))
    instructions = ([str(op.code), op.name, op.effect] for op in isa.Op)
    parameters = [*(field.name for field in fields(Shape)), "steps"]
    return {
        "shapes": markdown(["Board", "Sets"], parameters, (_shape_row(*build) for build in builds())),
        "instructions": markdown(["Code", "Name", "Effect"], [], instructions),
        "formats": markdown(["Format", "Fields and their bits, from bit 0"], [], formats),
    }


def tables(figures: Figures) -> dict[str, str]:
    ours, measured = _as_designs(figures), list(_measured(figures))
    counts = (*COUNTS, "setup")
    cycles = (
        [label, name, *(f"{found[n]:,}" if n in found else "" for n in counts)]
        for *_, label, name, found in measured
    )
    profiles = (_profile_row(build.board.name, name, found) for build, fit, _, name, found in measured if fit)
    sized = [(b, fit, figures["area"][b.name]) for b, fit in builds()]
    areas = (_area_row(*row) for row in sized)
    errors = (_errors_row(*row) for row in sized if "estimate" in row[2])
    actions = [*(_csidh_row(*item) for item in figures["csidh"].items()), CSIDH]
    shares = [*map(str.capitalize, PHASES), "DMA", "CPU", "Busy"]
    resources = ["LUTs", "DSPs", "BRAM36", "Flip-flops", "System's limit", "Engine, MHz", "Engine's limit"]
    means = ["Keys", "Action, mean cycles", "Range", "Validation, mean cycles", "MHz", "Action, ms"]
    return {
        "headline": time_table([*filter(_is_headline, ours), masks.design(figures, OURS), ARTIX7]),
        "time": time_table([*ours, masks.design(figures, OURS), *DESIGNS]),
        "dsps": area_table([*ours, *DESIGNS], "dsps"),
        "luts": area_table([*ours, *DESIGNS], "luts"),
        "cycles": markdown(["Build", "Set"], counts, cycles),
        "profile": markdown(["Board", "Set"], shares, profiles),
        "limits": _limits_table(figures),
        "builds": markdown(["Board", "Sets"], [*resources, "Limits"], areas),
        "errors": markdown(["Board", "Sets"], ["Estimate", "Placement"], errors),
        "csidh": markdown(["Design", "Device"], means, actions),
        **_speed_ups(figures),
        **_engine_tables(),
    }


def plot(figures: Figures) -> str:
    def bar(d: Design) -> tuple[str, dict[str, float], bool]:
        return f"{re.sub(',.* ', ' et al. ', d.source)}, {d.device}", d.milliseconds, d.source == OURS

    return bar_chart(SETS, list(map(bar, [*_as_designs(figures), *DESIGNS])))
