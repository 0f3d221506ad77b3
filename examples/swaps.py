"""Tries to read the ladder's swap bits from one simulated trace. They are the secret key, xor its double.

The attacker first learns from a device of their own, whose every flag they know, masks and all.

python examples/swaps.py --no-protect
python examples/swaps.py
"""

import argparse
import random

import numpy as np
from scalib.modeling import LDAClassifier

from litesike import lab
from litesike.drivers import Target

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--protect", action=argparse.BooleanOptionalAction, default=True)
parser.add_argument("--traces", type=int, default=20, help="to learn from; a quarter as many are attacked")
parser.add_argument("--fit", help="as for litesike")
args = parser.parse_args()

subject, rng = lab.phase_of(Target(fit=args.fit, protect=args.protect)), random.Random(1)
shares, steps = 3 if args.protect else 1, subject.secret_bits - 2
period = subject.cycles // 4


def recorded(count):
    """For each trace: a row of samples for each step, and the flags of that step's swaps."""
    for _ in range(count):
        data = subject.input(subject.secret(rng), rng)
        control, (trace,) = scope.control(window, data), scope.traces(window, [data])
        tests = np.flatnonzero(control["op"] == lab.Op.BIT.code).reshape(-1, shares)[1 : steps + 1]
        rows = trace[tests[:, :1] - control["sampled"].argmax() + np.arange(-10, period + subject.tail)]
        yield rows, (control["flags"][tests + lab.Timing.flag_latency] & 1).astype(np.uint16)


with lab.Scope(subject.command, subject.setup) as scope:
    window = lab.fitted(scope, subject, 2 * period * steps)  # the whole ladder
    known, attacked = (
        [np.concatenate(part) for part in zip(*recorded(count), strict=True)]
        for count in (args.traces, max(1, args.traces // 4))
    )


# One classifier for each share. A swap is the exclusive or of its shares.
guesses = np.zeros_like(attacked[1])
for share in range(shares):
    classifier = LDAClassifier(nc=2, p=1)
    classifier.fit_u(known[0], known[1][:, share].copy())
    classifier.solve()
    guesses[:, share] = classifier.predict_proba(attacked[0]).argmax(axis=1)
    if shares > 1:
        print(f"share {share + 1}: {np.mean(guesses[:, share] == attacked[1][:, share]):.1%} right")
right = (guesses + attacked[1]).sum(axis=1) % 2 == 0
print(f"swap bits: {right.mean():.1%} right, of {len(right)}; guessing gets 50% ± {len(right) ** -0.5:.0%}")
