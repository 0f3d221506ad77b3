"""Text and hex as editors, shells and mail programs leave them."""

from __future__ import annotations

import contextlib
import json
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from ..errors import LiteSikeError
from .spellings import spelt

STANDARD = "-"

LARGEST_FILE, LARGEST_KEY_FILE, MOST_LINES, LONGEST_VALUE = 16 << 20, 1 << 20, 300_000, 1 << 18
_ASSIGNMENT = re.compile(r"\s*+(\w++)\s*=")
_PROMPT = "sike>"


def source_name(path: str) -> str:
    return "stdin" if path == STANDARD else path


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LiteSikeError(f"cannot read {source_name(path)}: {error.strerror}") from error


def opened(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    with reading(path):
        return contextlib.nullcontext(sys.stdin.buffer) if path == STANDARD else open(path, "rb")


def read_file(path: str, largest: int = LARGEST_FILE) -> bytes:
    with opened(path) as file, reading(path):
        data = file.read(largest + 1)
    if len(data) > largest:
        raise LiteSikeError(f"{source_name(path)} is too large: over {largest >> 20} MB")
    return data


def decode(data: bytes) -> str:
    """The ASCII in `data`, with LF for each line's end. Telnet's NUL and DOS's end of file are dropped."""
    text = data.decode(json.detect_encoding(data), "replace").replace("\xa0", " ")
    plain = text.encode("ascii", "ignore").translate(None, b"\0\x1a").decode()
    return plain.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def is_binary(data: bytes) -> bool:
    """Whether it has control characters that no terminal's log has, or is long and has next to no ASCII."""
    text = decode(data)
    return re.search(r"[\x01-\x06\x0e-\x19\x1c-\x1f]", text) is not None or len(text) < 32 < len(data) // 4


def parse_hex(text: str, where: str, column: int = 1) -> str:
    """The digits of `text`, which starts at `column`, without its spaces, colons, commas and 0x prefixes."""
    blanked = text.replace("0x", "  ").replace("0X", "  ")
    if bad := re.search(r"[^0-9A-Fa-f\s:,]", blanked):
        raise LiteSikeError(f"{where}, column {column + bad.start()}: {bad[0]!r} is not a hex digit")
    if run_on := re.search("[0-9A-Fa-f]0[xX]", text):
        raise LiteSikeError(f"{where}, column {column + run_on.end() - 1}: 'x' is not a hex digit")
    return re.sub(r"[\s:,]", "", blanked)


@dataclass
class Entry:
    """A `name = value` line with the lines that continue it, or lines of bare hex, whose name is empty."""

    name: str
    source: str
    lines: list[tuple[int, int, str]]  # the line's number, the column, and the text from there

    @property
    def where(self) -> str:
        return f"{self.source}, line {self.lines[0][0]}"

    @property
    def text(self) -> str:
        return " ".join(text.strip() for _, _, text in self.lines)

    def data(self) -> bytes:
        if sum(len(text) for _, _, text in self.lines) > LONGEST_VALUE:
            raise LiteSikeError(f"{self.where}: the value is too long: over {LONGEST_VALUE:,} characters")
        digits = "".join(
            parse_hex(text, f"{self.source}, line {n}", column) for n, column, text in self.lines
        )
        if len(digits) % 2:
            raise LiteSikeError(
                f"{self.where}: {self.name or 'the value'} has an odd number of hex digits; is it cut short?"
            )
        return bytes.fromhex(digits)


def entries(text: str, source: str) -> Iterator[Entry]:
    """Names come in lower case. Comments and blank lines are passed over, as is all of a console's
    transcript but its assignments."""
    if text.count("\n") > MOST_LINES:
        raise LiteSikeError(f"{source} is too large: over {MOST_LINES:,} lines")
    entry = None
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("#")[0]
        prompted = line.lstrip()[: len(_PROMPT)].lower() == _PROMPT
        assignment = _ASSIGNMENT.match(line, line.index(">") + 1 if prompted else 0)
        if assignment or prompted or line.strip() == "ok" or line.startswith("error:"):
            if entry:
                yield entry
            entry = assignment and Entry(
                assignment[1].lower(), source, [(number, assignment.end() + 1, line[assignment.end() :])]
            )
        elif line.strip():
            entry = entry or Entry("", source, [])
            entry.lines.append((number, 1, line))
    if entry:
        yield entry


def read_value(data: bytes, field: str, source: str, lengths: Collection[int] = ()) -> bytes:
    """One value from a file of raw bytes, of hex, of `name = HEX` lines, or in a form of spellings.py.

    `lengths` are those that it may have. A raw or hex value of another length is for the caller to refuse.
    """
    binary = is_binary(data)
    if binary and (raw := _raw(data, source, lengths)):
        return raw
    with contextlib.suppress(LiteSikeError):
        if len(value := _written(decode(data), field, source, lengths)) in lengths:
            return value
    if binary:
        return data
    # A short raw value may well have no control character. But unlike a text, it is not ASCII after a mark.
    is_text = data.lstrip(BOM_UTF8 + b"\xfe\xff\0").isascii()
    return (not is_text and _trimmed(data, lengths)) or _written(decode(data), field, source, lengths)


def _trimmed(data: bytes, lengths: Collection[int]) -> bytes | None:
    """Less the mark and the line's end that an editor adds."""
    bodies = (data, data.removeprefix(BOM_UTF8))
    values = (body.removesuffix(end) for body in bodies for end in (b"", b"\n", b"\r\n"))
    return next((value for value in values if len(value) in lengths), None)


def _raw(data: bytes, source: str, lengths: Collection[int]) -> bytes | None:
    value, damage = _trimmed(data, lengths), ""
    if len(data) in lengths:
        return data
    with_lf = _trimmed(data.replace(b"\r\n", b"\n"), lengths)
    decoded = data.decode(json.detect_encoding(data), "replace").encode("latin-1", "replace")
    if data.count(b"\n") == data.count(b"\r\n") and with_lf not in (None, value):
        damage = "each LF in it has become CR LF"
    elif value is None and _trimmed(decoded, lengths):
        damage = "it has been encoded as text"
    if damage:
        raise LiteSikeError(f"{source} is a raw value, but {damage}; copy it again as binary, or use hex")
    return value


def _written(text: str, field: str, source: str, lengths: Collection[int]) -> bytes:
    if not text.strip():
        raise LiteSikeError(f"{source} is empty")
    found = list(entries(text, source))
    named = [entry for entry in found if entry.name == field]
    if len({"".join(entry.text.lower().split()) for entry in named}) > 1:
        raise LiteSikeError(f"{source} has {len(named)} `{field} =` lines; keep only the one you mean")
    if named:
        first, last = named[0].lines[0], named[0].lines[-1]
        text = "\n".join(text.split("\n")[first[0] - 1 : last[0]])[first[1] - 1 :]

    # The other forms come first, since the digits of a dump or of a list in decimal would pass for hex.
    others = {value: form for form, value in spelt(text, source)}
    fitting = [value for value in others if len(value) in lengths or not lengths]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise LiteSikeError(f"{source} has {len(fitting)} values that could be the {field}; keep only one")
    if others:
        value = max(others, key=len)
        wanted = " or ".join(map(str, sorted(set(lengths))))
        raise LiteSikeError(
            f"{source} holds {others[value]} of {len(value)} bytes, and a {field} has {wanted}"
        )
    if named or (len(found) == 1 and not found[0].name):
        return (named or found)[0].data()
    raise LiteSikeError(f"{source} has no `{field} =` line" if found else f"{source} holds no value")
