"""The keys that the docs promise in each kind of JSON object. `*` is every member."""

_COUNTS = "keygen encaps decaps validation total"


def _under(path, names):
    return " ".join(f"{path}.{name}" for name in names.split())


PROMISED = {
    "report": [
        "board build lut ff dsp bram36 clock_mhz fmax_mhz cpu_fmax_mhz engine_mhz engine_fmax_mhz routed",
        "method netlist hardware",
        _under("blocks.*", "lut ff dsp bram36"),
        _under("paths", "ns block start end cells"),
        _under("vivado", "lut ff dsp bram36 setup_slack_ns hold_slack_ns current"),
    ],
    "bench": [
        f"set backend board clock_hz engine_hz unit {_COUNTS} total_ms",
        _under("published", "source device total_ms"),
        _under("profile", "products steps lanes dsps multipliers_busy lane_limit dsp_limit"),
        _under("profile.kernels.*", "encaps decaps cycles products runs phase"),
        *(_under(f"profile.{part}.*", "encaps decaps cycles") for part in ("phases", "waits")),
        "profile.waits.dma profile.waits.cpu",
    ],
    "bench of software": [
        f"set backend technique unit counter {_COUNTS} stack static code tables",
        _under("stacks", "keygen encaps decaps"),
        _under("estimates.*", f"{_COUNTS} method"),
        _under("techniques.*.*", "instructions cycles"),
        _under("published", "source device routines"),
        _under("profile.*", "instructions cycles"),
    ],
    "bench of formulas": [
        "total multiplications.2 multiplications.3",
        _under("formulas.*", "products instructions period"),
        _under("before", "total formulas multiplications"),
    ],
}


def _has(value, keys):
    if not keys:
        return True
    if isinstance(value, list):
        return bool(value) and all(_has(item, keys) for item in value)
    if not isinstance(value, dict):
        return False
    if keys[0] == "*":
        return _has(list(value.values()), keys[1:])
    return keys[0] in value and _has(value[keys[0]], keys[1:])


def lacking(kind, result):
    return [path for path in " ".join(PROMISED[kind]).split() if not _has(result, path.split("."))]
