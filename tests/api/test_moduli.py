"""Several primes in one program, a modulus at run time, and long moduli."""

import random
import re

import pytest
from Crypto.Hash import SHA256
from Crypto.PublicKey import ECC
from Crypto.Signature import DSS
from Crypto.Util.number import getPrime
from support.cases import slow
from support.pages import blocks, shell
from support.soc import PROGRAMS, audit, differences

from litesike.api import Fp, Integer, LiteSikeError, Prime, for_bits
from litesike.bench import figures
from litesike.bench.figures import workbench
from litesike.drivers import CommandError, Target
from litesike.kernels.library import read_library
from litesike.soc.builds import select

MODULI = PROGRAMS / "own" / "moduli"
BACKENDS = ["engine", "portable"]
N, P = (field.p for field in read_library(workbench.ECDSA / "p256.py").fields)


@pytest.fixture(scope="module", params=[*BACKENDS, slow("arty-a7-35"), slow("ulx3s-85")])
def console(request):
    where = {"backend" if request.param in BACKENDS else "board": request.param}
    with Target(firmware=MODULI, **where).connect() as opened:
        yield opened


def operate(modulus, a, b, exponent, count):
    parts = zip((modulus, a, b, exponent), (4, 4, 4, 8), strict=True)
    return "operate = " + "".join(n.to_bytes(size * count, "little").hex() for n, size in parts)


def check(console, modulus, a, b, exponent, count):
    reply = console.request(operate(modulus, a, b, exponent, count))
    expected = {
        "power": pow(a, exponent % 2 ** (64 * count - 3), modulus),
        "product": a * b % modulus,
        "difference": (a - b) % modulus,
        "sum": ((a << 100) + b) % modulus,
    }
    assert {name: int.from_bytes(reply.data(name, 4 * count), "little") for name in expected} == expected


