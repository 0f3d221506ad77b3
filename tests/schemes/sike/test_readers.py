"""Known-answer files and key files, as other programs and people leave them."""

import base64
import codecs
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import nist

from litesike.drivers import LiteSikeError, text
from litesike.schemes.sike import fields, kat
from litesike.schemes.sike.params import SETS

P434 = SETS["SIKEp434"]
LENGTHS = [params.public_key_bytes for params in SETS.values()]
KEY = nist.record(P434).results["pk"]

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
REWRITES = {
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "lower case": str.lower,
    "upper case": str.upper,
    "no title": lambda t: t[t.lower().index("count") :],
    "plain title": lambda t: t.replace("# ", "Known answers for "),
    "tight": lambda t: t.replace(" = ", "="),
    "stray spaces": lambda t: t.replace("=", "\t=\u00a0").replace("\n", "  \n "),
    "blank lines": lambda t: t.replace("\n", "\n\n"),
    "no blank lines": lambda t: t.replace("\n\n", "\n").rstrip(),
    "telnet": lambda t: t.replace("\n", "\r\0"),
    "prompts": lambda t: re.sub(r"(?i)\n(?=\w+ = )", "\nsike> ", t),
    "wrapped": lambda t: re.sub(r"(\w{64})", "\\1\n", t),
}


def blank(params, title=True):
    """A response file with the right lengths."""
    results = {field: bytes(fields.length(params, field)) for field in fields.RESULTS}
    return (f"{kat.title(params)}\n" * title + str(kat.Record(0, bytes(48), results))).encode()


@settings(max_examples=150)
@given(st.lists(st.sampled_from(sorted(REWRITES)), max_size=4), st.sampled_from(ENCODINGS))
def test_a_response_file_reads_the_same_however_it_was_saved(rewrites, encoding):
    content = nist.response(P434)
    for name in rewrites:
        content = REWRITES[name](content)
    known = kat.read(content.encode(encoding), "a.rsp")
    assert known == kat.KnownAnswers(P434, [nist.record(P434, 0), nist.record(P434, 1)])


def test_a_file_cut_anywhere_inside_a_record_is_refused():
    whole, first = nist.response(P434).rstrip(), nist.response(P434, 1).rstrip()
    for size in range(len(whole)):
        if whole[:size].rstrip() != first:
            with pytest.raises(LiteSikeError):
                kat.read(whole[:size].encode(), "a.txt", P434)


@settings(max_examples=200)
@given(st.integers(0, 4600), st.integers(0, 700), st.binary(max_size=8))
def test_a_damaged_file_is_refused_or_has_only_whole_records(at, dropped, inserted):
    data = nist.response(P434).encode()
    try:
        known = kat.read(data[:at] + inserted + data[at + dropped :], "a.rsp")
    except LiteSikeError:
        return
    for record in known.records:
        assert [len(value) for value in (record.seed, *record.results.values())] == [48, 330, 374, 346, 16]


@pytest.mark.parametrize("params", SETS.values(), ids=SETS)
@pytest.mark.parametrize("title", [True, False])
def test_the_lengths_tell_the_set(params, title):
    assert kat.read(blank(params, title), "a.rsp").params == params


def test_a_round_1_file_under_a_round_3_name_is_explained():
    data = blank(SETS["SIKEp503-r1"])
    assert "is a round-1 file" in kat.read(data, "a.rsp").remark
    with pytest.raises(LiteSikeError, match="is a round-1 file.*use --set SIKEp503-r1"):
        kat.read(data, "a.rsp", SETS["SIKEp503"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("p434", "p503", "holds records of SIKEp434, but SIKEp503 is in its title"),
        ("p434", "p434_compressed", "but SIKEp434_compressed is in its title"),
        ("p434", "p436_compressed", "is for SIKEp436_compressed"),
        ("count = 1", "count = one", "line 10: the count is not a number"),
        ("count = 1", "mlen = 1", "line 10: a KEM's known-answer file has no field 'mlen'"),
        ("pk = 44", "pk = 4O", "line 5, column 7: 'O' is not a hex digit"),
        ("pk = 44", "pk = 4", "line 5: pk has an odd number of hex digits"),
        ("pk = 44", "pk = ", "line 5: pk has 329 bytes, expected 330"),
        ("sk = 7C", "# ", "line 3: this record has no sk"),
    ],
)
def test_a_fault_in_a_file_is_named_and_placed(old, new, cause):
    with pytest.raises(LiteSikeError, match=cause):
        kat.read(nist.response(P434).replace(old, new).encode(), "a.rsp")


