import io
import sys
import threading
from dataclasses import dataclass, replace

import pytest
from hypothesis import HealthCheck, settings
from support.groups import GROUPS, group_of
from support.oracle import Oracle
from support.soc import PROGRAMS, SMALL_RAM

from litesike.cli.main import main
from litesike.drivers.device import Device
from litesike.sim import simulator
from litesike.soc import builds
from litesike.toolchain import cache

# Hypothesis looks inside every module, and this one of LiteX's answers with a two-second deprecation notice.
sys.modules.pop("litex.soc.interconnect.stream_sim", None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the long sweeps")
    parser.addoption("--group", choices=list(GROUPS), help="run only this group of the long sweeps")
    parser.addoption("--litex", metavar="FOLDER", help="checkouts of another LiteX, for tests/embed")


def pytest_collection_modifyitems(config, items):
    group, slow = config.getoption("--group"), [item for item in items if item.get_closest_marker("slow")]
    wanted = group or config.getoption("--slow")
    for item in slow:
        if not group_of(item.nodeid):
            raise pytest.UsageError(f"{item.nodeid} is slow, and tests/support/groups.py has no group for it")
        item.add_marker(pytest.mark.timeout(6 * 3600) if wanted else pytest.mark.skip("needs --slow"))
    if group:
        chosen = {item for item in slow if group_of(item.nodeid) == group}
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = [item for item in items if item in chosen]


@pytest.fixture(scope="session")
def build():
    return builds.select()


@pytest.fixture(scope="session")
def sim_argv(build):
    """The default build's simulator, running the console."""
    return simulator(build)


@pytest.fixture(scope="session")
def bare_build(build):
    return replace(build, ram_bytes=SMALL_RAM)


@pytest.fixture(scope="session")
def bare_argv(bare_build):
    """The SoC without its engine, running programs/runtime.c."""
    return simulator(bare_build, program=[PROGRAMS / "runtime.c"], with_engine=False)


@pytest.fixture(scope="session")
def oracle_server():
    with cache.scratch() as folder, Oracle(folder / "socket") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def native(oracle_server, monkeypatch):
    """The native console, which also takes the simulator's place in the driver and the command line."""
    oracle_server.restore()
    real = Device.command

    def command(self, wanted, *more):
        if self.software:
            return real(self, wanted, *more)
        oracle_server.asked_for.append(wanted(self.hardware))  # which compiles nothing, but may refuse
        return oracle_server.command

    monkeypatch.setattr(Device, "command", command)
    return oracle_server


@dataclass
class Outcome:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


@pytest.fixture
def cli(capfdbinary, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        out, err = capfdbinary.readouterr()
        return Outcome(status, out, err.decode())

    return run
