"""Runs a user's file of Python: kernels, formulas or a board."""

from __future__ import annotations

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from ..errors import LiteSikeError
from .mistakes import blamed

LARGEST_SOURCE = 1 << 20


def read_python(path: str, holding: str) -> bytes:
    """What `compile` takes. Python itself reads all but UTF-16 and UTF-32, which Windows's shell writes."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_SOURCE + 1)
    except OSError as error:
        raise LiteSikeError(f"cannot read the {holding} in {path!r}: {error.strerror}") from error
    if len(data) > LARGEST_SOURCE:
        raise LiteSikeError(f"{path} is too large: a Python file has at most {LARGEST_SOURCE >> 20} MB here")
    encoding = json.detect_encoding(data)
    source = data if encoding.startswith("utf-8") else data.decode(encoding, "replace").encode()
    if b"\0" in source:
        raise LiteSikeError(f"{path} is not a text file")
    return source


def run_python(file: str | os.PathLike[str], holding: str) -> ModuleType:
    """The file may import its neighbours. It prints to stderr, and a failure is told at its line."""
    path, name = os.fspath(file), f"litesike_{holding}"
    source, folder, loaded = read_python(path, holding), Path(path).absolute().parent, set(sys.modules)
    module = sys.modules[name] = ModuleType(name)  # it stays there, for annotations that are strings
    module.__file__ = path
    sys.path.insert(0, str(folder))
    try:
        with redirect_stdout(sys.stderr), blamed(path, path):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(str(folder))
        for other in set(sys.modules) - loaded - {name}:
            if Path(getattr(sys.modules[other], "__file__", None) or "").parent == folder:
                del sys.modules[other]  # or the next run would add its kernels to this run's Prime
    return module
