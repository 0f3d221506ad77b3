"""Holds replaced formulas to the originals, on the integer model.

The inputs are such as the KEM meets: starting curves and those of seeded keys, with points of the orders that
a walk gives each formula. Points and curves are compared as fractions. A compressed set asks more of
some formulas.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from ...errors import LiteSikeError
from ...kernels.field import Fp, Fp2
from ...kernels.field.signature import kernels_in
from ...kernels.formulas import Formulas
from ...kernels.mistakes import def_line
from .. import curves
from ..curves import Basis, Curve, Point
from . import model, walks
from .params import CompressedSet, ParameterSet, parameter_set

_BLAMELESS = True
ORIGINALS = {formula.__name__: formula for formula in kernels_in(curves)}

# In a compressed set, more than a fraction counts. The X and Z of the sender's walk decide a ciphertext's
# sign, and those of `double` are the values of key generation's pairings. Only a factor in Fp drops out.
_SCALE_COUNTS = {"double", "triple", "isogeny3", "ladder_result"}


class Mismatch(NamedTuple):
    name: str
    reason: str


class _Torsion(NamedTuple):
    """A basis of the ℓ-power torsion, all with Z = 1."""

    label: str
    params: ParameterSet
    ell: int
    curve: Curve
    basis: Basis


def _starting(params: ParameterSet) -> Iterator[_Torsion]:
    label, curve = f"the starting curve of {params.name}", walks.start(params)
    for ell in (2, 3):
        yield _Torsion(label, params, ell, curve, walks.basis(params, params.basis(ell)))


def _torsions(rng: random.Random) -> Iterator[_Torsion]:
    params = parameter_set("SIKEp434")
    pk, _ = model.keygen(params, b"", rng.randbytes(params.scalar3_bytes))
    ct, _ = model.encaps(params, pk, rng.randbytes(params.message_bytes))
    for ell, key in ((2, pk), (3, ct)):
        basis = model.decode_key(params, key)
        yield _Torsion(f"a random curve of {params.name}", params, ell, curves.curve_through(basis), basis)
    yield from _starting(params)
    yield from _starting(parameter_set("SIKEp503-r1"))


def _rescaled(value: Any, rng: random.Random) -> Any:
    """Another representative of each point and curve in `value`."""
    if not isinstance(value, Point | Curve):
        return type(value)(*(_rescaled(part, rng) for part in value))
    field = value[0].re.field
    factor = Fp2(*(Fp(field, rng.getrandbits(400)) for _ in range(2)))
    return type(value)(*(part * factor for part in value))


def _multiples(torsion: _Torsion, p: Point) -> list[Point]:
    """P, [ℓ]P, and so on down to order ℓ."""
    points = [p]
    for _ in range(torsion.params.exponent(torsion.ell) - 1):
        points.append(walks.multiple(points[-1], torsion.curve, torsion.ell, 1))
    return points


def _inputs(torsion: _Torsion, rng: random.Random) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """A formula's name and arguments. For `isogenyN`, a point to evaluate follows the kernel."""
    _, params, ell, curve, basis = torsion
    chain = _multiples(torsion, basis.pair.p)
    kernels = {2: chain[-1], 4: chain[-2]} if ell == 2 else {3: chain[-1]}
    yield "curve_through", (basis,)
    if ell == 2:  # a public key's validation doubles Q until it is (0, 0)
        yield "double", (_multiples(torsion, basis.q)[-2], curve)
    for on, state in ((curve, basis), *((_rescaled(curve, rng), _rescaled(basis, rng)) for _ in range(3))):
        yield "j_invariant", (on,)
        # Validation triples a point of order 3, but nothing doubles one of order 2.
        points = [state.q, *(_rescaled(p, rng) for p in (rng.choice(chain[:-3]), chain[-3]))]
        for p in (*points, _rescaled(chain[-2 if ell == 2 else -1], rng)):
            yield "double" if ell == 2 else "triple", (p, on)
        for degree, generator in kernels.items():
            for p in points:
                yield f"isogeny{degree}", (_rescaled(generator, rng), p)
        ratio = walks.quotient(params, Point(state.q.x + state.q.z, state.q.x - state.q.z))
        for bit in (0, 1):
            changes = walks.integer(params, 2 * rng.getrandbits(64) + bit)
            yield "ladder_step", (state, on, changes)
            yield "table_step", (state.pair, ratio, changes)
            yield "ladder_result", (state.pair, changes)


