"""Replay a NIST known-answer file.

Each record of a .rsp file is made again from its seed, and the exit status is 0 only if all match.
A .req file is answered with its .rsp, on stdout.

examples:
  litesike kat PQCkemKAT_374.rsp --count 5
  litesike kat PQCkemKAT_644.rsp --port auto
  litesike kat PQCsignKAT_270_SQIsign_p324_3.rsp --sign --backend portable
  litesike kat PQCkemKAT_374.req --set SIKEp434 > PQCkemKAT_374.rsp
"""

from __future__ import annotations

from itertools import islice

from ..drivers import text
from ..schemes import options
from ..schemes.options import Arguments, option
from ..schemes.registry import schemes

_ENOUGH = 100  # entries, to have seen every field of a record

NAME = "kat"
OPTIONS = (
    option("file", "a .rsp or .req file; - is stdin", metavar="FILE"),
    options.set_option("the file's own"),
    option("--count", "only the first N records", type=int, metavar="N"),
    options.flag("--sign", "make the keys and signatures again, where the default only verifies them"),
    *options.TARGET,
)


def run(args: Arguments) -> int:
    """The file goes to the scheme that has the most of its fields."""
    data, source = text.read_file(args.file), text.source_name(args.file)
    present = {entry.name for entry in islice(text.entries(text.decode(data), source), _ENOUGH)}
    formats = [scheme.known_answers for scheme in schemes() if scheme.known_answers]
    likeliest = max(formats, key=lambda form: len(present.intersection(form.fields)))
    return likeliest.replay(args, data, source)
