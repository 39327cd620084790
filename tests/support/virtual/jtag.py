"""A JTAG chain behind OpenOCD's remote_bitbang protocol, and Arm's debug port on it.

IEEE 1149.1 for the controller; Arm Debug Interface v5 for the JTAG-DP and the MEM-AP.
"""

# Each state's successors with TMS low and high.
NEXT = {"reset": ("idle", "reset"), "idle": ("idle", "select DR")}
for kind, other in (("DR", "select IR"), ("IR", "reset")):
    NEXT |= {
        f"select {kind}": (f"capture {kind}", other),
        f"capture {kind}": (f"shift {kind}", f"exit1 {kind}"),
        f"shift {kind}": (f"shift {kind}", f"exit1 {kind}"),
        f"exit1 {kind}": (f"pause {kind}", f"update {kind}"),
        f"pause {kind}": (f"pause {kind}", f"exit2 {kind}"),
        f"exit2 {kind}": (f"shift {kind}", f"update {kind}"),
        f"update {kind}": ("idle", "select DR"),
    }
IDCODE, DPACC, APACC = 0xE, 0xA, 0xB


class BusError(Exception):
    """An access to where there is no memory, or to what is locked."""


class Tap:
    """One that can only identify itself and be bypassed."""

    def __init__(self, idcode, instruction_bits):
        self.idcode, self.instruction_bits = idcode, instruction_bits
        self.instruction = IDCODE

    def capture(self):
        """The selected data register and its length."""
        return (self.idcode, 32) if self.instruction == IDCODE else (0, 1)

    def update(self, value):
        pass


class DebugPort(Tap):
    def __init__(self, chip):
        super().__init__(0x4BA00477, 4)
        self.chip = chip
        self.result = self.control = self.select = self.status_word = self.address = 0
        self.sticky_error = False

    def capture(self):
        if self.instruction in (DPACC, APACC):
            return self.result << 3 | 0b010, 35
        return super().capture()

    def update(self, value):
        if self.instruction in (DPACC, APACC):
            access = self.own_port if self.instruction == DPACC else self.memory_port
            self.result = self.access(access, (value & 6) << 1, None if value & 1 else value >> 3)

    def access(self, port, register, value):
        """`port` is `own_port` or `memory_port`, and the value of a read is None."""
        try:
            return port(register, value) or 0
        except BusError:
            self.sticky_error = True
            return 0

    def own_port(self, register, value):
        if register == 4 and value is None:
            # Power is granted as soon as it is asked for.
            return self.control | self.control << 1 | self.sticky_error << 5
        if register == 4:
            self.control = value & 0x5000_0000
            self.sticky_error &= not value & 0x20
        elif register == 8 and value is not None:
            self.select = value
        return 0

    def memory_port(self, register, value):
        register |= self.select & 0xF0
        if self.select >> 24:
            return 0
        if register == 0x00:
            if value is not None:
                self.status_word = value & ~0x20  # no packed transfers
            return self.status_word | 0x40
        if register == 0x04:
            if value is not None:
                self.address = value
            return self.address
        if register == 0x0C:
            address, size = self.address, 1 << (self.status_word & 3)
            self.address += size if self.status_word & 0x10 else 0
            return self._transfer(address, size, value)
        if register >> 4 == 1:
            return self._transfer(self.address & ~0xF | register & 0xC, 4, value)
        return {0xF8: 0xE00F_F003, 0xFC: 0x2477_0011}.get(register, 0)  # BASE and IDR

    def _transfer(self, address, size, value):
        if self.chip.refuses(address):
            raise BusError
        lane = 8 * (address & 3)
        if value is None:
            return self.chip.load(address, size) << lane
        return self.chip.store(address, value >> lane & (1 << 8 * size) - 1, size)


class Chain:
    """The first of the TAPs is nearest to TDO."""

    def __init__(self, taps):
        self.taps = taps
        self.state, self.clock = "reset", 0
        self.shifter, self.lengths, self.top = 0, [], 0

    def serve(self, commands):
        """A digit sets TCK, TMS and TDI; R reads TDO."""
        answers = bytearray()
        for command in commands:
            if command == 0x52:
                answers.append(0x30 | self.shifter & 1)
            elif command >> 3 == 6:
                if command & 4 and not self.clock:
                    if self.state[:2] == "sh":
                        self.shifter = self.shifter >> 1 | (command & 1) << self.top
                    self._enter(NEXT[self.state][command >> 1 & 1])
                self.clock = command & 4
        return bytes(answers)

    def _enter(self, state):
        self.state = state
        if state == "reset":
            for tap in self.taps:
                tap.instruction = IDCODE
        elif state[0] == "c":
            data = state == "capture DR"
            parts = [tap.capture() if data else (1, tap.instruction_bits) for tap in self.taps]
            self.lengths = [length for _, length in parts]
            self.shifter, self.top = 0, sum(self.lengths) - 1
            for value, length in reversed(parts):
                self.shifter = self.shifter << length | value
        elif state[0] == "u":
            bits = self.shifter
            for tap, length in zip(self.taps, self.lengths, strict=True):
                value, bits = bits & (1 << length) - 1, bits >> length
                if state == "update DR":
                    tap.update(value)
                else:
                    tap.instruction = value