_Case = tuple[str, str, tuple[Any, ...]]  # a curve's label, a formula's name, and its arguments


@cache
def _cases() -> list[_Case]:
    rng = random.Random(0)
    return [(torsion.label, *case) for torsion in _torsions(rng) for case in _inputs(torsion, rng)]


@cache
def _scale_cases(params: CompressedSet) -> list[_Case]:
    rng = random.Random(0)
    own = [(torsion.label, *case) for torsion in _starting(params) for case in _inputs(torsion, rng)]
    return [case for case in own + _cases() if case[1] in _SCALE_COUNTS]


def _is_zero(x: Fp2) -> bool:
    return bool(x.norm().is_zero().value)


def _same(new: Any, old: Any) -> bool:
    if isinstance(old, Point | Curve):
        return _is_zero(new[0] * old[1] - new[1] * old[0]) and not all(map(_is_zero, new))
    return all(map(_same, new, old))


def _same_but_for_fp(new: Point | Curve, old: Point | Curve) -> bool:
    pairs = list(zip((*new[0], *new[1]), (*old[0], *old[1]), strict=True))
    return _same(new, old) and all(a * d == b * c for (a, b), (c, d) in combinations(pairs, 2))


_Agree = Callable[[Any, Any], bool]


def _isogeny_mismatch(
    formulas: Formulas, agree: _Agree, degree: int, generator: Point, p: Point
) -> Mismatch | None:
    """An Isogeny holds whatever its two formulas agree on, so it is judged by the images that it gives."""
    make, evaluate = ORIGINALS[f"isogeny{degree}"], ORIGINALS[f"evaluate{degree}"]
    (new, new_curve), (old, old_curve) = formulas.in_place_of(make)(generator), make(generator)
    if not agree(new_curve, old_curve):
        return Mismatch(make.__name__, "gives another curve than the original")
    if agree(formulas.in_place_of(evaluate)(p, new), evaluate(p, old)):
        return None
    if evaluate.__name__ in formulas.names:
        return Mismatch(evaluate.__name__, "gives another point than the original")
    return Mismatch(make.__name__, f"gives an Isogeny that leads SIKE's own {evaluate.__name__} astray")


def _first(formulas: Formulas, cases: list[_Case], agree: _Agree) -> Mismatch | None:
    replaced = {name.replace("evaluate", "isogeny") for name in formulas.names}
    for label, name, arguments in cases:
        if name not in replaced:
            continue
        if name.startswith("isogeny"):
            found = _isogeny_mismatch(formulas, agree, int(name[-1]), *arguments)
        else:
            original = ORIGINALS[name]
            agrees = agree(formulas.in_place_of(original)(*arguments), original(*arguments))
            found = None if agrees else Mismatch(name, "gives another result than the original")
        if found:
            return Mismatch(found.name, f"{found.reason}, on {label}")
    return None


def first_mismatch(formulas: Formulas) -> Mismatch | None:
    return _first(formulas, _cases(), _same)


def require_stock_bytes(formulas: Formulas, params: CompressedSet) -> None:
    """Refuses formulas that are right as fractions, but would change that set's keys or ciphertexts."""
    if formulas.names and (found := _first(formulas, _scale_cases(params), _same_but_for_fp)):
        raise LiteSikeError(
            f"{def_line(formulas.in_place_of(ORIGINALS[found.name]))}: {found.name} scales its result by a "
            f"factor outside Fp, which would change the keys or ciphertexts of {params.name}; "
            "keep the original's X and Z, or use a plain set"
        )
