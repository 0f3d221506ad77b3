"""The kernels of ECDSA's verification on NIST's P-256: y² = x³ − 3x + b modulo P, a group of order N."""

from typing import NamedTuple

from litesike.api import Bit, Fp, Integer, Prime

N = Prime(0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551)
P = Prime(2**256 - 2**224 + 2**192 + 2**96 - 1)
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
G = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
WINDOW = 4

P.define(window=WINDOW)
P.table("p_less_n", ((P.p - N.p) >> 32 * word & 0xFFFFFFFF for word in range(8)))


class Point(NamedTuple):
    """(x : y : z), where (0 : 1 : 0) is the point at infinity."""

    x: Fp
    y: Fp
    z: Fp


class Signature(NamedTuple):
    r: Integer
    s: Integer


@N.kernel
def invert(signature: Signature) -> tuple[Fp, Bit]:
    """1 / s, and whether neither half is zero."""
    r, s = signature.r.decode(), signature.s.decode()
    return s.inverse(), ~(r * s).is_zero()


@N.kernel
def scale(number: Integer, factor: Fp) -> Integer:
    return (number.decode() * factor).encode()


@P.kernel
def take_key(x: Integer, y: Integer) -> tuple[Point, Bit]:
    """And whether it is on the curve."""
    u, v = x.decode(), y.decode()
    return Point(u, v, u.one()), v.square() == (u.square() - 3) * u + B


@P.kernel
def generator() -> Point:
    return Point(P(G[0]), P(G[1]), P(1))


@P.kernel
def infinity() -> Point:
    return Point(P(0), P(1), P(0))


def combined(xx: Fp, yy: Fp, zz: Fp, xz: Fp, b_zz: Fp, b_xz: Fp) -> tuple[Fp, Fp, Fp, Fp]:
    """The four factors that the formulas of Renes, Costello and Batina (2016) share, for a = −3."""
    gap = 3 * (xz - b_zz)
    return yy + gap, yy - gap, 3 * (b_xz - (xx + 3 * zz)), 3 * (xx - zz)


@P.hot_kernel
def add(p: Point, q: Point) -> Point:
    """Right for any two points, equal or at infinity too."""
    xx, yy, zz = p.x * q.x, p.y * q.y, p.z * q.z
    xy, yz, xz = p.x * q.y + p.y * q.x, p.y * q.z + p.z * q.y, p.x * q.z + p.z * q.x
    plus, minus, u, v = combined(xx, yy, zz, xz, zz * B, xz * B)
    return Point(xy * plus - yz * u, plus * minus + u * v, yz * minus + xy * v)


def double(p: Point, b_z: Fp) -> tuple[Point, Fp]:
    """Carrying b · z along leaves two products in a row, and not three."""
    x2, y2, yy = p.x + p.x, p.y + p.y, p.y.square()
    xy, yz = x2 * p.y, y2 * p.z
    plus, minus, u, v = combined(p.x.square(), yy, p.z.square(), x2 * p.z, b_z * p.z, x2 * b_z)
    return Point(xy * plus - yz * u, plus * minus + u * v, yz * (4 * yy)), y2 * b_z * (4 * yy)


@P.hot_kernel
def shift_and_add(total: Point, addend: Point) -> Point:
    """[2^WINDOW]total + addend."""
    b_z = total.z * B
    for _ in range(WINDOW):
        total, b_z = double(total, b_z)
    return add(total, addend)


@P.kernel
def has_x(p: Point, r: Integer) -> tuple[Bit, Bit]:
    """Whether it is a finite point whose x is r; and the same for r + N."""
    x, finite = r.decode(), ~p.z.is_zero()
    return finite & (p.x == x * p.z), finite & (p.x == (x + N.p) * p.z)
