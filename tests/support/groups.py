"""The slow tests in named groups, each of which takes under an hour on two cores from an empty cache."""

import re

_BUILD = r"boards/test_report.py::test_(the_build_fits|a_listed_clock_is_met)\["
_ALL_RECORDS = r"schemes/sike/\w+.py::test_known_answers\w*\[SIKEp({})-100\]"

# A test belongs to the first group whose pattern starts its name. Those that share a build stay together.
GROUPS = {
    "routes-100t-small": _BUILD + r"arty-a7-100-SIKEp(434|503|610)",
    "routes-100t-sqisign": _BUILD + r"arty-a7-100-SQIsign",
    "routes-large": _BUILD + r"(arty-a7-100|nexys-video)",
    "routes-35t": r"boards/(test_report|test_readback.py::test_the_decoded_soc)",
    "ulx3s": r"boards/test_ecp5",
    "boards": r"boards/",
    "answers-small": _ALL_RECORDS.format("(434|503)(-r1|_compressed)?"),
    "answers-610": _ALL_RECORDS.format("610(_compressed)?|751-r1"),
    "answers-751": _ALL_RECORDS.format("751(_compressed)?"),
    "compressed": r"schemes/sike/test_compressed",
    "mike": r"schemes/mike/|schemes/sike/test_break",
    "sike": r"schemes/sike/|cli/|drivers/|test_",
    "signing": r"schemes/sqisign/test_(signing|library)",
    "schemes": r"schemes/",
    "lab": r"bench/test_leak",
    "figures": r"bench/",
    "proofs": r"proofs/",
    "engine": r"gateware/|kernels/|api/|sim/",
    "constant-time": r"firmware/test_constant_time",
    "firmware": r"firmware/|soc/test_own_firmware",
    "builds-100t": r"soc/test_every_build.py::\w+\[arty-a7-100",
    "builds-35t": r"soc/test_every_build.py::\w+\[arty-a7-35",
    "builds-other": r"soc/test_every_build",
    "soc": r"soc/",
    "embed": r"embed/",
    "software-answers": r"software/test_kem",
    "software-fields": r"software/test_field",
    "software": r"software/",
}


def group_of(test):
    """By pytest's name for it, or None."""
    name = test.removeprefix("tests/")
    return next((group for group, pattern in GROUPS.items() if re.match(pattern, name)), None)
