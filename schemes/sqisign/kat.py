"""NIST's known-answer files for signatures: reading them, and `kat`."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...drivers import text
from ...errors import LiteSikeError, UsageError
from ..options import Arguments
from ..records import counted, records_in
from .command import chosen_set, open_verifier
from .params import ParameterSet, set_of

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
            raise LiteSikeError(f"{where}there is nothing to verify, and LiteSIKE cannot sign a request file")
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
    params, records = read(data, source, chosen_set(args))
    total = counted(args.count, len(records), source)
    with open_verifier(args, params) as verifier:
        for done, (name, signed) in enumerate(list(records.items())[:total], 1):
            if not verifier.verify(*signed):
                raise LiteSikeError(f"{name} is invalid; failed check: {verifier.failed_check}")
            print(f"[{done}/{total}] {name.partition(' (')[0]} verifies", file=sys.stderr, flush=True)
    print(f"{params.name}: {total} of {total} records verify")
    return 0
