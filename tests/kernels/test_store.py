"""One table of kernels for several primes, each of which is bound only when its field is opened."""

import pytest

from litesike.api import FormulaError, Fp, Fp2, LiteSikeError
from litesike.api.model import MachineLoader
from litesike.drivers.loading import Call
from litesike.kernels.field import Residues
from litesike.kernels.library import Library
from litesike.kernels.store import Store
from litesike.soc.builds import select

SHAPE = select().shape
P434, P503 = 2**216 * 3**137 - 1, 2**250 * 3**159 - 1
OUT, IN = 100, 110


def cube(x: Fp) -> Fp:
    return x.square() * x


def affine(x: Fp) -> Fp:
    return (x * 1000).half() + 7


def inverse(x: Fp) -> Fp:
    return x.inverse()


def store_of(fields, *formulas):
    return Store(Library(tuple(fields), list(formulas), with_helpers=False), SHAPE)


@pytest.mark.parametrize("primes", [(P503, P434), (2**255 - 19, 2**256 - 189)], ids=["as they are", "scaled"])
def test_the_first_primes_words_serve_the_others_with_their_own_constants_and_counts(primes):
    store = store_of(map(Residues, primes), cube, affine, inverse)
    for p, modulus, image in zip(primes, store.moduli, store.images, strict=True):
        engine, x, found = MachineLoader(), p // 3, []
        engine.load(SHAPE, modulus.value, store.images[0].words)
        engine.write(0, image.pool)
        engine.write(IN, [modulus.to_slot(x)])
        for routine in store.routines[p]:
            spans = image.spans[routine]
            engine.run([Call(*spans[part], [OUT, IN], times, at) for part, times, at in routine.repeated(1)])
            found.append(modulus.from_slot(*engine.read(OUT, 1)))
        assert found == [pow(x, 3, p), (500 * x + 7) % p, pow(x, -1, p)]


def root(x: Fp) -> Fp:
    return x.sqrt()


def square(x: Fp2) -> Fp2:
    return x.square()


@pytest.mark.parametrize(
    "formula, fields",
    [
        (root, [Residues(P434), Residues(2**255 - 19)]),
        (square, [Residues(P434), Residues(P503, -4)]),
        (inverse, [Residues(7), Residues(P434)]),
    ],
    ids=["another method", "another non-residue", "unrolled for one"],
)
def test_a_formula_whose_steps_depend_on_the_prime_is_refused(formula, fields):
    with pytest.raises(FormulaError, match=rf"test_store.py:\d+: {formula.__name__} takes other steps"):
        store_of(fields, formula)


def test_constants_that_are_equal_for_one_prime_alone_are_refused():
    def once(x: Fp) -> Fp:
        return x + 7

    def again(x: Fp) -> Fp:
        return x + (P434 + 7)

    with pytest.raises(LiteSikeError, match="constants differ too much by the prime"):
        store_of([Residues(P434), Residues(P503)], once, again)
