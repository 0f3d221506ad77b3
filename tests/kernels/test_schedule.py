"""The clock against the gateware, the bounds and the solver against every order, and the stored schedules."""

import functools
import importlib
import itertools
import random
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support.cases import slow
from support.engine_rig import FASTER, MANY_LANES, SMALL, Rig
from support.formulas import PAIRED, SHAPE, compiled

from litesike.cli.main import main
from litesike.cli.schedule import library_of, shipped
from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.gateware.fp_alu.isa import MIN_STEPS, Timing
from litesike.gateware.fp_alu.model import Machine
from litesike.kernels.field import Fp, Fp2
from litesike.kernels.field.signature import kernels_in, plain
from litesike.kernels.routine import compile_routine
from litesike.kernels.schedule import stored
from litesike.kernels.schedule.bounds import least_period
from litesike.kernels.schedule.clock import Clock, period
from litesike.kernels.store import Store
from litesike.schemes import curves
from litesike.schemes.sike import conversions
from litesike.schemes.sike import library as sike

TIMING = Timing(lanes=2, steps=7, drain=17, tracked=8)
TIMINGS = [TIMING, Timing(1, 5, 17, 5), Timing(1, 22, 18, 2), Timing(3, 5, 23, 8)]


def in_place(routine):
    """Arguments that give each output the slots of the first input of its type."""
    kinds = routine.signature
    inputs = [(100 + 20 * i, plain(kind)) for i, kind in enumerate(kinds.inputs.values())]
    outputs = [
        next((at for at, other in inputs if other is plain(kind)), 20 + 20 * i)
        for i, kind in enumerate(kinds.outputs)
    ]
    return outputs + [at for at, _ in inputs]


@pytest.mark.parametrize("shape, clocks", [(SMALL, FASTER), (MANY_LANES, None)], ids=str)
@pytest.mark.parametrize("most_steps", [False, True])
def test_the_clock_keeps_time_with_the_gateware(shape, clocks, most_steps):
    timing = replace(shape.timing(1), steps=shape.max_steps if most_steps else MIN_STEPS)

    def cycles(kernel, instructions, calls=1):
        """From the first issue to the last."""
        before = rig.read("profile_cycles")
        rig.call(0, instructions, in_place(routine), tag=1, more=calls - 1)
        rig.wait()
        return rig.read("profile_cycles") - before - timing.interval

    with Rig(shape, clocks) as rig:
        rig.write(steps=timing.steps, profile_tag=1)
        for formula in kernels_in(curves, conversions):
            routine = compiled(formula, timing, sike.SCHEDULES, PAIRED if shape.pairs else SHAPE)
            kernel, clock = routine.busiest, Clock(timing)
            rig.load_kernels(kernel.words)
            cycles(kernel, 1)  # the profile files a first cycle under the tag before
            issued = list(clock.run(kernel.order).issued.values())
            assert [cycles(kernel, n + 1) for n in range(len(issued))] == issued, kernel.name

            whole = len(kernel.order)
            for calls in range(2, 5):
                clock.next_call(kernel.graph.carried)
                last = clock.run(kernel.order).issued[kernel.order[-1]]
                assert cycles(kernel, whole, calls) == last, kernel.name
            assert cycles(kernel, whole, 20) - cycles(kernel, whole, 8) == 12 * kernel.period(timing)
        assert not rig.faults()


def small_graph(seed, in_pairs):
    """Of a random formula, short enough to try in every order."""

    def formula(x: Fp2, y: Fp) -> Fp2:
        rng, values = random.Random(seed), [*x, y]
        for _ in range(7):
            operation = rng.choice([Fp.__add__, Fp.__sub__, Fp.__mul__, Fp.__mul__])
            values.append(operation(rng.choice(values), rng.choice(values[-3:])))
        return Fp2(values[-1], values[-2])

    def paired(x: Fp2, y: Fp2) -> Fp2:
        rng, values = random.Random(seed), [x, y]
        for _ in range(7):
            operation = rng.choice([Fp2.__add__, Fp2.__sub__, Fp2.__mul__, Fp2.__mul__])
            values.append(operation(rng.choice(values), rng.choice(values[-3:])))
        return values[-1] + values[-2]

    return (compiled(paired, TIMING, shape=PAIRED) if in_pairs else compiled(formula, TIMING)).busiest.graph


