"""The core from Python, on PYNQ or any Linux. It needs `make library`, and no package.

SIKE was broken in 2022 and protects nothing.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint16, c_uint32, c_void_p
from itertools import count, takewhile
from pathlib import Path
from typing import Any

LIBRARY = Path(__file__).resolve().parents[1] / "build" / "liblitesike_core.so"
SETS: list[str] = "@set_names@".split()  # noqa: SIM905
BUFFER_BYTES = 0x40000
_INNER = "@inner@"  # before the symbols of the engine's, the sponge's and SIKE's headers


class CoreError(Exception):
    pass


class _Mapping(ctypes.Structure):
    _fields_ = [
        *[(name, c_void_p) for name in ("registers", "buffer")],
        *[(name, c_uint32) for name in ("buffer_address", "buffer_bytes")],
        ("interrupt", c_int),
    ]


class _Set(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        *[(name, c_uint16) for name in ("pk", "sk", "ct", "ss", "message", "scalar")],
        ("constants", c_void_p),
    ]


class _Callable(ctypes.Structure):
    _fields_ = [
        *[(name, c_char_p) for name in ("name", "outputs", "inputs")],
        *[(name, c_uint32) for name in ("words", "field")],
        ("prime", c_void_p),
        ("integer_bits", c_uint32),
        ("queue", c_void_p),
        ("call", ctypes.CFUNCTYPE(c_char_p, c_void_p, c_char_p, c_char_p)),
    ]


class Core:
    """`Core(overlay.litesike_core_0)` on PYNQ; or else `Core()`, with any other UIO device's name.

    A process has one at a time, for one thread. `close`, or the end of a `with`, wipes core and buffer.
    """

    def __init__(self, device: Any = "litesike_core", library: str | Path = LIBRARY) -> None:
        if not Path(library).is_file():
            raise CoreError(f"there is no {library}: run `make library` in the core's folder")
        self._c, self._mapping = ctypes.CDLL(str(Path(library).resolve())), _Mapping()
        self._is_open = True
        self._release = self._map(device)
        try:
            self._call("litesike_attach", byref(self._mapping))
        except CoreError:
            self._release()
            raise

    def _map(self, device: Any) -> Callable[[], None]:
        if isinstance(device, str):
            self._call("litesike_map", byref(self._mapping), device.encode())
            return lambda: self._c.litesike_unmap(byref(self._mapping))
        from pynq import allocate  # type: ignore[import-not-found]

        buffer, self._registers = allocate(BUFFER_BYTES // 4, "u4"), device.mmio.array
        places = self._registers.ctypes.data, buffer.ctypes.data, buffer.device_address
        self._mapping = _Mapping(*places, BUFFER_BYTES, -1)
        return buffer.freebuffer

    def _function(self, name: str) -> Any:
        if not self._is_open:
            raise CoreError("the core is closed")
        return getattr(self._c, name if name.startswith("litesike_") else _INNER + name)

    def _call(self, name: str, *arguments: Any) -> None:
        (function := self._function(name)).restype = c_char_p
        if fault := function(*arguments):
            raise CoreError(fault.decode())

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._c.litesike_detach()
            self._release()

    def __enter__(self) -> Core:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def selftest(self) -> None:
        """Raises CoreError unless Keccak, a kernel and SIKE give their known answers."""
        self._call("litesike_selftest", None)

    def shake256(self, message: bytes, length: int) -> bytes:
        digest = ctypes.create_string_buffer(length)
        self._function("sponge_shake256")()
        self._function("sponge_absorb")(bytes(message), c_size_t(len(message)))
        self._function("sponge_finish")(digest, c_size_t(length))
        return digest.raw

    def _kernels(self) -> Iterator[_Callable]:
        table = ctypes.cast(self._function("litesike_callables"), POINTER(POINTER(_Callable)))
        return (pointer.contents for pointer in takewhile(bool, (table[n] for n in count())))

    def call(self, name: str, *operands: int) -> tuple[int, ...]:
        """Runs a kernel of --kernels once. Each operand and each result is one slot, so an Fp2 is two."""
        kernels = {kernel.name.decode(): kernel for kernel in self._kernels()}
        if not (kernel := kernels.get(name)):
            raise CoreError(f"the driver has no kernel {name}; it has {', '.join(kernels) or 'none'}")
        if len(operands) != len(kernel.inputs):
            raise CoreError(f"{name} takes {len(kernel.inputs)} numbers, not {len(operands)}")
        size = 4 * kernel.words
        p = int.from_bytes(ctypes.string_at(kernel.prime, size), "little")
        limits = {"e": p, "i": 1 << kernel.integer_bits, "b": 2}
        for place, (operand, kind) in enumerate(zip(operands, kernel.inputs.decode(), strict=True), 1):
            if not (isinstance(operand, int) and 0 <= operand < limits[kind]):
                raise CoreError(f"operand {place} of {name} must be an int from 0 to {limits[kind] - 1:#x}")
        results = ctypes.create_string_buffer(size * len(kernel.outputs))
        if fault := kernel.call(
            byref(kernel), results, b"".join(x.to_bytes(size, "little") for x in operands)
        ):
            raise CoreError(fault.decode())
        return tuple(
            int.from_bytes(results.raw[at : at + size], "little") for at in range(0, len(results), size)
        )

    def _sike(self, name: str | None, **given: bytes) -> _Set:
        """Gets the engine ready for that set, or for the first, if the values have its lengths."""
        if (name or next(iter(SETS), None)) not in SETS:
            raise CoreError(f"the driver has no set {name or 'of SIKE'}; it has {', '.join(SETS) or 'none'}")
        chosen = ctypes.cast(self._function("sike_sets"), POINTER(_Set))[SETS.index(name) if name else 0]
        for what, value in given.items():
            if len(value) != getattr(chosen, what):
                raise CoreError(
                    f"{what} has {len(value)} bytes, and {chosen.name.decode()} takes {getattr(chosen, what)}"
                )
        self._function("sike_init")()
        self._function("sike_add_entropy")(os.urandom(32), c_size_t(32))
        if hasattr(self._c, f"{_INNER}prepared_make"):
            self._function("prepared_make")(byref(chosen), 0, 3)
        return chosen

    def generate_keypair(self, set_name: str | None = None) -> tuple[bytes, bytes]:
        """SIKE's public key and secret key."""
        its = self._sike(set_name)
        pk, sk = map(ctypes.create_string_buffer, (its.pk, its.sk))
        self._call("sike_keygen", byref(its), pk, sk, os.urandom(its.message), os.urandom(its.scalar))
        return pk.raw, sk.raw

    def encap_secret(self, public_key: bytes, set_name: str | None = None) -> tuple[bytes, bytes]:
        """The ciphertext and the shared secret."""
        its = self._sike(set_name, pk=public_key)
        ct, ss = map(ctypes.create_string_buffer, (its.ct, its.ss))
        self._call("sike_encaps", byref(its), ct, ss, bytes(public_key), os.urandom(its.message))
        return ct.raw, ss.raw

    def decap_secret(self, secret_key: bytes, ciphertext: bytes, set_name: str | None = None) -> bytes:
        """It checks the key first, which takes as long as making one."""
        its = self._sike(set_name, sk=secret_key, ct=ciphertext)
        ss = ctypes.create_string_buffer(its.ss)
        self._call("sike_check_secret_key", byref(its), bytes(secret_key))
        self._call("sike_decaps", byref(its), ss, bytes(ciphertext), bytes(secret_key))
        return ss.raw
