"""Chips on a bench: a pty for the serial port, and a probe that listens on loopback."""

import contextlib
import os
import select
import socket
import subprocess
import termios
import threading
import tty

from support.virtual import samba
from support.virtual.jtag import Chain, DebugPort


class Wired(contextlib.ExitStack):
    """A serial port, and a thread that serves it while entered. `entry` is for boards.toml."""

    def __init__(self, folder):
        super().__init__()
        folder.mkdir(parents=True)
        self.folder = folder
        self.line, self.terminal = os.openpty()
        self.callback(os.close, self.terminal)
        tty.setraw(self.terminal)
        self.port = folder / "serial port"
        self.port.symlink_to(os.ttyname(self.terminal))
        self.entry = {"port": str(self.port)}
        #: What the wires do to the bytes.
        self.to_host = self.to_board = lambda data: data
        self._stopping = threading.Event()

    def __enter__(self):
        thread = threading.Thread(target=self._serve)
        thread.start()
        self.callback(self.unplug)
        self.callback(thread.join)
        self.callback(self._stopping.set)
        return self

    def _serve(self):
        while not self._stopping.is_set() and self.line is not None:
            self.step()

    def unplug(self):
        if self.line is not None:
            self.port.unlink()
            os.close(self.line)
            self.line = None

    @property
    def baud(self):
        return termios.tcgetattr(self.terminal)[5]

    def hear(self):
        data = os.read(self.line, 4096)
        return self.to_board(data) if self.baud == termios.B115200 else b""

    def say(self, data):
        data = data and self.to_host(data)
        if data and self.line is not None:
            os.write(self.line, data)


class VirtualBoard(Wired):
    def __init__(self, folder, chip, probe=True):
        super().__init__(folder)
        self.chip = chip
        self.probe_answers = True
        self.connections = 0  # that flashers have made
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._client = self._chain = self._monitor = None
        self._busy = False
        self.callback(lambda: self._client and self._client.close())
        self.entry["platform"] = chip.platform
        if probe:
            script = folder / "a {virtual} $probe.cfg"
            script.write_text(
                "adapter driver remote_bitbang\nremote_bitbang host 127.0.0.1\n"
                f"remote_bitbang port {self._listener.getsockname()[1]}\ntransport select jtag\n"
            )
            self.entry["probe"] = str(script)

    def describe(self, **keys):
        """Leaves in its entry only the probe, and these keys."""
        self.entry = {"probe": self.entry["probe"], **keys}

    def unplug_probe(self):
        """Only the thread that serves the board may call this."""
        for each in filter(None, [self._listener, self._client]):
            each.close()
        self._listener = self._client = None

    def step(self):
        sources = [self.line, *filter(None, [self._client or self._listener])]
        ready = select.select(sources, [], [], 0 if self._busy else 0.02)[0]
        if self._listener in ready:
            self._client = self._listener.accept()[0]
            self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._chain = Chain([DebugPort(self.chip), *self.chip.more_taps])
            self.connections += 1
        elif self._client in ready:
            self._serve_probe()
        if self.baud == termios.B1200 and self.chip.state != "in ROM":
            self.chip.press_erase()
        if self.line in ready:
            self._deliver(self.hear())
        self._busy = self.chip.run()
        self.say(self.chip.machine.take_output())

    def _serve_probe(self):
        with contextlib.suppress(ConnectionError):
            if commands := self._client.recv(2**16):
                if self.probe_answers:
                    self._client.sendall(self._chain.serve(commands))
                return
        self._client.close()
        self._client = None

    def _deliver(self, data):
        if self.chip.state == "running":
            self.chip.machine.send(data)
        elif self.chip.state == "in ROM":
            if self._monitor is None:
                self._monitor = samba.monitor(self.chip, self.say)
                next(self._monitor)
            for byte in data:
                self._monitor.send(bytes([byte]))


class VirtualTeensy(VirtualBoard):
    """Its loader speaks USB, so a script stands in for it. objcopy decodes the Intel hex."""

    def __init__(self, folder, chip):
        super().__init__(folder, chip, probe=False)
        chip.state = "halted"  # the button has been pressed, once
        script = folder / "teensy_loader_cli"
        script.write_text(
            '#!/bin/sh -e\n[ "$1 $2" = "--mcu=mk20dx256 -w" ]\nhere=$(dirname "$0")\n'
            'objcopy -I ihex -O binary "$3" "$here/part"\nmv "$here/part" "$here/upload"\n'
            'while [ -e "$here/upload" ]; do sleep 0.05; done\n'
        )
        script.chmod(0o755)
        self.environment = {"PATH": f"{folder}:{os.environ['PATH']}"}

    def step(self):
        upload = self.folder / "upload"
        if self.chip.state == "halted" and upload.exists():
            self.chip.machine.write(0, upload.read_bytes())
            self.chip.reset()
            upload.unlink()
        super().step()


class QemuMps2(Wired):
    """The MPS2's USB drive. A reboot starts qemu-system-arm on the image that was copied there."""

    def __init__(self, folder, platform, options):
        super().__init__(folder)
        (folder / "SOFTWARE").mkdir()
        self.entry |= {"platform": platform, "drive": str(folder)}
        self._options = options
        self._qemu = self._uart = None
        self.callback(self._power_off)

    def _power_off(self):
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()
            self._uart.close()

    def step(self):
        if (self.folder / "reboot.txt").exists():
            (self.folder / "reboot.txt").unlink()
            self._power_off()
            self._uart, theirs = socket.socketpair()
            command = ["qemu-system-arm", *self._options, "-display", "none", "-nic", "none"]
            command += ["-kernel", "SOFTWARE/cbench.bin"]
            command += [
                "-chardev",
                f"socket,id=uart,fd={theirs.fileno()}",
                "-serial",
                "chardev:uart",
            ]
            with theirs:
                self._qemu = subprocess.Popen(command, cwd=self.folder, pass_fds=[theirs.fileno()])
        ready = select.select([self.line, self._uart] if self._uart else [], [], [], 0.02)[0]
        if self.line in ready:
            self._uart.sendall(self.hear())
        if self._uart in ready:
            self.say(self._uart.recv(4096))
