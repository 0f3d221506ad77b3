"""`kat` for a KEM's file."""

from __future__ import annotations

import sys

from ....errors import UsageError
from ... import options
from ...options import Arguments
from ...records import compare, counted
from .. import kat
from . import chosen_set

_NIST_RECORDS = 100


def replay(args: Arguments, data: bytes, source: str) -> int:
    known = kat.read(data, source, chosen_set(args))
    if args.sign:
        raise UsageError(f"--sign is for a file of signatures, and {source} holds a KEM's records")
    total = counted(args.count, len(known.records), source)
    if known.remark:
        _say(known.remark)
    if args.count is None and total < _NIST_RECORDS:
        _say(f"{source} has {total} of the {_NIST_RECORDS} records in NIST's files")

    with options.target(args).connect(known.params) as console:
        if known.is_request:
            print(kat.title(known.params), end="\n\n")
        for done, record in enumerate(known.records[:total], 1):
            made, recovered = kat.answer(console, known.params, record)
            for field, expected in record.results.items():
                compare(record.count, field, made.results[field], expected)
            compare(record.count, "the ss from decaps", recovered, made.results["ss"])
            if known.is_request:
                print(made, flush=True)
            _say(f"[{done}/{total}] record {record.count} {'answered' if known.is_request else 'matches'}")
    if not known.is_request:
        print(f"{known.params.name}: {total} of {total} records match")
    return 0


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
