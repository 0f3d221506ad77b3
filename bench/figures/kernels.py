"""The figures of users' kernels: the tutorial's output and chart, and the table of costs."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...api import Fp, Fp2, Prime
from ...toolchain import cache
from ...toolchain.package import ROOT
from . import Figures, markdown

PRIMES = {
    "2^255 − 19": Prime(2**255 - 19, 2),
    "5·2^248 − 1": Prime(5 * 2**248 - 1),
    "65·2^376 − 1": Prime(65 * 2**376 - 1),
    "27·2^500 − 1": Prime(27 * 2**500 - 1),
}


def run_tutorial(root: Path, folder: Path) -> str:
    """Runs the page's program in `folder`, and gives what it prints."""
    (program,) = re.findall(r"```python\n(.*?)```", (root / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    (folder / "x25519.py").write_text(program, encoding="utf-8")
    command = [sys.executable, "x25519.py"]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def _latencies(prime: Prime, kind: Any) -> list[int]:
    def latency(operation: Callable[..., Any]) -> int:
        def formula(x: Any, y: Any) -> Any:
            return operation(x, y)

        formula.__annotations__ = {"x": kind, "y": kind, "return": kind}
        return prime.kernel(formula).cost().latency

    return [latency(kind.__mul__), latency(lambda x, _: x.inverse()), latency(lambda x, _: x.sqrt())]


def _measure() -> Figures:
    with cache.scratch() as folder:
        output = run_tutorial(ROOT, folder).splitlines()
        (ROOT / "docs/ladder.svg").write_bytes((folder / "ladder.svg").read_bytes())
    return {
        "tutorial": output,
        "latencies": {name: [*_latencies(p, Fp), *_latencies(p, Fp2)] for name, p in PRIMES.items()},
    }


SECTIONS = {"kernels": _measure}


def tables(figures: Figures) -> dict[str, str]:
    columns = [f"{field} {name}" for field in ("Fp", "Fp2") for name in ("product", "inverse", "root")]
    rows = ([name, *(f"{n:,}" for n in found)] for name, found in figures["kernels"]["latencies"].items())
    output = "\n".join(["```", *figures["kernels"]["tutorial"], "```\n"])
    return {"output": output, "operations": markdown(["Prime"], columns, rows)}
