"""A multiplier with one lane between two wide signals, and products to try on it."""

import itertools
import random
from collections import defaultdict
from dataclasses import replace

from migen import Cat, Module, Signal

from litesike.gateware.fp_alu.heap import joined
from litesike.gateware.fp_alu.multiplier import Multiplier
from litesike.gateware.fp_alu.turns import FATE_BITS, TURN_BITS, Moving, Still, Turn
from litesike.gateware.fp_alu.words import element


def inputs(shape):
    """The fields of the stimulus, from bit 0, and their widths."""
    controls = {"take": 1, "modulus": 1, "index": shape.table_inputs}
    orders = {"start": 1, "turn": TURN_BITS, "last": 1, "fate": FATE_BITS}
    return controls | orders | {f"port{n}": shape.width for n in range(1 + shape.pairs)}


def latency(shape):
    """From `last` to the response. The rest of a product's is the datapath's."""
    return replace(shape, lanes=1).timing(1).drain - 3


class LaneUnderTest(Module):
    def __init__(self, shape, vendor_dsp):
        ports = [element(shape.width, "port") for _ in range(1 + shape.pairs)]
        self.submodules.multiplier = lane = Multiplier(replace(shape, lanes=1), ports, vendor_dsp)
        fields = Cat(lane.take, lane.modulus, lane.index, lane.orders.raw_bits(), *map(Cat, ports))
        self.stimulus = Signal(len(fields), name_override="stimulus")
        self.response = Signal(shape.width, name_override="response")
        self.comb += fields.eq(self.stimulus), self.response.eq(sum(map(joined, lane.rows)))


def products(shape):
    """The stimulus of each cycle, and the response that some cycles must have."""
    generator, slot = random.Random(shape.bits), 1 << shape.width
    script, expected, now = defaultdict(dict), {}, 0

    def read(cycle, pair):
        script[cycle] |= {"port0": pair[0] % slot, "port1": pair[-1] % slot}

    for modulus in (
        2**shape.bits - 2**shape.z - 1,
        (generator.getrandbits(shape.bits - shape.z) << shape.z) - 1,
    ):
        steps, radix = shape.steps(modulus), shape.radix(modulus)
        most = min(slot // 2 - 1, radix // 8)
        directed = [0, 1, -1, modulus - 1, modulus, 2 * modulus - 1, most, -most - 1, most // 3]
        drawn = [generator.randint(-most, most) for _ in range(100)]
        for index in range(shape.multiples):
            script[now] |= {"take": 1, "modulus": 1, "index": index}
            read(now + 3, [index * (modulus + 1 >> shape.z)])
            now += 2
        now += latency(shape)
        for x, y in [*itertools.product(directed, repeat=2), *itertools.pairwise(drawn)]:
            for first, last in [(Turn.PLAIN,) * 2, (Turn.SHARED, Turn.IMAGINARY)][: 1 + shape.pairs]:
                a, b = ([x], [y]) if first is Turn.PLAIN else ([x, y], [generator.choice(directed), x])
                script[now]["take"], kept = 1, 0
                read(now + 2, b)
                read(now + 3, a)
                for turn in (turn for turn in Turn if first.code <= turn.code <= last.code):
                    script[now] |= {"start": 1, "turn": turn.code}
                    now += steps
                    script[now - 1] |= {"last": 1, "fate": turn.fate}
                    product = still(turn.still, a[0], a[-1]) * moving(turn.moving, b[0], b[-1])
                    result = (product + -product * pow(modulus, -1, radix) % radix * modulus) // radix
                    expected[now - 1 + latency(shape)] = 0 if turn is Turn.SHARED else (kept + result) % slot
                    kept += result * (turn is Turn.SHARED)
        now += 2 * latency(shape)

    lows = dict(zip(inputs(shape), itertools.accumulate(inputs(shape).values(), initial=0), strict=False))
    return [
        sum(x << lows[name] for name, x in script[n].items() if name in lows) for n in range(now)
    ], expected


def still(pick, a, second):
    return {Still.SECOND: second, Still.SUM: a + second, Still.DIFFERENCE: a - second}[pick]


def moving(pick, b, second):
    return {Moving.FIRST: b, Moving.SECOND: second, Moving.DIFFERENCE: b - second, Moving.TWICE_FIRST: b + b}[
        pick
    ]
