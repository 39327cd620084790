"""The simulator's chips, with what a flasher needs of them: halting debug and flash controllers.

As on silicon, programming only clears bits, so a flasher that does not erase fails to verify.
"""

from cipherbench.catalog.catalog import Catalog
from cipherbench.model.chips import Loading
from cipherbench.targets.sim import Chip, Machine, Register, Stop
from support.virtual.jtag import Tap

AIRCR, DFSR = 0xE000_ED0C, 0xE000_ED30
DHCSR, DCRSR, DCRDR, DEMCR = range(0xE000_EDF0, 0xE000_EE00, 4)
HALTED, BREAKPOINT, VECTOR_CATCH = 1, 2, 8  # in the DFSR


class VirtualChip:
    """`load` and `store` are the bus as a debugger or a ROM loader sees it."""

    platform = ""
    more_taps = ()

    def __init__(self, **changes):
        self.chip = Chip.of(Catalog().platform(self.platform)).model_copy(
            update={"serves_console": False, **changes}
        )
        self.machine = Machine(self.chip)
        self.registers = {}  # those that the simulator does not have, by address
        self.latched = {}  # bytes that wait for a page to be written
        self.locked = range(0)  # the addresses that a debugger may not touch
        self.worn = False  # flash no longer takes what is written
        self.debug_control = self.halt_causes = self.transfer = 0
        self.was_reset = False
        self.erase(self.chip.flash_base, self.chip.flash_bytes)
        self.state = "locked up"

    def erase(self, address, size):
        self.machine.write(address, b"\xff" * size)

    def program_latched(self):
        for address, byte in self.latched.items() if not self.worn else ():
            self.machine.write(address, bytes([self.machine.read(address, 1)[0] & byte]))
        self.latched.clear()

    def boot(self):
        """The state in which the chip leaves reset."""
        return "running"

    def reset(self):
        self.machine.reset()
        self.was_reset = True
        self.state = self.boot()
        if self.debug_control & 1 and self.machine.load(DEMCR) & 1:
            self.halt(VECTOR_CATCH)

    def halt(self, cause):
        self.state = "halted"
        self.halt_causes |= cause

    def run(self):
        """Runs for a moment, and says whether it has more to do without input."""
        if self.state != "running":
            return False
        stop = self.machine.run(10_000)
        if stop is Stop.BREAKPOINT:
            self.halt(BREAKPOINT)
        elif stop is Stop.FAULT:
            self.state = "locked up"
        self.machine.take_calls()
        return stop is Stop.LIMIT

    def wants_input(self):
        """Whether the firmware is asking its debugger to read from the console."""
        return self.machine.get(0) == 6 and self.load(self.machine.get(Register.PC), 2) == 0xBEAB

    def refuses(self, address):
        """Whether the debugger's access faults."""
        has_ram = any(address in memory for memory in self.chip.memory)
        return address in self.locked or (address >> 29 == 1 and not has_ram)

    def load(self, address, size=4):
        if address == DHCSR:
            was_reset, self.was_reset = self.was_reset, False
            flags = (self.state == "halted") << 17 | was_reset << 25
            return self.debug_control | 1 << 16 | flags
        if address in (DCRDR, DFSR):
            return self.transfer if address == DCRDR else self.halt_causes
        if address & ~3 in self.registers:
            return self.registers[address & ~3] >> 8 * (address & 3) & (1 << 8 * size) - 1
        try:
            return self.machine.load(address, size)
        except ValueError:
            return 0

    def store(self, address, value, size=4):
        if address == DHCSR and value >> 16 == 0xA05F:
            self.debug_control = value & 0xF
            if value & 3 == 3 and self.state != "halted":
                self.halt(HALTED)
            elif not value & 2 and self.state == "halted":
                self.state = "running"
        elif address == DCRSR:
            self._transfer_register(value & 0x7F, write=value >> 16 & 1)
        elif address == DCRDR:
            self.transfer = value
        elif address == DFSR:
            self.halt_causes &= ~value
        elif address == AIRCR and value == 0x05FA_0004:
            self.reset()
        elif address in self.chip.memory[0] and not self.chip.loading.in_ram:
            self.latched |= dict(enumerate(value.to_bytes(size, "little"), address))
        elif not self.control_flash(address, value):
            self.machine.store(address, value, size)

    def _transfer_register(self, number, write):
        number = {17: Register.MSP, 18: Register.PSP}.get(number, number if number < 17 else None)
        if number is None:
            self.transfer = 0  # the masks and CONTROL: no flasher depends on them
        elif write:
            self.machine.set(number, self.transfer)
        else:
            self.transfer = self.machine.get(number)

    def control_flash(self, address, value):
        """Whether the store was to the flash controller."""
        return False


