"""Runs inside nextpnr: lists the tiles that have a bel."""

import json
from pathlib import Path

ctx = globals()["ctx"]
Path("tiles.json").write_text(json.dumps(sorted({bel.partition("/")[0] for bel in ctx.getBels()})))
