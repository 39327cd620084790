"""The two ways to make a traced call in the firmware."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from cipherbench.build.firmware import HEAP_PEAK
from cipherbench.experiments.leakage.power.probe import WindowDone
from cipherbench.model.job import Call
from cipherbench.model.kind import PowerTrial
from cipherbench.targets.link.session import Session
from cipherbench.targets.runners.cortex_m import SimulatedLink
from cipherbench.targets.sim.machine import Register, Stop
from cipherbench.targets.trace.chunks import Chunk, Tracer
from cipherbench.targets.trace.isa import TracedLink


class ThroughMonitor:
    """Writes and calls through the firmware's monitor, as every simulator allows."""

    def __init__(self, session: Session, link: TracedLink, trial: PowerTrial) -> None:
        self._session, self._link, self._job = session, link, trial.job

    def write(self, name: str, data: bytes) -> None:
        self._session.write(name, data)

    def call(self, call: Call, tracer: Tracer | None, *_: object) -> None:
        is_done = False

        def until_done(chunk: Chunk) -> None:
            nonlocal is_done
            try:
                if tracer and not is_done:
                    tracer.sink(chunk)
            except WindowDone:
                is_done = True

        self._link.trace(tracer and replace(tracer, sink=until_done))
        self._session.make(self._job, [replace(call, inputs={}, outputs={}, result=None)])


class Directly:
    """Reaches into the Cortex-M simulator, which is far faster and can abandon a call."""

    def __init__(self, session: Session, link: SimulatedLink) -> None:
        self._session, self._machine = session, link.machine
        self._stack = self._machine.get(Register.SP) & ~7
        self._must_return = HEAP_PEAK in session.firmware.image.symbols

    def write(self, name: str, data: bytes) -> None:
        self._machine.write(self._session.address(name), data)

    def call(
        self,
        call: Call,
        tracer: Tracer | None,
        untraced_cycles: int = 0,
        skipped: Callable[[int], None] = lambda instructions: None,
    ) -> None:
        machine = self._machine
        function, *arguments = self._session.resolve_call(call)
        if call.stub:
            words = (function, *arguments)
            self.write("cb_arena", b"".join(word.to_bytes(4, "little") for word in words))
            function, *arguments = map(self._session.address, (call.stub, "cb_arena"))
        machine.set(Register.SP, self._stack)
        machine.begin_call(function, arguments)
        if untraced_cycles:
            machine.tracer, before = None, machine.instructions
            if (stop := machine.run(untraced_cycles)) not in (Stop.LIMIT, Stop.RETURNED):
                raise machine.failure(stop)
            skipped(machine.instructions - before)
            if stop is Stop.RETURNED:
                return
        if machine.tracer is not tracer:
            machine.tracer = tracer
        try:
            machine.run_until(Stop.RETURNED)
        except WindowDone:
            if self._must_return:  # or else what it allocated is never freed
                machine.tracer = None
                machine.run_until(Stop.RETURNED)
        machine.take_calls()
