"""NIST's deterministic generator of random bytes, for known answers: AES-256 in counter mode."""

from __future__ import annotations

from Crypto.Cipher import AES

_STATE_BYTES = 48  # a key and a counter
FIRST_SEED = bytes(range(_STATE_BYTES))  # from which NIST's files draw their records' seeds


class Generator:
    def __init__(self, seed: bytes) -> None:
        self._state = bytes(_STATE_BYTES)
        self._state = bytes(a ^ b for a, b in zip(self._stream(_STATE_BYTES), seed, strict=True))

    def _stream(self, length: int) -> bytes:
        first = int.from_bytes(self._state[32:], "big") + 1
        return AES.new(self._state[:32], AES.MODE_CTR, nonce=b"", initial_value=first).encrypt(bytes(length))

    def draw(self, length: int) -> bytes:
        made = self._stream(length + -length % AES.block_size + _STATE_BYTES)
        self._state = made[-_STATE_BYTES:]
        return made[:length]