def test_a_request_file_needs_its_set_and_cannot_pass_for_a_response():
    data = nist.request().encode()
    assert kat.read(data, "PQCkemKAT_374.req").params == P434
    with pytest.raises(LiteSikeError, match="give --set"):
        kat.read(data, "PQCkemKAT_644.req")  # both rounds' p751
    with pytest.raises(LiteSikeError, match="holds no answers"):
        kat.read(data, "a.rsp", P434)


@settings(max_examples=200)
@given(
    st.binary(min_size=330, max_size=330),
    st.sampled_from(["", " ", ":", "\r\n", ", 0x"]),
    st.sampled_from(["{}", "0x{}\n", "# é\nPK = {}\ncycles = 5\nok\n"]),
    st.sampled_from(ENCODINGS),
)
def test_a_key_reads_the_same_in_any_form(key, separator, layout, encoding):
    spelt = layout.format(separator.join(f"{byte:02x}" for byte in key))
    assert text.read_value(spelt.encode(encoding), "pk", "a", LENGTHS) == key


@settings(max_examples=200)
@given(
    st.randoms(use_true_random=True), st.sampled_from([b"", b"#", b"pk=", codecs.BOM_UTF16, codecs.BOM_UTF8])
)
def test_a_raw_key_is_never_taken_for_text(rng, start):
    key = start + rng.randbytes(330 - len(start))
    assert text.read_value(key, "pk", "a", LENGTHS) == key


@pytest.mark.parametrize("byte", [0x00, 0x01, 0xFF])
def test_a_degenerate_raw_value_is_raw(byte):
    assert text.read_value(bytes([byte] * 346), "ct", "a") == bytes([byte] * 346)


def dump(line, step=16):
    """`line` takes an offset, that line's bytes, and their column of characters."""
    rows = ((at, KEY[at : at + step]) for at in range(0, len(KEY), step))
    return "".join(line(at, row, re.sub(rb"[^ -~]", b".", row).decode()) + "\n" for at, row in rows)


