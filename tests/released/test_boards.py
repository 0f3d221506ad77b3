"""Today's host and firmware, on a board that holds a bitstream of version 0.1.0.

builds.json has what that version computed, and transcript.json what its simulator answered.
"""

import dataclasses
import re
import struct
import zlib
from unittest.mock import Mock

import pytest
from released import surface

from litesike.boards import design
from litesike.drivers import KeyEncapsulation, LiteSikeError, Target, loading, target, upload
from litesike.drivers.program import Reply
from litesike.gateware.fp_alu import Shape
from litesike.kernels.c.engine import engine_id
from litesike.soc import boot, builds, released
from litesike.soc.firmware import build_firmware
from litesike.soc.own_firmware import own_firmware
from litesike.toolchain import tools

PINNED, TRANSCRIPT = surface.recorded("builds"), surface.recorded("transcript")
INFO = Reply(line.split(" = ") for line in dict(TRANSCRIPT["kem"]["lines"])["info"])


class Board:
    """Answers the recorded lines, in their order. Like the console, it refuses what it does not know."""

    name, lossy = "board", False

    def __init__(self, lines):
        self.lines, self.output = list(lines), []

    def write(self, data):
        if greeting := re.fullmatch(r"\x03\necho off\nping (\w+)\n", data.decode()):
            self.output += [f"ping = {greeting[1]}", "ok"]
        elif self.lines and self.lines[0][0] == data.decode().removesuffix("\n"):
            self.output += [*self.lines.pop(0)[1], "ok"]
        else:
            self.output.append(f"error: the transcript has no {data[:60]} here")

    def read(self, timeout):
        lines, self.output = self.output, []
        return "".join(f"{line}\r\n" for line in lines).encode()

    def close(self):
        pass


