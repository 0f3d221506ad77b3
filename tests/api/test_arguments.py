"""A wrong argument from Python gets one of our errors, which names it."""

import pytest

from litesike.api import Fp, LiteSikeError, Prime
from litesike.drivers import Target

F = Prime(2**127 - 1)


@pytest.mark.parametrize("divisor", [2.0, "2", None])
def test_only_an_element_or_an_int_divides(divisor):
    for x in (F(3), F(3, 4)):
        with pytest.raises(LiteSikeError, match=f"expected Fp, not {type(divisor).__name__}"):
            x / divisor


def test_a_chart_needs_its_folder(tmp_path):
    @F.kernel
    def square(x: Fp) -> Fp:
        return x * x

    with pytest.raises(LiteSikeError, match="cannot write .*chart.svg: its folder does not exist"):
        square.chart(tmp_path / "absent" / "chart.svg")


def test_a_target_takes_a_prime_as_an_int():
    assert Target(fit=F.p).device.hardware == Target(fit="2^127-1").device.hardware


@pytest.mark.parametrize("wrong", [{"fit": ""}, {"fit": 7.0}, {"board": ""}, {"port": 1}])
def test_a_target_refuses_what_is_no_name(wrong):
    with pytest.raises(LiteSikeError, match="cannot be"):
        Target(**wrong)
