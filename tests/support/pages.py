"""Runs what a page of the manual shows."""

import re
import shlex
import subprocess
import sys

from litesike.toolchain.package import ROOT

RUN = shlex.join([sys.executable, "-m", "litesike"])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def shell(line, folder, status=0):
    """As from the checkout, but what it writes goes to `folder`."""
    if not (folder / "examples").exists():
        (folder / "examples").symlink_to(ROOT / "examples")
    line = line.replace("./run", RUN)
    ended = subprocess.run(
        line, shell=True, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert ended.returncode == status, ended.stderr
    return ended