def every_order(graph, start=()):
    ready = [n for n, earlier in graph.before.items() if n not in start and set(earlier) <= set(start)]
    return [order for n in ready for order in every_order(graph, (*start, n))] if ready else [start]


@functools.cache
def small_cases():
    cases = []
    for seed, timing in itertools.product(range(25), TIMINGS):
        graph = small_graph(seed, seed % 3 == 2)
        best = min(period(order, timing, graph.carried) for order in every_order(graph))
        cases.append((graph, timing, best))
    return cases


def test_no_order_beats_the_simple_bound():
    slack = [best - least_period(graph, timing) for graph, timing, best in small_cases()]
    assert min(slack) == 0
    assert slack.count(0) > len(slack) / 2


@pytest.mark.parametrize("unaided", [False, True])
def test_the_solver_never_proves_too_much(unaided, monkeypatch):
    """Unaided, it starts from a poor order, so a rule too strict would show as too high a bound."""
    solver = importlib.import_module("litesike.kernels.schedule.solver")
    if unaided:
        monkeypatch.setattr(solver, "candidates", lambda graph, _: [graph.nodes])
        monkeypatch.setattr(solver._Search, "shuffle", lambda *_: None)
    proofs = 0
    for graph, timing, best in small_cases():
        order, bound = solver.solve(graph, timing)
        assert graph.allows(order) and bound <= best
        assert unaided or period(order, timing, graph.carried) == best
        proofs += bound > least_period(graph, timing)
    assert proofs > 10


def results(routine, seed):
    """The arguments' slots, after its calls in place on the integer model."""
    machine, rng = Machine(replace(SMALL, pairs=True), SMALL.max_steps), random.Random(seed)
    machine.modulus = 2**SMALL.bits - 2**SMALL.z - 1
    scratch = machine.shape.first_scratch
    machine.slots[1:scratch] = [rng.randrange(machine.modulus) for _ in range(1, scratch)]
    for part, times, _ in routine.calls:
        for index in range(min(times, 4)):
            machine.call(routine.parts[part].words, in_place(routine), index=index)
    return machine.slots[:scratch]


def solved_of(library, hardware):
    """The formulas that have stored schedules, with their routines."""
    store = Store(replace(library, formulas=list(library.schedules)), hardware.shape)
    return list(zip(library.schedules, store.routines[store.smallest.residues.p], strict=True))


SOLVED = [pytest.param(*row, id=row[1].name) for row in shipped() if row[0].schedules]


@pytest.mark.parametrize("library, hardware", SOLVED)
def test_every_hot_kernel_of_a_shipped_build_has_a_sound_stored_schedule(library, hardware):
    for formula, routine in solved_of(library, hardware):
        kernel, timing = routine.busiest, routine.modulus.timing
        assert kernel.solved, f"{formula.__name__} has none: run `./run schedule --solve`"
        assert least_period(kernel.graph, timing) <= kernel.bound(timing) <= kernel.period(timing)


@pytest.mark.parametrize("library, hardware", [SOLVED[0], *(slow(*row.values) for row in SOLVED[1:])])
def test_a_stored_order_computes_what_the_list_schedulers_does(library, hardware):
    for formula, routine in solved_of(library, hardware):
        plainly_ordered = compile_routine(formula, routine.modulus)
        assert not plainly_ordered.busiest.solved
        assert all(results(routine, seed) == results(plainly_ordered, seed) for seed in range(6))


