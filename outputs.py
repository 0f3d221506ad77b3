"""The one writer of every file that a user asks for.

A file that exists is replaced only if LiteSIKE wrote it and nobody has changed it since, or with `force`. To
know that, we keep each file's digest: a folder's in a hidden file inside it, and a lone file's in the user
folder. Files are written under other names first, and then all of them get their own names, or none does.
"""

from __future__ import annotations

import hashlib
import os
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from .errors import LiteSikeError
from .toolchain import cache

Name = str | os.PathLike[str]

ORDINARY, PRIVATE, EXECUTABLE = 0o666, 0o600, 0o777  # modes, before the umask


def is_stream(path: Name) -> bool:
    """Whether it is a pipe or a device, which is written into and never replaced."""
    special = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    return special or os.fspath(path).startswith(("/dev/fd/", "/dev/std"))


class Outputs:
    """Files that appear together when the `with` block ends, unless it ends in an exception.

    `precious` files, such as keys, cannot be made again. So they need `force` even if we wrote them.
    """

    def __init__(self, force: bool = False, *, precious: bool = False) -> None:
        self._force, self._precious = force, precious
        self._drafts: dict[Name, Path] = {}
        self._streams: list[tuple[Name | None, bytes]] = []
        self._cleanup = ExitStack()

    def check(self, path: Name) -> None:
        """Refuses what would be refused at the end. Call it before any long work."""
        if not is_stream(path):
            _check_place(path)
            if os.path.lexists(path) and not self._may_replace(path):
                raise self._refusal(path)

    def write(self, path: Name | None, data: bytes, mode: int = ORDINARY) -> None:
        """None is stdout."""
        if path is None or is_stream(path):
            self._streams.append((path, data))
        else:
            with _writing(path):
                self._new_draft(path, mode).write_bytes(data)

    def draft(self, path: Name, mode: int = ORDINARY) -> Path:
        """An empty file, for the caller or another program to fill, that will become `path`."""
        self.check(path)
        return Path(path) if is_stream(path) else self._new_draft(path, mode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if failure is None:
                self.finish()

    def _new_draft(self, path: Name, mode: int) -> Path:
        _check_place(path)
        draft = Path(os.path.realpath(path)).with_name(f".litesike-{secrets.token_hex(8)}")
        with _writing(path):
            os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode))
        self._cleanup.callback(draft.unlink, missing_ok=True)
        self._drafts[path] = draft
        return draft

    def _may_replace(self, path: Name, draft: Path | None = None) -> bool:
        """Nothing is lost with a file that is empty, or the same as its `draft`."""
        if self._force or self._precious:
            return self._force
        if not (held := _digest(path)) or not os.access(path, os.W_OK):
            return False
        return held in (_noted(path), _digest_of(b"")) or (draft is not None and held == _digest(draft))

    def _refusal(self, path: Name) -> LiteSikeError:
        return _exists(path) if self._precious else _not_ours([path])

    def finish(self) -> None:
        """Gives the files their names, as the end of the block does."""
        for path, draft in self._drafts.items():
            with _writing(path), draft.open("r+b") as file:
                os.fsync(file.fileno())
        with ExitStack() as undo:
            for path, draft in self._drafts.items():
                with _writing(path):
                    self._publish(path, draft, undo)
            for stream, data in self._streams:
                _pour(stream, data)
            undo.pop_all()
        if not self._precious:
            for path in self._drafts:
                _note(path)

    def _publish(self, path: Name, draft: Path, undo: ExitStack) -> None:
        real, old = os.path.realpath(path), draft.with_suffix(".old")
        if os.path.exists(real):
            if not self._may_replace(path, draft):
                raise self._refusal(path)
            self._cleanup.callback(old.unlink, missing_ok=True)
            try:
                os.link(real, old)
            except OSError:  # a file system without links
                os.replace(real, old)
            undo.callback(os.replace, old, real)
        else:
            try:
                os.link(draft, real)  # unlike a rename, this fails if the file has appeared meanwhile
            except FileExistsError:
                raise
            except OSError:
                open(real, "xb").close()  # without links, claim the name instead
            undo.callback(os.unlink, real)
        os.replace(draft, real)


def write(path: Name, data: bytes, force: bool = False) -> None:
    with Outputs(force) as outputs:
        outputs.write(path, data)


