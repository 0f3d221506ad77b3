"""--formulas: what is taken, what is refused and where, and what the build makes of it."""

import inspect
import json
import re
from pathlib import Path

import pytest
from support import nist
from support.cases import SMALL_PRIME
from support.json_keys import lacking

from litesike.bench import figures
from litesike.drivers import KeyEncapsulation, LiteSikeError, Target, read_formulas
from litesike.kernels.formulas import STOCK
from litesike.kernels.store import Store
from litesike.schemes.sike import model, on_engine
from litesike.schemes.sike.catalogue import KNOWN_ANSWERS
from litesike.schemes.sike.formula_check import ORIGINALS, require_stock_bytes
from litesike.schemes.sike.library import library
from litesike.schemes.sike.params import parameter_set
from litesike.schemes.sike.strategy import stack_depth
from litesike.schemes.sike.tuning import MAX_STACK_DEPTH, Tuner

EXAMPLE = Path(__file__).parents[3] / "examples" / "formulas.py"
P434, COMPRESSED = parameter_set("p434"), parameter_set("p434_compressed")
IMPORTS = "from litesike.kernels import curves; from litesike.kernels.curves import *\n"

# Other representatives, at a cost, and an Isogeny with its fields in another order.
DEARER = """
def _scaled(pair, by):
    return type(pair)(pair[0] * by, pair[1] * by)

def double(p, curve):
    return _scaled(curves.double(p, curve), curve.c24.square())

def isogeny3(p: Point) -> tuple[Isogeny, Curve]:
    isogeny, curve = curves.isogeny3(p)
    return Isogeny(*reversed(isogeny)), _scaled(curve, p.z)

@kernel
def evaluate3(p: Point, isogeny: Isogeny) -> Point:
    return curves.evaluate3(p, Isogeny(*reversed(isogeny)))
"""


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "mine.py").write_text(IMPORTS + text.lstrip("\n"), encoding="utf-8")
        return tmp_path / "mine.py"

    return written


def copied(name):
    helpers = "_sum, _against_kernel = curves._sum, curves._against_kernel\n"
    return inspect.getsource(ORIGINALS[name]) + helpers


def sources(build, formulas):
    return on_engine.kem([P434], build, 0, 0, formulas, masked=False).generated


def test_formulas_replaced_by_themselves_change_nothing(build, write):
    formulas = read_formulas(write("".join(map(copied, ORIGINALS))))
    assert sorted(formulas.names) == sorted(ORIGINALS)
    assert sources(build, formulas) == sources(build, formulas.baseline)


def test_only_replaced_kernels_lose_the_solvers_order(build):
    formulas = read_formulas(EXAMPLE)
    for side in (formulas, formulas.baseline):
        routines = Store(library([P434], side), build.shape).routines[P434.p]
        solved = {routine.name: routine.busiest.solved for routine in routines}
        assert solved["double"] and not solved["triple"]


