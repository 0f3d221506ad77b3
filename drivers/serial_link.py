"""A console behind a serial port, and finding the board's."""

from __future__ import annotations

import errno
import sys

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from ..soc.board import FT231X, FT232R, FT2232
from .errors import LinkError
from .link import BAUD

_USB_IDS = {(0x0403, 0x6010): FT2232, (0x0403, 0x6015): FT231X, (0x0403, 0x6001): FT232R}
_NEXYS_VIDEO = "210276"  # starts the serial number of its FT2232, which has its JTAG but not its UART
_POLL_SECONDS = 0.05
_WRITE_SECONDS = 10


def _is_second_interface(port: ListPortInfo) -> bool:
    """The FT2232's first interface is the Arty's JTAG, and its second the UART."""
    if port.location and ":" in port.location:  # Linux: "1-2:1.1"
        return port.location.endswith(".1")
    if port.device.upper().startswith("COM"):  # FTDI's Windows driver appends A or B to the serial number
        return (port.serial_number or "").endswith("B")
    return port.device.endswith(("1", "B"))  # macOS appends the interface to the device's name


def _is_ours(port: ListPortInfo) -> bool:
    """By the names that the makers give the chip. Windows does not pass them on."""
    return "digilent" in (port.manufacturer or "").lower() or "ulx3s" in (port.product or "").lower()


def find_board(serial_chip: str | None = None) -> str:
    """The UART of the one board that is plugged in. `serial_chip` is its board's, if that is known."""
    ports = sorted(list_ports.comports())
    videos = [port for port in ports if (port.serial_number or "").startswith(_NEXYS_VIDEO)]

    def behind(chip: str) -> list[ListPortInfo]:
        its = [port for port in ports if _USB_IDS.get((port.vid or 0, port.pid or 0)) == chip]
        return [port for port in its if chip != FT2232 or _is_second_interface(port) and port not in videos]

    found = behind(serial_chip or FT2232)
    if not serial_chip and (any(map(_is_ours, ports)) or not found):  # a nameless FT231X never hides an Arty
        found += behind(FT231X)
    found = list(filter(_is_ours, found)) or found  # other boards use the same chips
    if not serial_chip and videos:  # any other FT232R is more likely a cable than a board
        found += behind(FT232R)
    if len(found) > 1:
        raise LinkError(f"several boards are plugged in; name one of {', '.join(p.device for p in found)}")
    if not found:
        others = f" (the serial ports are {', '.join(p.device for p in ports)})" if ports else ""
        missing = (
            f"no board with an {serial_chip} found" if serial_chip else "no Arty found, nor another board"
        )
        video = "; a Nexys Video needs a cable in its UART socket, and --board unless PROG has one too"
        raise LinkError(
            f"{missing}{others}; check that it is plugged in, by a cable that carries data"
            + video * bool(videos or behind(FT232R))
        )
    return found[0].device


def _why_not_open(port: str, error: Exception) -> str:
    # On Windows pySerial gives no errno, and a port that is in use is "denied".
    code, text = getattr(error, "errno", None), str(error)
    if code == errno.ENOENT or "FileNotFoundError" in text:
        return f"there is no serial port {port}; plug the board in, or try the port 'auto'"
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return f"{port} is busy; close the terminal or program that has it open"
    if code in (errno.EACCES, errno.EPERM):
        remedy = "; run `sudo usermod -aG dialout $USER` and log in again" if sys.platform == "linux" else ""
        return f"no permission to open {port}{remedy}"
    return f"cannot use {port} as a serial port: {text}"


class SerialLink:
    """A serial port, held exclusively."""

    lossy = True

    def __init__(self, port: str) -> None:
        self.name = port
        try:
            self._port = serial.Serial(
                port, BAUD, timeout=_POLL_SECONDS, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except (OSError, ValueError) as error:
            raise LinkError(_why_not_open(port, error)) from error

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except serial.SerialTimeoutException as error:
            raise LinkError(f"{self.name} has taken no input for {_WRITE_SECONDS} s") from error
        except OSError as error:
            raise self._gone() from error

    def read(self, timeout: float) -> bytes:
        # Polls, because changing pySerial's timeout reconfigures the port.
        try:
            for _ in range(int(timeout / _POLL_SECONDS) + 1):
                if data := self._port.read(self._port.in_waiting or 1):
                    return data
        except OSError as error:
            raise self._gone() from error
        return b""

    def close(self) -> None:
        self._port.close()

    def _gone(self) -> LinkError:
        return LinkError(f"lost {self.name}: the board was unplugged, or another program is reading the port")
