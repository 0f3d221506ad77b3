"""NIST's known-answer files for signatures: reading them, and `kat`."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...drivers import text
from ...drivers.console import SEED_BYTES
from ...errors import LiteSikeError, UsageError
from ..options import Arguments
from ..records import compare, counted, records_in
from .command import chosen_set, open_signature
from .host import HELD_BYTES
from .params import SETS, ParameterSet, set_of

_FIELDS = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")


class Signed(NamedTuple):
    """In the order that `verify` takes them."""

    message: bytes
    signature: bytes
    public_key: bytes


def _message_in(record: Mapping[str, text.Entry]) -> bytes | None:
    if "msg" not in record:
        return None
    message = record["msg"].data()
    # NIST's generator prints an empty value as 00.
    return b"" if message == b"\0" and "mlen" in record and record["mlen"].text == "0" else message


def read(
    data: bytes, source: str, params: ParameterSet | None = None
) -> tuple[ParameterSet, dict[str, Signed]]:
    """Checks a whole file, and gives its records by where they are. Each needs `count`, `pk` and `sm`."""
    found = {}
    for record in records_in(text.decode(data), source, "signature", _FIELDS, ("count", "pk", "sm")):
        key, signed, where = record["pk"].data(), record["sm"].data(), f"{record['sm'].where}: "
        if not key and not signed:
            raise LiteSikeError(f"{where}there is nothing to verify; `kat --sign` answers a request file")
        params = set_of("pk", key, params, f"{record['pk'].where}: ")
        written = _message_in(record)
        length = params.lengths["signature"] if written is None else len(signed) - len(written)
        signature, message = signed[: max(length, 0)], signed[max(length, 0) :]
        set_of("signature", signature, params, where)
        if written not in (None, message):
            raise LiteSikeError(f"{where}sm does not end in this record's msg")
        for name, value in (("mlen", message), ("smlen", signed)):
            if name in record and record[name].text != str(len(value)):
                raise LiteSikeError(f"{record[name].where}: {name} should be {len(value)}")
        found[f"record {record['count'].text} ({record['count'].where})"] = Signed(message, signature, key)
    assert params
    return params, found


def kept(params: ParameterSet) -> list[Signed]:
    """The ten valid signatures that LiteSIKE keeps."""
    path = Path(__file__).with_name("signatures") / f"{params.short_name}.rsp"
    return list(read(path.read_bytes(), str(path), params)[1].values())


def replay(args: Arguments, data: bytes, source: str) -> int:
    if args.formulas is not None:
        raise UsageError(f"--formulas is for SIKE, and {source} holds signatures")
    if args.sign or source.lower().endswith(".req"):
        return _sign(args, data, source)
    params, records = read(data, source, chosen_set(args))
    total = counted(args.count, len(records), source)
    with open_signature(args, params) as verifier:
        for done, (name, signed) in enumerate(list(records.items())[:total], 1):
            if not verifier.verify(*signed):
                raise LiteSikeError(f"{name} is invalid; failed check: {verifier.failed_check}")
            print(f"[{done}/{total}] {name.partition(' (')[0]} verifies", file=sys.stderr, flush=True)
    print(f"{params.name}: {total} of {total} records verify")
    return 0


def _set_of_request(heading: str, source: str) -> ParameterSet:
    """NIST names a file after its set, and after the length of its secret keys."""
    named = f"{heading} {Path(source).name}".lower()
    found = [s for s in SETS if s.short_name in named or re.search(rf"kat_{s.lengths['sk']}\b", named)]
    if len(found) != 1:
        raise LiteSikeError(f"{source} does not say which parameter set it is for; give --set")
    return found[0]


def _sign(args: Arguments, data: bytes, source: str) -> int:
    """Makes each record again from its seed and its message, and compares it; or answers it."""
    content, params = text.decode(data), chosen_set(args)
    records = records_in(content, source, "signature", _FIELDS, _FIELDS)
    if is_request := not any(record[field].data() for record in records for field in ("pk", "sk", "sm")):
        params = params or _set_of_request(re.split(r"(?i)count\s*=", content)[0], source)
    else:
        params = read(data, source, params)[0]
    for record in records:
        message, entry = _message_in(record) or b"", record["seed"]
        if len(entry.data()) != SEED_BYTES:
            raise LiteSikeError(f"{entry.where}: seed has {len(entry.data())} bytes, expected {SEED_BYTES}")
        if record["mlen"].text != str(len(message)) or len(message) > HELD_BYTES:
            raise LiteSikeError(
                f"{record['mlen'].where}: mlen must be msg's {len(message)}, and at most {HELD_BYTES}"
            )
        if not is_request:
            set_of("sk", record["sk"].data(), params, f"{record['sk'].where}: ")
    total = counted(args.count, len(records), source)
    with open_signature(args, params) as signer:
        print(f"# {params.name.replace('-', '_')}\n\n" * is_request, end="")
        for done, record in enumerate(records[:total], 1):
            count, seed, message = record["count"].text, record["seed"].data(), _message_in(record) or b""
            key, signature = signer.known_answer(seed, message)
            made = {"pk": key[: params.lengths["pk"]], "sk": key, "sm": signature + message}
            if is_request:
                sizes = {"count": count, "mlen": len(message), "smlen": len(made["sm"])}
                values = {
                    name: x.hex().upper() or "00"
                    for name, x in (made | {"seed": seed, "msg": message}).items()
                }
                print(
                    "".join(f"{name} = {sizes.get(name, values.get(name))}\n" for name in _FIELDS), flush=True
                )
            for field, value in made.items() if not is_request else ():
                compare(count, field, value, record[field].data())
            print(
                f"[{done}/{total}] record {count} {'answered' if is_request else 'matches'}",
                file=sys.stderr,
                flush=True,
            )
    if not is_request:
        print(f"{params.name}: {total} of {total} records match")
    return 0
