"""The walks' shortcuts: where a firmware has them, and that they change no answer."""

import pytest
from support import nist
from support.cases import SMALL_PRIME

from litesike.drivers import KeyEncapsulation, read_formulas
from litesike.kernels.store import Store
from litesike.schemes.sike import on_engine
from litesike.schemes.sike.library import library
from litesike.schemes.sike.params import parameter_set
from litesike.soc.builds import select

P434 = parameter_set("p434")
VARIANTS = {"double_on_start", "ladder_step_on_start", "evaluate3_trio", "evaluate4_trio"}
SCALED = """
from litesike.kernels import curves

def double(p, curve):
    return curves.double(p, curve)

def evaluate4(p, isogeny):
    for _ in range({}):
        p = curves.Point(p.x * p.z, p.z * p.z)
    return curves.evaluate4(p, isogeny)
"""


def products(build, tmp_path, scalings):
    (tmp_path / "mine.py").write_text(SCALED.format(scalings))
    kernels = library([P434], read_formulas(tmp_path / "mine.py"), True, build.shape)
    return {routine.name: routine.products for routine in Store(kernels, build.shape).routines[P434.p]}


def test_a_replaced_formula_does_its_variants_work(build, tmp_path):
    found = products(build, tmp_path, 1)
    assert VARIANTS - set(found) == {"double_on_start"}
    assert found["evaluate4_trio"] == 3 * found["evaluate4"] > 3 * 22


def test_a_long_formula_takes_the_variants_room(tmp_path):
    without_pairs = select("ulx3s-85", "SIKEp434")
    assert "evaluate4_trio" in products(without_pairs, tmp_path, 1)
    assert not VARIANTS & set(products(without_pairs, tmp_path, 30))


def test_round_1_alone_has_no_kernels_for_the_other_starting_curve(build):
    kernels = library([parameter_set("SIKEp503-r1")], shape=build.shape).kernels
    assert VARIANTS & {formula.__name__ for formula in kernels} == {"evaluate3_trio", "evaluate4_trio"}


@pytest.mark.parametrize("prime", [SMALL_PRIME, "2^4*3^3-1"])
def test_a_second_ladder_gives_the_same_secret(build, prime):
    sets = on_engine.sets_for(parameter_set(prime), build)
    generated = on_engine.kem(sets, build, 1 << 16, 0, masked=False).generated
    assert "SIKE_SECOND_LADDER" in generated["sike_sizes.h"]
    _, sk, ct, ss = nist.record(parameter_set(prime)).results.values()
    with KeyEncapsulation(prime, sk, protect=False) as kem:
        assert kem.decap_secret(ct) == ss
