"""What `core` and the two calls write, and what they refuse."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from litex.build.generic_platform import GenericPlatform
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore

from litesike.embed import add_engine, write_driver
from litesike.errors import LiteSikeError
from litesike.toolchain import install, tools

HERE = Path(__file__).parent
IVERILOG = tools.Tool("iverilog", ("iverilog",))
SMALL = "--board arty-a7-35 --fit 2^61-1 --no-primitives"
KERNELS = """from litesike.api import Fp, Prime
F = Prime({})
@F.kernel
def twice(x: Fp) -> Fp:
    return x + x
"""
USER = """
#include "kernels.h"
#include "litesike.h"
#include "sike.h"
#include "sike_prepared.h"
#include "sike_sizes.h"
#include "sponge.h"
uint32_t litesike_read(uint32_t offset) { return offset; }
void litesike_write(uint32_t offset, uint32_t word) { (void)offset, (void)word; }
uint32_t litesike_share(const void *data, size_t bytes) { return data != NULL && bytes != 0; }
void litesike_invalidate(void *data, size_t bytes) { (void)data, (void)bytes; }
int main(int count, char **words) {
    if (count > 1 && words[1] && prepared_make(sike_sets, WALK_KEYGEN, WALK_CHECK)) {
        field_open();
        kernel_twice(ON(0), FIELD_WORKSPACE(fp), FIELD_WORKSPACE(fp));
    }
    return SIKE_LIST_WORDS == 1024 && field_prime[0] == 431 ? sike_sets->ss_bytes : 0;
}
"""


def core(cli, options):
    outcome = cli(f"core {options} --folder core")
    assert outcome.status == 0, outcome.err
    return Path("core").absolute()


def test_the_files_agree_with_the_verilog_which_has_no_primitive(cli):
    Path("mine.py").write_text(KERNELS.format(431))
    folder = core(cli, "--fit 2^61-1 --kernels mine.py")
    verilog = (folder / "litesike_core.v").read_text()
    tools.run(tools.VERILATOR, "--lint-only", folder / "litesike_core.v")  # which finds any missing module
    assert "$readmem" not in verilog and not list(folder.glob("bench/*.v"))
    declared = re.findall(r"^ +(in|out)put +\w+ +(?:\[(\d+):0\])? *(\w+),?$", verilog, re.M)
    listed = re.findall(r"^\| `(\w+)` \| (\w+) \| (\d+)", (folder / "ports.md").read_text(), re.M)
    assert {(name, way, str(int(top or 0) + 1)) for way, top, name in declared} == set(listed) != set()
    for path in folder.glob("constraints/*"):
        assert set(" ".join(re.findall(r"get_ports \{?([\w ]+)", path.read_text())).split()) == {
            "clk",
            "engine_clk",
        }
    named = re.findall(r"files: \[(.+)\]", (folder / "litesike_core.core").read_text())
    assert named and all((folder / name).is_file() for name in ", ".join(named).split(", "))
    assert "kernel_twice" in (folder / "driver/mine.h").read_text()


def test_a_users_c_builds_with_the_driver_by_the_documented_names(tmp_path):
    soc = SoCCore(GenericPlatform("", []), 1e6, cpu_type=None, with_uart=False)
    add_engine(soc, "arty-a7-35", "SIKEp434", origin=0x9000_0000)
    for name, p in (("kernels", 431), ("walk", 2**127 - 1)):  # names that SIKE's own files have too
        (tmp_path / f"{name}.py").write_text(KERNELS.format(p))
    kernels = sorted(tmp_path.glob("*.py"))
    sources = write_driver(soc, tmp_path / "driver", kernels=kernels, scheme=True, list_bytes=4096)
    (tmp_path / "main.c").write_text(USER)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-Idriver"]
    tools.run(tools.CC, *flags, "main.c", *sources, "-o", "main", cwd=tmp_path)
    assert subprocess.run(tmp_path / "main").returncode == 16


@pytest.mark.slow
@pytest.mark.parametrize("bus", ["axi-lite", "axi"])
def test_axi_against_cocotbext_axi(cli, monkeypatch, bus):
    from cocotb_tools.runner import get_results, get_runner

    folder = core(cli, f"{SMALL} --bus {bus}")
    sources = [HERE / "axi_host.c", *folder.glob("driver/*.c")]
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-I{folder / 'driver'}"]
    tools.run(tools.CC, *flags, *sources, "-o", folder / "driver.so")
    tools.find(IVERILOG)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{install.launchers()}")
    monkeypatch.syspath_prepend(HERE)
    runner = get_runner("icarus")
    runner.build(sources=[folder / "litesike_core.v"], hdl_toplevel="litesike_core", timescale=("1ns", "1ps"))
    settings = {"DRIVER": str(folder / "driver.so"), "COCOTB_LOG_LEVEL": "WARNING"}
    assert get_results(runner.test("axi_host", "litesike_core", extra_env=settings)) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "script", "cell"),
    [
        (f"{SMALL} --bus axi", "synth_xilinx", "DSP48E1"),
        ("--board ulx3s-85 --fit SIKEp434", "synth_ecp5", "MULT18X18D"),
    ],
)
def test_it_synthesises(cli, options, script, cell):
    folder = core(cli, options)
    steps = f"read_verilog litesike_core.v; {script} -top litesike_core; check -assert; tee -o cells stat"
    tools.run(tools.YOSYS, "-q", "-p", steps, cwd=folder)
    wanted = re.search(r"\| (\d+), ", (folder / "README.md").read_text())[1]
    assert re.search(rf"{cell} +{wanted}\n", (folder / "cells").read_text())


@pytest.mark.parametrize("engine_first", [False, True])
def test_a_cpu_with_its_own_port_to_sdram_is_refused(tmp_path, engine_first):
    soc = SoCCore(GenericPlatform("", []), 1e6, cpu_type="vexriscv_smp", with_uart=False, cpu_reset_address=0)
    checks = [lambda: add_engine(soc)]
    if engine_first:
        checks = [add_engine(soc, "ulx3s-85", 2**61 - 1).finalize, lambda: write_driver(soc, tmp_path)]
    # What add_sdram does to such a CPU, without LiteDRAM.
    soc.bus.add_region("main_ram", SoCRegion(0x4000_0000, 1 << 20))
    soc.cpu.memory_buses.append(object())
    for check in checks:
        with pytest.raises(LiteSikeError, match="different memory.*--with-coherent-dma"):
            check()


def test_a_cache_that_litex_cannot_flush_is_refused_unless_vouched_for(monkeypatch):
    soc = SoCCore(GenericPlatform("", []), 1e6, cpu_type="vexriscv", with_uart=False, cpu_reset_address=0)
    monkeypatch.setattr(soc.cpu, "name", "cva6")
    with pytest.raises(LiteSikeError, match="different memory.*trust_flush"):
        add_engine(soc)
    assert add_engine(soc, "ulx3s-85", 2**61 - 1, trust_flush=True) is soc.litesike


def test_mistakes_in_a_litex_soc(tmp_path):
    def soc(**options):
        return SoCCore(GenericPlatform("", []), 1e6, cpu_type=None, with_uart=False, **options)

    with pytest.raises(LiteSikeError, match="raise bus_timeout"):
        add_engine(soc(bus_timeout=100))
    with pytest.raises(LiteSikeError, match="call add_engine first"):
        write_driver(ours := soc(), tmp_path)
    add_engine(ours, "ulx3s-85", 2**61 - 1, origin=0x9000_0000)
    with pytest.raises(LiteSikeError, match="has an engine already"):
        add_engine(ours)
    for name, p in (("engine", 431), ("long", 2**521 - 1)):
        (tmp_path / f"{name}.py").write_text(KERNELS.format(p))
    for options, cause in (
        ({"scheme": True}, "has no SIKE set"),
        ({"list_bytes": -1}, "list_bytes is a number of bytes"),
        ({"kernels": tmp_path / "engine.py"}, "has engine.h already"),
        ({"kernels": [tmp_path / "long.py"]}, "does not fit"),
        ({"kernels": [tmp_path / "absent.py"]}, "No such file"),
    ):
        with pytest.raises(LiteSikeError, match=cause):
            write_driver(ours, tmp_path / "driver", **options)
    assert not (tmp_path / "driver").exists()
