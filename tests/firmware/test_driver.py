"""What one command of the engine cannot hold gives the right result, or a fault that names it.

Software must answer as the engine does.
"""

import pytest
from support.soc import PROGRAMS

from litesike.drivers import CommandError, Target

EDGES = PROGRAMS / "own" / "edges"


@pytest.fixture(
    scope="module", params=[{"board": "arty-a7-35"}, {"backend": "portable"}], ids=["engine", "portable"]
)
def program(request):
    with Target(firmware=EDGES, **request.param).start() as started:
        yield started


def test_the_33rd_kernel_is_counted_and_not_as_the_first():
    with Target("arty-a7-35", firmware=EDGES).start() as program:
        assert program.request("g 5").number("found") == 5


@pytest.mark.parametrize(
    "line, expected",
    [
        *((f"t {count}", count) for count in (0, 1, 1024, 1025, 1500, 2049)),
        *((f"l {count}", 3 * count) for count in (0, 2)),
        *((f"b {count}", min(count, 8)) for count in (0, 3, 64)),
        *(("e 0", 0), ("e 1", 100), ("e 3", 111)),
        *((f"m {count}", count) for count in (0, 64, 65, 100, 130)),
    ],
)
def test_every_count_is_kept(program, line, expected):
    assert program.request(line).number("found") == expected


@pytest.mark.parametrize(
    "line, cause",
    [
        ("t -1", "negative count"),
        ("l -1", "negative count"),
        ("b 1025", "past the last bit"),
        ("e 17", "names no slot"),
        ("m 500", "names no slot"),
        ("o 2", "slot out of range"),
        ("p 0", "names no slot"),
        ("p 512", "names no slot"),
    ],
)
def test_what_has_no_right_result_is_one_fault(program, line, cause):
    with pytest.raises(CommandError, match=cause):
        program.request(line)
    assert program.request("t 2").number("found") == 2
