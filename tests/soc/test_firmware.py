"""Every build's firmware links, and its tables take the RAM that the linker finds."""

from dataclasses import replace

import pytest
from support.cases import slow
from support.soc import SIKE, image_of, symbols

from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.schemes.mike import firmware as mike
from litesike.schemes.registry import schemes
from litesike.schemes.sike import firmware as sike_firmware
from litesike.schemes.sike import sources
from litesike.schemes.sike.params import ALL_SETS, COMPRESSED, ROUND3
from litesike.schemes.sike.recovery import host as recovery
from litesike.schemes.sike.watch.library import watching
from litesike.soc import image
from litesike.soc.boards import BOARDS
from litesike.soc.builds import select
from litesike.soc.firmware import Sources
from litesike.toolchain.package import FIRMWARE

TIGHTEST = "arty-a7-35", None  # the least RAM, and all the usual sets
EVERY = [(board, fit) for board in BOARDS for fit in (None, *ALL_SETS)]
STACK = 6 * 1024


def free_bytes(build, firmware):
    found = symbols(image_of(build, firmware))
    return found["_stack_top"].start - found["__heap_start"].start


def free_bytes_on(board, fit):
    target = Target(board, fit)
    return free_bytes(target.device.hardware, target.wanted()(target.device.hardware))


@pytest.mark.parametrize(("board", "fit"), [row if row == TIGHTEST else slow(*row) for row in EVERY])
def test_the_firmware_links_with_room_for_its_stack(board, fit):
    assert free_bytes_on(board, fit) >= STACK


@pytest.mark.slow
@pytest.mark.parametrize("scheme", schemes()[1:], ids=lambda scheme: scheme.name)
def test_the_largest_set_of_each_other_scheme_fits_the_small_arty(scheme):
    build = select("arty-a7-35")
    largest = max((params for params in scheme.sets if build.takes(params.p)), key=lambda params: params.p)
    assert free_bytes(build, scheme.firmware(largest, build)) >= STACK


def test_a_table_that_cannot_be_whole_takes_all_that_is_left():
    entry = 2 * 124
    assert STACK <= free_bytes_on("arty-a7-35", "SIKEp964-r1") < STACK + entry + 64


@pytest.mark.slow
def test_too_little_ram_is_named_with_the_bytes_that_it_lacks():
    build = replace(select("arty-a7-35", "SIKEp434"), ram_bytes=32 * 1024)
    with pytest.raises(LiteSikeError, match=r"main RAM is too small .* by [\d,]+ bytes; .* has 32 KB"):
        image_of(build, SIKE.firmware(None, build))


def test_the_lists_of_sources_name_every_c_file(build, monkeypatch):
    """A file that no list names would be left out without a word."""
    monkeypatch.setattr(type(build), "kernels", lambda *_: Sources())  # only the lists of files are wanted
    portable, compressed = Target(backend="portable").device.host, next(iter(COMPRESSED.values()))
    every = [
        SIKE.firmware(None, build),
        SIKE.firmware(compressed, build),
        SIKE.firmware(ROUND3[0], portable),
        SIKE.programs["simpleserial"](None, build),
        sike_firmware.with_main([sources.TRACED], None, build),
        watching(4, 3, build),
        recovery.firmware(ROUND3[0], build),
        mike.firmware(None, build, main=mike.TRACED),
        *(scheme.firmware(params, build) for scheme in schemes()[1:] for params in scheme.sets[:3:2]),
    ]
    lists = [SIKE.embedded(build, 0, 0), *(firmware.sources(firmware.table_bytes) for firmware in every)]
    named = {path for listed in lists for path in image.options_by_file(listed, True) if path.is_absolute()}
    assert named == {*FIRMWARE.rglob("*.[cS]")}
