"""Run the test suite.

It runs on up to four cores. Anything else on the command line goes to pytest: `-n 0` keeps it to one.

examples:
  litesike test
  litesike test --slow                with the long sweeps
  litesike test --group lab           one group of those, which takes under an hour
  litesike test -k console -x
"""

from __future__ import annotations

import importlib.util
import shlex
import subprocess
import sys

from ..errors import LiteSikeError
from ..schemes.options import Arguments
from ..toolchain.package import ROOT

NAME = "test"
OPTIONS = ()


def run(args: Arguments) -> int:
    if not (ROOT / "tests").is_dir():
        raise LiteSikeError("the tests are not installed with the package; run `./run test` in a checkout")
    if not all(map(importlib.util.find_spec, ("pytest", "xdist", "pytest_timeout", "hypothesis"))):
        raise LiteSikeError(
            "the tests need pytest and its plugins: run `./run test`, or `pip install -e '.[test]'`"
        )
    # A file's tests stay in one process, since they share a running simulator. A group may be all one file.
    sharing = "worksteal" if any(word.startswith("--group") for word in args.passed_on) else "loadfile"
    parallel = ["--numprocesses=auto", "--maxprocesses=4", f"--dist={sharing}"]
    # Standing alone, a group's name that is also a folder's would send pytest to that folder.
    words = shlex.split(shlex.join(args.passed_on).replace("--group ", "--group="))
    return subprocess.run([sys.executable, "-m", "pytest", *parallel, *words], cwd=ROOT).returncode
