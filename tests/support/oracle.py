"""The firmware's console built natively, under the sanitisers, with the integer model in place of the engine.

The C calls back into this process, so a test can watch those calls, or make one fail or lie.
Its `info` is that of the default build with its usual firmware, so a host sees no reason to load another.
"""

import functools
import hashlib
import os
import re
import socketserver
import subprocess
from pathlib import Path

from litesike.errors import LiteSikeError
from litesike.schemes.sike import catalogue, model
from litesike.schemes.sike.params import ROUND3, SETS
from litesike.schemes.sike.scheme import SCHEME
from litesike.schemes.sike.sources import LINES
from litesike.sim import launch
from litesike.soc.builds import select
from litesike.soc.firmware import CONSOLE, MAIN
from litesike.toolchain import cache, tools
from litesike.toolchain.package import FIRMWARE

NATIVE = Path(__file__).with_name("native")
SANITISE = [
    "-g",
    "-O1",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover",
]

keygen, encaps, decaps, validate = map(
    functools.cache, (model.keygen, model.encaps, model.decaps, model.validate)
)

CYCLES = {
    "keygen": 300_000,
    "encaps": 500_000,
    "decaps": 560_000,
    "decaps_unvalidated": 520_000,
    "encaps_unvalidated": 470_000,
    "validate": 1,
}


class Fault(Exception):
    """Raised by a function of the oracle, it is what the C call returns."""


def _number(data):
    return int.from_bytes(data, "little")


def info_of(hardware, firmware):
    """What that SoC and that firmware say of themselves."""
    constants = launch._elaborated(hardware, True)[1]["generated/soc.h"]
    lines = re.search(r'PLATFORM_INFO "(.*)\\n"', constants)[1].split(r"\n")
    return dict(line.split(" = ") for line in lines) | {"firmware": firmware.identity, "protect": "yes"}


class Oracle(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path):
        super().__init__(str(path), _Handler)
        self._program = str(_compile())
        self._usual_info = info_of(select(), SCHEME.firmware(None, select()))
        self.restore()

    @property
    def command(self):
        """Starts a console that answers `info` with `self.info`, as that is now."""
        lines = "".join(f"{name} = {value}\n" for name, value in self.info.items())
        settings = f"ORACLE={self.server_address}", f"INFO={lines}", "ASAN_OPTIONS=detect_leaks=0"
        return ["env", *settings, self._program]

    def restore(self):
        self.calls, self.asked_for, self.info = [], [], dict(self._usual_info)
        self.functions = {
            "keygen": lambda *arguments: b"".join(keygen(*arguments)),
            "encaps": lambda *arguments: b"".join(encaps(*arguments)),
            "encaps_unvalidated": lambda *arguments: b"".join(encaps(*arguments)),
            "check": lambda *arguments: bytes([model.is_secret_key(*arguments)]),
            "decaps": decaps,
            "decaps_unvalidated": decaps,
            "validate": lambda *arguments: bytes([validate(*arguments)]),
            "shake256": lambda *parts: hashlib.shake_256(b"".join(parts[:-1])).digest(_number(parts[-1])),
            "entropy": lambda length: os.urandom(_number(length)),
            "cycles": lambda: CYCLES[self.calls[-2]].to_bytes(8, "little"),
        }

    def fail(self, name, cause):
        def raise_fault(*arguments):
            raise Fault(cause)

        self.functions[name] = raise_fault

    def corrupt(self, name, at=0):
        honest = self.functions[name]
        self.functions[name] = lambda *arguments: flipped(honest(*arguments), at)

    def run(self, typed, overrun_at=None):
        """All that the console prints in one boot. A sanitiser's finding fails the test."""
        environment = os.environ | ({} if overrun_at is None else {"OVERRUN_AT": str(overrun_at)})
        result = subprocess.run(self.command, input=typed, capture_output=True, env=environment, timeout=300)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout


def flipped(data, at=0):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            name, set_name, *arguments = line.decode().strip().split(",")
            arguments = ([SETS[set_name]] if set_name else []) + [bytes.fromhex(a) for a in arguments]
            self.server.calls.append(name)
            try:
                answer = b"\n" + self.server.functions[name](*arguments)
            except (Fault, LiteSikeError) as fault:
                answer = f"{fault}\n".encode()
            try:
                self.wfile.write(answer)
            except BrokenPipeError:
                return


def _generated():
    sizes = {
        "PK": "public_key_bytes",
        "SK": "secret_key_bytes",
        "CT": "ciphertext_bytes",
        "SS": "shared_secret_bytes",
        "MESSAGE": "message_bytes",
        "SCALAR": "scalar3_bytes",
    }
    header = f"#define SIKE_SET_COUNT {len(ROUND3)}\n"
    for name, size in sizes.items():
        header += f"#define SIKE_MAX_{name}_BYTES {max(getattr(s, size) for s in ROUND3)}\n"
    rows = "".join(
        f'{{"{s.name}", {"".join(f"{getattr(s, size)}, " for size in sizes.values())}0}},\n' for s in ROUND3
    )
    table = f'#include "sike.h"\nconst sike_set sike_sets[] = {{\n{rows}}};\n'
    info = f'const char firmware_info[] = "sets = {" ".join(s.name for s in ROUND3)}\\n";\n'
    return {"info.c": info, "sike_sizes.h": header, "sets.c": table, **catalogue.sources()}


def _compile():
    generated = _generated()
    sources = [MAIN, *CONSOLE, *(path for path in LINES if path.name != "nist.c")]
    sources += sorted(NATIVE.glob("*.c"))

    def make(folder):
        for name, text in generated.items():
            (folder / name).write_text(text)
        includes = [f"-I{path}" for path in (".", FIRMWARE, FIRMWARE / "sike")]
        tools.run(tools.CC, *SANITISE, *includes, *sources, *folder.glob("*.c"), "-o", "console", cwd=folder)

    headers = sorted([*FIRMWARE.rglob("*.h"), *NATIVE.glob("*.h")])
    inputs = [tools.version(tools.CC), *SANITISE, *generated.values(), *sources, *headers]
    return cache.build("native-console", inputs, make) / "console"
