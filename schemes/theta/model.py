"""A walk and a chain on Python's integers, with the formulas and in the order of firmware/theta/."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from .. import curves
from ..curves import Curve, Point
from ..montgomery import Montgomery
from ..strategies import Strategy, of_walk
from . import gluing, steps
from .steps import Generators, Theta


class CheckError(Exception):
    """Names the check that failed."""


def require(holds: object, check: str) -> None:
    if not holds:
        raise CheckError(check)


def walk(twos: int, generator: Point, curve: Curve, check: Callable[[Point], None] = lambda _: None) -> Point:
    """By 4-isogenies, to the generator's image of order 4. `check` sees the first step's kernel."""
    stack = [generator]
    for step, descents in enumerate(of_walk(twos)[:-1]):
        for count in descents:
            stack.append(stack[-1])
            for _ in range(2 * count):
                stack[-1] = curves.double(stack[-1], curve)
        if step == 0:
            check(stack[-1])
        isogeny, curve = curves.isogeny4(stack.pop())
        stack = [curves.evaluate4(point, isogeny) for point in stack]
    return stack[0]


def chain(
    strategy: Strategy,
    pair: Iterable[Montgomery],
    bases: Iterable[Iterable[Point]],
    carried: Sequence[Point] = (),
) -> tuple[Theta, list[Theta]]:
    """The last dual null point, and the `factored` images of the first curve's `carried` points.

    `bases` has the generators' points on each curve of the `pair`.
    """
    dual, stack, points = _glue(strategy[0], pair, bases, carried)
    for descents in strategy[1:]:
        if descents:
            surface = steps.step_surface(dual)
        for count in descents:
            stack.append(stack[-1])
            for _ in range(count):
                stack[-1] = steps.theta_double(stack[-1], surface)
        above = stack.pop()
        dual = steps.step_dual(above)
        isogeny, sound = steps.step_isogeny(above, dual.x == dual.x)
        require(sound or not stack, "chain")
        points = [(steps.carry if stack else steps.carry_out)(point, isogeny) for point in points]
        stack = [steps.theta_image(both, isogeny) for both in stack]
    require(steps.split(dual)[1], "splitting")
    return dual, points


def _glue(
    descents: Sequence[int],
    pair: Iterable[Montgomery],
    bases: Iterable[Iterable[Point]],
    carried: Sequence[Point],
) -> tuple[Theta, list[Generators], list[Theta]]:
    """The dual null point, the stack and the points after it. Lists go by curve, then generator."""

    def descend(point: Point, curve: Montgomery) -> tuple[Point, list[gluing.Neighbours]]:
        multiple, twist = gluing.lift(point, curve)
        kept = []
        for count in descents:
            kept.append(multiple)
            for _ in range(count):
                multiple = gluing.doubled(multiple)
        return gluing.glue_x(multiple, twist), [gluing.glue_neighbours(p, multiple, twist) for p in kept]

    kernels, neighbours, involutions = [], [], []
    for curve, basis in zip(pair, bases, strict=True):
        (k1, around1), (k2, around2) = (descend(point, curve) for point in basis)
        kernels.append((k1, k2))
        neighbours.append((around1, around2))
        involutions.append(gluing.glue_involutions(k1, k2, curve))
    require(all(found.independent for found in involutions), "order")
    rows = gluing.glue_coordinates(*involutions)

    def thetas(on_first: Iterable[Point], on_second: Iterable[Point]) -> list[Theta]:
        return [gluing.glue_theta(p, q, rows) for p, q in zip(on_first, on_second, strict=True)]

    dual, (*isogenies, sound) = gluing.glue_isogeny(*thetas(*kernels))
    require(sound, "gluing")
    images = (
        [gluing.glue_image(plus, minus, isogeny) for plus, minus in map(thetas, on_first, on_second)]
        for isogeny, on_first, on_second in zip(isogenies, *neighbours, strict=True)
    )
    points = [gluing.lone_image(gluing.lone_theta(point, rows), dual) for point in carried]
    return dual, list(map(Generators, *images)), points
