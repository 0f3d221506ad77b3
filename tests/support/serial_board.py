"""A board for the tests of the serial path."""

import os
import subprocess
import threading
import tty

import serial


class Board:
    """The native console behind a pseudo-terminal. Each reset takes its `info` anew."""

    def __init__(self, native):
        self.native, self.process = native, None
        self.unplugging = threading.Lock()  # the oracle's thread may be at it when the test ends
        self.plug()

    def plug(self):
        self.cable, self.far_end = os.openpty()
        tty.setraw(self.far_end)
        self.port = os.ttyname(self.far_end)

    def halt(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def reset(self):
        self.halt()
        self.process = subprocess.Popen(self.native.command, stdin=self.cable, stdout=self.cable)

    def typed(self, line):
        """The answer that a person gets at a terminal."""
        with serial.Serial(self.port, timeout=30) as terminal:
            terminal.write(f"{line}\rping done\r".encode())
            return terminal.read_until(b"ping = done").decode()

    def unplug(self):
        with self.unplugging:
            self.halt()
            if self.cable is not None:
                os.close(self.far_end)
                os.close(self.cable)
                self.cable = None
