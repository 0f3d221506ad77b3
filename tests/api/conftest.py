"""The console is slow in simulation, so most compiled kernels run on the instruction set's own model."""

import pytest

from litesike.api.gateware import Gateware
from litesike.api.model import MachineLoader, Model
from litesike.drivers import Target
from litesike.drivers.loading import Loader
from litesike.kernels.ir.modulus import Modulus


class StrictLoader(MachineLoader):
    """Counts its loads, and takes a slot that overflows for an error."""

    def __init__(self, modulus):
        self.bits, self.loads = modulus.integer_bits, 0

    def load(self, shape, modulus, words):
        def wrapped(value):
            assert abs(value) < 2**self.bits
            return value

        super().load(shape, modulus, words)
        self.machine.wrapped = wrapped
        self.loads += 1


@pytest.fixture(scope="session")
def engine():
    """Gives an engine for a prime, until it is asked for another. All share one simulator a board."""
    consoles = {}

    def engine(prime, board=None, simulated=False):
        modulus = Modulus(prime._residues, Target(board).build.shape)
        if not simulated:
            model = Model(modulus)
            model._loader = StrictLoader(modulus)
            return model
        if board not in consoles:
            consoles[board] = Target(board).connect()
        return Gateware(modulus, Loader(consoles[board]))

    yield engine
    for console in consoles.values():
        console.close()


@pytest.fixture
def run(engine):
    """Gives a compiled kernel's value, which must be its formula's; if simulated, in the model's cycles."""
    kernels = {}

    def run(prime, formula, *operands, board=None, simulated=False, times=1, **named):
        kernel = kernels.setdefault((prime, formula), prime.kernel(formula))
        result = engine(prime, board, simulated).call(kernel, *operands, times=times, **named)
        assert result.value == kernel._result(kernel._evaluate(kernel._inputs(operands, named, None), times))
        assert not simulated or result == prime.model(board).call(kernel, *operands, times=times, **named)
        return result.value

    return run