def test_a_build_never_imports_the_solver():
    script = (
        "import sys; from litesike.cli.main import main; "
        "sys.exit(main(['schedule', '--fit', 'p434']) or any('ortools' in name for name in sys.modules))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty file of schedules, in place of the real one."""
    monkeypatch.setattr(sike, "SCHEDULES", stored.Schedules(tmp_path / "schedules.json"))
    return sike.SCHEDULES.file


def stored_for(formula, rearrange=list):
    graph = compiled(formula, TIMING).busiest.graph
    sike.SCHEDULES.save(
        {stored.key(graph, TIMING): stored.Entry("", 77, rearrange(range(len(graph.before))))}
    )


def looked_up(formula, timing=TIMING):
    return compiled(formula, timing, sike.SCHEDULES).busiest


def test_a_stored_order_serves_its_own_graph_and_timing_alone(store):
    def one(x: Fp2, y: Fp2) -> Fp2:
        return x * y - x

    def other(x: Fp2, y: Fp2) -> Fp2:
        return x * y - y

    stored_for(one)
    kernel = looked_up(one)
    assert kernel.solved and list(kernel.order) == kernel.graph.nodes and kernel.bound(TIMING) == 77
    assert not looked_up(other).solved
    for timing in (replace(TIMING, **{name: 3}) for name in ("lanes", "steps", "drain", "tracked")):
        assert not looked_up(one, timing).solved
        assert kernel.bound(timing) == least_period(kernel.graph, timing)


@pytest.mark.parametrize(
    "spoil", [lambda p: [*p][::-1], lambda p: [*p][:-1], lambda p: [*p, p[-1]], lambda p: [*p[:-1], 999]]
)
def test_a_stored_order_that_breaks_the_graph_is_passed_over(store, spoil):
    stored_for(curves.double, spoil)
    kernel = looked_up(curves.double)
    assert not kernel.solved and kernel.graph.allows(kernel.order)


@pytest.mark.parametrize("text", ["<<<<<<<", "[]", '{"a": 1}', '{"a": ["", 1, ["x"]]}'])
def test_a_damaged_file_is_named(store, text):
    store.write_text(text)
    with pytest.raises(LiteSikeError, match="schedules.json is damaged"):
        looked_up(curves.double)


def test_solving_afresh_gives_the_committed_schedules(request, monkeypatch, capsys):
    committed = dict(sike.SCHEDULES.entries)
    request.getfixturevalue("store")
    monkeypatch.setattr(sike, "_SOLVED", ("isogeny4", "table_step"))
    monkeypatch.setattr("litesike.cli.schedule.shipped", list)
    sike.SCHEDULES.save({"stale": stored.Entry("", 0, [])})
    assert main(["schedule", "--solve", "--no-protect"]) == 0
    assert capsys.readouterr().out.count("solved") == len(sike.SCHEDULES.entries) == 2
    assert all(entry == committed[key] for key, entry in sike.SCHEDULES.entries.items())


def test_solving_without_the_solver_says_what_to_install(store, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "litesike.kernels.schedule.solver", None)
    assert main(["schedule", "--solve"]) == 1
    assert "`solve` extra" in capsys.readouterr().err
    assert not store.exists()


def routines_of(target):
    """By name, at the build's one prime."""
    library, hardware = library_of(target)
    (routines,) = Store(library, hardware.shape).routines.values()
    return {routine.name: routine for routine in routines}


def test_the_table_shows_the_kernels_that_the_build_runs(capsys):
    routines = routines_of(Target("arty-a7-35", "p503"))
    timing, parts = routines["double"].modulus.timing, (routine.busiest for routine in routines.values())
    assert main(["schedule", "--board", "arty-a7-35", "--fit", "p503"]) == 0
    lines = capsys.readouterr().out.splitlines()[2:]
    rows = [line.replace("(loop)", "").split() for line in lines]
    assert [(row[0], *map(float, row[1:6])) for row in rows] == [
        (k.name, k.products, len(k.words), k.latency(timing), k.period(timing), k.bound(timing))
        for k in parts
    ]
    assert all(("optimal" in row) == (row[4] == row[5]) for row in rows)
    assert [line.split()[0] for line in lines if "(loop)" in line] == ["inverse", "check_square"]


def test_a_chart_shows_every_instruction_and_no_two_in_one_place(tmp_path):
    assert main(["schedule", "--fit", "p434", "--chart", "double", str(tmp_path / "chart.svg")]) == 0
    bars = [rect for rect in ElementTree.parse(tmp_path / "chart.svg").findall("{*}rect") if len(rect)]
    kernel = routines_of(Target(fit="p434"))["double"].busiest
    assert len(bars) == sum(1 + node.turns + (2 if node.turns else 1) for node in kernel.order)
    pixels = [(bar.get("y"), int(bar.get("x")) + x) for bar in bars for x in range(int(bar.get("width")))]
    assert len(set(pixels)) == len(pixels)


def test_a_chart_of_an_unknown_kernel_lists_the_known(tmp_path, capsys):
    assert main(["schedule", "--chart", "dobule", str(tmp_path / "chart.svg")]) == 2
    assert "double, double_on_start, triple" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