class Folder:
    """A folder of generated files, which its owner may have changed or added to.

    Each `kind` of output has its own record there, and so never replaces or removes another kind's files.
    """

    def __init__(self, path: Name, kind: str = "", force: bool = False) -> None:
        self.path, self._force = Path(path), force
        self._record = self.path / (f".litesike-{kind}" if kind else ".litesike")

    def check(self, files: Mapping[str, bytes] | None = None, later: Iterable[str] = ()) -> None:
        """Refuses if writing `files`, or files with the names in `later`, would lose someone's work."""
        nearest = next(path for path in (self.path, *self.path.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise LiteSikeError(f"cannot write to {self.path}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise LiteSikeError(f"cannot write to {self.path}: Permission denied")
        names, ours = [*self._changed(files or {}), *later], self._untouched()
        theirs = [
            self.path / name for name in names if os.path.lexists(self.path / name) and name not in ours
        ]
        for path in theirs:
            _check_place(path)
        if theirs and not self._force:
            raise _not_ours(theirs)

    def write(self, files: Mapping[str, bytes], *, whole: bool = True) -> None:
        """With `whole`, these are all of the files, and any others that we wrote earlier are removed."""
        self.check(files)
        earlier = self._untouched()
        digests = ({} if whole else earlier) | {name: _digest_of(data) for name, data in files.items()}
        with _writing(self.path), Outputs(force=True, precious=True) as outputs:  # checked and recorded here
            self.path.mkdir(parents=True, exist_ok=True)
            for name in self._changed(files):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                outputs.write(self.path / name, files[name], EXECUTABLE if name.endswith(".sh") else ORDINARY)
            outputs.write(self._record, "".join(f"{digests[name]}  {name}\n" for name in digests).encode())
        with _writing(self.path):
            for name in earlier.keys() - digests.keys():
                (self.path / name).unlink()

    def holds(self, name: str) -> bool:
        """Whether that file is still as we wrote it."""
        return name in self._untouched()

    def others(self) -> set[str]:
        """The names in the folder, less our untouched files of this kind."""
        names = {path.name for path in self.path.iterdir()} if self.path.is_dir() else set()
        return names - self._untouched().keys() - {self._record.name}

    def _changed(self, files: Mapping[str, bytes]) -> list[str]:
        return [name for name, data in files.items() if _digest(self.path / name) != _digest_of(data)]

    def _untouched(self) -> dict[str, str]:
        """The digest of each file that is still as we wrote it."""
        with _writing(self.path):
            lines = self._record.read_text("utf-8", "replace").splitlines() if self._record.is_file() else []
        return {
            name: digest
            for digest, _, name in (line.partition("  ") for line in lines)
            if (path := self.path / name).resolve().is_relative_to(self.path.resolve())
            and _digest(path) == digest
        }


def encoded(texts: Mapping[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}


def _digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest(path: Name) -> str | None:
    """None unless it is a file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _note_for(path: Name) -> Path:
    return cache.home() / "written" / cache.digest([os.fsencode(os.path.realpath(path))])


def _note(path: Name) -> None:
    with suppress(OSError):  # without its note, the file is only harder to replace
        _note_for(path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _note_for(path).write_text(str(_digest(path)), "ascii")


def _noted(path: Name) -> str | None:
    with suppress(OSError):
        return _note_for(path).read_text("ascii", "replace")
    return None


def _check_place(path: Name) -> None:
    real = os.path.realpath(path)
    if os.path.isdir(real):
        raise LiteSikeError(f"cannot write {os.fspath(path) or repr(path)}: it is a folder")
    if not os.path.isdir(os.path.dirname(real)):
        raise LiteSikeError(f"cannot write {path}: its folder does not exist")
    if not os.access(os.path.dirname(real), os.W_OK):
        raise LiteSikeError(f"cannot write {path}: Permission denied")


def _exists(path: Name) -> LiteSikeError:
    return LiteSikeError(f"{path} exists; give --force to overwrite it")


def _not_ours(paths: list[Name] | list[Path]) -> LiteSikeError:
    others = f", nor are {len(paths) - 1} more of the files beside it" if paths[1:] else ""
    return LiteSikeError(
        f"{paths[0]} is not as LiteSIKE wrote it{others}, so nothing was written; "
        "choose another name, or give --force (in Python, force=True) to overwrite"
    )


def _pour(path: Name | None, data: bytes) -> None:
    if path is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        with _writing(path), open(path, "ab") as stream:
            stream.write(data)


@contextmanager
def _writing(path: Name) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise _exists(error.filename2 or error.filename) from None
    except OSError as error:
        raise LiteSikeError(f"cannot write {path}: {error.strerror}") from error
