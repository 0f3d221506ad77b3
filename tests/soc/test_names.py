"""The Verilog depends on the design alone."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest
from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.gen.fhdl import verilog
from litex.soc.cores.cpu import CPU
from litex.soc.integration.soc_core import SoCCore
from migen import ClockDomain, Signal

import litesike
from litesike.boards import design
from litesike.soc.builds import select
from litesike.soc.names import stable_names

BOARD = "arty-a7-35"
OTHER_PYTHONS = [f"python3.{minor}" for minor in range(11, 15) if minor != sys.version_info.minor]
DIGEST = f"""
import hashlib
from litesike.boards import design
from litesike.soc.builds import select
print(hashlib.sha256(repr(design._elaborate(select("{BOARD}"))).encode()).hexdigest())
"""


class Counter(LiteXModule):
    """With the forms whose bytecode changed after Python 3.11."""

    def __init__(self):
        low, self.high = Signal(), Signal()
        taps = [Signal() for _ in range(2)]
        self.comb += [low.eq(taps[0]), self.high.eq(taps[1] ^ low)]


class Pair(LiteXModule):
    def __init__(self):
        self.left = Counter()
        self.submodules += [Counter() for _ in range(2)]


def test_a_signal_is_named_after_its_modules_and_its_variable():
    @stable_names
    def convert():
        pair = Pair()
        pair.cd_sys = ClockDomain("sys")
        return verilog.convert(pair, {pair.cd_sys.clk, pair.cd_sys.rst}).main_source

    modules, signals = ("left", "counter", "counter1"), ("low", "high", "taps0", "taps1")
    declared = re.findall(r"^(?:wire|reg) +(\w+)", convert(), flags=re.M)
    assert set(declared) == {f"pair_{module}_{signal}" for module in modules for signal in signals}


@pytest.fixture(scope="module")
def digest():
    """Elaborated deep in pytest's stack, after other signals and a SoC whose CPU reserves an interrupt."""
    Pair()
    with patch.dict(CPU.interrupts):
        SoCCore(GenericPlatform("", []), 1e6, cpu_type="vexriscv_smp", with_uart=False, cpu_reset_address=0)
        return hashlib.sha256(repr(design._elaborate(select(BOARD))).encode()).hexdigest()


@pytest.mark.parametrize("python", ["this", *OTHER_PYTHONS])
def test_a_build_is_the_same_bytes_whoever_asks(python, digest, tmp_path):
    program = sys.executable if python == "this" else shutil.which(python)
    if not program or subprocess.run([program, "-c", ""], capture_output=True).returncode:
        pytest.skip(f"{python} is not installed")
    (tmp_path / "litesike").symlink_to(litesike.__path__[0])
    packages = [path for path in sys.path if path.endswith("site-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *packages])}
    assert subprocess.check_output([program, "-c", DIGEST], env=environment, text=True).strip() == digest
