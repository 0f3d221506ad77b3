import os
from pathlib import Path

import pytest

from litesike.drivers import Target
from litesike.schemes.sqisign.params import SETS


@pytest.fixture(scope="module")
def console():
    """The SoC's C in software, where it is quick."""
    with Target(backend="portable").connect(SETS[0]) as opened:
        yield opened


@pytest.fixture
def folder():
    if not (named := os.environ.get("LITESIKE_SQISIGN_KAT")):
        pytest.skip("LITESIKE_SQISIGN_KAT names no folder of known answers")
    return Path(named).absolute()
