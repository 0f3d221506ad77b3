"""Reading a user's prime, and the build that `--fit` gives it."""

import random
from dataclasses import replace

import pytest
from Crypto.Util.number import getPrime

from litesike.cli.main import main
from litesike.drivers import CommandError, LiteSikeError, Target
from litesike.drivers.loading import Call, Loader
from litesike.gateware.fp_alu import isa
from litesike.kernels.primes import parse_prime, scaled
from litesike.kernels.routine import SET_MODULUS
from litesike.schemes.sike.on_engine import usual_sets
from litesike.soc.boards import BOARDS
from litesike.soc.builds import require_fit, select

SQISIGN = "5*2^248-1"


@pytest.mark.parametrize(
    "text, value",
    [
        ("65537", 65537),
        ("0X1_0001", 65537),
        (SQISIGN, 5 * 2**248 - 1),
        (" 27·2^500 − 1", 27 * 2**500 - 1),
        ("-19+2**(256-1)", 2**255 - 19),
        ("2^2^3+1", 257),
    ],
)
def test_a_prime_is_read(text, value):
    assert parse_prime(text) == value


@pytest.mark.parametrize(
    "cause, texts",
    [
        ("composite", ["561", "2^255-17", "3215031751", "(2^127-1)^2", "4"]),
        ("not an odd prime", ["2", "1", "0", "-7", "1^(2^4000)"]),
        ("too large", ["9^9^9^9", "2^(2^4000)", "(2^4000)*(2^4000)", "7" * 10**6, "3^4000"]),
        ("not an integer", ["", "7.0", "1e3", "2^-1", "7/1", "5*", "0x", "2(3)", "7 7", "()", "len('abc')"]),
        ("too large|not an", ["(" * 900 + "7" + ")" * 900, "-" * 1999 + "7"]),
    ],
)
def test_anything_else_is_refused(cause, texts):
    for text in texts:
        with pytest.raises(LiteSikeError, match=cause):
            parse_prime(text)


@pytest.mark.parametrize("board", BOARDS)
def test_a_fitted_build_takes_its_prime_and_its_sets(board):
    rng = random.Random(7)
    for p in (3, 2**521 - 1, 2**255 - 19, *(getPrime(bits, rng.randbytes) for bits in (64, 511, 800))):
        build = select(board, str(p))
        modulus = scaled(p, build.shape.z)
        assert modulus % p == 0 and build.shape.takes(modulus) and build.shape.dsps <= build.board.dsps
        assert all(build.shape.takes(params.p) for params in usual_sets(build))


def test_fitting_gains_speed_and_a_set_is_known_by_its_prime():
    p = parse_prime(SQISIGN)
    fit, usual = (select("arty-a7-35", fit).shape for fit in (SQISIGN, None))
    assert scaled(p, fit.z) == p and fit.steps(p) / fit.lanes < usual.steps(p) / usual.lanes / 2
    assert select(fit="2^216*3^137-1") == select(fit="SIKEp434")
    assert select(fit="2^255-19").name != select(fit="2^255-31").name


def test_a_prime_that_does_not_fit_is_told_its_build(monkeypatch):
    require_fit(2**521 - 1, select())
    with pytest.raises(LiteSikeError, match="scaled to .* --board arty-a7-100, without --fit"):
        require_fit(2**255 - 19, select(fit="SIKEp434"))
    long = 2**768 - 825
    with pytest.raises(LiteSikeError, match=f"--board arty-a7-35 --fit {long:#x}$"):
        require_fit(long, select("arty-a7-35"))
    assert select("arty-a7-35", hex(long)).takes(long)
    with pytest.raises(LiteSikeError, match="no build for any of the boards"):
        select(fit="2^3217-1")
    monkeypatch.setitem(BOARDS, "tiny", replace(BOARDS["basys3"], name="tiny", dsp_share=0.05))
    with pytest.raises(LiteSikeError, match="fits the tiny; it needs the build --board arty-a7-35,"):
        select("tiny", SQISIGN)


@pytest.mark.parametrize(
    "command, cause",
    [
        *((line, "needs the build --fit SIKEp434") for line in ("demo", "keygen", "bench --set p434")),
        *((line, "no SIKE set") for line in ("bench", "schedule")),
    ],
)
def test_a_command_that_needs_a_set_says_that_there_is_none(command, cause, capsys, monkeypatch):
    monkeypatch.setattr("litesike.sim.launch.command", lambda *_, **__: pytest.fail("it builds a SoC first"))
    assert main([*command.split(), "--fit", SQISIGN]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_a_build_without_a_set_runs_in_the_simulator():
    p, rng = parse_prime(SQISIGN), random.Random(1)
    target = Target("arty-a7-35", SQISIGN)
    operands = {name: isa.OPERAND.pack(base=isa.Base.ARGUMENT + i) for i, name in enumerate("dab")}
    words = [*SET_MODULUS, isa.INSTRUCTION.pack(op=isa.Op.MUL.code, **operands)]
    with target.connect() as console:
        assert console.sets == [] and "set" not in console.info
        assert target.device.behind(console) == target.device.hardware
        with pytest.raises(LiteSikeError, match=r"not that of --fit 2\^255-19"):
            Target(fit="2^255-19").device.behind(console)
        for line in ("keygen", "use p434", "pk = 00", "selftest"):
            with pytest.raises(CommandError, match="unknown command"):
                console.request(line)
        loader = Loader(console)
        loader.load(loader.shape, p, words)
        values = [rng.randrange(-8 * p, 8 * p) for _ in range(30)]
        loader.write(10, values)
        loader.run([Call(2, 2, [10, 10, 10], repeats=len(values), stride=1, strided=0b111)])
        squares = loader.read(10, len(values))
        assert [s * loader.shape.radix(p) % p for s in squares] == [v * v % p for v in values]
