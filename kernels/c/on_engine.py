"""What the engine puts behind a library's header: its instructions, constants and calls."""

from __future__ import annotations

from collections.abc import Iterator

from ...errors import LiteSikeError
from ...gateware.fp_alu import Shape, isa
from .. import spill
from ..library import Library
from ..routine import Image, Routine
from ..store import Store
from .engine import engine_id
from .header import Array, Backing
from .prototypes import tag_of
from .text import braced, call_note, in_words, struct
from .usage import Usage


def _is_one_call(routine: Routine) -> bool:
    return len(routine.calls) == 1 and not routine.spilled


def _calls(routine: Routine, image: Image) -> Iterator[str]:
    for part, times, start in routine.calls:
        first, last = image.spans[routine][part]
        index = "FIELD_OWN_INDEX" if start is None else start
        call = braced([isa.CALL.pack(first=first, last=last), times - 1, index])
        yield braced([call, braced(routine.parts[part].arguments)]) if routine.spilled else call


def _opening(routine: Routine, image: Image, overlay: str | None, owner: int, row: str) -> str:
    run = "field_indexed(run)" if routine.reads_index else "run"
    if overlay and image.overlays[overlay]:
        place = f"{len(image.words)}, field_overlay_{overlay}, {len(image.overlays[overlay])}"
        run = f"(engine_overlay({place}), {run})"
    if _is_one_call(routine):
        first, last = image.spans[routine][0]
        return f"!field_is({owner}) ? 0 : engine_call({run}, {isa.CALL.pack(first=first, last=last):#x}U"
    runner = "field_run_spilling" if routine.spilled else "field_run"
    calls = f"field_calls_{routine.name}[{row}], {len(routine.calls)}"
    return f"!field_is({owner}) ? 0 : {runner}({run}, {calls}"


def _notes(routines: list[Routine], image: Image) -> Iterator[str]:
    helpers = {"_decode": "field_write", "_encode": "field_read"}
    for number, routine in enumerate(routines, 1):
        name = helpers.get(routine.name[: len("_decode")], f"kernel_{routine.name}")
        for first, last in dict.fromkeys(image.spans[routine]):
            yield call_note(tag_of(number), first, last, name)


def on_engine(library: Library, shape: Shape) -> Backing:
    store = Store(library, shape)
    image, routines = store.images[0], store.tagged
    if image.size > isa.KERNEL_WORDS:
        remedy = "let some take turns, with the Prime's `overlay`"
        raise LiteSikeError(f"the kernels need {Usage.of(image)}; {remedy}")

    arrays = [Array("field_store", image.words)]
    arrays += [Array(f"field_overlay_{name}", words) for name, words in image.overlays.items() if words]
    for same in zip(*store.routines.values(), strict=True):
        if not _is_one_call(one := same[0]):
            rows = [braced(_calls(*pair)) for pair in zip(same, store.images, strict=True)]
            kind = "field_spilling_call" if one.spilled else "field_call"
            arrays.append(Array(f"field_calls_{one.name}", rows, kind, f"[{len(one.calls)}]"))
    fields, widest = [], max(modulus.words for modulus in store.moduli)
    pools = {modulus: pool for its in store.images for modulus, pool in its.pools.items()}
    for number, modulus in enumerate(store.moduli):
        words, owner = (widest, number) if library.parts else (modulus.words, 0)
        arrays.append(Array(f"field_pool{number}", list(in_words(pools[modulus], words))))
        kernels = {"kernels": "field_store", "kernel_words": len(image.words), "id": f"FIELD_ID_OF({owner})"}
        constants = {"constants": f"field_pool{number}", "constant_count": len(pools[modulus])}
        sizes = {"words": words, "steps": modulus.timing.steps, "number": number}
        fields.append(struct(**kernels, **constants, **sizes))

    pages = ", ".join(f"FIELD_SLOT(char, {slot})" for slot in spill.pages(shape))
    overlays = (library.overlays.get(formula) for formula in library.kernels)
    row = "0" if library.parts else "FIELD_NUMBER"
    return Backing(
        {
            "constants": image.constants,
            "spilled": image.spilled,
            "index_bits": min(32 * shape.words, 1 << shape.index_bits),
            **({"words": widest} if library.with_helpers else {}),
        },
        [
            '#include "engine_shape.h"',
            f'#if ENGINE_ID != {engine_id(shape):#x}U\n#error "these kernels are for another engine"\n#endif',
            '#include "field_run.h"',
            *([f"#define FIELD_PAGES {pages}", '#include "field_spill.h"'] if image.spilled else []),
        ],
        [*arrays, Array("field_all", fields, "engine_field")],
        [
            _opening(routine, image, overlay, owner, row)
            for routine, overlay, owner in zip(routines, overlays, library.owners, strict=True)
        ],
        [modulus.integer_bits for modulus in store.moduli],
        list(_notes(routines, image)),
    )
