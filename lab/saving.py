"""Traces on their way to a file, one at a time, so that memory does not grow."""

from __future__ import annotations

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..drivers.scope import Trace
from ..outputs import PRIVATE, Outputs
from .welch import Keep

_NAMES = "traces", "groups", "secrets"
_PROJECT_FILES = {
    "traces": "leak_traces.npy",
    "secrets": "leak_keylist.npy",
    "textin": "leak_textin.npy",
    "textout": "leak_textout.npy",
    "knownkey": "leak_knownkey.npy",
    "config": "config_leak_.cfg",
}


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def _data_folder(project: Path) -> Path:
    return project.with_name(f"{project.stem}_data") / "traces"


def check(path: Path, force: bool = False) -> None:
    """Refuses at once if saving would lose a file."""
    Outputs(force).check(path)
    if not _is_archive(path) and _data_folder(path).exists():
        for name in _PROJECT_FILES.values():
            Outputs(force).check(_data_folder(path) / name)


@contextmanager
def to(path: Path, count: int, force: bool = False) -> Iterator[Keep]:
    """For `count` traces. They come with their secrets, so the files are private."""
    with Outputs(force) as outputs:
        saving = _as_npz if _is_archive(path) else _as_project
        with saving(outputs, path) as files:

            def keep(trace: Trace, group: int, secret: bytes) -> None:
                rows: list[NDArray[Any]] = [trace, np.array(group, np.uint8), np.frombuffer(secret, np.uint8)]
                for file, row in zip(files, rows, strict=True):
                    if not file.tell():
                        header = np.lib.format.header_data_from_array_1_0(row)
                        np.lib.format.write_array_header_1_0(file, header | {"shape": (count, *row.shape)})
                    file.write(row.tobytes())

            yield keep


@contextmanager
def _as_npz(outputs: Outputs, path: Path) -> Iterator[list[IO[bytes]]]:
    draft = outputs.draft(path, PRIVATE)
    with ExitStack() as stack:
        files: list[IO[bytes]] = [
            stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for _ in _NAMES
        ]
        yield files
        with zipfile.ZipFile(draft, "w") as archive:
            for name, file in zip(_NAMES, files, strict=True):
                file.seek(0)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    shutil.copyfileobj(file, member)


@contextmanager
def _as_project(outputs: Outputs, path: Path) -> Iterator[list[IO[bytes]]]:
    """A ChipWhisperer project, in which a trace's key is its secret, and its text in and out is its group."""
    data = _data_folder(path)
    data.mkdir(parents=True, exist_ok=True)
    drafts = {role: outputs.draft(data / name, PRIVATE) for role, name in _PROJECT_FILES.items()}
    groups = io.BytesIO()
    with drafts["traces"].open("wb") as traces, drafts["secrets"].open("wb") as secrets:
        yield [traces, groups, secrets]
    groups.seek(0)
    text, first_secret = np.load(groups)[:, None], np.load(drafts["secrets"], mmap_mode="r")[0]
    for role, array in (("textin", text), ("textout", text), ("knownkey", first_secret)):
        with drafts[role].open("wb") as file:
            np.save(file, array)
    sizes = "numTraces = {}\nnumPoints = {}\n".format(*np.load(drafts["traces"], mmap_mode="r").shape)
    drafts["config"].write_text(f"[Trace Config]\nformat = native\nprefix = leak_\n{sizes}", "utf-8")
    listed = f"tracefile0 = {data.parent.name}/traces/{_PROJECT_FILES['config']}\nenabled0 = True\n"
    outputs.write(path, f"[Trace Management]\n{listed}".encode(), PRIVATE)
