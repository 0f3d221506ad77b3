"""component.xml, for Vivado's IP catalogue: IEEE 1685-2009, with Xilinx's names for buses and views."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from .. import __version__
from ..gateware.core import Core
from .ports import AXI, CLOCKS, ENGINE_CLOCK, MASTER, RESETS, SLAVE, WISHBONE, Port
from .verilog import TOP, Verilog

_SPIRIT, _XILINX = "http://www.spiritconsortium.org/XMLSchema/SPIRIT/1685-2009", "http://www.xilinx.com"
_VIEWS = {"synthesis": "xilinx_anylanguagesynthesis", "simulation": "xilinx_anylanguagebehavioralsimulation"}
Element = ElementTree.Element


def _node(tag: str, *content: Any, **attributes: object) -> Element:
    """`content` is its text, or its children. A name is IP-XACT's unless it says otherwise."""
    node = Element(tag if ":" in tag else f"spirit:{tag}")
    node.attrib = {name if ":" in name else f"spirit:{name}": str(x) for name, x in attributes.items()}
    for item in content:
        if isinstance(item, Element):
            node.append(item)
        else:
            node.text = str(item)
    return node


def _texts(**values: object) -> list[Element]:
    return [_node(tag, value) for tag, value in values.items()]


def _parameters(owner: str, values: Mapping[str, object]) -> Element:
    each = (
        _node("parameter", _node("name", name), _node("value", value, id=f"{owner}{name}"))
        for name, value in values.items()
    )
    return _node("parameters", *each)


def _interface(
    name: str, kind: str, role: Element, ports: Mapping[str, str], **parameters: object
) -> Element:
    definition = {"vendor": "xilinx.com", "library": "interface" if kind == "aximm" else "signal"}
    maps = (
        _node(
            "portMap", _node("logicalPort", _node("name", ours)), _node("physicalPort", _node("name", port))
        )
        for ours, port in ports.items()
    )
    return _node(
        "busInterface",
        _node("name", name),
        _node("busType", **definition, name=kind, version="1.0"),
        _node("abstractionType", **definition, name=f"{kind}_rtl", version="1.0"),
        role,
        _node("portMaps", *maps),
        *[_parameters(f"BUSIFPARAM_VALUE.{name.upper()}.", parameters)] * bool(parameters),
    )


def _interfaces(ports: list[Port], bus: str) -> list[Element]:
    clock, reset, on_axi = CLOCKS[bus], RESETS[bus], bus != WISHBONE
    associated = {"ASSOCIATED_RESET": reset} | ({"ASSOCIATED_BUSIF": f"{SLAVE}:{MASTER}"} if on_axi else {})
    polarity = "ACTIVE_LOW" if on_axi else "ACTIVE_HIGH"
    found = [
        _interface(clock, "clock", _node("slave"), {"CLK": clock}, **associated),
        _interface(ENGINE_CLOCK, "clock", _node("slave"), {"CLK": ENGINE_CLOCK}),
        _interface(reset, "reset", _node("slave"), {"RST": reset}, POLARITY=polarity),
        _interface("irq", "interrupt", _node("master"), {"INTERRUPT": "irq"}, SENSITIVITY="LEVEL_HIGH"),
    ]
    roles = {
        SLAVE: _node("slave", _node("memoryMapRef", memoryMapRef=SLAVE)),
        MASTER: _node("master", _node("addressSpaceRef", addressSpaceRef=MASTER)),
    }
    for side, role in roles.items() if on_axi else ():
        its = {p.name.removeprefix(f"{side}_").upper(): p.name for p in ports if p.name.startswith(side)}
        bursts = {"PROTOCOL": "AXI4", "MAX_BURST_LENGTH": 16, "SUPPORTS_NARROW_BURST": 0}
        bursts |= {"NUM_READ_OUTSTANDING": 8, "NUM_WRITE_OUTSTANDING": 8}
        settings = bursts if (side, bus) == (MASTER, AXI) else {"PROTOCOL": "AXI4LITE"}
        found.append(_interface(side, "aximm", role, its, **settings))
    return found


def _addresses(core: Core) -> list[Element]:
    access = {"read": "read-only", "write": "write-only", "read, write": "read-write"}
    registers = (
        _node(
            "register",
            *_texts(name=each.name, description=each.description, addressOffset=hex(each.offset), size=32),
            _node("access", access[each.access]),
        )
        for each in core.registers
    )
    block = _texts(name="registers", baseAddress=0, range=core.SIZE, width=32, usage="register")
    return [
        _node("addressSpaces", _node("addressSpace", *_texts(name=MASTER, range=1 << 32, width=32))),
        _node(
            "memoryMaps", _node("memoryMap", _node("name", SLAVE), _node("addressBlock", *block, *registers))
        ),
    ]


def _port(port: Port) -> Element:
    vector = [_node("vector", *_texts(left=port.bits - 1, right=0))] * (port.bits > 1)
    kind = _node(
        "wireTypeDef", _node("typeName", "wire"), *(_node("viewNameRef", v) for v in _VIEWS.values())
    )
    tied = [_node("driver", _node("defaultValue", 0))] * (
        not port.output and port.name.startswith(("s_", "m_"))
    )
    wire = _node(
        "wire",
        _node("direction", "out" if port.output else "in"),
        *vector,
        _node("wireTypeDefs", kind),
        *tied,
    )
    return _node("port", _node("name", port.name), wire)


def _file_set(flow: str) -> Element:
    files = [_node("file", *_texts(name=f"{TOP}.v", fileType="verilogSource"))]
    if flow == "synthesis":  # Vivado scopes an IP's constraints to its instances
        late = _node("define", *_texts(name="processing_order", value="late"))
        files.append(_node("file", *_texts(name="constraints/crossings.xdc", userFileType="xdc"), late))
    return _node("fileSet", _node("name", f"{_VIEWS[flow]}_view_fileset"), *files)


def component(made: Verilog, bus: str, description: str) -> str:
    views = (
        _node(
            "view",
            *_texts(name=view, envIdentifier=f":vivado.xilinx.com:{flow}", language="Verilog", modelName=TOP),
            _node("fileSetRef", _node("localName", f"{view}_view_fileset")),
        )
        for flow, view in _VIEWS.items()
    )
    families = ("artix7", "kintex7", "spartan7", "virtex7", "zynq", "zynquplus")
    catalogue = _node(
        "xilinx:coreExtensions",
        _node(
            "xilinx:supportedFamilies",
            *(_node("xilinx:family", family, **{"xilinx:lifeCycle": "Production"}) for family in families),
        ),
        _node("xilinx:taxonomies", _node("xilinx:taxonomy", "/UserIP")),
        _node("xilinx:displayName", TOP),
        _node("xilinx:coreRevision", 1),
    )
    name = _node("value", TOP, resolve="user", id="PARAM_VALUE.Component_Name", order=1)
    root = _node(
        "component",
        *_texts(vendor="litesike", library="core", name=TOP, version=__version__.rpartition(".")[0]),
        _node("busInterfaces", *_interfaces(made.ports, bus)),
        *(_addresses(made.core) if bus != WISHBONE else ()),
        _node("model", _node("views", *views), _node("ports", *map(_port, made.ports))),
        _node("fileSets", *map(_file_set, _VIEWS)),
        _node("description", description),
        _node("parameters", _node("parameter", _node("name", "Component_Name"), name)),
        _node("vendorExtensions", catalogue),
        **{"xmlns:spirit": _SPIRIT, "xmlns:xilinx": _XILINX},
    )
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
