"""All the C that drives a core, as one flat folder that needs only the four functions of litesike.h."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..api import Fp, Prime
from ..errors import LiteSikeError
from ..gateware.core import Core
from ..kernels.c.engine import engine_headers
from ..kernels.c.text import braced, header
from ..kernels.library import Library, read_library
from ..soc.builds import Hardware
from ..soc.firmware import ENGINE, MODULAR, Sources
from ..soc.fits import fits_of
from ..soc.flat import gathered
from ..software.unit import whole_sponge
from ..toolchain.package import c_files
from . import registers

HERE = Path(__file__).parent
_HEADERS = c_files("", "sponge.h engine/field_bytes.h engine/field_spill.h")  # that only a user's C may need
PREFIX = "litesike"  # of the names that a host sees, unless the core is given a name
_MESSAGE = bytes(range(203))  # longer than the rate, and not a whole number of words


def template(name: str, **facts: object) -> str:
    text = (HERE / "templates" / name).read_text("utf-8")
    return re.sub(r"@(\w+)@", lambda found: str(facts[found[1]]), text)


def _selftest(x: Fp, y: Fp) -> Fp:
    return (x * y + x).square() - y


def _known_answers(hardware: Hardware, with_scheme: bool) -> dict[str, str]:
    """For litesike_selftest.c. None comes from the engine or its compiler."""
    first = fits_of(hardware.fit)[0]
    field = Prime(p := 2**127 - 1 if first.any_form and first.p >> 127 else 3 if first.any_form else first.p)
    field.kernel(_selftest)
    size = (p.bit_length() + 7) // 8
    x, y = (int.from_bytes(hashlib.shake_256(name).digest(2 * size)) % p for name in (b"x", b"y"))
    numbers = {"x": x, "y": y, "result": ((x * y + x) ** 2 - y) % p}
    arrays = {name: value.to_bytes(size, "little") for name, value in numbers.items()}
    arrays |= {"message": _MESSAGE, "hash": hashlib.shake_256(_MESSAGE).digest(16)}
    lines = [f"static const uint8_t known_{name}[] = {braced(data)};" for name, data in arrays.items()]
    known = header(
        "litesike_known.h", ["#include <stdint.h>", f"#define KNOWN_SCHEME {int(with_scheme)}", *lines]
    )
    return {"litesike_known.h": known, **hardware.kernels(field.library, "litesike_kernel").generated}


def libraries(kernels: Iterable[str | os.PathLike[str]]) -> dict[str, Library]:
    """Of Python files whose `Prime`s have kernels, by their stems."""
    found = {}
    for path in map(Path, kernels):
        if path.suffix != ".py":
            raise LiteSikeError(f"{path} is not a Python file of kernels")
        if path.stem in found:
            raise LiteSikeError(f"the driver has {path.stem}.h already, so give {path} another name")
        found[path.stem] = read_library(path)
    return found


def sources(
    core: Core,
    hardware: Hardware,
    kernels: Mapping[str, Library],
    scheme: Sources | None,
    more: Mapping[str, str] = {},
) -> dict[str, str]:
    """By name. Each header is for C++ too."""
    files = {path.name: path.read_text("utf-8") for path in sorted(HERE.glob("c/*.[ch]"))}
    if not hasattr(core, "keccak"):
        files |= whole_sponge() | {"names.h": "\n"}
    files |= {"litesike_registers.h": registers.c_header(core), **engine_headers(hardware.shape), **more}
    files |= _known_answers(hardware, scheme is not None)
    files = gathered(files, Sources(fast=(*ENGINE, MODULAR, *_HEADERS)) + (scheme or Sources()))
    for stem, library in kernels.items():
        if taken := {f"{stem}.h", f"{stem}.c"} & files.keys():
            raise LiteSikeError(f"the driver has {max(taken)} already, so give {stem}.py another name")
        files |= hardware.kernels(library, stem).generated
    return {name: with_c_linkage(text) if name.endswith(".h") else text for name, text in files.items()}


def with_c_linkage(text: str) -> str:
    return f'#ifdef __cplusplus\nextern "C" {{\n#endif\n{text}#ifdef __cplusplus\n}}\n#endif\n'
