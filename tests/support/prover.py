"""Proves claims about Migen modules. Yosys reads the Verilog that LiteX writes, and a solver decides."""

import inspect
import re
import sys
import textwrap
from collections import defaultdict
from dataclasses import replace
from functools import cached_property, reduce
from operator import and_
from types import SimpleNamespace

import bitwuzla
import pytest
from litex.gen.fhdl.verilog import convert
from migen import C, Cat, ClockDomain, Module, Mux, Signal
from migen.fhdl.bitcontainer import value_bits_sign
from support.engine_rig import Platform

from litesike.toolchain import cache, tools

ABC = replace(tools.YOSYS, command="berkeley-abc")
PATIENCE = 1000  # seconds for one question. pytest's timeout cannot interrupt the solver.
START = "|top_i@0|"

# Each clock becomes a signal that says whether it has an edge in this step.
TICKS = r"""module \$dff (CLK, D, Q);
  parameter WIDTH = 1, CLK_POLARITY = 1;
  input CLK; input [WIDTH-1:0] D; output [WIDTH-1:0] Q;
  \$ff #(.WIDTH(WIDTH)) _TECHMAP_REPLACE_ (.D(CLK ? D : Q), .Q(Q));
endmodule
"""


class Proof(Module):
    """A design among free inputs. Its `claims` must hold for as long as all that is `assumed` has.

    `lemmas` are proved with the claims, to carry an induction. Each of the `goals` must be able to come true,
    or the assumptions have left too little to prove.

    With `two_clocks`, a step may be a cycle of `sys`, of `engine`, of both or of neither.
    With `any_state`, the design's registers start from any values.
    """

    def __init__(self, two_clocks=False, any_state=False):
        self.assumed, self.claims, self.lemmas, self.goals = [], {}, [], {}
        self._inputs, self._any_state = set(), any_state
        for name in ("step", "sys", "engine"):
            self.clock_domains += (domain := ClockDomain(name, reset_less=True))
            self.comb += domain.clk.eq(self.free() if two_clocks and name != "step" else 1)

    def free(self, width=1):
        """Any value, anew in each step."""
        self._inputs.add(signal := Signal(width))
        return signal

    def loosen(self, *signals):
        self.comb += [signal.eq(self.free(len(signal))) for signal in signals]

    def fixed(self, width):
        """Any value, and always the same."""
        value = Signal(width)
        self.comb += value.eq(Mux(self.past(C(1)), self.past(value), self.free(width)))
        return value

    def past(self, value, steps=1):
        """What `value` was so many steps ago, or zero before the first."""
        for _ in range(steps):
            register = Signal(value_bits_sign(value), attr={("starts_at_zero", 1)})
            self.sync.step += register.eq(value)
            value = register
        return value

    def named(self, value, shape=None):
        """`value` in a signal, so that its width is not left to Verilog's rules."""
        signal = Signal(shape or value_bits_sign(value))
        self.comb += signal.eq(value)
        return signal

    def prove_at(self, step):
        """The claims hold so many steps after the start."""
        for bit, claim in enumerate(self.claims):
            assert not self._possible(step, START, _any([bit], [step])), f"broken: {claim}"

    def prove_by_induction(self, depth):
        """They hold for ever: in the first `depth` steps, and after any `depth` steps in which they do."""
        names = [*self.claims, *(f"lemma {n}" for n in range(len(self.lemmas)))]
        every = range(len(names))
        early = _any(every, range(depth))
        assert not self._possible(depth - 1, START, early), "broken from the start"
        possible = self._solver(depth, f"(not {early})")
        failing = [names[bit] for bit in every if possible(_any([bit], [depth]))]
        assert not failing, f"the induction does not carry {failing}"

    def prove_by_pdr(self):
        """They hold for ever. ABC finds the lemmas itself, by property-directed reachability."""
        gates = "simplemap; techmap; setundef -anyseq; aigmap; write_aiger -zinit model"
        with cache.scratch() as folder:
            self._translate(folder, gates)
            script = f"read_aiger model; cone -s -O 0 -R {len(self.claims)}; scleanup; lcorr; dc2"
            log = tools.run(ABC, "-c", f"{script}; pdr -T {PATIENCE}", cwd=folder)
        assert "Property proved" in log, f"{log}The outputs are {dict(enumerate(self.claims))}"

    def reach_goals(self, within):
        for bit, goal in enumerate(self.goals, len(self.claims) + len(self.lemmas)):
            assert self._possible(within, START, _any([bit], range(within + 1))), f"out of reach: {goal}"

    def breaks(self, claim, within, since=0):
        """Whether some run of so many steps from the start breaks that claim, in step `since` or later."""
        return self._possible(within, START, _any([list(self.claims).index(claim)], range(since, within + 1)))

    @cached_property
    def _verilog(self):
        """Its one output has a bit for each claim or lemma that is broken, and each goal that is reached."""
        sound = Signal()
        self.comb += sound.eq(reduce(and_, self.assumed, ~self.past(~sound)))
        bits = [*(holds ^ 1 for holds in (*self.claims.values(), *self.lemmas)), *self.goals.values()]
        seen = Signal(len(bits), name_override="seen")
        self.comb += seen.eq(Cat(sound & self.named(bit, 1) for bit in bits))
        return convert(self, {*self._inputs, seen}, name="top", platform=Platform()).main_source

    def _translate(self, folder, ending):
        (folder / "top.v").write_text(self._verilog)
        (folder / "ticks.v").write_text(TICKS)
        script = ["read_verilog top.v; proc -norom; memory_collect; memory_map"]
        script += ["setattr -unset init w:* a:starts_at_zero %d"] * self._any_state
        script += ["techmap -map ticks.v; opt_clean; check -assert", ending]
        tools.run(tools.YOSYS, "-q", "-p", "; ".join(script), cwd=folder)

    @cached_property
    def _smt(self):
        """Yosys's functions of a state, as constants of step {0}: a solver simplifies those far better."""
        with cache.scratch() as folder:
            self._translate(folder, "opt_expr; wreduce; opt_clean -purge; write_smt2 model")
            model = (folder / "model").read_text()
        for pattern, instead in (
            (r"(?m);.*$|^\(declare-sort.*$|\|top_s\||\((next_)?state \|top_s\|\)", ""),
            (r"(-fun \|[^|]*)\| \( ?\)", r"\1@{0}| ()"),
            (r"\((\|[^|]*)\| state\)", r"\1@{0}|"),
            (r"\((\|[^|]*)\| next_state\)", r"\1@{1}|"),
        ):
            model = re.sub(pattern, instead, model)
        return re.split(r"(?=\(define-fun \|top_t@)", model)

    def _possible(self, steps, *facts):
        return self._solver(steps, *facts)()

    def _solver(self, steps, *facts):
        """A function that says whether a run of so many steps can have those facts, and any further ones."""
        state, transition = self._smt
        lines = ["(set-logic QF_BV)", *(state.format(n) for n in range(steps + 1))]
        lines += [f"{transition.format(n, n + 1)} (assert |top_t@{n}|)" for n in range(steps)]
        lines += [f"(assert {fact})" for fact in facts]
        options = bitwuzla.Options()
        options.set(bitwuzla.Option.TIME_LIMIT_PER, 1000 * PATIENCE)
        parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
        parser.parse("\n".join(lines), parse_only=True, parse_file=False)

        def possible(*more):
            result = parser.bitwuzla().check_sat(*map(parser.parse_term, more))
            assert result != bitwuzla.Result.UNKNOWN, "the solver ran out of time"
            return result == bitwuzla.Result.SAT

        return possible