def within(old, new):
    """`new`, less the keys that `old` lacks."""
    if isinstance(old, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    return [item for item in new if item in old] if isinstance(old, list) else new


@pytest.mark.parametrize("extra", [[], ["engine_hz = 100000000", "motto = any words"]])
@pytest.mark.parametrize("name", ["kem", "loading"])
def test_the_host_gets_the_same_from_the_same_answers(monkeypatch, name, extra):
    lines = TRANSCRIPT[name]["lines"]
    lines = [pair for at, pair in enumerate(lines) if not (pair[0].startswith("use") and pair in lines[:at])]
    board = Board((line, answer + extra * (line == "info")) for line, answer in lines)
    monkeypatch.setattr(target, "SerialLink", lambda _: board)
    expected = TRANSCRIPT[name]["result"]
    assert within(expected, surface.SESSIONS[name]()) == expected
    assert not board.lines


def test_firmware_that_checks_no_keys_gets_no_secret_key_and_no_bench(monkeypatch, capsys):
    monkeypatch.setattr(target, "SerialLink", lambda _: Board(TRANSCRIPT["kem"]["lines"][:2]))
    key = bytes.fromhex(TRANSCRIPT["kem"]["result"]["sk"])
    with pytest.raises(LiteSikeError, match="checks no keys"):
        KeyEncapsulation("SIKEp434", key, port="board", protect=False)
    with pytest.raises(AssertionError):
        surface.SESSIONS["profile"]()
    assert "checks no keys" in capsys.readouterr().err


def test_a_later_field_of_shape_counts_only_away_from_its_default(monkeypatch):
    later = dataclasses.make_dataclass(
        "Later", [("kind", str, "old"), ("size", int, 1)], bases=(Shape,), frozen=True
    )
    old = loading.shape_of(Mock(info=INFO))
    monkeypatch.setattr(loading, "Shape", later)
    assert engine_id(loading.shape_of(Mock(info=INFO))) == engine_id(old)
    other = loading.shape_of(Mock(info=Reply(INFO | {"kind": "new", "size": "2"})))
    assert (other.kind, other.size) == ("new", 2) and engine_id(other) != engine_id(old)


@pytest.mark.parametrize("pin", PINNED["builds"], ids=lambda pin: pin["name"])
def test_each_build_is_found_whatever_the_sizing_picks_today(pin):
    today = builds.select(pin["board"], pin["fit"])
    old = released.counterpart(dataclasses.replace(today, shape=None, ram_bytes=0), pin["fit"])
    assert (old.name, old.shape, old.ram_bytes) == (pin["name"], Shape(*pin["shape"]), pin["ram_bytes"])
    assert [params.name for params in old.sets] == pin["sets"]
    assert engine_id(old.shape) == pin["engine_id"]


def record_of(pin):
    old = released.counterpart(builds.select(pin["board"], pin["fit"]), pin["fit"])
    return old, released.software(old, pin["clock_mhz"], pin["rings"])


@pytest.mark.parametrize("pin", PINNED["socs"], ids=lambda pin: f"{pin['board']}-{pin['fit']}")
def test_the_record_gives_the_released_identity_and_registers(pin):
    old, software = record_of(pin)
    assert f"BOOT_SOC_ID {pin['identity']:#x}\n" in boot.settings(old.name, software)
    lines = re.findall(r"^(?:#define CSR_|static inline).*\n", software["generated/csr.h"], re.M)
    assert zlib.crc32("".join(sorted(lines)).encode()) == pin["registers_crc"]


def test_the_released_headers_compile_and_meet_the_released_boot_block():
    old, software = record_of(PINNED["socs"][1])
    image = build_firmware(old, software, own_firmware(surface.HERE / "probe", old))
    listing = tools.run(tools.RISCV_NM, image.with_suffix(".elf"))
    places = {name: int(at, 16) - 0x40000000 for at, name in re.findall(r"^(\w+) . (\w+)$", listing, re.M)}
    assert [places[name] for name in ("boot_offer", "boot_state", "_image_start")] == [4, 8, 1280]
    frame = boot.offer_frame(bytes(12) + b"\xf8\n\r\xf9" + bytes(1280), "tag")
    assert frame.hex() == "f8" * 32 + "f9d8f92af92df9d91000000074616700e7a21feff8"


@pytest.mark.parametrize("pin", [PINNED["socs"][0], PINNED["socs"][3]], ids=["usual", "prime-slow-no-rings"])
def test_a_load_falls_back_on_the_record(monkeypatch, tmp_path, pin):
    """Today's SoC has another identity. The console is really compiled, for the tightest RAM."""
    old, software = record_of(pin)
    (newer := tmp_path / "newer.bin").write_bytes(b"\xff" * 16)

    def compiled(build, files, program):
        return build_firmware(build, files, program) if files == software else newer

    monkeypatch.setattr(design, "design", lambda _: Mock(software={}))
    monkeypatch.setattr(upload, "build_firmware", compiled)
    monkeypatch.setattr(upload, "SerialLink", lambda _: Board([]))
    offered, wanted = [], pin["identity"]

    def boot_block(link, firmware, timeout, force):
        offered.extend(struct.unpack_from("<I", firmware, 12))
        if offered[-1] != wanted:
            raise upload.OtherSocError(link.name, boot.Variant(old.name, pin["clock_mhz"], pin["rings"]))
        return b"started\n"

    monkeypatch.setattr(upload, "upload", boot_block)
    board = Target(pin["board"], pin["fit"], port="board", firmware="console")
    assert board.start().read_line() == "started" and offered[0] != wanted
    wanted = 0
    with pytest.raises(LiteSikeError, match="from another version"):
        board.start()


def test_fit_prime_takes_the_released_engine_and_no_other(monkeypatch):
    pin = next(pin for pin in PINNED["builds"] if pin["fit"] == "2^255-19")
    today = dataclasses.replace(builds.select(pin["board"], pin["fit"]), shape=None)
    monkeypatch.setattr(target, "select", lambda *_: today)
    sizes = {
        field.name: str(size) for field, size in zip(dataclasses.fields(Shape), pin["shape"], strict=False)
    }
    asked = Target(fit=pin["fit"], port="board")
    asked.check(Mock(info=Reply(INFO | sizes | {"board": pin["board"]}), sets=[]), None)
    with pytest.raises(LiteSikeError, match="holds another engine"):
        asked.check(Mock(info=Reply(INFO | {"board": pin["board"]}), sets=[]), None)
