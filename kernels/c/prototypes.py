"""A kernel's types and arguments in C, which are the same on the engine and in software."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_origin

from ...errors import LiteSikeError
from ...gateware.fp_alu import isa
from ..field.signature import LEAVES, Signature, members, plain

# Words that Python allows as names and C does not.
KEYWORDS = {
    *("auto", "bool", "case", "char", "const", "default", "do", "double", "enum", "extern", "false", "float"),
    *("goto", "inline", "int", "long", "register", "restrict", "short", "signed", "sizeof", "static"),
    *("struct", "switch", "true", "typedef", "union", "unsigned", "void", "volatile"),
}


def _c_name(name: str) -> str:
    return f"{name}_" if name in KEYWORDS else name


def c_type(kind: Any) -> str:
    if get_origin(plain(kind)) is tuple:
        return "_".join([f"tuple{len(members(kind))}", *map(c_type, members(kind).values())])
    return _c_name(plain(kind).__name__.lower())


def c_structs(kinds: Iterable[Any]) -> list[str]:
    """A typedef for each of `kinds` and their members."""
    structs = {c_type(leaf): "" for leaf in LEAVES}

    def declare(kind: Any) -> None:
        if plain(kind) not in LEAVES:
            for member in members(kind).values():
                declare(member)
            fields = " ".join(f"{c_type(member)} {_c_name(name)};" for name, member in members(kind).items())
            text = f"typedef struct {{ {fields} }} {c_type(kind)};"
            if structs.setdefault(c_type(kind), text) != text:
                raise LiteSikeError(f"two types are both called {c_type(kind)} in C; rename one")

    for kind in kinds:
        declare(kind)
    return [text for text in structs.values() if text]


def c_arguments(signature: Signature) -> dict[str, str]:
    """Each argument's name and pointer type, the outputs first."""
    outputs = {f"out{i}": f"{c_type(kind)} *" for i, kind in enumerate(signature.outputs)}
    return outputs | {f"in_{name}": f"const {c_type(kind)} *" for name, kind in signature.inputs.items()}


def _as_called(name: str, signature: Signature) -> Signature:
    """With too many arguments for a call, the outputs are one struct and the inputs another."""
    if not signature.grouped:
        return signature
    struct: Any = NamedTuple
    outputs = struct(f"{name}_outputs", [(f"out{i}", kind) for i, kind in enumerate(signature.outputs)])
    inputs = struct(f"{name}_inputs", [(n.lstrip("_"), kind) for n, kind in signature.inputs.items()])
    return Signature(outputs, {"all": inputs} if signature.inputs else {})


def tag_of(number: int) -> int:
    """Of the kernel with that number, from 1. The last tag is shared."""
    return min(number, (1 << isa.TAG_BITS) - 1)


def c_wrappers(kernels: Sequence[tuple[str, Signature, str]]) -> Iterator[str]:
    """The structs of slots, and for each kernel a tag and a typed function.

    A kernel is its name, its signature, and the opening of a C call that the tag and four slots will end.
    """
    signatures = [_as_called(name, signature) for name, signature, _ in kernels]
    yield from c_structs(kind for signature in signatures for kind in signature.arguments)
    for number, ((name, _, opening), signature) in enumerate(zip(kernels, signatures, strict=True), 1):
        macro, arguments = f"KERNEL_{name.upper()}", c_arguments(signature)
        slots = [*arguments, *["NULL"] * (isa.ARGUMENTS - len(arguments))]
        yield f"#define {macro} {tag_of(number)}U"
        yield (
            f"ENGINE_INLINE engine_ticket kernel_{name}(engine_run run, "
            f"{', '.join(kind + argument for argument, kind in arguments.items())}) {{"
        )
        yield f"    return {opening}, {macro}, {', '.join(slots)});"
        yield "}"
