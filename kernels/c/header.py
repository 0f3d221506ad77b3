"""The C header through which a user's firmware runs the kernels of one prime."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape, isa
from ...gateware.fp_alu.shape import WORD
from .. import spill
from ..field import Fp, Integer, Residues
from ..ir.modulus import Modulus
from ..mistakes import FormulaError, def_line, located
from ..routine import Image, Routine, compile_routine
from ..source import read_python
from . import library
from .identity import engine_id
from .names import require_free
from .prototypes import c_wrappers
from .usage import Usage

_MODULE = "litesike_kernels"


class Source:
    """A prime and its kernels: the part of `api.Prime` that knows no board."""

    def __init__(self, residues: Residues) -> None:
        self.p, self._residues = residues.p, residues
        self._formulas: list[Callable[..., Any]] = []
        self._hot: set[Callable[..., Any]] = set()
        self._overlays: dict[Callable[..., Any], str] = {}
        self._tables: dict[str, list[int]] = {}
        self._defines: dict[str, int] = {}


def prime_in(path: Path) -> Source:
    """Runs a Python file, which may import its neighbours, and gives the one Prime in it that has kernels."""
    sys.path.insert(0, folder := str(path.absolute().parent))
    loaded = set(sys.modules)
    module = sys.modules[_MODULE] = ModuleType(_MODULE)  # it stays there, for annotations that are strings
    module.__file__ = str(path)
    try:
        code = compile(read_python(path), path, "exec", dont_inherit=True)
        with located(), redirect_stdout(sys.stderr):
            exec(code, vars(module))
    except (OSError, SyntaxError) as error:
        raise LiteSikeError(f"cannot run {path}: {error}") from error
    finally:
        sys.path.remove(folder)
        for name in set(sys.modules) - loaded - {_MODULE}:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == Path(folder):
                del sys.modules[name]  # or the next run would add its kernels to this run's Prime
    found = {item for item in vars(module).values() if isinstance(item, Source) and item._formulas}
    if len(found) != 1:
        raise LiteSikeError(f"{path} must have one Prime with kernels, not {len(found)}")
    return found.pop()


def _decode(integer: Integer) -> Fp:
    return integer.decode()


def _encode(element: Fp) -> Integer:
    return element.encode()


def _array(name: str, values: Iterable[int]) -> str:
    return f"static const uint32_t {name}[] = {{{', '.join(map(hex, values))}}};"


def _calls(routine: Routine, image: Image) -> Iterator[str]:
    kind = "field_spilling_call" if routine.spilled else "field_call"
    yield f"static const {kind} field_calls_{routine.name}[] = {{"
    for part, times, start in routine.calls:
        first, last = image.spans[routine][part]
        index = "FIELD_OWN_INDEX" if start is None else start
        call = f"{{{isa.CALL.pack(first=first, last=last):#x}, {times - 1}, {index}}}"
        arguments = ", ".join(map(str, routine.parts[part].arguments))
        yield f"    {{{call}, {{{arguments}}}}}," if routine.spilled else f"    {call},"
    yield "};"


def _is_one_call(routine: Routine) -> bool:
    return len(routine.calls) == 1 and not routine.spilled


def _opening(routine: Routine, image: Image, overlay: str | None) -> str:
    run = "field_indexed(run)" if routine.reads_index else "run"
    if overlay and image.overlays[overlay]:
        place = f"{len(image.words)}, field_overlay_{overlay}, {len(image.overlays[overlay])}"
        run = f"(engine_overlay({place}), {run})"
    if _is_one_call(routine):
        first, last = image.spans[routine][0]
        return f"!field_is_open() ? 0 : engine_call({run}, {isa.CALL.pack(first=first, last=last):#x}U"
    runner = "field_run_spilling" if routine.spilled else "field_run"
    return f"!field_is_open() ? 0 : {runner}({run}, field_calls_{routine.name}, {len(routine.calls)}"


def _call_notes(routines: Iterable[Routine], image: Image) -> Iterator[str]:
    ours = {_decode.__name__: "field_write", _encode.__name__: "field_read"}
    for number, routine in enumerate(routines, 1):
        for first, last in dict.fromkeys(image.spans[routine]):
            yield library.call_note(number, first, last, ours.get(routine.name, f"kernel_{routine.name}"))


def _guarded(body: str) -> str:
    """The same header may come twice. Another would define the same names, so it stops the compiler."""
    identity = f"{zlib.crc32(body.encode()):#010x}U"
    lines = [
        "#ifndef FIELD_HEADER",
        f"#define FIELD_HEADER {identity}",
        body,
        f"#elif FIELD_HEADER != {identity}",
        '#error "a C file can include the kernels of only one Python file; give each its own C file"',
        "#endif",
    ]
    return library.GENERATED + "".join(f"{line}\n" for line in lines)


def _compiled(source: Source, modulus: Modulus) -> tuple[dict[Routine, str | None], Image]:
    """Each routine with its overlay, in the order of their tags."""
    formulas: list[Callable[..., Any]] = [*source._formulas, _decode, _encode]
    routines = {compile_routine(f, modulus, f in source._hot): source._overlays.get(f) for f in formulas}

    def held_in(overlay: str | None) -> list[Routine]:
        return [routine for routine in routines if routines[routine] == overlay]

    return routines, Image(
        modulus, held_in(None), {name: held_in(name) for name in source._overlays.values()}
    )


def usage(source: Source, shape: Shape) -> Usage:
    return Usage.of(_compiled(source, Modulus(source._residues, shape))[1])


def header(source: Source, shape: Shape) -> str:
    names = {_decode.__name__.upper(), _encode.__name__.upper()}
    for formula in source._formulas:
        name = formula.__name__
        if name.upper() in names or not name.isidentifier():
            raise FormulaError(f"in C, each kernel needs a name of its own, unlike {name}", def_line(formula))
        names.add(name.upper())

    modulus = Modulus(source._residues, shape)
    (routines, image), words = _compiled(source, modulus), -(-modulus.integer_bits // WORD)
    if image.size > isa.KERNEL_WORDS:
        remedy = "let some take turns, with the Prime's `overlay`"
        raise LiteSikeError(f"the kernels need {Usage.of(image)}; {remedy}")
    pages = ", ".join(f"FIELD_SLOT(char, {first})" for first in spill.PAGES)

    sizes = {
        "field_id": zlib.crc32(repr((source.p, image.pool, image.words, image.overlays)).encode()) | 1,
        "field_bits": source.p.bit_length(),
        "field_integer_bits": modulus.integer_bits,
        "field_words": words,
        "field_steps": modulus.timing.steps,
        "field_constants": len(image.pool),
        "field_spilled": image.spilled,
        **{f"{name}_count": len(values) for name, values in source._tables.items()},
        **{f"{name}_max": max(values) for name, values in source._tables.items()},
    }
    body = "\n".join(
        [
            '#include "engine_shape.h"',
            f'_Static_assert(ENGINE_ID == {engine_id(shape):#x}U, "these kernels are for another engine");',
            *library.defines(sizes),
            *library.defines(source._defines),
            _array("field_prime", library.in_words([source.p], words)),
            _array("field_pool", library.in_words(image.pool, words)),
            _array("field_store", image.words),
            *(
                _array(f"field_overlay_{name}", overlay)
                for name, overlay in image.overlays.items()
                if overlay
            ),
            *(_array(name, values) for name, values in source._tables.items()),
            '#include "field_bytes.h"',
            *([f"#define FIELD_PAGES {pages}", '#include "field_spill.h"'] if image.spilled else []),
            *(line for routine in routines if not _is_one_call(routine) for line in _calls(routine, image)),
            *c_wrappers(
                [(r.name, r.signature, _opening(r, image, overlay)) for r, overlay in routines.items()]
            ),
            *_call_notes(routines, image),
        ]
    )
    text = _guarded(body)
    require_free(source._tables, text)
    return text
