"""The laboratory's figures and pictures: what leaks, what the attacks get, and what --protect costs."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from typing import Any

from ...soc.firmware import ROOT
from . import Figures, markdown

# The options of `leak`, and the picture that the page has of it.
TESTS = {
    "--traces 80": "lab-leak.svg",
    "--traces 80 --phase walk": None,
    "--traces 80 --against fixed --noise 100": None,
    "--traces 10000 --protect": "lab-protected.svg",
    "--traces 10000 --protect --phase walk": None,
}
CORRELATIONS = {
    "plain": "--traces 100 --force --plot docs/lab-correlation.svg",
    "protected": "--traces 500 --protect",
}
BENCHES = "--set SIKEp434", "--set SIKEp751", "--fit SIKEp434"
_COUNTS = "keygen", "encaps", "decaps"


def _python(line: str) -> str:
    command = [sys.executable, *line.split()]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def test(options: str) -> dict[str, Any]:
    plot = f"--force --plot docs/{TESTS[options]}" if TESTS[options] else ""
    found = json.loads(_python(f"-m litesike leak --json {options} {plot}"))
    return {key: round(found[key], 1) for key in ("samples", "max_t", "threshold")}


def attacks(build: str) -> dict[str, Any]:
    *_, recovered, key = _python(f"examples/correlation.py {CORRELATIONS[build]}").splitlines()
    bits = key.split()[-1]
    right = sum(a == b for a, b in zip(recovered.split()[-1], bits, strict=False))
    swaps = _python(f"examples/swaps.py {'--protect' * (build == 'protected')}")
    return {
        "correlation": f"{right} of {len(bits)}, from {int(CORRELATIONS[build].split()[1]):,} traces",
        "shares": ", ".join(re.findall(r"share \d: (\S+)", swaps)),
        "swaps": " of ".join(re.findall(r"swap bits: (\S+) right, of (\d+)", swaps)[0]),
    }


def cost(options: str) -> dict[str, float]:
    plain, masked = (
        json.loads(_python(f"-m litesike bench --json {options} {p}"))[0] for p in ("", "--protect")
    )
    return {name: round(100 * (masked[name] / plain[name] - 1), 1) for name in _COUNTS}


def _measure() -> Figures:
    return {
        "tests": {options: test(options) for options in TESTS},
        "attacks": {build: attacks(build) for build in CORRELATIONS},
        "cost": {options: cost(options) for options in BENCHES},
    }


SECTIONS = {"lab": _measure}


def tables(figures: Figures) -> dict[str, str]:
    tests, attacked, costs = (figures["lab"][name] for name in ("tests", "attacks", "cost"))
    leaks = (
        [f"`{options}`", "yes" if t["max_t"] > t["threshold"] else "no", f"{t['samples']:,}"]
        + [f"{t[key]:.1f}" for key in ("max_t", "threshold")]
        for options, t in tests.items()
    )
    found = ["Key bits by correlation", "Swap bits from one trace", "Each share from one trace"]
    return {
        "leaks": markdown(["`./run leak`", "Leaks"], ["Cycles", "Largest t", "Threshold"], leaks),
        "attacks": markdown(
            ["Build"],
            found,
            ([build, a["correlation"], a["swaps"], a["shares"]] for build, a in attacked.items()),
        ),
        "protect-cost": markdown(
            ["Time that `--protect` adds"],
            _COUNTS,
            ([f"`{options}`", *(f"{c[name]:.1f}%" for name in _COUNTS)] for options, c in costs.items()),
        ),
    }
