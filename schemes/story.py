"""The lines of a command that tells what it does, step by step."""

from __future__ import annotations


def say(text: str = "") -> None:
    print(text, flush=True)


def show(label: str, value: bytes) -> None:
    digits = value.hex().upper()
    say(f"   {label:<14} {digits if len(value) <= 32 else f'{digits[:32]}... ({len(value)} bytes)'}")
