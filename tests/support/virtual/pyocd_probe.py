"""A plugin that gives pyOCD one probe, with a virtual RP2350 inside pyOCD's own process."""

import os
from pathlib import Path

from pyocd.core.exceptions import TransferFaultError
from pyocd.core.plugin import Plugin
from pyocd.probe.debug_probe import DebugProbe

from support.virtual.chips import Rp2350
from support.virtual.jtag import BusError, DebugPort

#: With this as its `probe_serial`, pyOCD asks no other sort of probe.
SERIAL = "virtual:0"


def install(folder):
    """Returns the environment in which pyOCD finds the plugin."""
    about = folder / "virtual_probe-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: virtual-probe\nVersion: 1\n")
    (about / "entry_points.txt").write_text(f"[pyocd.probe]\nvirtual = {__name__}:VirtualPlugin\n")
    return {"PYTHONPATH": os.pathsep.join(map(str, [folder, Path(__file__).parents[2]]))}


class VirtualProbe(DebugProbe):
    vendor_name = product_name = unique_id = "virtual"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    wire_protocol = DebugProbe.Protocol.SWD
    capabilities = frozenset()
    is_open = False

    def __init__(self):
        super().__init__()
        self.port = DebugPort(Rp2350())

    @classmethod
    def get_probe_with_id(cls, unique_id, is_explicit=False):
        return cls() if unique_id == "0" else None

    @classmethod
    def get_all_connected_probes(cls, unique_id=None, is_explicit=False):
        return []

    def nothing(self, *_):
        pass

    open = close = connect = disconnect = set_clock = flush = nothing

    def read_dp(self, addr, now=True):
        value = self.port.own_port(addr, None) if addr else 0x2BA0_1477
        return value if now else lambda: value

    def write_dp(self, addr, data):
        self.port.own_port(addr, data)

    def write_ap(self, addr, data):
        try:
            return self.port.memory_port(addr & 0xC, data) or 0
        except BusError:
            raise TransferFaultError from None

    def read_ap(self, addr, now=True):
        self.port.chip.run()
        value = self.write_ap(addr, None)
        return value if now else lambda: value

    def read_ap_multiple(self, addr, count=1, now=True):
        values = [self.write_ap(addr, None) for _ in range(count)]
        return values if now else lambda: values

    def write_ap_multiple(self, addr, values):
        for value in values:
            self.write_ap(addr, value)


class VirtualPlugin(Plugin):
    name = description = "virtual"

    def load(self):
        return VirtualProbe
