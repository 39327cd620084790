"""Runs tasks on this machine, with one worker process for each task in progress."""

from __future__ import annotations

from multiprocessing.connection import wait
from typing import Self

from cipherbench.errors import CipherbenchError
from cipherbench.model.record import Record
from cipherbench.sweep.tasks import Task
from cipherbench.sweep.worker import Worker
from cipherbench.tools import usable_cores


class LocalPool:
    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 0:
            raise CipherbenchError(f"jobs is {jobs}; give 1 or more.")
        self.capacity = jobs or usable_cores()
        self._idle: list[Worker[Record | None]] = []
        self._busy: dict[Worker[Record | None], Task] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in (*self._busy, *self._idle):
            worker.stop()

    def submit(self, task: Task) -> None:
        self._idle = [worker for worker in self._idle if worker.alive]
        worker = self._idle.pop() if self._idle else Worker.forked()
        self._busy[worker] = task
        worker.give(task)

    def collect(self) -> tuple[Task, Record | None]:
        ready = wait([worker.pipe for worker in self._busy])
        worker = next(worker for worker in self._busy if worker.pipe in ready)
        self._idle.append(worker)
        return self._busy.pop(worker), worker.result()
