"""A decoded 7-series bitstream, for gates.py. The models follow AMD's UG473, UG474, UG479 and XAPP888."""

import random

from litesike.boards.xilinx.readback import circuit as kinds
from litesike.boards.xilinx.readback.pads import properties

from .gates import HIGH, LOW, Gates, copy, gate

_MULTIPLY, _MULTIPLY_AND_ADD = 0b000_0101, 0b011_0101


def eighths(settings, counter):
    """What one of the MMCM's counters divides by, in eighths. AMD's simulation model reads its fields so."""

    def field(name):
        return settings.get(f"{counter} {name}", 0)

    if field("NO_COUNT"):
        return 8
    if not field("FRAC_EN"):
        return 8 * ((field("HIGH_TIME") or 64) + (field("LOW_TIME") or 64))
    rest = field("FRAC") + 8 * (field("PHASE_MUX_F") >= 4)
    return 16 * (field("LOW_TIME") + (rest <= 9)) + rest


class Series7Gates(Gates):
    """`ports` are the names in `xdc` of the pins to drive or watch. `engine` and `system` are the clocks."""

    def __init__(self, circuit, xdc, ports):
        super().__init__(len(circuit.names), {})
        self._logic += (gate(table, inputs, net) for net, (table, inputs) in circuit.gates.items())
        self._used = {net for _, inputs in circuit.gates.values() for net in inputs}
        self._used.update(net for cell in circuit.cells for net in cell.inputs.values())
        self._balls, self._ring_stages = {}, []
        models = {
            kinds.INPUT: self._pin,
            kinds.OUTPUT: self._pin,
            kinds.STAGE: lambda _, pins: self._ring_stages.append(copy(pins["I"], pins["O"])),
            kinds.FLIP_FLOP: self._flip_flop,
            kinds.LUT_RAM: self._lut_ram,
            kinds.BLOCK_RAM: self._block_ram,
            kinds.DSP: self._dsp,
            kinds.MMCM: self._mmcm,
        }
        for cell in circuit.cells:
            models[cell.kind](cell.settings, cell.inputs | cell.outputs)
        self.pins |= {port: [self._balls[properties(port, xdc)["PACKAGE_PIN"]]] for port in ports}
        assert {*self._registers, *self._writes} <= {self.engine, self.system}

        draw = random.Random(1)
        self._compile([[stage for stage in self._ring_stages if draw.getrandbits(1)] for _ in range(16)])

    def _pin(self, settings, pins):
        assert pins.get("T", LOW) == LOW
        self._balls[settings["ball"]] = pins["O"] if "O" in pins else pins["I"]

    def _flip_flop(self, settings, pins):
        assert settings["synchronous"]
        self.v[pins["Q"]], reset_to = settings["initial value"], settings["value on reset"]
        inputs = (pins[pin] for pin in ("SR", "CE", "D", "Q"))
        self._register(
            pins["C"], lambda r, e, d, q: reset_to if r else d if e else q, *inputs, output=pins["Q"]
        )

    def _lut_ram(self, settings, pins):
        memory = self._allocate([settings["contents"] >> row & 1 for row in range(settings["words"])])
        bits = settings["words"].bit_length() - 1
        write, read = ([pins[f"{port}{bit}"] for bit in range(bits)] for port in ("WA", "RA"))
        self._look_up(memory, read, [pins["O"]])
        self._write(pins["C"], pins["WE"], memory, write, [(HIGH, pins["D"])])

    def _block_ram(self, settings, pins):
        """A side that reads a word while the other writes it gets the old word if they share a clock."""
        clocks = {"A": pins["CLKARDCLK"], "B": pins["CLKBWRCLK"]}
        enables = {"A": pins["ENARDEN"], "B": pins["ENBWREN"]}
        assert (
            pins["RSTRAMARSTRAM"] == pins["RSTRAMB"] == LOW and not settings["DOA_REG"] + settings["DOB_REG"]
        )
        writers = [side for side in "AB" if any(pins.get(f"WE{side}{bit}") for bit in range(8))]
        readers = [
            side for side in "AB" if any(pins.get(f"DO{side}{bit}") in self._used for bit in range(36))
        ]
        (width,) = {settings[f"WRITE_WIDTH_{s}"] for s in writers} | {
            settings[f"READ_WIDTH_{s}"] for s in readers
        }
        parity, lowest = width // 9, width.bit_length() - 1
        data, parities = ([int(bit) for bit in f"{part:016384b}"[::-1]] for part in settings["contents"])
        memory = len(self.v)
        for word in range(2 ** (14 - lowest)):
            self._allocate(data[word * (width - parity) : (word + 1) * (width - parity)])
            self._allocate(parities[word * parity : (word + 1) * parity])

        address = {
            side: [pins[f"ADDR{side}{bit}"] for bit in range(lowest, 14)] for side in writers + readers
        }
        # An enable is for four data bits, and each even one for a parity bit too.
        lanes = [bit // 4 for bit in range(width - parity)] + [2 * bit for bit in range(parity)]
        for side in writers:
            assert settings[f"WRITE_MODE_{side}"] == "READ_FIRST"
            bits = [(pins[f"WE{side}{lane}"], pins[f"DI{side}{bit}"]) for bit, lane in enumerate(lanes)]
            self._write(clocks[side], enables[side], memory, address[side], bits)
        for side in readers:
            rival = LOW, address[side]
            for other in (writer for writer in writers if clocks[writer] != clocks[side]):
                strobes = {pins[f"WE{other}{lane}"] for lane in lanes}
                rival = self._gate(lambda e, *w: e and any(w), enables[other], *strobes), address[other]
            outputs = [pins[f"DO{side}{bit}"] for bit in range(width)]
            self._read(clocks[side], enables[side], memory, address[side], rival, outputs)

    def _dsp(self, settings, pins):
        def bus(port, width):
            return [pins[f"{port}{bit}"] for bit in range(width)]

        def registered(name, nets):
            if not settings[f"{name}REG"]:
                return nets
            enable = pins[f"CE{name}2" if name in "AB" else f"CE{name}"]
            return [self._held(pins["CLK"], enable, net, pins[f"RST{name}"]) for net in nets]

        def computed(a, b, c):
            outputs = [self._allocate([0]) for _ in range(48)]
            self._multiply(a, b, c, outputs)
            return outputs

        assert {name for name, count in settings.items() if count} <= {f"{name}REG" for name in "ABCMP"}
        assert {*bus("ALUMODE", 4), *bus("INMODE", 5), *bus("CARRYINSEL", 3), pins["CARRYIN0"]} == {LOW}
        operation = int("".join(map(str, bus("OPMODE", 7)))[::-1], 2)
        c = {_MULTIPLY: [], _MULTIPLY_AND_ADD: registered("C", bus("C", 48))}[operation]
        a, b = registered("A", bus("A", 25)), registered("B", bus("B", 18))
        if settings["MREG"]:
            a, b = registered("M", computed(a, b, [])), [HIGH, LOW]
        if settings["PREG"]:
            for net, held in zip(computed(a, b, c), bus("P", 48), strict=True):
                inputs = pins["RSTP"], pins["CEP"], net, held
                self._register(
                    pins["CLK"], lambda r, e, d, q: not r and (d if e else q), *inputs, output=held
                )
        else:
            self._multiply(a, b, c, bus("P", 48))

    def _mmcm(self, settings, pins):
        """Locked from the start. A tick is an eighth of the VCO's cycle."""
        assert pins["RST"] == pins["PWRDWN"] == LOW and pins["CLKFBIN"] == pins["CLKFBOUT"]
        self.oscillator, self.engine, self.system = pins["CLKIN1"], pins["CLKOUT0"], pins["CLKOUT1"]
        self.vco = 8 * eighths(settings, "CLKFBOUT") / eighths(settings, "DIVCLK")
        self.periods = {pins[output]: eighths(settings, output) for output in ("CLKOUT0", "CLKOUT1")}
        self.v[pins["LOCKED"]] = 1