class Samd21(VirtualChip):
    """With a stand-in for the Zero's bootloader, which is not locked: only we can spare it."""

    platform = "arduino-zero"
    BOOTLOADER = bytes.fromhex("00800020 09000000") + b"\xfe\xe7" * 4092
    NVMCTRL = 0x4100_4000

    def __init__(self, **changes):
        super().__init__(**changes)
        self.machine.write(0, self.BOOTLOADER)
        self.registers[0x4100_2018] = 0x1001_0305  # DID: a SAMD21G18A
        offsets = {0x04: 0x80, 0x08: 3 << 16 | 4096, 0x14: 1, 0x18: 0, 0x1C: 0, 0x20: 0xFFFF}
        self.registers |= {self.NVMCTRL + offset: value for offset, value in offsets.items()}

    def boot(self):
        return "running" if self.machine.read(0, 0x2000) == self.BOOTLOADER else "locked up"

    def control_flash(self, address, value):
        if address == self.NVMCTRL + 0x1C:
            self.registers[address] = value
        elif address == self.NVMCTRL and value == 0xA502:
            self.erase(2 * self.registers[self.NVMCTRL + 0x1C] & ~255, 256)
        elif address == self.NVMCTRL and value == 0xA504:
            self.program_latched()
        return address >> 8 == self.NVMCTRL >> 8


class Sam3x(VirtualChip):
    """It starts its ROM loader until bit 1 of GPNVM is set.

    That takes time. It is done when the status is next read, and a reset before then loses it.
    """

    platform = "arduino-due"
    PLANES = (0x400E_0A00, 0x400E_0C00)
    PLANE_BYTES, PAGE_BYTES = 2**18, 256

    def __init__(self, **changes):
        # Flashers use the RAM at its other address, so here it reaches down to there.
        super().__init__(ram_base=0x2000_0000, ram_bytes=0x8_8000, **changes)
        self.gpnvm = self.gpnvm_being_written = 0
        self.registers[0x400E_0940] = 0x285E_0A60  # CHIPID: a SAM3X8E
        for plane in self.PLANES:
            self.registers |= {plane + 8: 1, plane + 12: 0}
        self.state = self.boot()

    def boot(self):
        return "running" if self.gpnvm & 2 else "in ROM"

    def press_erase(self):
        self.erase(self.chip.flash_base, self.chip.flash_bytes)
        self.gpnvm = 0
        self.reset()

    def reset(self):
        self.gpnvm_being_written = self.gpnvm
        super().reset()

    def load(self, address, size=4):
        if address - 8 in self.PLANES:
            self.gpnvm = self.gpnvm_being_written
        return super().load(address, size)

    def control_flash(self, address, value):
        if address == 0x400E_1A00 and value >> 24 == 0xA5:  # RSTC_CR
            self.reset()
            return True
        if address - 4 not in self.PLANES or value >> 24 != 0x5A:
            return False
        base = self.chip.flash_base + self.PLANES.index(address - 4) * self.PLANE_BYTES
        command, argument = value & 0xFF, value >> 8 & 0xFFFF
        if command == 5:
            self.erase(base, self.PLANE_BYTES)
        if command == 3:
            self.erase(base + argument * self.PAGE_BYTES, self.PAGE_BYTES)
        if command in (1, 3):
            self.program_latched()
        if command in (11, 12):
            self.gpnvm_being_written = self.gpnvm & ~(1 << argument) | (command == 11) << argument
        self.registers[address + 8] = self.gpnvm if command == 13 else 0
        return True

    def run_applet(self, vectors):
        """What it stores to flash goes to the page latch."""
        machine, base, size = self.machine, self.chip.flash_base, 2**16
        before = machine.read(base, size)
        machine.protect_flash(False)
        machine.set(Register.SP, self.load(vectors))
        machine.call(self.load(vectors + 4), cycle_limit=10**6)
        machine.protect_flash(True)
        pairs = enumerate(zip(before, machine.read(base, size), strict=True), base)
        self.latched |= {address: new for address, (old, new) in pairs if old != new}
        machine.write(base, before)


