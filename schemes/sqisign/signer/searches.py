"""A signer's searches among quaternions. All but `endomorphisms` must draw as the specification does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, permutations, product
from math import gcd, isqrt

from Crypto.Hash import SHAKE256
from Crypto.Util.number import isPrime

from ....errors import LiteSikeError
from ..params import ParameterSet
from .constants import BAD_KEY, constants
from .quaternions import ONE, Gaussian, Ideal, Quaternion, form, generated, nearest


class Stream:
    def __init__(self, seed: bytes, name: str) -> None:
        self.seed, self._sponge = seed, SHAKE256.new(seed + name.encode())

    def draw(self, least: int, most: int, bits: int) -> int:
        drawn = int.from_bytes(self._sponge.read(-(-(bits + 64) // 8)), "little") % 2 ** (bits + 64)
        return least + drawn % (most - least + 1)


def random_ideal(params: ParameterSet, stream: Stream) -> Ideal:
    """Of norm D. Its root is that of Tonelli and Shanks."""
    d = constants(params).class_prime
    bits, twos = d.bit_length() + 2, ((d - 1) & (1 - d)).bit_length() - 1
    xs, spare = (stream.draw(0, d - 1, bits) for _ in count()), Stream(stream.seed, "def")
    x, t = next((x, t) for x in xs if pow(t := (-4 * x * x - params.p) % d, d // 2, d) == 1)
    unsquare = next(z for z in (spare.draw(1, d - 1, bits) for _ in count()) if pow(z, d // 2, d) != 1)
    root, error, c = (
        pow(base, e, d) for base, e in ((t, (d >> twos) + 1 >> 1), (t, d >> twos), (unsquare, d >> twos))
    )
    for order in reversed(range(1, twos)):
        if pow(error, 2 ** (order - 1), d) != 1:
            root, error = root * c % d, error * c * c % d
        c = c * c % d
    y = root if root % 2 else root + d
    return form(params.p, d, 2 * x, 2 * d - y if stream.draw(0, 1, 2) else y)


def of_prime_norm(params: ParameterSet, ideal: Ideal, stream: Stream) -> tuple[Ideal, Quaternion]:
    """The form of `ideal` · conj(β) over its norm, and that β."""
    (norm, v, w), box = ideal.reduced(), constants(params).box
    while True:
        drawn = [stream.draw(-box, box, 33) for _ in range(4)]
        a, b, c, d = (x // (gcd(*drawn) or 1) for x in drawn)
        beta = v.scaled(Gaussian(a, b)) + w.scaled(Gaussian(c, d))
        if isPrime(prime := beta.norm() // norm):
            return generated(beta.conjugate(), prime), beta


def _two_squares(n: int) -> Gaussian | None:
    """Of a prime that is their sum."""
    if n % 4 != 1 or n < 5 or not isPrime(n):
        return None
    root = next(x for x in (pow(base, n // 4, n) for base in count(2)) if x * x % n == n - 1)
    a, b = Gaussian(n), Gaussian(root, 1)
    while b:
        a, b = b, a - b * (a / b)
    return a


def _near_solutions(z: Gaussian, modulus: int) -> Iterator[Gaussian]:
    """For z = a + bi: a reduced basis of the s + ti with as + bt = 0, and then one with as + bt = 1."""
    k = next(k for k in count() if gcd(z.re + k * z.im, modulus) == 1)
    one = Gaussian(1, k) * pow(z.re + k * z.im, -1, modulus)
    first, second = Gaussian(1, k) * modulus, Gaussian(0, 1) - one * z.im
    while (
        first := first - second * nearest((first * second.conjugate()).re, second.norm())
    ).norm() < second.norm():
        first, second = second, first
    return iter((first, second, one))


def endomorphisms(params: ParameterSet, ideal: Ideal) -> tuple[Quaternion, Quaternion, int]:
    """θ, β and an odd d. The chain whose kernel is the graph of θ / d has the ideal's isogeny, times d / β.

    Two elements of an equivalent ideal of norm N, whose norms sum to N · 2^(f − 2), give those.
    """
    (norm, v, w), total = ideal.reduced(), 2 ** (params.twos - 2)
    n, g = v.norm() // norm, w * v.conjugate() / norm
    turns = (Gaussian(a, b) for a in range(1, 32) for b in range((a + 1) % 2, a, 2) if gcd(a, b) == 1)
    for alpha in (g.scaled(g.z2.conjugate() * turn) for turn in turns):
        r, (first, second, one) = alpha.norm() // n, _near_solutions(alpha.z1, 4 * n)
        for odd in (odd for odd in range(1, 4000, 2) if gcd(odd, n) == 1 and 2 * odd**2 * r < total):
            rest = total - 2 * odd**2 * r
            s = one * ((rest - (3 - r % 2 * 2) * n) * pow(odd, -1, 4 * n) % (4 * n))
            for a, b in ((first, second), (second, first)):
                below = (a * b.conjugate()).im
                s -= a * nearest((s * b.conjugate()).im * (1 if below > 0 else -1), abs(below))
            left = 2 * (rest - odd * (alpha.z1 * s.conjugate()).re) // n - s.norm()
            if (s.re + s.im) % 2 and (u := _two_squares(left)):
                u = u if (u.re - s.re) % 2 == 0 else Gaussian(u.im, u.re)
                plus, minus = (Quaternion(params.p, z * n) + alpha.scaled(odd) for z in (s + u, s - u))
                return plus * minus.conjugate() / n, plus * v / n, plus.norm() // n
    raise LiteSikeError(BAD_KEY)  # an honest ideal is never so small


def _minkowski(
    params: ParameterSet, dual: list[list[int]], primal: list[Quaternion]
) -> list[tuple[int, Quaternion]]:
    """Reduces the `dual` basis, and gives its lengths, rising, each with its vector of the `primal` one."""

    def inner(u: list[int], v: list[int]) -> int:
        return params.p * (u[0] * v[0] + u[1] * v[1]) + u[2] * v[2] + u[3] * v[3]

    def moves() -> Iterator[tuple[int, dict[int, int]]]:
        for i, j in permutations(range(4), 2):
            yield i, {j: nearest(inner(dual[i], dual[j]), inner(dual[j], dual[j]))}
        for i, signs in product(range(4), product((-1, 0, 1), repeat=3)):
            yield i, dict(zip((j for j in range(4) if j != i), signs, strict=True))

    def shortens(i: int, taken: dict[int, int]) -> bool:
        moved = [x - sum(q * dual[j][n] for j, q in taken.items()) for n, x in enumerate(dual[i])]
        if inner(moved, moved) >= inner(dual[i], dual[i]):
            return False
        dual[i] = moved
        for j, q in taken.items():
            primal[j] += primal[i].scaled(q)
        return True

    while any(shortens(*move) for move in moves()):
        pass
    pairs = sorted(zip(dual, primal, strict=True), key=lambda pair: inner(pair[0], pair[0]))
    return [(inner(d, d), b.scaled(-1 if inner(d, pairs[0][0]) < 0 else 1)) for d, b in pairs]


def response(
    params: ParameterSet, challenge: Ideal, commitment: Ideal, stream: Stream
) -> tuple[Quaternion, int]:
    """A short α of conj(`challenge`) · `commitment`, which are forms, and its odd norm q over theirs."""
    p, j, i, both = params.p, challenge.w.z1, commitment.w.z1, challenge.norm * commitment.norm
    lift = challenge.norm * pow(challenge.norm, -1, commitment.norm)
    a1, b1, a2, b2 = (
        (x + (y - x) * lift) % (2 * both)
        for x, y in ((-j.re, i.re), (j.im, i.im), (j.im, -i.im), (j.re, i.re))
    )
    dual = [[1, 0, -a1, -a2], [0, 1, -b1, -b2], [0, 0, 2 * both, 0], [0, 0, 0, 2 * both]]
    primal = [Quaternion(p, Gaussian(2 * both)), Quaternion(p, Gaussian(0, 2 * both))]
    primal += [Quaternion(p, Gaussian(a1, b1), ONE), Quaternion(p, Gaussian(a2, b2), Gaussian(0, 1))]
    most = 2 ** (params.response_bits - 1) - 1
    box = [
        (isqrt(most * length // (p * both)), vector) for length, vector in _minkowski(params, dual, primal)
    ]
    while True:
        parts = (b.scaled(stream.draw(-t, t, t.bit_length() + 2)) for t, b in reversed(box) if t)
        alpha = sum(parts, Quaternion(p, Gaussian(0)))
        if (q := alpha.norm() // both) % 2 and q <= most:
            return alpha, q


def auxiliary(params: ParameterSet, norm: int, stream: Stream) -> Quaternion:
    """γ · ρ, which generates a random ideal of that `norm`."""
    p, total = params.p, norm * constants(params).cofactor

    def up_to(most: int) -> int:
        return stream.draw(1, most, most.bit_length() + 1)

    found = None
    while not found:
        z = up_to(isqrt(total // p - 1))
        t = up_to(isqrt(total // p - z * z))
        found = _two_squares(total - p * (z * z + t * t))
    gamma = Quaternion(p, Gaussian(*sorted((abs(found.re), abs(found.im)))), Gaussian(z, t)).scaled(2)
    while True:
        a, b, c, d = (2 * stream.draw(1, norm, params.response_bits + 1) for _ in range(4))
        if gcd((rho := Quaternion(p, Gaussian(a, b), Gaussian(c, d))).norm(), norm) == 1:
            return gamma * rho
