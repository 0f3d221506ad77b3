"""Describes what LiteSIKE offers, through released names alone.

Run as a script by the Python of a checkout of version 0.1.0, it wrote surface.json and transcript.json.
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import re
import zlib
from pathlib import Path
from unittest.mock import patch

from litesike.cli.main import main, make_parser
from litesike.drivers import KeyEncapsulation, ProcessLink, Target
from litesike.drivers.loading import Call, Loader
from litesike.gateware.fp_alu import isa
from litesike.sim import simulator
from litesike.soc.builds import select

HERE = Path(__file__).parent
# Without names: all that the module exports or defines.
MODULES = {
    "api": "",
    "drivers": "",
    "drivers.loading": "Loader Call Cycles",
    "examples.csidh.csidh512": "F",
    "examples.csidh.host": "",
    "gateware.fp_alu": "",
    "gateware.keccak": "Keccak",
    "kernels.curves": "",
    "kernels.model": "",
    "kernels.params": "",
    "sim": "simulator",
    "soc.builds": "select Build Board",
}
NOT_BUILT_BY_USERS = {"Build", "Board", "Engine", "Kernel", "Cost", "Fp", "Fp2", "Bit", "Integer", "Integer2"}
INTERNAL = r"Shape.(.*_tiles|timing|max_steps)|Board.(.*_share|budget|variant)|Target.(check|command)|_WAIT"


def recorded(name):
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def plain(value):
    return value is None or isinstance(value, int | float | str | bytes | tuple) and "<" not in repr(value)


def parameters(function):
    """`name`, `name=default`, or either after a `*` if it cannot be given by position."""
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "*...", "VAR_KEYWORD": "*...."}
    return [
        marks.get(p.kind.name, "")
        + p.name
        + ("" if p.default is p.empty else f"={p.default!r}" if plain(p.default) else "=?")
        for p in inspect.signature(function).parameters.values()
    ]


def described(path, value):
    """By dotted path: a callable's parameters, a constant's value, or None for what need only be there."""
    if not inspect.isclass(value):
        if inspect.isroutine(value) or hasattr(value, "__wrapped__"):
            return {path: parameters(value)}
        short = repr(value) if len(repr(value)) < 40 else f"crc {zlib.crc32(repr(value).encode())}"
        return {path: short if isinstance(value, int | str | bytes) else None}
    ours = [base for base in value.__mro__ if base.__module__.startswith("litesike")]
    members = {name for base in ours for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    built = "gateware" in path or value.__name__ not in NOT_BUILT_BY_USERS
    found = {path: parameters(value) if built and not issubclass(value, Exception) else None}
    found |= {f"{path} is a {base.__name__}": None for base in ours[1:] if issubclass(value, Exception)}
    for name in sorted(members):
        member = inspect.getattr_static(value, name, None)
        if not name.startswith("_"):
            found |= described(f"{path}.{name}", member) if not inspect.isclass(member) else {}
        elif name.endswith("__") and inspect.isfunction(member) and "init" not in name:
            found[f"{path}.{name}"] = None
    return found


def python_names(wanted):
    """`wanted` gives a module's names."""
    found = {}
    for path in MODULES:
        module = importlib.import_module(f"litesike.{path}")
        for name in wanted(path, module):
            found |= described(f"{path}:{name}", getattr(module, name)) if hasattr(module, name) else {}
    return {name: value for name, value in found.items() if not re.search(INTERNAL, name)}