@pytest.mark.parametrize("bits", [1, 2, 32, 33, 217, 535])
def test_any_odd_modulus_has_sums_products_and_powers(console, bits):
    rng, count = random.Random(bits), -(-bits // 32)
    some, top = rng.getrandbits(bits) | 1 << bits - 1 | 1, 2 ** (32 * count) - 1
    check(console, some, rng.randrange(top), rng.randrange(top), rng.getrandbits(64 * count), count)
    check(console, 2**bits - 1, top, 2**bits - 1, 0, count)  # its own multiple, and a result of zero
    check(console, 2 ** (bits - 1) | 1, 0, top, 3, count)  # the largest multiple


def test_a_modulus_may_have_zero_words_on_top(console):
    check(console, 35, 2**511 + 5, 2**512 - 1, 11, 16)


def test_integers_and_bits_outlast_each_switch(console):
    x = 0x1234_5678_9ABC_DEF1
    reply, tripled = console.request(f"turns = {x.to_bytes(8, 'little').hex()}"), 3 * x % (2**61 - 1)
    fifth = (tripled**5 + 77) % (2**255 - 19)
    assert (reply.data("rest", 4)[0], reply.data("fifth", 32)) == (
        x % 2**32 % 15,
        fifth.to_bytes(32, "little"),
    )
    assert (reply["odd"], reply["canonical"]) == ("1", str(int(fifth % 2**64 < 2**61 - 1)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (operate(14, 1, 1, 1, 1), "not odd"),
        (operate(2**2048 + 1, 1, 1, 1, 65), "longer than the (535|2048) bits"),
        ("blunder load", r"field_open\(\) must come first"),
        ("blunder call", r"field_open\(\) must come first"),
        ("blunder other", "its field was not open"),
        ("blunder number", "names no field"),
        ("blunder unset", r"modular_set\(\) must come first"),
    ],
    ids=lambda text: text[:13],
)
def test_a_mistake_is_named(console, line, cause):
    with pytest.raises(CommandError, match=cause):
        console.request(line)
    check(console, 21, 5, 8, 13, 1)


def test_only_lengths_decide_what_the_soc_does():
    rng = random.Random(1)
    moduli = [2**200 - 1, 2**199 + 1, rng.getrandbits(199) | 2**199 | 1]
    cases = zip(
        moduli, (0, 2**224 - 1, rng.getrandbits(224)), (0, 2**448 - 1, rng.getrandbits(448)), strict=True
    )
    script = "".join(f"{operate(modulus, a, a, exponent, 7)}\n" for modulus, a, exponent in cases)
    _, (_, *timed), _ = audit(Target(firmware=MODULI).command(), f"{operate(3, 1, 1, 1, 1)}\n{script}")
    assert len(timed) == 3 and differences(timed) == set()


@pytest.mark.parametrize(
    ("names", "more", "cause"),
    [
        ("A, WORDS", "", "cannot be called WORDS"),
        ("A, B", "A.define(n=1); B.define(n=2)", "both put n"),
        ("A, B", "B.kernel(f)", "a name of its own"),
    ],
)
def test_names_that_clash_are_refused(tmp_path, names, more, cause):
    first, second = names.split(", ")
    kernels = "".join(
        f"@{x}.kernel\ndef {f}(x: Fp) -> Fp: return x * x\n" for x, f in ((first, "f"), (second, "g"))
    )
    (tmp_path / "two.py").write_text(
        f"from litesike.api import *\n{names} = Prime(7), Prime(11)\n{kernels}{more}"
    )
    with pytest.raises(LiteSikeError, match=cause):
        select().kernels(read_library(tmp_path / "two.py"), "two")


def signed(key, message):
    hashed = SHA256.new(message)
    signature = DSS.new(key, "deterministic-rfc6979").sign(hashed)
    numbers = hashed.digest(), signature[:32], signature[32:]
    return [*map(int, key.pointQ.xy), *map(int.from_bytes, numbers)]


def forged_with_large_x():
    """A valid signature whose point has an x beyond N, made by choosing the key last."""
    r = next(r for r in range(1, 99) if pow(right_side(r + N), P // 2, P) == 1)
    point = ECC.EccPoint(r + N, pow(right_side(r + N), (P + 1) // 4, P))
    return [*map(int, (point * pow(r, -1, N)).xy), 0, r, 1]


def right_side(x):
    return (x**3 - 3 * x + 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B) % P


@pytest.mark.parametrize(
    "where", [{}, {"backend": "portable"}, slow({"fit": [P, N]})], ids=["engine", "portable", "fit"]
)
def test_ecdsa_agrees_with_pycryptodome(where):
    rng = random.Random(6979)
    keys = [
        ECC.construct(curve="P-256", d=d) for d in (1, N - 1, rng.randrange(N))
    ]  # ±G meet G's own multiples
    valid = [*(signed(key, rng.randbytes(9)) for key in keys), forged_with_large_x()]
    x, y, e, r, s = valid[2]
    wrapped = next(r for r in range(99) if pow(right_side(r), P // 2, P) == 1)  # r + N is this modulo P
    key = ECC.EccPoint(wrapped, pow(right_side(wrapped), (P + 1) // 4, P)) * pow(wrapped + P - N, -1, N)
    invalid = {
        "not a signature": [
            [x, y, e ^ 1, r, s],
            [x, P - y, e, r, s],
            [*valid[0][:2], N - r, r, s],  # the point at infinity
            [*map(int, key.xy), 0, wrapped + P - N, 1],
        ],
        "is zero": [[x, y, e, 0, s], [x, y, e, r, 0]],
        "below n": [[x, y, e, N, s], [x, y, e, r, N]],
        "below p": [[x, P, e, r, s]],
        "on the curve": [[x, y ^ 1, e, r, s], [0, 0, e, r, s]],
    }
    with Target(firmware=workbench.ECDSA, **where).connect() as console:

        def cause(numbers):
            return console.request(f"verify = {''.join(f'{n:064x}' for n in numbers)}").get("cause", "valid")

        assert [cause(numbers) for numbers in [*valid, [x, y, e, r, N - s]]] == ["valid"] * 5
        assert [
            (why, case) for why, cases in invalid.items() for case in cases if why not in cause(case)
        ] == []


def test_a_last_line_needs_no_end(tmp_path):
    line = "head -c -1 examples/ecdsa/rfc6979.txt | ./run sim --backend portable --firmware examples/ecdsa"
    assert shell(line, tmp_path).stdout.count("verdict = valid") == 2


def test_the_pages_commands(tmp_path):
    ecdsa, power, _ = blocks("moduli.md", "sh")
    recorded = figures.load()["moduli"]["ecdsa"][workbench.DEFAULT]
    counts = re.findall(r"verdict = valid\ncycles = (\d+)", shell(ecdsa, tmp_path).stdout)
    assert len(counts) == 2 and int(counts[0]) == recorded
    assert shell(power, tmp_path).stdout.startswith("power = 0x00000001\n")


@pytest.mark.slow
def test_the_recorded_times_hold_and_a_power_of_2048_bits_is_pythons():
    assert workbench.SECTIONS["moduli"]() == figures.load()["moduli"]


@pytest.mark.parametrize("runner", ["model", slow("simulator")])
def test_a_prime_of_2048_bits_takes_kernels(runner):
    rng = random.Random(2048)
    field = Prime(getPrime(2048, rng.randbytes) if runner == "simulator" else 2**2048 - 1557)

    @field.kernel
    def raised(x: Fp, exponent: Integer) -> tuple[Fp, Integer]:
        y = for_bits(exponent, 2048, lambda y, bit: y.square() * bit.select(x, 1), x.one())
        return exponent.bit(2047).select(y, 0), y.encode()

    x, exponent = rng.randrange(field.p), rng.getrandbits(2047) | 2**2047
    with getattr(field, runner)(fit_bits=2048) as engine:
        assert engine.call(raised, x, exponent).value == (pow(x, exponent, field.p),) * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [{"board": "arty-a7-35", "fit": 2**127 - 1, "shape": "slots=2048,lanes=1"}, {"fit_bits": 2048}],
    ids=str,
)
def test_every_slot_and_bit_can_be_named(options, tmp_path):
    p = 2**2048 - 1557 if "fit_bits" in options else 2**127 - 1
    for source in (PROGRAMS / "own" / "roomy").glob("*.*"):
        (tmp_path / source.name).write_text(source.read_text().replace("2**127 - 1", hex(p)))
    with Target(firmware=tmp_path, **options).start() as program:
        reply = program.request("go")
    x = list(range(count := reply.number("count")))
    for i in [*x, *x]:
        x[i] = (x[(7 * i + 1) % count] * x[(11 * i + 2) % count] + x[(13 * i + 3) % count]) % p
    for i in range(1, count):
        x[i] = (x[i - 1] * x[0] + x[0]) % p
    number = sum(i * 0x9E3779B9 % 2**32 << 32 * i for i in range(reply.number("words")))
    bits = f"{number >> 32 * reply.number('words') - 72 & 2**40 - 1:040b}"[::-1]
    assert count > Target(**options).device.hardware.shape.slots - 150
    assert [int.from_bytes(reply.data(name, 16), "little") for name in ("last", "bits")] == [
        x[-1] % 2**128,
        int(bits, 2),
    ]