class Stm32f407(VirtualChip):
    """OpenOCD programs it by running code of its own on the core."""

    platform = "stm32f4discovery"
    KEY, STATUS, CONTROL, OPTIONS = 0x4002_3C04, 0x4002_3C0C, 0x4002_3C10, 0x4002_3C14
    OPTION_KEY, LOCK = 0x4002_3C08, 1 << 31
    SECTORS = (2**14,) * 4 + (2**16,) + (2**17,) * 7

    def __init__(self, **changes):
        super().__init__(**changes)
        self.more_taps = [Tap(0x0641_3041, 5)]
        self.last_key = 0
        self.registers |= {0xE004_2000: 0x1007_6413, 0x1FFF_7A20: 1024 << 16}  # the part; its KiB
        self.registers |= {self.STATUS: 0, self.CONTROL: self.LOCK, self.OPTIONS: 0x0FFF_AAED}

    def protect_from_reading(self):
        """Level 1 of read protection: the core and RAM answer a debugger, and flash does not."""
        self.registers[self.OPTIONS] = 0x0FFF_55ED
        self.locked = self.chip.memory[0]

    def control_flash(self, address, value):
        assert address not in (self.OPTION_KEY, self.OPTIONS), "the option bytes were touched"
        if address == self.KEY:
            if (self.last_key, value) == (0x4567_0123, 0xCDEF_89AB):
                self.registers[self.CONTROL] = 0
                self.machine.protect_flash(False)
            self.last_key = value
        elif address == self.CONTROL and not self.registers[address] & self.LOCK:
            self.registers[address] = value & ~(1 << 16)
            self.machine.protect_flash(bool(value & self.LOCK))
            if value & 0x1_0002 == 0x1_0002:
                sector = value >> 3 & 15
                self.erase(self.chip.flash_base + sum(self.SECTORS[:sector]), self.SECTORS[sector])
        return address in (self.KEY, self.STATUS, self.CONTROL)


class Rp2350(VirtualChip):
    """A Cortex-M33 with RAM alone, and the identity by which pyOCD finds a core."""

    platform = "cortex-m33"

    def __init__(self):
        loading = Loading(loader="pyocd", in_ram=True)
        super().__init__(
            flash_base=0x2000_0000, flash_bytes=2**18, ram_base=0x2004_0000, loading=loading
        )
        table = {0: 0xFFF0_F003, 4: 0, 0xFF0: 0x0D, 0xFF4: 0x10, 0xFF8: 0x05, 0xFFC: 0xB1}
        self.registers |= {0xE00F_F000 + at: word for at, word in table.items()}  # lists the core
        identity = (0x21, 0xBD, 0x0B, 0, 0x0D, 0x90, 0x05, 0xB1)  # PIDR0 to 3, and CIDR0 to 3
        self.registers |= {0xE000_EFE0 + 4 * n: byte for n, byte in enumerate(identity)}
        self.registers |= {0xE000_EFD0: 4, 0xE000_EFBC: 0x4770_2A04}  # PIDR4 and DEVARCH
        self.registers |= {0xE000_ED44: 0x10, 0xE000_EE08: 1 << 16}  # it is in the secure state


class Mk20(VirtualChip):
    """No debug port: a breakpoint hands it to the Teensy's loader, as the button does."""

    platform = "teensy32"
