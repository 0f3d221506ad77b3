"""Between keys' bytes and slots' words, at every alignment."""

import ctypes
from itertools import product

import pytest

from litesike.schemes.sike.sources import FOLDER
from litesike.toolchain import tools

DATA = bytes(range(0x81, 0x81 + 24))
CASES = list(product(range(4), range(14)))  # an offset and a size


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    (folder / "sike_sizes.h").touch()
    tools.run(tools.CC, "-O2", "-shared", "-fPIC", "-I.", FOLDER / "words.c", "-o", "words.so", cwd=folder)
    return ctypes.CDLL(str(folder / "words.so"))


def aligned(data):
    return (ctypes.c_uint32 * (len(data) // 4)).from_buffer_copy(data)


def test_words_take_their_bytes_and_then_zeros(words):
    for offset, size in CASES:
        to = aligned(b"\xee" * 20)
        words.words_from_bytes(to, 4, ctypes.byref(aligned(DATA), offset), size)
        assert bytes(to) == DATA[offset:][:size].ljust(16, b"\0") + b"\xee" * 4, (offset, size)


def test_bytes_leave_their_neighbours_alone(words):
    for offset, size in CASES:
        to = aligned(b"\xee" * 20)
        words.bytes_from_words(ctypes.byref(to, offset), size, aligned(DATA))
        assert bytes(to) == (b"\xee" * offset + DATA[:size]).ljust(20, b"\xee"), (offset, size)
