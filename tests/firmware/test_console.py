"""The console's contract, on the firmware's own C under the address and undefined-behaviour sanitisers."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import nist, oracle
from support.transcript import talk, upper

from litesike.schemes.sike.params import ROUND3, SETS

P434, P751 = SETS["SIKEp434"], SETS["SIKEp751"]
PK, OTHER_PK = (random.Random(seed).randbytes(P434.public_key_bytes) for seed in (1, 2))
SEED = f"seed = {upper(nist.seed(0))}"
LIMIT = 4096


def expected(field):
    return upper(nist.record(P434).results[field])


def test_a_seeded_exchange_prints_exactly_the_contracted_values(native):
    assert talk(native, SEED, "keygen", "show sk", "encaps", "decaps", "validate") == [
        {},
        {"pk": expected("pk"), "cycles": "300000"},
        {"sk": expected("sk")},
        {"ct": expected("ct"), "ss": expected("ss"), "cycles": "500000"},
        {"ss": expected("ss"), "cycles": "560000"},
        {"valid": "yes", "cycles": "1"},
    ]


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n", b"\r\0"])
def test_a_pasted_record_is_ready_to_decapsulate(native, end):
    pasted = ("\ufeff" + nist.response(P434, 1)).splitlines()
    *settings_, last = talk(native, *pasted, "decaps", end=end)
    assert settings_ == [{}] * 6
    assert last["ss"] == expected("ss")


def test_blank_lines_and_comments_get_no_answer(native):
    assert talk(native, "", " \t ", "# wipe", "  # é \0", "#" + "x" * 2 * LIMIT) == []


def test_sk_sets_pk_but_pk_leaves_sk(native):
    replies = talk(native, f"sk = {expected('sk')}", "show pk", f"pk = {PK.hex()}", "show sk")
    assert replies == [{}, {"pk": expected("pk")}, {}, {"sk": expected("sk")}]


def test_count_and_ss_change_nothing(native):
    assert talk(native, f"pk = {PK.hex()}", "count = 17", "ss = 00", "show pk")[1:] == [
        {},
        {},
        {"pk": upper(PK)},
    ]


@pytest.mark.parametrize("name", ["SIKEp751", "sikep751", "p751", "P751", "SikeP751  "])
def test_set_names(native, name):
    assert talk(native, f"USE {name}", "info")[1]["set"] == "SIKEp751"


def test_use_clears_the_keys_and_leaves_the_generator(native):
    replies = talk(native, SEED, f"pk = {PK.hex()}", "use p434", "show pk", "keygen")
    assert replies[3].startswith("no pk")
    assert replies[4]["pk"] == expected("pk")


@pytest.mark.parametrize("line", ["wipe", "seed random"])
def test_a_seed_does_not_linger(native, line):
    before, _, seeded, _, after, keys = talk(native, "info", SEED, "info", line, "info", "keygen")
    assert [reply["random"] for reply in (before, seeded, after)] == ["entropy", "seeded", "entropy"]
    assert native.calls.count("entropy") == 2
    assert keys["pk"] != expected("pk")


def test_wipe_forgets_every_value(native):
    replies = talk(native, SEED, "keygen", "encaps", "wipe", "show pk", "show sk", "show ct")
    assert [reply[:5] for reply in replies[4:]] == ["no pk", "no sk", "no ct"]


def test_the_generator_agrees_with_a_textbook_aes(native):
    """On many seeds, so on every S-box entry; the last seed makes the counter carry through all its bytes."""
    drawn = []
    native.functions["keygen"] = lambda params, s, scalar: drawn.append((s, scalar)) or bytes(564 + 644)
    unmixed = nist.Generator(bytes(48))
    seeds = [random.Random(i).randbytes(48) for i in range(10)]
    seeds.append(bytes(32) + (unmixed.counter ^ (2**128 - 1)).to_bytes(16, "big"))
    talk(native, "use p751", *(line for seed in seeds for line in (f"seed = {seed.hex()}", "keygen")))
    assert drawn == [(g.draw(32), g.draw(P751.scalar3_bytes)) for g in map(nist.Generator, seeds)]


BAD_LINES = {
    "launch": "unknown command 'launch'; try help",
    "keygen now": "expected 'keygen'",
    "use": "expected 'use SET'",
    "use p434 p503": "expected 'use SET'",
    "use p999": "no set 'p999' in this build, which has SIKEp434 SIKEp503 SIKEp610 SIKEp751",
    "show ss": "expected 'show pk|sk|ct'",
    "trigger run": "no trigger 'run'; choose from off walk",
    "echo maybe": "expected 'echo on|off'",
    "seed": "expected 'seed = HEX' or 'seed random'",
    "seed fixed": "expected 'seed = HEX' or 'seed random'",
    "seed = 00": "seed has 1 bytes, expected 48",
    "pk 00": "expected 'pk = HEX'",
    "pk =": "pk has 0 bytes, expected 330 for SIKEp434",
    "pk = " + "0" * 659: "pk has 329.5 bytes, expected 330 for SIKEp434",
    "pk = " + "00" * 378: "pk has 378 bytes, expected 330 for SIKEp434; that suits the pk of SIKEp503",
    "pk = " + "00" * 346: "pk has 346 bytes, expected 330 for SIKEp434; that suits the ct of SIKEp434",
    "pk = " + "00" * 2000: "pk has 2000 bytes, expected 330 for SIKEp434",
    "pk = 12:3g" + "0" * 656: "bad hex digit 'g' at position 4 of pk (column 10)",
    "pk = 10x" + "0" * 658: "bad hex digit 'x' at position 3 of pk (column 8)",
    "pk = " + "0" * 660 + "!": "bad hex digit '!' at position 661 of pk (column 666)",
    "pk = " + "0" * 660 + "\0": "binary or non-ASCII input at column 666",
    "wipe\u00a0": "binary or non-ASCII input at column 5",
    "wipe".ljust(LIMIT + 1): "line too long: the limit is 4096 characters",
    "wipe".ljust(2000) + "\b" * 1500: "backspace reaches only 1024 characters",
    "decaps": "no sk yet: run keygen, or enter sk = HEX",
    "validate": "no ct yet: run encaps, or enter ct = HEX",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=lambda line: BAD_LINES[line][:30])
def test_a_bad_line_names_its_cause_and_changes_nothing(native, line):
    replies = talk(native, SEED, f"pk = {PK.hex()}", line, "show pk", "keygen")
    assert replies[2:4] == [BAD_LINES[line], {"pk": upper(PK)}]
    assert replies[4]["pk"] == expected("pk")


def test_encaps_without_a_key_draws_nothing(native):
    _, refusal, keys = talk(native, SEED, "encaps", "keygen")
    assert refusal.startswith("no pk yet") and keys["pk"] == expected("pk")


def test_the_longest_line_and_the_longest_key_fit(native):
    sk = nist.record(P751).results["sk"]
    line = ("sk = " + ", ".join(f"0x{byte:02x}" for byte in sk)).ljust(LIMIT)
    assert talk(native, "use p751", line, "show sk")[1:] == [{}, {"sk": upper(sk)}]


def test_every_character_is_a_digit_a_separator_or_an_error(native):
    characters = [chr(code) for code in range(0x20, 0x7F)]
    replies = talk(native, *(f"seed = {'1' * 95}{c}" for c in characters))
    for c, reply in zip(characters, replies, strict=True):
        kind = "{}" if c in "0123456789abcdefABCDEF" else "seed has 47.5" if c in " :," else "bad hex digit"
        assert str(reply).startswith(kind), c


@pytest.mark.parametrize("at", [0, 3, 300, 665])
def test_an_overrun_is_reported_and_its_line_is_not_used(native, at):
    first = f"pk = {PK.hex()}"
    replies = talk(native, first, f"pk = {OTHER_PK.hex()}", "show pk", overrun_at=len(first) + 1 + at)
    assert replies[1].startswith("input overrun")
    assert replies[-1] == {"pk": upper(OTHER_PK if at == 0 else PK)}


def test_an_overrun_in_a_comment_is_reported(native):
    assert talk(native, "# note", overrun_at=6)[0].startswith("input overrun")


@pytest.mark.parametrize(
    ("function", "line"),
    [(name, name) for name in ("keygen", "encaps", "decaps", "validate")]
    + [("entropy", "keygen"), ("entropy", "encaps"), ("encaps", "bench"), ("keygen", "selftest")],
)
def test_a_fault_is_reported_and_the_values_stand(native, function, line):
    native.fail(function, "it broke")
    values = {field: expected(field) for field in ("sk", "ct")}
    assignments = [f"{field} = {value}" for field, value in values.items()]
    _, _, fault, sk, ct = talk(native, *assignments, line, "show sk", "show ct")
    assert (fault, sk | ct) == ("it broke", values)


@pytest.mark.parametrize("count", [0, 9, 10, 2**32 - 1, 2**32, 10**19, 2**64 - 1])
def test_cycles_print_in_full(native, count):
    native.functions["cycles"] = lambda: count.to_bytes(8, "little")
    assert talk(native, SEED, "keygen")[1]["cycles"] == str(count)


def test_selftest_and_bench_leave_the_user_alone_and_need_no_entropy(native):
    native.fail("entropy", "no source")
    replies = talk(native, SEED, f"pk = {PK.hex()}", "selftest", "bench", "show pk", "keygen")
    assert replies[2] == dict.fromkeys(["keccak", "drbg", *(s.name for s in ROUND3)], "pass")
    assert replies[3] == {name: str(count) for name, count in oracle.CYCLES.items() if name != "validate"}
    assert replies[4] == {"pk": upper(PK)}
    assert replies[5]["pk"] == expected("pk")


@pytest.mark.parametrize(
    ("function", "line", "cause"),
    [
        ("shake256", "selftest", "keccak gave a wrong answer"),
        ("decaps", "selftest", "SIKEp434: the secrets of encaps and decaps differ"),
        ("decaps_unvalidated", "bench", "SIKEp434: the secrets of encaps and decaps_unvalidated differ"),
    ],
)
def test_selftest_and_bench_catch_a_wrong_result(native, function, line, cause):
    native.corrupt(function)
    assert talk(native, line) == [cause]


def test_selftest_catches_a_kem_that_agrees_with_itself_but_not_with_nist(native):
    native.corrupt(
        "keygen", at=P434.public_key_bytes
    )  # the first byte of s, which an honest exchange ignores
    assert talk(native, "selftest") == ["SIKEp434 gave a wrong answer"]


def test_only_bench_skips_validation(native):
    talk(native, SEED, "keygen", "encaps", "decaps", "selftest")
    assert "decaps" in native.calls and "decaps_unvalidated" not in native.calls


def test_a_person_gets_a_banner_a_prompt_echo_and_editing(native):
    banner, *screen = native.run(b"ping\x1b[A ac\x7fb\r\nwipe\x03\x08\x1bOP\recho off\r").split(b"sike> ")
    assert b"SIKE was broken" in banner
    assert screen == [b"ping ac\b \bb\r\nping = ab\r\nok\r\n", b"wipe\r\n", b"\r\n", b"echo off\r\nok\r\n"]


def test_help_and_the_reference_cover_every_line(native):
    listed = re.findall(
        r"^# (\w+ .*?)  ", native.run(b"help\n").decode().partition("help\r\n")[2], re.MULTILINE
    )
    reference = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    assert len(listed) >= 16
    assert [line for line in listed if f"`{line.split()[0]}" not in reference] == []


@st.composite
def spellings(draw):
    """A public key, and one way of typing it."""
    rng = draw(st.randoms(use_true_random=True))
    value = rng.randbytes(P434.public_key_bytes)
    group, separator = (
        draw(st.sampled_from([1, 2, 4, 330])),
        draw(st.sampled_from(["", " ", ":", ", ", "\t"])),
    )
    prefix, typos = draw(st.sampled_from(["", "0x", "0X"])), draw(st.sampled_from([0, 0.02]))
    digits = separator.join(prefix + value[at : at + group].hex() for at in range(0, len(value), group))
    line = draw(st.sampled_from(["pk=", " PK = ", "pk\t=  "])) + digits
    keys = (
        rng.choice([c, c.upper()]) + (rng.choice(["z\b", "##\x7f\x7f"]) * (rng.random() < typos))
        for c in line
    )
    return value, "".join(keys)


@settings(max_examples=40)
@given(st.lists(spellings(), min_size=1, max_size=4))
def test_any_spelling_gives_the_same_bytes(native, cases):
    replies = talk(native, *(line for _, typed in cases for line in (typed, "show pk")))
    assert replies == [reply for value, _ in cases for reply in ({}, {"pk": upper(value)})]


FRAGMENTS = [
    b"pk",
    b"sk",
    b"ct",
    b"seed",
    b"show",
    b"use",
    b"=",
    b" ",
    b"0x",
    b"%s%n",
    b"AB" * 300,
    b" " * 1000,
]
NOISE = st.lists(st.binary(max_size=20) | st.sampled_from([*FRAGMENTS, b"\b" * 600, b"\x1b["]), max_size=12)


@settings(max_examples=100)
@given(st.lists(NOISE.map(b"".join), max_size=10))
def test_noise_gets_one_error_a_line_and_the_next_command_works(native, noise):
    lines = [re.sub(rb"[\r\n]", b"", line) + b"\xff" for line in noise]
    lines = [line for line in lines if b"#" not in line]
    _, *errors, shown = talk(native, f"pk = {PK.hex()}", *lines, "show pk")
    assert [type(error) for error in errors] == [str] * len(lines)
    assert shown == {"pk": upper(PK)}


@settings(max_examples=60)
@given(NOISE.map(b"".join))
def test_no_keystrokes_wedge_a_terminal(native, noise):
    assert native.run(noise + b"\recho on\rping back\r").endswith(b"ping = back\r\nok\r\nsike> ")
