"""The files that LiteSIKE comes with."""

from __future__ import annotations

from importlib import metadata
from pathlib import Path

from ..errors import LiteSikeError

ROOT = Path(__file__).resolve().parents[1]
FIRMWARE = ROOT / "firmware"


def source_files(*folders: str) -> list[Path]:
    """Every source file under those folders of the package, for a cache key."""
    suffixes = {".py", ".json", ".c", ".h", ".S", ".ld"}
    if missing := [folder for folder in folders if not (ROOT / folder).is_dir()]:
        raise LiteSikeError(f"{ROOT / missing[0]} is missing from the package; install it again")
    return sorted(
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in suffixes
    )


def c_files(folder: str, names: str) -> tuple[Path, ...]:
    """Those of firmware/`folder` that `names` lists, with spaces between them."""
    return tuple(FIRMWARE / folder / name for name in names.split())


def licence() -> str:
    return metadata.distribution("litesike").read_text("licenses/LICENSE") or "BSD-2-Clause\n"