@pytest.mark.parametrize("name", ORIGINALS)
def test_one_wrong_operator_in_any_formula_is_caught(name, write):
    right, wrong = {
        "ladder_step": ("state.q", "state.pair.p"),
        "table_step": ("ratio)", "ratio + ratio)"),
        "ladder_result": ("[0]", "[1]"),
    }.get(name, (" + ", " - "))
    right, wrong = ("p.x * u", "p.z * u") if name in ("evaluate2", "evaluate3") else (right, wrong)
    before, _, after = copied(name).rpartition(right)
    with pytest.raises(LiteSikeError, match=rf"mine\.py:3: {name} gives "):
        read_formulas(write(before + wrong + after))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", " defines no formula; it may define double, triple"),
        ("def double(p, curve:\n", ":2: SyntaxError"),
        ("x = 1\nimport absent", ":3: ModuleNotFoundError"),
        ("raise SystemExit(0)", ":2: SystemExit"),
        ("\n\nx = 1\ndef doubel(p, curve): ...", ":3: SIKE has no formula 'doubel'"),
        ("def double(p): ...", ":2: the signature must be double(p: Point, curve: Curve) -> Point"),
        ("def double(curve: Curve, p: Point): ...", ":2: the signature must be"),
        ("def double(p, *, curve): ...", ":2: the signature must be"),
        ("def double(p: 'Pont', curve): ...", ":2: NameError"),
        ("def double(p, curve): ...", ":2: expected Point"),
        ("def double(p, curve): return Point(p.x.re, p.z.re)", ":2: double gives another"),
        ("def isogeny4(p): return curves.isogeny4(p)[1]", ":2: expected tuple of 2 values"),
        ("def double(p, curve):\n  x = p.x\n  return p.y", ":4: AttributeError"),
        ("def double(p, curve):\n  if p.x.re.is_zero(): pass", ":3: "),
        (
            "def double(p, curve):\n  x, z = curves.double(p, curve)\n  return x / z, z.one()",
            ":2: a walk's formula serves several primes, so it can have no loop",
        ),
        ("def double(p, curve): return Point(p.x - p.x, p.x - p.x)", ":2: double gives another result"),
        ("def double(p, c): return curves.double(Point(p.x, p.x.one()), c)", ":2: double gives another"),
        (DEARER.partition("@kernel")[0], ":8: isogeny3 gives an Isogeny that leads SIKE's own evaluate3"),
        ("def double(p, curve):\n  p.x.re.value + 1\n  return curves.double(p, curve)", ":3: TypeError"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(cli, write, text, message):
    outcome = cli(f"bench --formulas {write(text).name}")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith(f"litesike: error: mine.py{message}") and outcome.err.count("\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "mine.py").write_text(EXAMPLE.read_text("utf-8") + "# 上\n", encoding, newline="\r\n")
    assert read_formulas(tmp_path / "mine.py").fingerprint == read_formulas(EXAMPLE).fingerprint


SCALED = """
from litesike.kernels.field import Fp2

def _turned(pair):  # times 2 + i
    return type(pair)(*(Fp2(v.re + v.re - v.im, v.re + v.im + v.im) for v in pair))

def _doubled(pair):
    return type(pair)(*(v + v for v in pair))
"""
SCALINGS = {
    "double": "def double(p, curve): return {}(curves.double(p, curve))",
    "triple": "def triple(p, curve): return {}(curves.triple(p, curve))",
    "evaluate3": "def evaluate3(p, isogeny): return {}(curves.evaluate3(p, isogeny))",
    "isogeny3": "def isogeny3(p): return curves.isogeny3(p)[0], {}(curves.isogeny3(p)[1])",
    "ladder_result": "def ladder_result(state, changes): return {}(curves.ladder_result(state, changes))",
}
# These reach only fractions.
HARMLESS = """
def ladder_step(state, curve, changes):
    (p, difference), q = curves.ladder_step(state, curve, changes)
    return Basis(Pair(_turned(p), difference), q)
def evaluate4(p, isogeny): return _turned(curves.evaluate4(p, isogeny))
def j_invariant(curve): return _turned(curves.j_invariant(curve))
"""


@pytest.mark.parametrize("name", SCALINGS)
def test_a_compressed_set_refuses_a_factor_outside_fp(build, write, name):
    formulas = read_formulas(write(SCALED + SCALINGS[name].format("_turned")))
    with pytest.raises(LiteSikeError, match=rf"mine\.py:9: {name} scales .* of {COMPRESSED.name}"):
        on_engine.kem([COMPRESSED], build, 1 << 16, 0, formulas)
    require_stock_bytes(read_formulas(write(SCALED + SCALINGS[name].format("_doubled"))), COMPRESSED)


@pytest.mark.slow
def test_the_formulas_that_a_compressed_set_takes_give_its_known_answers(write):
    """A wrong sign shows in half of the records."""
    scaled = (SCALINGS[name].format("_doubled") for name in ("double", "triple", "isogeny3"))
    formulas = read_formulas(write(SCALED + HARMLESS + "\n".join(scaled)))
    with Target(formulas=formulas, protect=False).connect(COMPRESSED) as console:
        ours = nist.replayed(console, COMPRESSED, 6)
    with Target(backend="portable").connect(COMPRESSED) as console:
        assert ours == nist.replayed(console, COMPRESSED, 6)


@pytest.mark.slow
def test_a_formula_may_have_a_constant_that_depends_on_the_prime(write):
    halved = write("def double(p, curve):\n  x, z = curves.double(p, curve)\n  return x.half(), z.half()")
    with Target(formulas=read_formulas(halved)).connect() as console:
        for params in (P434, parameter_set("p503")):
            assert nist.replayed(console, params, 1) == KNOWN_ANSWERS[params.name]


def test_what_cannot_honour_the_option_refuses_it(cli):
    outcome = cli("demo --formulas absent.py")
    assert "cannot read the formulas in 'absent.py'" in outcome.err and not outcome.out
    assert "leave --formulas out" in cli(f"schedule --solve --formulas {EXAMPLE}").err
    assert "not for portable" in cli(f"bench --backend portable --formulas {EXAMPLE}").err
    assert "CSIDH takes no --formulas" in cli(f"bench --set CSIDH-512 --formulas {EXAMPLE}").err


def test_a_file_that_version_0_1_took_still_opens():
    formulas = read_formulas(Path(__file__).with_name("stored") / "formulas.py")
    assert formulas != STOCK and formulas.names == ["triple"]


def test_schedule_shows_the_replacement(cli):
    row = next(line for line in cli(f"schedule --formulas {EXAMPLE}").out.splitlines() if "triple" in line)
    assert row.split()[1] == "32" and "list" in row


def test_an_edit_changes_the_caches_key_but_a_comment_does_not(write):
    text = EXAMPLE.read_text(encoding="utf-8")
    edits = (text, text + "# a comment\n", copied("triple"))
    first, commented, edited = (read_formulas(write(edit)).fingerprint for edit in edits)
    assert first == commented != edited


def test_bench_compares_two_builds_that_differ_in_the_formulas_alone(cli, native, write):
    (after,) = json.loads(cli(f"bench --set p434 --json --formulas {write(DEARER)}").out)
    assert not lacking("bench of formulas", after)
    formulas, hardware = read_formulas("mine.py"), Target().device.hardware
    wanted = [Target(formulas=side).wanted(P434)(hardware).key for side in (formulas, formulas.baseline)]
    assert [firmware.key for firmware in native.asked_for] == wanted and wanted[0] != wanted[1]
    assert [side["formulas"]["double"]["products"] for side in (after["before"], after)] == [16, 24]
    assert after["multiplications"]["2"] < after["before"]["multiplications"]["2"]
    shown = cli(f"bench --set p434 --formulas {EXAMPLE}").out
    assert re.search(r"triple: products +31 +32 +\+3\.23%", shown) and "total" in shown


VERY_DEAR = """
def triple(p, curve):
    for _ in range(25):
        p = _scaled(p, curve.c24)
    return curves.triple(p, curve)
"""


def test_the_kem_holds_with_other_representatives_and_no_strategy_outgrows_the_slots(build, write):
    formulas, p751 = read_formulas(write(DEARER + VERY_DEAR)), parameter_set("p751")
    depth = stack_depth(Tuner(p751, library([p751], formulas), build.shape).strategy(3))
    assert MAX_STACK_DEPTH - 2 < depth <= MAX_STACK_DEPTH
    _, sk, ct, ss = nist.record(parameter_set(SMALL_PRIME)).results.values()
    with KeyEncapsulation(SMALL_PRIME, sk, formulas=formulas) as kem:
        assert kem.decap_secret(ct) == ss


@pytest.mark.slow
def test_the_kem_holds_with_the_deepest_strategy(build, write):
    formulas = read_formulas(write(DEARER + VERY_DEAR))
    pk, sk = model.keygen(P434, bytes(P434.message_bytes), bytes(range(P434.scalar3_bytes)))
    ct, ss = model.encaps(P434, pk, bytes(P434.message_bytes))
    with KeyEncapsulation("p434", sk, formulas=formulas) as kem:
        assert kem.decap_secret(ct) == ss
        assert kem.cycles > 1.9 * figures.load()["cycles"][build.name][P434.name]["decaps"]


@pytest.mark.slow
def test_bench_measures_no_change_for_a_formula_itself_and_a_loss_for_a_dearer_one(cli, write):
    (same,) = json.loads(cli(f"bench --set p434 --json --formulas {write(copied('triple'))}").out)
    assert same.pop("before") == same
    (dearer,) = json.loads(cli(f"bench --set p434 --json --profile --formulas {write(DEARER)}").out)
    assert dearer["encaps"] > 1.05 * dearer["before"]["encaps"]
    doubles = dearer["profile"]["kernels"]["double"]
    assert doubles["products"] == 24 * doubles["runs"]
