"""The fixed-against-random test, and the search for what a leak comes from."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, tee
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scalib.metrics import Ttest
from tqdm import tqdm

from ..drivers.scope import Scope, Trace, Window
from ..drivers.subject import Subject
from ..errors import LiteSikeError
from .instructions import responsible

FALSE_ALARM = 1e-5  # for one test, over all its samples
_BATCH_SAMPLES = 1 << 18
_SURE = 12  # the t that the search for a leak's signal asks of its own traces

Keep = Callable[[Trace, int, bytes], None]  # takes a trace, its group and its secret


@dataclass(frozen=True)
class Verdict:
    traces: int
    t: NDArray[np.float64]  # for each sample
    means: NDArray[np.float64]  # of each group's traces
    threshold: float
    instruction: str | None = None  # these two only where it leaks
    signal: str | None = None

    @property
    def peak(self) -> int:
        return int(np.abs(self.t).argmax())

    @property
    def max_t(self) -> float:
        return float(abs(self.t[self.peak]))

    @property
    def leaks(self) -> bool:
        return self.max_t > self.threshold


def threshold(samples: int, traces: int) -> float:
    """Bonferroni's bound, on Student's t with the freedom of one group, in a close approximation."""
    z, freedom = -NormalDist().inv_cdf(FALSE_ALARM / samples / 2), traces // 2 - 1
    return math.sqrt(freedom * math.expm1(z * z * (freedom - 1.5) / (freedom - 1) ** 2))


def _draws(subject: Subject, seed: int, both_fixed: bool) -> Iterator[tuple[int, bytes, bytes]]:
    """Each trace's group, secret and input. The groups take turns, and group 0 has the fixed secret."""
    rng = random.Random(seed)
    fixed = subject.secret(rng)
    while True:
        for group, secret in enumerate((fixed, fixed if both_fixed else subject.secret(rng))):
            yield group, secret, subject.input(secret, rng)


def fitted(scope: Scope, subject: Subject, length: int | None = None, skip: int = 0) -> Window:
    """The window, cut to what the firmware marks."""
    window = Window(length or subject.cycles, skip, 0 if subject.timer else subject.tail, subject.timer)
    found = int(scope.control(window, next(_draws(subject, 0, True))[2])["sampled"].sum())
    if not found:
        raise LiteSikeError(
            f"nothing is left of the {subject.title} after {skip} cycles"
            if skip
            else f"{subject.title} marked no window after {subject.secret_bits // 8} bytes of input: it must "
            "call engine_mark, or platform_start_timer for --phase timer; --bytes says how many it reads"
        )
    return window._replace(length=found)


def test(
    scope: Scope,
    subject: Subject,
    window: Window,
    traces: int,
    *,
    noise: float = 0,
    seed: int = 0,
    both_fixed: bool = False,
    keep: Keep | None = None,
) -> Verdict:
    """`noise` is the standard deviation of what is added to each sample, in toggles."""
    drawn, sent = tee(islice(_draws(subject, seed, both_fixed), traces))
    recorded = zip(drawn, scope.traces(window, (data for *_, data in sent)), strict=True)
    progress = iter(tqdm(recorded, total=traces, unit=" traces", leave=False, disable=None))
    statistics, sums, rng = Ttest(d=1), np.zeros((2, window.length)), np.random.default_rng(seed)
    while batch := list(islice(progress, max(2, _BATCH_SAMPLES // window.length))):
        groups = np.array([group for (group, *_), _ in batch], np.uint16)
        samples = np.array([trace for _, trace in batch])
        if noise:
            samples = np.clip(np.rint(rng.normal(samples, noise)), -(2**15), 2**15 - 1).astype(np.int16)
        statistics.fit_u(samples, groups)
        np.add.at(sums, groups, samples)
        if keep:
            for ((group, secret, _), _), trace in zip(batch, samples, strict=True):
                keep(trace, group, secret)

    # A sample that never varies has no t. Where each group keeps to a value of its own, t has no bound.
    t = np.nan_to_num(statistics.get_ttest()[0], posinf=1e6, neginf=-1e6)
    means = sums / [[traces - traces // 2], [traces // 2]]
    t[means[0] == means[1]] = 0
    verdict = Verdict(traces, t, means, threshold(window.length, traces))
    if not verdict.leaks:
        return verdict

    # The first traces again, by signal, at the worst cycle alone.
    peak = window._replace(skip=window.skip + verdict.peak, length=1)
    pairs = min(traces // 2, max(8, math.ceil(traces * (_SURE / verdict.max_t) ** 2 / 2)))
    inputs = [data for *_, data in islice(_draws(subject, seed, both_fixed), 2 * pairs)]
    gap = sum((-1) ** n * trace[0].astype(int) for n, trace in enumerate(scope.traces(peak, inputs, True)))
    signal = scope.signals[int(np.argmax(gap * np.sign(means[0] - means[1])[verdict.peak]))]
    instruction = responsible(scope.control(peak, inputs[0]), signal, subject)
    return Verdict(traces, t, means, verdict.threshold, instruction, signal)
