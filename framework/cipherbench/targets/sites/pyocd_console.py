"""A program that does with pyOCD what probe.tcl does with OpenOCD, for an image that runs in RAM.

Its one argument is JSON, with what that script has in its variables. It reports faults alike.
"""

from __future__ import annotations

import json
import os
import struct
import sys
import time
from pathlib import Path
from typing import Any, NoReturn

from pyocd.core.exceptions import Error, TargetSupportError
from pyocd.core.helpers import ConnectHelper
from pyocd.core.session import Session
from pyocd.core.target import Target
from pyocd.debug.semihost import ConsoleIOHandler, InternalSemihostIOHandler, SemihostAgent

_CPUID = 0xE000_ED00
_PATTERN = 0x5A5A_5A5A


def _fail(fault: str, detail: object = "") -> NoReturn:
    sys.exit(f"\nfault {fault}: {detail}")


def _connect(job: dict[str, Any]) -> Any:
    probes = ConnectHelper.get_all_connected_probes(False, job["serial"], False)
    if len(probes) != 1:
        _fail("several" if probes else "missing")
    # By default pyOCD erases a locked chip, and takes options from the working directory.
    options = {"target_override": job["target"], "auto_unlock": False, "no_config": True}
    try:
        session = Session(probes[0], options=options, project_dir=str(Path(job["image"]).parent))
    except TargetSupportError as error:
        _fail("target", error)
    try:
        session.open()
    except Error as error:
        print(f"Error: {error}", file=sys.stderr)
        _fail("connecting")
    return session.target


def _holds_words(target: Any, start: int, size: int) -> bool:
    steps = (2**bit for bit in range(10, (size - 1).bit_length()))
    places = [start, start + size - 4, *(start + step for step in steps)]
    try:
        for place in places:
            target.write32(place, place ^ _PATTERN)
        return all(target.read32(place) == place ^ _PATTERN for place in places)
    except Error:
        return False


def _start(target: Any, job: dict[str, Any]) -> None:
    if (part := target.read32(_CPUID) >> 4 & 0xFFF) != job["part"]:
        _fail("core", part)
    target.reset_and_halt()
    for key, place in (("ram", job["ram"]), ("flash", job["code"])):
        if not _holds_words(target, *place):
            _fail("memory", key)
    image = Path(job["image"]).read_bytes()
    target.write_memory_block8(job["address"], image)
    if bytes(target.read_memory_block8(job["address"], len(image))) != image:
        _fail("memory", "flash")
    stack, entry = struct.unpack_from("<2I", image)
    for register, value in (("sp", stack), ("pc", entry & ~1), ("xpsr", 1 << 24)):
        target.write_core_register(register, value)
    target.resume()


def _serve(target: Any, parent: int) -> None:
    console = ConsoleIOHandler(os.fdopen(0, "rb", 0), os.fdopen(1, "wb", 0))
    agent = SemihostAgent(target.get_target_context(), InternalSemihostIOHandler(), console)
    while os.getppid() == parent:
        if target.get_state() != Target.State.HALTED:
            time.sleep(0.001)
        elif agent.check_and_handle_semihost_request():
            target.resume()
        else:
            _fail("halted", f"{target.read_core_register('pc'):#010x}")


def main() -> None:
    job = json.loads(sys.argv[1])
    target = _connect(job)
    try:
        _start(target, job)
        os.write(1, job["ready"].encode())
        _serve(target, job["parent"])
    except Error as error:
        print(f"Error: {error}", file=sys.stderr)
        _fail("lost")


if __name__ == "__main__":
    main()
