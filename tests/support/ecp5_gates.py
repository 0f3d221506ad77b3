"""Our own models of the ECP5's primitives, for gates.py.

Yosys has none for the multiplier, the block RAM or the PLL; these follow Lattice's usage guides for sysDSP,
memory and sysCLOCK. Whatever they do not model is refused.
"""

import json
from collections import defaultdict

from .gates import HIGH, LOW, Gates


class _Cell:
    def __init__(self, name, described):
        self.name, self.kind = name, described["type"]
        self.parameters = {key: value.strip() for key, value in described["parameters"].items()}
        self.ports = {
            port: [net if isinstance(net, int) else int(net == "1") for net in nets]
            for port, nets in described["connections"].items()
        }

    def __getitem__(self, port):
        return self.ports[port][0]

    def bus(self, name, count):
        return [self[f"{name}{i}"] for i in range(count)]

    def number(self, parameter):
        return int(self.parameters.get(parameter, "0").replace("x", "0"), 2)

    def expect(self, **usual):
        assert {name: self.parameters.get(name, value) for name, value in usual.items()} == usual, self.name


class Ecp5Gates(Gates):
    """`blocks` replaces block RAMs' contents, by cell, with nine-bit words, and `dividers` the PLL's."""

    def __init__(self, netlist, blocks=(), dividers=()):
        (top,) = (
            m for m in json.loads(netlist.read_bytes())["modules"].values() if m["attributes"].get("top")
        )
        cells = [_Cell(name, cell) for name, cell in top["cells"].items()]
        nets = 1 + max(net for cell in cells for nets in cell.ports.values() for net in nets)
        super().__init__(nets, {name: wire["bits"] for name, wire in top["netnames"].items()})
        self._contents, self._dividers, self._rings = dict(blocks), dict(dividers), defaultdict(list)
        for cell in cells:
            getattr(self, f"_{cell.kind.lower()}")(cell)
        self._compile(self._rings.values())

    @staticmethod
    def _table(init):
        return lambda a, b, c=0, d=0: init >> (a | b << 1 | c << 2 | d << 3) & 1

    def _lut4(self, cell):
        table, inputs = self._table(cell.number("INIT")), [cell[port] for port in "ABCD"]
        if cell.name.startswith("ring"):
            self._rings[cell.name.partition("_")[0]].append(self._tabled(table, inputs, cell["Z"]))
        else:
            self._gate(table, *inputs, output=cell["Z"])

    def _ccu2c(self, cell):
        cell.expect(INJECT1_0="NO", INJECT1_1="NO")
        carry = cell["CIN"]
        for half, carry_out in enumerate((None, cell["COUT"])):
            lut, inputs = self._table(cell.number(f"INIT{half}")), [cell[f"{port}{half}"] for port in "ABCD"]
            self._gate(lambda i, *x, lut=lut: lut(*x) ^ i, carry, *inputs, output=cell[f"S{half}"])
            carry = self._gate(
                lambda i, *x, lut=lut: i if lut(*x) else lut(*x[:2]), carry, *inputs, output=carry_out
            )

    def _trellis_ff(self, cell):
        cell.expect(CLKMUX="CLK", LSRMUX="LSR", SRMODE="LSR_OVER_CE", LSRMODE="LSR")
        mux = cell.parameters.get("CEMUX", "1")
        enable, active = HIGH if mux == "1" else cell["CE"], {"1": 1, "CE": 1, "INV": 0}[mux]
        self.v[cell["Q"]] = initial = int(cell.parameters.get("REGSET") == "SET")
        inputs = cell["LSR"], enable, cell["DI"], LOW if mux == "1" else cell["Q"]
        self._register(
            cell["CLK"],
            lambda r, e, d, q: initial if r else d if e == active else q,
            *inputs,
            output=cell["Q"],
        )

    def _trellis_dpr16x4(self, cell):
        cell.expect(WCKMUX="WCK", WREMUX="WRE")
        memory = self._allocate([cell.number("INITVAL") >> i & 1 for i in range(64)])
        self._look_up(memory, cell.ports["RAD"], cell.ports["DO"])
        self._write(
            cell["WCK"], cell["WRE"], memory, cell.ports["WAD"], [(HIGH, d) for d in cell.ports["DI"]]
        )

    def _mult18x18d(self, cell):
        cell.expect(REG_PIPELINE_CLK="NONE", REG_OUTPUT_CLK="NONE")
        operands = []
        for side in "AB":
            nets = cell.bus(side, 18)
            assert cell[f"SOURCE{side}"] == LOW and cell[f"SIGNED{side}"] in (LOW, HIGH)
            if (clock := cell.parameters.get(f"REG_INPUT{side}_CLK", "NONE")) != "NONE":
                enable, reset = (
                    cell[cell.parameters.get(f"REG_INPUT{side}_{c}", f"{c}0")] for c in ("CE", "RST")
                )
                assert reset == LOW
                for i, net in enumerate(nets):
                    nets[i] = self._held(cell[clock], enable, net)
            operands.append(nets if cell[f"SIGNED{side}"] else [*nets, LOW])
        self._multiply(*operands, [], cell.bus("P", 36))

    def _dp16kd(self, cell):
        """A port that reads a word while the other writes it gets noise, since Lattice promises nothing."""
        cell.expect(REGMODE_A="NOREG", REGMODE_B="NOREG", CLKAMUX="CLKA", CLKBMUX="CLKB")
        cell.expect(CSDECODE_A="0b000", CSDECODE_B="0b000")
        assert {*cell.bus("CSA", 3), *cell.bus("CSB", 3), cell["RSTA"], cell["RSTB"]} == {LOW}
        width = cell.number("DATA_WIDTH_A")
        assert width == cell.number("DATA_WIDTH_B")
        rows = [cell.number(f"INITVAL_{row:02X}") for row in range(64)]
        words = [row >> 20 * (i // 2) + 9 * (i % 2) for row in rows for i in range(32)]
        words = self._contents.get(cell.name, words)
        memory = self._allocate([word >> i & 1 for word in words for i in range(8 if width < 9 else 9)])

        address = {side: cell.bus(f"AD{side}", 14)[width.bit_length() - 1 :] for side in "AB"}
        bytes_ = {side: cell.bus(f"AD{side}", width // 9) if width > 9 else [HIGH] for side in "AB"}
        writing = {
            side: self._gate(lambda e, w: e and w, cell[f"CE{side}"], cell[f"WE{side}"]) for side in "AB"
        }
        for side, other in ("AB", "BA"):
            sides = "AB" if width == 36 else side  # then A only writes and B only reads, on both sides' pins
            data, outputs = (
                [net for s in sides for net in cell.bus(f"D{way}{s}", 18)][:width] for way in "IO"
            )
            clock = cell[f"CLK{side}"]
            if cell[f"WE{side}"] != LOW:
                pairs = [(bytes_[side][i // 9], net) for i, net in enumerate(data)]
                self._write(clock, writing[side], memory, address[side], pairs)
            if width < 36 or side == "B":
                assert cell[f"WE{side}"] == LOW or cell.parameters[f"WRITEMODE_{side}"] == "READBEFOREWRITE"
                any_byte = self._gate(lambda *enables: any(enables), *bytes_[other])
                rival = self._gate(lambda w, b: w and b, writing[other], any_byte)
                self._read(clock, cell[f"CE{side}"], memory, address[side], (rival, address[other]), outputs)

    def _ehxplll(self, cell):
        """Locked from the start. `vco` is its rate, as a multiple of the input's."""
        assert cell["RST"] == cell["STDBY"] == LOW
        dividers = {name: cell.number(name) for name in cell.parameters if name.endswith("_DIV")}
        dividers |= self._dividers
        feedback = cell.parameters["FEEDBK_PATH"].replace("INT_", "CLK")
        self.vco = dividers["CLKFB_DIV"] * dividers[f"{feedback}_DIV"] / dividers["CLKI_DIV"]
        self.periods = {
            cell[port]: dividers[f"{port}_DIV"] for port in ("CLKOP", "CLKOS") if port in cell.ports
        }
        self.v[cell["LOCK"]] = 1
