"""The bus, the start-up code, the traps and the timer."""

import re
import struct

import pytest
from support.soc import HUNG, SMALL_RAM, TRAPPED, audit, holders, keccak_is_clear, run, snapshot, words

from litesike.errors import LiteSikeError
from litesike.sim import simulator
from litesike.soc.memory_map import KECCAK_BASE, RAM_BASE, UNCACHED, banks

RAM_END = RAM_BASE + SMALL_RAM


def test_every_bank_holds_its_own_words_and_has_an_uncached_view(bare_argv):
    addresses = [RAM_BASE + 4 * (bank.first_word + bank.words - 256) for bank in banks(SMALL_RAM)]
    assert len(addresses) == 3
    script = b"".join(b"w" + words(address, ~address & 0xFFFFFFFF) for address in addresses)
    script += b"".join(b"r" + words(address | view) for view in (0, UNCACHED) for address in addresses)
    assert run(bare_argv, script).stdout == 2 * words(*(~address & 0xFFFFFFFF for address in addresses))


def test_ram_comes_in_whole_blocks():
    with pytest.raises(LiteSikeError, match="blocks of 4096"):
        banks(5000)


@pytest.mark.parametrize("address", [0, RAM_BASE - 32, RAM_END, RAM_END | UNCACHED, KECCAK_BASE + 16])
@pytest.mark.parametrize("access", ["r", "w"])
def test_an_unmapped_address_is_a_bus_error(bare_argv, access, address):
    result = run(bare_argv, access.encode() + words(address, 0), status=TRAPPED)
    assert f"error: CPU trap: bus error at address 0x{address:08X}".encode() in result.stdout


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (b"j" + words(0x100), "illegal instruction at pc 0x00000100"),
        (b"j" + words(RAM_END - 4096), f"illegal instruction at pc 0x{RAM_END - 4096:08X}"),
        (b"j" + words(RAM_BASE + 2), "misaligned jump"),
        (b"r" + words(RAM_BASE + 1), "misaligned load"),
        (b"w" + words(RAM_BASE + 2, 0), "misaligned store"),
        (b"o", "stack overflow"),
        (b"q", "main returned"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_trap_names_its_cause_and_ends_the_simulation(bare_argv, script, cause):
    result = run(bare_argv, script, status=TRAPPED)
    assert f"\r\nerror: CPU trap: {cause}".encode() in result.stdout
    assert re.fullmatch(f"simulator: .*{cause}.*\n(  in main at .*runtime.c:\\d+\n)?", result.stderr.decode())


def test_after_a_trap_the_firmware_starts_afresh(bare_argv):
    # The restart empties the UART's FIFO, so the last command waits behind more than that holds.
    output = run(bare_argv, b"ddq" + bytes(8192) + b"d", "--survive-traps").stdout
    first, second = words(0x600DDA7A, 0), words(0x600DDA7B, 1)
    assert output == first + second + b"\r\nerror: CPU trap: main returned\r\n" + first


def test_a_reset_erases_memory_the_caches_keccak_and_unread_input(bare_argv):
    absorbed, unread = bytes(range(100, 132)), bytes(range(200, 232))
    half_hashed = b"h" + words(1 << 16, 0, 32) + absorbed

    _, before = snapshot(bare_argv, half_hashed)
    assert holders(before, absorbed) >= {"main_ram0", "data_cache"}
    assert not keccak_is_clear(before)
    _, stuck = snapshot(bare_argv, b"l" + unread, "--hang", 100_000, status=HUNG)
    assert holders(stuck, unread) == {"uart_fifo"}

    script = half_hashed + words(4, 0) + b"w" + words(KECCAK_BASE, 1) + b"l" + unread
    _, after = snapshot(bare_argv, script, "--reset-at", 200_000)
    assert not holders(after, absorbed) | holders(after, unread)
    assert keccak_is_clear(after)


def test_the_timer_counts_real_cycles_whatever_the_caches_held(bare_argv):
    timed = b"t" + words(300)
    output, operations, _ = audit(bare_argv, timed + timed + b"e" + words(0) + bytes(5000) + timed)
    assert operations[0] == operations[1] == operations[2]
    assert struct.unpack("<3Q", output) == pytest.approx(3 * [operations[0]["cycles"]], abs=1)


def test_firmware_too_big_for_the_ram_fails_to_link_and_says_why(bare_build, tmp_path):
    source = tmp_path / "big.c"
    source.write_text(f"volatile char big[{SMALL_RAM - 4096}];\nint main(void) {{ return big[0]; }}\n")
    with pytest.raises(LiteSikeError, match="main RAM is too small"):
        simulator(bare_build, program=[source], with_engine=False)
