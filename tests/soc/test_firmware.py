"""Every build's firmware links, and its tables take the RAM that the linker finds."""

from dataclasses import replace

import pytest
from support.soc import software_of, symbols

from litesike.bench.figures import routed
from litesike.errors import LiteSikeError
from litesike.schemes import csidh, sqisign
from litesike.schemes.sike.params import ALL_SETS, COMPRESSED
from litesike.soc.builds import ARTYS, BOARDS, MEASURED, select
from litesike.soc.firmware import build_firmware
from litesike.soc.own_firmware import own_firmware

DOCUMENTED = [
    *MEASURED,
    *((routed.BOARD, fit) for fit in routed.FITS),
    *((board, "SIKEp964-r1") for board in (*ARTYS, routed.BOARD)),
    *(("arty-a7-35", name) for name in COMPRESSED),
]
OTHERS = [(board, fit) for board in BOARDS for fit in (None, *ALL_SETS) if (board, fit) not in DOCUMENTED]
STACK = 6 * 1024


def linked(build, guest=None):
    return symbols(build_firmware(replace(build, guest=guest), software_of(build)))


@pytest.mark.parametrize(
    ("board", "fit"), [*DOCUMENTED, *(pytest.param(*other, marks=pytest.mark.slow) for other in OTHERS)]
)
def test_the_firmware_links_with_room_for_its_stack(board, fit):
    found = linked(select(board, fit), COMPRESSED.get(fit))
    assert found["_stack_top"].start - found["__heap_start"].start >= STACK


@pytest.mark.parametrize("scheme", [csidh.SCHEME, sqisign.SCHEME], ids=lambda scheme: scheme.name)
def test_the_largest_set_of_each_other_scheme_fits_the_small_arty(scheme):
    build = select("arty-a7-35")
    image = build_firmware(build, software_of(build), own_firmware(scheme.program(scheme.sets[-1]), build))
    assert symbols(image)["_stack_top"].start - symbols(image)["__heap_start"].start >= STACK


def test_a_table_that_cannot_be_whole_takes_all_that_is_left():
    found, entry = linked(select("arty-a7-35", "SIKEp964-r1")), 2 * 124
    assert found["_stack_top"].start - found["__heap_start"].start < STACK + entry + 64


def test_too_little_ram_is_named_with_the_bytes_that_it_lacks():
    with pytest.raises(LiteSikeError, match=r"main RAM is too small .* by [\d,]+ bytes; .* has 32 KB"):
        linked(replace(select("arty-a7-35", "SIKEp434"), ram_bytes=32 * 1024))
