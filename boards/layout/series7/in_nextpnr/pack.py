"""Runs inside nextpnr: packs the design, and notes the bels that it gave to the pads and the clocks."""

ctx = globals()["ctx"]
if not ctx.pack():
    raise SystemExit("nextpnr could not pack the design")
for _, cell in ctx.cells:
    if cell.bel:
        cell.setAttr("NEXTPNR_BEL", cell.bel)
