"""Build products, kept in a user folder under a digest of everything that went into them."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import LiteSikeError

Input = str | bytes | Path

UNUSED_DAYS = 30
_MANIFEST = ".manifest"
_END_BYTES = 4 << 20


def home() -> Path:
    """The user folder, which holds the cache and any unpacked tools. Deleting it is always safe."""
    if chosen := os.environ.get("LITESIKE_HOME"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "litesike"


def digest(inputs: Iterable[Input]) -> str:
    """A file counts by its name and contents, never by where it lies."""
    state = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            item = item.name.encode() + b"\0" + item.read_bytes()
        state.update(hashlib.sha256(item.encode() if isinstance(item, str) else item).digest())
    return state.hexdigest()[:20]


def build(kind: str, inputs: Iterable[Input], make: Callable[[Path], object], label: str = "") -> Path:
    """The folder that `make` fills from `inputs`, made on the first call only. Treat it as read-only.

    `make` works in an empty scratch folder whose path has no space in it, and whose contents move into
    the cache once it returns. So an entry is whole or absent, and must not refer to its own path. One that
    has been damaged since is made again.
    """
    entry = home() / "cache" / f"{kind}-{digest(inputs)}"
    if _is_sound(entry):
        return entry
    with progress(label), lock(entry):
        if not _is_sound(entry):
            with scratch() as folder:
                make(folder)
                _store(folder, entry)
    _prune(entry.parent)
    return entry


def _fingerprint(path: Path) -> list[int]:
    """Its size and a checksum. Only the two ends of a large file are read, to keep a hit quick."""
    with path.open("rb") as file:
        size, checksum = os.fstat(file.fileno()).st_size, zlib.crc32(file.read(_END_BYTES))
        file.seek(max(_END_BYTES, size - _END_BYTES))
        return [size, zlib.crc32(file.read(), checksum)]


def _write_manifest(entry: Path) -> None:
    files = (path for path in entry.rglob("*") if path.is_file())
    listed = {path.relative_to(entry).as_posix(): _fingerprint(path) for path in files}
    (entry / _MANIFEST).write_text(json.dumps(listed), encoding="utf-8")


def _is_sound(entry: Path) -> bool:
    """Whether its files are those of its manifest, whose date then records this use."""
    manifest = entry / _MANIFEST
    try:
        listed = json.loads(manifest.read_bytes())
        if any(_fingerprint(entry / name) != expected for name, expected in listed.items()):
            return False
    except (OSError, ValueError):
        return False
    with suppress(OSError):  # a cache that is read-only still serves
        os.utime(manifest)
    return True


def _store(folder: Path, entry: Path) -> None:
    partial = entry.with_name(entry.name + ".partial")
    try:
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        for path in sorted(folder.rglob("*")):
            copy = partial / path.relative_to(folder)
            if path.is_dir() and not path.is_symlink():
                copy.mkdir()
            else:
                shutil.copy(path, copy, follow_symlinks=False)
                if copy.lstat().st_size > 2 * _END_BYTES:  # damage to its middle would go unseen
                    with copy.open("r+b") as file:
                        os.fsync(file.fileno())
        _write_manifest(partial)
        shutil.rmtree(entry, ignore_errors=True)
        partial.rename(entry)
    except OSError as error:
        raise _unwritable(entry.parent, error) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _prune(folder: Path) -> None:
    """Removes the entries that have gone unused for UNUSED_DAYS, and leftovers of that age."""
    oldest = time.time() - UNUSED_DAYS * 24 * 3600
    for path in folder.iterdir():
        with suppress(OSError):
            if path.suffix == ".lock":
                if path.stat().st_mtime < oldest and not path.with_suffix("").exists():
                    path.unlink()
            elif (path / _MANIFEST if (path / _MANIFEST).exists() else path).stat().st_mtime < oldest:
                # Renamed first, so that an entry is whole or absent here too.
                shutil.rmtree(path.rename(path.with_name(f"{path.name}.unused")))


def _unwritable(folder: Path, error: OSError) -> LiteSikeError:
    return LiteSikeError(
        f"cannot write to {folder} ({error.strerror}); make room, or set LITESIKE_HOME to another folder"
    )


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that GNU make can work in: its real path has no space."""
    parent = os.path.realpath(tempfile.gettempdir())
    if " " in parent and os.path.isdir("/tmp"):
        parent = "/tmp"
    with tempfile.TemporaryDirectory(prefix="litesike-", dir=parent) as folder:
        yield Path(folder)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Makes other processes wait their turn for `path`. The system releases it if its holder dies."""
    from filelock import FileLock  # which `run` has yet to install when it first imports this file

    with ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_name(path.name + ".lock")))
        except OSError as error:
            raise _unwritable(path.parent, error) from error
        yield


@contextmanager
def progress(label: str, detail: Callable[[], str] = str) -> Iterator[None]:
    """Shows on stderr that a long step is under way, and how long it took. An empty label shows nothing."""
    if not label:
        yield
        return
    stream, start, ended = sys.stderr, time.monotonic(), threading.Event()
    live = stream.isatty()

    def show(state: str, final: bool = False) -> None:
        text = f"{label} ... {state}".rstrip()
        stream.write(f"\r{text}\x1b[K" + "\n" * final if live else text + "\n")
        stream.flush()

    def tick() -> None:
        while not ended.wait(1 if live else 30):
            show(f"{time.monotonic() - start:.0f} s {detail()}")

    show("")
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    outcome = "stopped after"
    try:
        yield
        outcome = "done in"
    finally:
        ended.set()
        ticker.join()
        show(f"{outcome} {time.monotonic() - start:.0f} s", final=True)
