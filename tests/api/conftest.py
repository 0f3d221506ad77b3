"""The console is slow in simulation, so most compiled kernels run on the instruction set's own model."""

import pytest

from litesike.api import Engine
from litesike.api.model import MachineLoader
from litesike.drivers import Target
from litesike.drivers.loading import Loader
from litesike.kernels.field.fields import INDEX, setting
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
        modulus = Modulus(prime._residues, Target(board).device.hardware.shape)
        if not simulated:
            return Engine(modulus, StrictLoader(modulus))
        if board not in consoles:
            consoles[board] = Target(board).connect()
        return Engine(modulus, Loader(consoles[board]))

    yield engine
    for console in consoles.values():
        console.close()


def on_integers(kernel, operands, times):
    """The formula itself, with each output fed back as a repeated call's is."""
    signature, operands = kernel._signature, list(operands)
    for index in range(times):
        with setting(INDEX, index):
            result = kernel(*operands)
        for output, overwritten in signature.feedback.items():
            operands[overwritten] = result if signature.outputs == [signature.result] else result[output]
    return result


@pytest.fixture
def run(engine):
    """Gives a compiled kernel's value, which must be its formula's; if simulated, in the model's cycles."""
    kernels = {}

    def run(prime, formula, *operands, board=None, simulated=False, times=1):
        kernel = kernels.setdefault((prime, formula), prime.kernel(formula))
        result = engine(prime, board, simulated).call(kernel, *operands, times=times)
        assert result.value == on_integers(kernel, operands, times)
        assert not simulated or result == prime.model(board).call(kernel, *operands, times=times)
        return result.value

    return run