def _any(bits, steps):
    """That one of those bits of the output is set, in one of those steps."""
    ones = (f"(= ((_ extract {bit} {bit}) |top_n seen@{step}|) #b1)" for step in steps for bit in bits)
    return f"(or false {' '.join(ones)})"


def opened(build):
    """What `build` returns, and all that each local name held meanwhile: lemmas speak of private state."""
    parts = defaultdict(dict)

    def watch(frame, *_):
        if not frame.f_globals.get("__name__", "").startswith(("litesike.", "migen.genlib.")):
            return None
        for name, value in frame.f_locals.items():
            parts[name][id(value)] = value
        return watch

    before = sys.gettrace()
    sys.settrace(watch)
    try:
        built = build()
    finally:
        sys.settrace(before)
    return built, SimpleNamespace(**{name: list(values.values()) for name, values in parts.items()})


def plant(monkeypatch, function, right, wrong):
    """For one test, `function` has the text `wrong` in place of `right`."""
    source, edited = textwrap.dedent(inspect.getsource(function)), {}
    assert source.count(right) == 1, f"{function.__qualname__} has changed: plant this bug anew"
    exec(source.replace(right, wrong), function.__globals__, edited)
    monkeypatch.setattr(function, "__code__", edited[function.__name__].__code__)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)
