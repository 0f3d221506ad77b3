"""`walk`, against Costello's example, the integer model and the modular polynomials."""

import re
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.soc import on_pty

from litesike.drivers.device import Device
from litesike.errors import LiteSikeError
from litesike.schemes.sike import model
from litesike.schemes.sike.bases import bases
from litesike.schemes.sike.own_sets import own_set
from litesike.schemes.sike.params import ROUND3
from litesike.schemes.sike.watch import exchange, graph, pictures
from litesike.schemes.sike.watch.library import strategy

DOCS = Path(__file__).parents[3] / "docs"
# ePrint 2019/1321: Alice and Bob to their public keys, and then to the secret.
COSTELLO = [
    ["87i + 190", "107", "344i + 190", "350i + 65", "222i + 118"],
    ["87i + 190", "106i + 379", "325i + 379", "344i + 190"],
    ["344i + 190", "364i + 304", "67", "242", "234"],
    ["222i + 118", "299i + 315", "61", "234"],
]


def invariants(printed):
    tables = printed.split(" j\n")[1:]
    return [re.findall(r"^ +\d+  .*  (\S.*)$", table, re.M) for table in tables]


def words(path):
    return sorted(filter(None, map(str.strip, ElementTree.parse(path).getroot().itertext())))


def test_the_toy_is_costellos_example_as_the_page_shows_it(cli):
    outcome = cli("walk --set toy")
    assert outcome.status == 0 and outcome.out.endswith("\nj = 234\n")
    assert invariants(outcome.out) == COSTELLO
    (shown,) = re.findall(r"```text\n(.*?)```", (DOCS / "walk.md").read_text("utf-8"), re.S)
    assert all(part in outcome.out for part in shown.split("...\n"))
    for name in ("graph", "strategy"):
        assert words(f"build/walk-toy/{name}.svg") == words(DOCS / f"walk-{name}.svg")
    assert {exchange.written(j) for j in graph.vertices(431)} <= {*words("build/walk-toy/graph.svg")}


def test_without_matplotlib_it_still_walks(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, pictures.__name__, None)
    outcome = cli("walk --alice 5 --bob 26")
    assert outcome.status == 0 and "`lab` extra" in outcome.err and "Pictures" not in outcome.out
    assert "k = 5." in outcome.out and "k = 26." in outcome.out and invariants(outcome.out) != COSTELLO


def walked(params, secrets):
    walks = list(exchange.exchange(Device(), params, secrets))
    pk, _ = model.keygen(
        params, bytes(params.message_bytes), secrets[3].to_bytes(params.scalar3_bytes, "little")
    )
    assert b"".join(n.to_bytes(params.fp_bytes, "little") for x in walks[1].public_key for n in x) == pk
    return walks


def test_every_step_is_an_edge_of_the_graph_and_bobs_key_is_the_kems():
    for walk in walked(own_set("431"), {2: 14, 3: 13}):
        assert {*map(frozenset, pairwise(walk.invariants))} <= {
            *map(frozenset, graph.edges(431, walk.degree))
        }


def test_a_step_may_stay_at_its_vertex():
    def numbers(*invariants):
        figure = pictures.walks_on_graph(exchange.TOY, [exchange.Walk(2, [], invariants, ())])
        return [text.get_text() for text in figure.axes[0].texts if text.get_bbox_patch()]

    assert numbers((19, 0), (4, 0), (4, 0)) == ["1", "2↻"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["2^41*3^22-1", "2^216*3^137-1"])
def test_secrets_of_several_words(name):
    params = own_set(name)
    walked(params, {2: 2**params.e2 - 3, 3: 2**params.scalar3_bits - 5})


@pytest.mark.slow
def test_on_a_board(cli):
    with on_pty() as board:
        outcome = cli(f"walk --port {board.port} --timeout 600")
    assert invariants(outcome.out) == COSTELLO, outcome.err


@pytest.mark.parametrize("p", [431, 863])
def test_the_graph_has_every_supersingular_curve(p):
    assert len(graph.vertices(p)) == p // 12 + 2
    for degree in (2, 3):
        ends = [j for edge in graph.edges(p, degree) for j in set(edge)]
        assert max(map(ends.count, ends)) == degree + 1 and set(ends) == set(graph.vertices(p))


@pytest.mark.parametrize("degree, steps", [(2, 4), (3, 3), (2, 91)])
def test_the_tree_reaches_each_leaf_once(degree, steps):
    ends = [end for _, end in pictures.branches(strategy(degree, steps))]
    assert sorted(end for end in ends if sum(end) == steps - 1) == [(n, steps - 1 - n) for n in range(steps)]


@pytest.mark.parametrize(
    "params", [ROUND3[0], *(pytest.param(s, marks=pytest.mark.slow) for s in ROUND3[1:])]
)
def test_the_rule_gives_the_published_bases(params):
    assert bases(params.e2, params.e3) == (params.basis2, params.basis3)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--set 2^127-1", "the power of 2 must be from 4 to 511, and that of 3 from 3 to 255"),
        ("--set 2^255-19", "a prime for SIKE is 2^a*3^b-1"),
        ("--set 2^90*3^57-1", "is composite"),
        ("--set 2^91*", "is not an integer"),
        ("--set SIKE-9999-9999", "too large"),
        ("--set CSIDH-512", "unknown parameter set"),
        ("--alice 16", "below 2^4"),
        ("--bob -1", "at least 0"),
        ("--alice 4", "must be odd"),
    ],
)
def test_mistakes_are_refused_before_any_work(cli, options, cause):
    outcome = cli(f"walk {options}")
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err and not Path("build").exists()


def test_a_prime_that_the_engine_cannot_hold_names_a_build():
    with pytest.raises(LiteSikeError, match="does not fit .* it needs the build"):
        next(exchange.exchange(Device(fit="SIKEp434"), ROUND3[-1], {2: 1, 3: 1}))