def commands():
    """Each argument's count, default, choices and whether it is required."""
    (parsers,) = (a.choices for a in make_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return {
        f"{name} {flag}": [a.nargs, a.default, a.required, a.type and a.type.__name__, list(a.choices or ())]
        for name, parser in parsers.items()
        for a in parser._actions
        for flag in a.option_strings or [a.dest]
    }


def encoding():
    found = {f"Op.{op.name}": op.code for op in isa.Op}
    for name, value in vars(isa).items():
        if isinstance(value, isa.Word):
            found |= {f"{name}.{field}": [bits.start, bits.stop] for field, bits in value.fields.items()}
        elif name in ("Base", "Transfer", "Fault"):
            found |= {f"{name}.{member.name}": member.value for member in value}
        elif name.isupper() and isinstance(value, int):
            found[name] = value
    return found


def lacking(kind, result):
    """The released keys of that kind of JSON object that `result` does not have. `*` is every member."""

    def has(value, keys):
        if isinstance(value, list):
            return bool(value) and all(has(item, keys) for item in value)
        if keys and keys[0] == "*":
            return has(list(value.values()), keys[1:])
        return (
            not keys
            or isinstance(value, dict)
            and keys[0] in value
            and (not keys[1:] or has(value[keys[0]], keys[1:]))
        )

    return [path for path in recorded("keys")[kind].split() if not has(result, path.split("."))]


def kem():
    with KeyEncapsulation("SIKEp434", seed=bytes(range(48)), port="board", protect=False) as party:
        pk = party.generate_keypair()
        ct, ss = party.encap_secret(pk)
        values = {
            "pk": pk,
            "sk": party.export_secret_key(),
            "ct": ct,
            "ss": ss,
            "again": party.decap_secret(ct),
        }
        return {name: value.hex() for name, value in values.items()} | {
            "seconds": party.seconds,
            "details": party.details,
        }


def profile():
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert (
            main(["bench", "--set", "SIKEp434", "--profile", "--json", "--no-protect", "--port", "board"])
            == 0
        )
    (result,) = json.loads(out.getvalue())
    return result | {"published": sorted(result["published"][0])}


def loading():
    """The two instructions that set the modulus, a product and a difference."""
    a, b, d = (isa.OPERAND.pack(base=isa.Base.ARGUMENT + n) for n in range(3))
    multiple = isa.OPERAND.pack(base=isa.Base.SCRATCH)
    words = [
        isa.INSTRUCTION.pack(op=isa.Op.MODULUS.code, a=multiple),
        isa.INSTRUCTION.pack(op=isa.Op.ADD.code, d=multiple, a=multiple, b=5),
        isa.INSTRUCTION.pack(op=isa.Op.MUL.code, d=d, a=a, b=b),
        isa.INSTRUCTION.pack(op=isa.Op.SUB.code, d=d + 1, a=a, b=b),
    ]
    with Target(port="board").connect() as console:
        loader = Loader(console)
        loader.load(loader.shape, 5 * 2**248 - 1, words)
        loader.write(10, [3**100, 7**80])
        cycles = loader.run([Call(2, 3, [10, 11, 12])])
        return {"busy": cycles.busy, "slots": [hex(value) for value in loader.read(12, 2)]}


def typed():
    with Target(port="board").connect() as console:
        for line in ("trigger ladder", "trigger isogeny3", "trigger off", "ping word"):
            console.request(line)
        return {}


SESSIONS = {session.__name__: session for session in (kem, profile, loading, typed)}


def _record(session):
    class Tapped(ProcessLink):
        sent = heard = b""

        def write(self, data):
            self.sent += data
            super().write(data)

        def read(self, timeout):
            self.heard += (data := super().read(timeout))
            return data

    link = Tapped(simulator(select()), "board")
    with patch("litesike.drivers.target.SerialLink", lambda _: link):
        result = session()
    lines = link.sent.decode().splitlines()[3:]  # after the handshake
    heard = re.split(r"ping = \w+\r\nok\r\n", link.heard.decode(), maxsplit=1)[1]
    answers = [answer.splitlines() for answer in heard.split("ok\r\n")]
    return {"lines": list(zip(lines, answers[:-1], strict=True)), "result": result}


def _public(path, module):
    defined = re.findall(r"^(?:def |class )?([A-Za-z][\w, ]*?)(?=[(:]| =)", inspect.getsource(module), re.M)
    return MODULES[path].split() or getattr(module, "__all__", None) or ", ".join(defined).split(", ")


if __name__ == "__main__":
    parts = {"python": python_names(_public), "commands": commands(), "encoding": encoding()}
    rows = {
        part: ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in of.items())
        for part, of in parts.items()
    }
    (HERE / "surface.json").write_text(
        "{\n" + ",\n".join(f' "{k}": {{\n{v}\n }}' for k, v in rows.items()) + "\n}\n"
    )
    transcript = {name: _record(session) for name, session in SESSIONS.items()}
    (HERE / "transcript.json").write_text(json.dumps(transcript, indent=1) + "\n")
