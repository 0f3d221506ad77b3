"""Tickets, spills and fields keep a program right, and the simulator stops one that races."""

import re
from dataclasses import replace

import pytest
from support.cases import slow
from support.soc import PROGRAMS, RACED, SIKE, SMALL_SET, run

from litesike.drivers import Target
from litesike.errors import LiteSikeError
from litesike.schemes.sike import model
from litesike.schemes.sike.params import ROUND3
from litesike.sim import simulator
from litesike.soc.own_firmware import own_firmware

FOLDER = PROGRAMS / "own" / "order"
MADE = r"kernel_increment \(call 2 on queue 0\)"
WRITTEN = rf"slot \d+: {MADE} writes it through pointer 1, then "
READ = rf"slot \d+: {MADE} reads it through pointer 2, then "
SECOND = r"kernel_increment \(call 1 on queue 1\)"
RACES = {
    "read": f"{WRITTEN}{SECOND} reads it through pointer 2",
    "overwrite": f"{READ}{SECOND} writes",
    "rewrite": f"{WRITTEN}{SECOND} writes",
    "store": rf"{WRITTEN}engine_store \(transfer 2\) reads",
    "load": rf"{READ}engine_load \(transfer 2\) writes",
    "loaded": rf"engine_load \(transfer 2\) writes it, then {SECOND} reads",
    "strided": "on queue 2.* writes .*on queue 3.* reads",
    "earlier": rf"call 3 on queue 0\) writes .*{SECOND} reads",
    "relayed": f"{WRITTEN}{SECOND} reads",
    "stored": f"{WRITTEN}{SECOND} reads",
    "drained": f"{WRITTEN}{SECOND} reads",
    "listed": rf"{WRITTEN}kernel_increment \(call 1 on queue 1, in a list\) reads",
    "overlap": r"slot \d+: kernel_scale .* through pointer 1 before it has read it through pointer 3",
    "source": r"memory at 0x4\w+: engine_load \(transfer 2\) reads it, then the CPU writes",
    "words": r"memory at 0x4\w+: engine_replay reads it, then the CPU writes",
}
QUICK = ("overwrite", "loaded", "stored", "listed", "overlap", "source")  # each race takes a boot of its own


@pytest.fixture(scope="module")
def argv(build):
    kem = replace(SIKE.linked(SMALL_SET, build), table_bytes=0)  # which leaves room for a long list
    firmware = own_firmware(FOLDER, build, {"sike.h": lambda: kem})
    return simulator(build, program=replace(firmware, patience=3_000_000))


@pytest.fixture(params=["engine", "portable"])
def either(request):
    if request.param == "engine":
        return request.getfixturevalue("argv")
    return Target(backend="portable", firmware=FOLDER).command(ROUND3[0])


def answers(argv, *lines):
    return (
        run(argv, "".join(f"{line}\n" for line in lines)).stdout.decode().replace("\r", "").split("\n")[:-1]
    )


@pytest.mark.parametrize("case", [case if case in QUICK else slow(case) for case in RACES])
def test_a_race_stops_the_simulator_and_is_named(argv, case):
    assert re.search(RACES[case], run(argv, f"!{case} 0\n", status=RACED).stderr.decode())


def test_the_same_calls_pass_with_their_waits(argv):
    assert [line[:5] for line in answers(argv, *(f"!{case} 1" for case in RACES))] == ["found"] * len(RACES)


def test_kernels_that_spill_take_turns_in_and_out_of_lists(either):
    p = 2**61 - 1
    spilled = [sum(x ** (2 * power + 1) for power in range(41)) % p % 2**32 for x in (3, 5, 7)]
    expected = "found = {} {} {}".format(*spilled)
    assert answers(either, *(f"spill {listed}" for listed in range(8))) == [expected] * 8


@pytest.mark.parametrize(
    "line, found",
    [
        ("old 32800", "32800 1 2"),
        slow("direct 32800", "32800 1 2"),
        slow("old 65600", "65600 1 2"),
        ("closed 40", "0 0 0"),
        slow("lapped 34000", "34000 1 0"),
        slow("long 8300", "8301 8302 101"),
        ("recorded 0", "5 100 0"),
    ],
)
def test_a_ticket_is_good_at_any_age_and_anywhere(argv, line, found):
    assert answers(argv, line) == [f"found = {found}"]


def test_what_would_give_a_wrong_value_is_a_fault(either):
    causes = dict.fromkeys(("other", "displaced"), "its field was not open")
    causes |= {"shut": "field_open() must come first", "foreign": "its field was not open"}
    causes |= {"wide": "more than FIELD_INTEGER_BITS", "drain": "no list to replay"}
    *errors, after = filter(None, answers(either, *(f"{case} 0" for case in causes), "direct 2"))
    for error, cause in zip(errors, causes.values(), strict=True):
        assert error.startswith("error: ") and cause in error
    assert after == "found = 2 1 2"


def test_the_kem_takes_the_engine_back_from_a_field(argv):
    pk, _ = model.keygen(SMALL_SET, bytes(SMALL_SET.message_bytes), bytes(SMALL_SET.scalar3_bytes))
    key, error, *_ = answers(argv, "scheme 0")
    assert key.lower() == f"pk = {pk.hex()}" and "field_open() must come first" in error


def test_two_kernel_files_of_one_name_are_refused(build, tmp_path):
    for folder, text in ((tmp_path, '#include "more/part.h"'), (tmp_path / "more", "")):
        folder.mkdir(exist_ok=True)
        (folder / "k.py").write_bytes((FOLDER / "other.py").read_bytes())
        (folder / ("main.c" if text else "part.h")).write_text(f'#include "k.h"\n{text}\n')
    with pytest.raises(LiteSikeError, match="would both give k.h"):
        own_firmware(tmp_path, build, {})


def test_two_headers_in_one_file_do_not_compile(build, tmp_path):
    for name in ("order.py", "other.py"):
        (tmp_path / name).write_bytes((FOLDER / name).read_bytes())
    (tmp_path / "main.c").write_text('#include "order.h"\n#include "other.h"\nint main(void) {}\n')
    with pytest.raises(LiteSikeError, match="only one Python file"):
        simulator(build, program=own_firmware(tmp_path, build, {}))
