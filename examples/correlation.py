"""Recovers the first bits of our own simulated secret key, from the power that decapsulations take.

The attacker sees ciphertexts and traces. For each guess at the next bit, they run one step of the ladder on
a model of the engine, and look for a cycle whose power goes up and down with the bits set in its results.

python examples/correlation.py --no-protect
python examples/correlation.py
"""

import argparse
import random
from itertools import islice
from pathlib import Path
from statistics import NormalDist

import numpy as np

from litesike import lab
from litesike.drivers import Target

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--protect", action=argparse.BooleanOptionalAction, default=True)
parser.add_argument("--traces", type=int, default=200)
parser.add_argument("--bits", type=int, default=8)
parser.add_argument("--plot", type=Path, help="draws both guesses at the first two bits")
parser.add_argument("--force", action="store_true", help="lets --plot overwrite any file")
args = parser.parse_args()

# The victim decapsulates many ciphertexts with one key.
subject, rng = lab.phase_of(Target(protect=args.protect), varied=True), random.Random(1)
key, ciphertexts = subject.secret(rng), list(islice(subject.publics(), args.traces))
window = lab.Window((args.bits + 1) * subject.cycles // 4, tail=subject.tail)
with lab.Scope(subject.command, subject.setup) as scope:
    traces = np.array(list(scope.traces(window, (subject.input(key, rng, c0) for c0 in ciphertexts))))

# The attacker has the kernels, and slots of their own to run them on.
plain = lab.phase_of(Target(protect=False))
kernels = {name: plain.words(name) for name in ("decode_point", "curve_through", "ladder_step")}
P, DIFFERENCE, Q, CURVE, SWAP, INPUT, GUESSES = 8, 12, 16, 20, 24, 26, (32, 48)


def start(c0):
    engine, size = plain.machine(), len(c0) // 6
    parts = (c0[at : at + size] for at in range(0, len(c0), size))
    for point in (P, Q, DIFFERENCE):
        engine.slots[INPUT : INPUT + 2] = (int.from_bytes(part, "little") for part in islice(parts, 2))
        engine.call(kernels["decode_point"], [point, INPUT])
    engine.call(kernels["curve_through"], [CURVE, P])
    return engine


def predict(engine, swap):
    """The bits set in the differences of the two new points, which the next step's swap computes."""
    engine.slots[SWAP] = swap
    engine.call(kernels["ladder_step"], [GUESSES[swap], P, CURVE, SWAP])
    new = engine.slots[GUESSES[swap] :]
    return [((b - a) % 2**engine.shape.width).bit_count() for a, b in zip(new[:4], new[4:8], strict=True)]


def standardised(columns):
    return (columns - np.mean(columns, axis=0)) / np.maximum(np.std(columns, axis=0), 1e-9)


# Chance alone stays below this in 999 runs of 1,000.
tries = args.bits * 2 * 4 * window.length
chance = np.tanh(-NormalDist().inv_cdf(0.001 / tries / 2) / (args.traces - 3) ** 0.5)
engines, power, found, curves = [start(c0) for c0 in ciphertexts], standardised(traces), [0], []
print(f"bit  if 0  if 1   (the best correlation; chance reaches {chance:.2f})")
for number in range(args.bits):
    swaps = [guess ^ found[-1] for guess in (0, 1)]
    predictions = [standardised(np.array([predict(engine, swap) for engine in engines])) for swap in swaps]
    curves.append([np.abs(each.T @ power).max(axis=0) / args.traces for each in predictions])
    best = [curve.max() for curve in curves[-1]]
    print(f"{number:3}  {best[0]:.2f}  {best[1]:.2f}")
    if max(best) < chance:
        break
    found.append(int(np.argmax(best)))
    for engine in engines:
        engine.slots[P:CURVE] = engine.slots[GUESSES[swaps[found[-1]]] :][: CURVE - P]

print("recovered", "".join(map(str, found[1:])) or "nothing")
print("the key's", f"{int.from_bytes(key, 'little'):0{subject.secret_bits}b}"[::-1][: args.bits])

if args.plot:
    figure, axes = lab.panels(len(curves[:2]), f"Correlation over {args.traces} traces", sharex=True)
    for number, (panel, pair) in enumerate(zip(axes, curves, strict=False)):
        for guess, curve in enumerate(pair):
            panel.plot(curve, linewidth=0.8, label=f"if bit {number} is {guess}")
        panel.axhline(chance, color="grey", linestyle="--", linewidth=1, label="chance")
        panel.set(ylabel="correlation", ylim=(0, 1))
        panel.legend(loc="upper right", ncols=3, frameon=False)
    axes[-1].set_xlabel("the engine's cycles")
    lab.save(figure, args.plot, args.force)