HEX, CHINESE = KEY.hex(), "# " + "上不是真正的密钥" * 200 + "\n"
XXD = dump(lambda at, row, shown: f"{at:08x}: {row.hex(' ', -2):39}  {shown}")
SPELLINGS = {
    "a long comment": CHINESE + HEX,
    "no-break spaces": KEY.hex("~").replace("~", "\u00a0"),
    "telnet": f"ok\r\0pk = {HEX}\r\0ok\r\0",
    "a transcript": f"sike> encaps\nerror: no pk\nsike> keygen\npk = {HEX}\ncycles = 5\nok\nsike> ",
    "typed and shown": f"sike> pk = {HEX}\nok\nsike> show pk\npk = {HEX.upper()}\nok\nsike> wipe\nok\n",
    "as long as a raw key": f"{HEX}\n#".ljust(726),
    "xxd": XXD,
    "xxd -c 12": dump(lambda at, row, shown: f"{at:08x}: {row.hex(' ', -2):29}  {shown}", 12),
    "hexdump -C": dump(lambda at, row, shown: f"{at:08x}  {row[:8].hex(' ')}  {row[8:].hex(' ')}  |{shown}|"),
    "od -tx1": dump(lambda at, row, _: f"{at:07o} {row.hex(' ')}") + "0000512\n",
    "a C array": f"/* a */\nuint8_t pk[330] = {{ // (old)\n{', '.join(map(hex, KEY))},\n}};\nint n = 330;",
    "base64": base64.encodebytes(KEY).decode(),
    "base64 by name": f"pk = {base64.urlsafe_b64encode(KEY).decode()}\nss = 00",
    "PEM": f"-----BEGIN KEY-----\n{base64.encodebytes(KEY).decode()}-----END KEY-----\n",
    "Python's bytes": f"pk = {KEY!r}",
    "Python's bytearray": repr(bytearray(KEY)),
    "Rust's list": str(list(KEY)),
    "Go's slice": str(list(KEY)).replace(",", ""),
    "Java's array": str([byte - 256 * (byte > 127) for byte in KEY]),
    "decimal lines": "\n".join(map(str, KEY)),
    "Node's buffer": f"<Buffer {KEY.hex(' ')}>",
    "JSON": json.dumps({"name": "SIKEp434", "sk": "00" * 374, "pk": HEX}, indent=1),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_key_reads_the_same_however_it_was_printed(name):
    for encoding in ENCODINGS:
        assert text.read_value(SPELLINGS[name].encode(encoding), "pk", "a", LENGTHS) == KEY, encoding


@pytest.mark.parametrize("spelling, encoding", [("a long comment", "gbk"), ("no-break spaces", "cp1252")])
def test_a_code_page_changes_nothing(spelling, encoding):
    assert text.read_value(SPELLINGS[spelling].encode(encoding), "pk", "a", LENGTHS) == KEY


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("end", [b"", b"\n", b"\r\n"])
def test_what_an_editor_adds_to_a_raw_key_is_dropped(start, end):
    for key in (KEY, KEY[:-1] + b"\n", b"\n" + KEY[1:-1] + b"\r"):
        assert text.read_value(start + key + end, "pk", "a", LENGTHS) == key


@pytest.mark.parametrize(
    "data, cause",
    [
        ((b"\n" + KEY[1:]).replace(b"\n", b"\r\n"), "each LF in it has become CR LF"),
        (KEY[:-1].replace(b"\n", b".") + b"\r\n", "each LF in it has become CR LF"),
        (KEY.decode("latin-1").encode(), "has been encoded as text"),
        (KEY.decode("latin-1").encode("utf-16"), "has been encoded as text"),
        (dump(lambda at, row, _: f"{at:07x} {row[::-1].hex(' ', 2)}").encode(), "a dump of words"),
        (re.sub("00000040.*", "*", XXD).encode(), "lines left out before 00000050"),
        (base64.b64encode(KEY[3:]), "holds base64 of 327 bytes, and a pk has 330 or 378"),
        (str(list(KEY[1:])).encode(), "holds a list of numbers of 329 bytes"),
        (json.dumps([HEX, KEY[::-1].hex()]).encode(), "2 values that could be the pk"),
        (f"# '{HEX}'\npk = 4O".encode(), "line 2, column 7: 'O' is not a hex digit"),
        (b"# nothing\n", "holds no value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_where_reading_would_be_a_guess_the_cause_is_named(data, cause):
    with pytest.raises(LiteSikeError, match=cause):
        text.read_value(data, "pk", "a", LENGTHS)


def test_hex_that_is_cut_to_a_raw_keys_length_is_not_raw():
    for encoding in ("ascii", "utf-16-le"):
        assert KEY.startswith(text.read_value(HEX.encode(encoding)[:564], "pk", "a", LENGTHS))


@pytest.mark.parametrize(("sk", "ct"), [("sk.bin", "ct.hex"), ("lines.txt", "lines.txt")])
def test_files_that_version_0_1_wrote_still_open(cli, native, sk, ct):
    stored = Path(__file__).with_name("stored")
    outcome = cli(f"decaps --sk {stored / sk} --ct {stored / ct}")
    assert outcome.out == "ss = AFFB5330906144B0A36D54E96033C745\n"
