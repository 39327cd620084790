"""The executor that hands tasks to Dask, and what its workers do with them."""

from __future__ import annotations

import logging
import pickle
import threading
import time
from typing import Any, Self

from cipherbench.errors import CipherbenchError
from cipherbench.model.failure import CellFailure
from cipherbench.model.record import Record
from cipherbench.sweep.cluster.parcel import Parcel, Reply, accepted, files_to_add
from cipherbench.sweep.tasks import Task
from cipherbench.sweep.worker import Worker
from cipherbench.targets.sites.local import LOCAL

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
_POLL_SECONDS = 2
_own = threading.local()


def perform(parcel: bytes) -> Reply:
    """Runs in a thread of a Dask worker, which passes the cell to a process of its own.

    A crash then costs the cell and not the worker, and threads do not share one interpreter.
    """
    if not (hasattr(_own, "worker") and _own.worker.alive):
        _own.worker = Worker.spawned()
    worker: Worker[Reply] = _own.worker
    worker.give(pickle.loads(parcel))
    return worker.result()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise CipherbenchError(
                "--cluster needs Dask: pip install 'cipherbench[cluster]'"
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address = address
        self._dask: Any = distributed
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise CipherbenchError(f"no Dask scheduler answers at {address}: {error}") from None
        self._pending: dict[Any, tuple[Task, frozenset[str]]] = {}
        #: For each way to build a variant, the files that workers were found to lack.
        self._lacked: dict[tuple[str, ...], frozenset[str]] = {}
        self._workers: dict[str, Any] = {}
        self._checked = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close(timeout=CONNECT_SECONDS)

    @property
    def capacity(self) -> int:
        """Two tasks a thread, so that none waits for the client. Workers come and go."""
        return max(1, 2 * sum(worker["nthreads"] for worker in self._present()))

    def submit(self, task: Task) -> None:
        more = self._lacked.get(_build_of(task), frozenset())
        parcel = pickle.dumps(Parcel.of(task, more))  # or Dask would search it for futures
        try:
            future = self._client.submit(perform, parcel, pure=False, resources=_resources(task))
        except (RuntimeError, OSError, self._dask.client.ClosedClientError) as error:
            raise self._lost() from error
        self._pending[future] = task, more

    def collect(self) -> tuple[Task, Record | None]:
        while True:
            task, sent, reply = self._next_reply()
            if not (lacked := files_to_add(task, reply) - sent):
                return task, accepted(task, reply)
            self._lacked[_build_of(task)] = self._lacked.get(_build_of(task), sent) | lacked
            self.submit(task)

    def _next_reply(self) -> tuple[Task, frozenset[str], Reply]:
        served = time.monotonic()
        while not (done := [future for future in self._pending if future.done()]):
            needs = [_resources(task).keys() for task, _ in self._pending.values()]
            if any(need <= w["resources"].keys() for w in self._present() for need in needs):
                served = time.monotonic()
            elif time.monotonic() - served > WORKERLESS_SECONDS:
                offering = "".join(f" with the resource '{name}'" for name in needs[0])
                raise CipherbenchError(f"the cluster at {self._address} has no worker{offering}.")
            try:
                self._dask.wait(list(self._pending), _POLL_SECONDS, "FIRST_COMPLETED")
            except TimeoutError:
                continue
            except (RuntimeError, OSError, self._dask.CancelledError) as error:
                raise self._lost() from error
        task, sent = self._pending.pop(done[0])
        try:
            return task, sent, done[0].result()
        except self._dask.KilledWorker:
            failure = CellFailure("runner_failed", "each worker that took it died")
            return task, sent, Reply(task.fail(failure))
        except self._dask.CancelledError as error:
            raise self._lost() from error
        except ImportError as error:
            raise CipherbenchError(f"a worker lacks a package: {error}") from error

    def _present(self) -> list[dict[str, Any]]:
        if time.monotonic() - self._checked > _POLL_SECONDS:
            try:
                self._workers = self._client.scheduler_info(n_workers=-1)["workers"]
            except (RuntimeError, OSError, KeyError, AttributeError) as error:
                raise self._lost() from error
            self._checked = time.monotonic()
        return list(self._workers.values())

    def _lost(self) -> CipherbenchError:
        return CipherbenchError(f"lost the scheduler at {self._address}; go on with --resume.")


def _build_of(task: Task) -> tuple[str, ...]:
    build = task.cell.build
    return build.variant.name, build.platform.name, build.compiler.path, build.flags


def _resources(task: Task) -> dict[str, int]:
    """A cell for a board goes to the worker that offers the board, which also builds it."""
    resource = None if task.site == LOCAL else task.site.resource(task.cell.build.platform)
    return {resource: 1} if resource else {}
