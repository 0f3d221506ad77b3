"""The laboratory's figures and pictures: what leaks, and what the attacks get."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from typing import Any

from ...toolchain.package import ROOT
from . import Figures, markdown

# The options of `leak`, and the picture that the page has of it.
TESTS = {
    "--no-protect --traces 400": "lab-leak.svg",
    "--no-protect --traces 80 --phase walk": None,
    "--no-protect --traces 80 --against fixed --noise 100": None,
    "--traces 10000": "lab-protected.svg",
    "--traces 10000 --phase walk": None,
    "--set MIKE-p308 --no-protect --traces 80": None,
    "--set MIKE-p308 --traces 10000": None,
}
CORRELATIONS = {
    "--no-protect": "--traces 100 --no-protect --plot docs/lab-correlation.svg --force",
    "default": "--traces 500",
}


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
    swaps = _python(f"examples/swaps.py {'--no-protect' * (build != 'default')}")
    return {
        "correlation": f"{right} of {len(bits)}, from {int(CORRELATIONS[build].split()[1]):,} traces",
        "shares": ", ".join(re.findall(r"share \d: (\S+)", swaps)),
        "swaps": " of ".join(re.findall(r"swap bits: (\S+) right, of (\d+)", swaps)[0]),
    }


def _measure() -> Figures:
    return {
        "tests": {options: test(options) for options in TESTS},
        "attacks": {build: attacks(build) for build in CORRELATIONS},
    }


SECTIONS = {"lab": _measure}


def tables(figures: Figures) -> dict[str, str]:
    tests, attacked = figures["lab"]["tests"], figures["lab"]["attacks"]
    leaks = (
        [f"`{options}`", "yes" if t["max_t"] > t["threshold"] else "no", f"{t['samples']:,}"]
        + [f"{t[key]:.1f}" for key in ("max_t", "threshold")]
        for options, t in tests.items()
    )
    found = ["Key bits by correlation", "Swap bits from one trace", "Each share from one trace"]
    return {
        "leaks": markdown(["`./run leak`", "Leaks"], ["Cycles", "Largest t", "Threshold"], leaks),
        "attacks": markdown(
            ["Firmware"],
            found,
            ([build, a["correlation"], a["swaps"], a["shares"]] for build, a in attacked.items()),
        ),
    }
