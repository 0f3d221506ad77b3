"""A replayed list does what its calls would have done; one that cannot be recorded changes nothing."""

import pytest
from support.soc import PROGRAMS

from litesike.drivers import CommandError, Target

LISTS = PROGRAMS / "own" / "lists"


@pytest.fixture(scope="module")
def engine():
    with Target("arty-a7-35", firmware=LISTS).start() as started:
        yield started


@pytest.fixture(scope="module")
def portable():
    with Target(backend="portable", firmware=LISTS).start() as started:
        yield started


@pytest.fixture(params=["engine", "portable"])
def program(request):
    return request.getfixturevalue(request.param)


def chained(*counts):
    """The low word of x, after chains of so many calls."""
    x = 0
    for _ in range(sum(1 + i % 3 for count in counts for i in range(count))):
        x = (x * x + 1) % (2**61 - 1)
    return x % 2**32


def ask(program, line):
    """The result, and whether there is a list."""
    reply = program.request(line)
    return reply.number("found"), reply.number("size") != 0


@pytest.mark.parametrize("count", [0, 1, 2, 7, 130])  # the last fills every queue
def test_a_replay_is_as_its_calls(program, count):
    assert ask(program, f"d {count}")[0] == chained(count)
    assert ask(program, f"r {count}") == (chained(4, count, count, 4), True)
    assert ask(program, "a 3") == (chained(count, count, count), True)


@pytest.mark.slow
def test_tickets_wrap_in_a_replay(program):
    ask(program, "r 130")
    assert ask(program, "a 1100") == (chained(*[130] * 1100), True)


def test_a_list_keeps_to_its_room(program):
    size = program.request("s 100").number("size")
    for room in range(size + 2):
        found, listed = ask(program, f"s {room}")
        assert found == chained(3) and (listed == (room > size) or room == size), room


def test_closing_abandons_a_replay(program):
    assert ask(program, "c 130") == (chained(3), True)


@pytest.mark.parametrize("line, cause", [("f 130", "names no slot"), ("p 100", "slot out of range")])
def test_a_fault_ends_a_replay(program, line, cause):
    with pytest.raises(CommandError, match=cause):
        program.request(line)
    assert ask(program, "r 7") == (chained(4, 7, 7, 4), True)


def test_a_kernel_of_an_overlay_is_not_recorded(engine):
    assert ask(engine, "o 0") == (2, False)
    assert ask(engine, "o 1") == (4, False)


@pytest.mark.parametrize(
    "case", "tbnwx", ids=["a transfer", "a bad pointer", "a replay", "another recording", "a close"]
)
def test_a_spoilt_recording_leaves_no_list_and_no_trace(program, engine, case):
    assert ask(program, f"{case} 0") == (chained(4, 4), False)
    if program is engine:
        with pytest.raises(CommandError, match="bad DMA address"):
            program.request(f"{case} 2")
    with pytest.raises(CommandError, match="no list to replay"):
        program.request(f"{case} 1")
