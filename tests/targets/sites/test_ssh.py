"""--ssh, against a real sshd on loopback."""

import os
import select
import shlex
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from cipherbench.catalog.catalog import Catalog
from cipherbench.targets.computer import Computer

CELL = ("-s", "block", "--ssh", "lab", "--format", "json")


class Server:
    """Accepts connections, and hands each to an sshd of its own, as inetd would."""

    def __init__(self, folder):
        self.folder = folder
        self.sessions = []
        self.drop = {}  # by the number of a connection: the bytes after which it is cut
        (folder / "remote tmp").mkdir(parents=True)
        for key in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # which sshd insists on, as root
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.configure()
        (folder / "known").write_text(f"lab {(folder / 'host.pub').read_text()}")
        (folder / "config").write_text(
            f"Host lab\nHostName 127.0.0.1\nPort {self.listener.getsockname()[1]}\n"
            f'HostKeyAlias lab\nUserKnownHostsFile "{folder}/known"\n'
            f'IdentityFile "{folder}/user"\nIdentityAgent none\nKexAlgorithms curve25519-sha256\n'
        )
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def configure(self, key="user.pub", path=""):
        folder = self.folder
        (folder / "sshd").write_text(
            f'HostKey "{folder}/host"\nAuthorizedKeysFile "{folder}/{key}"\nStrictModes no\n'
            f'PasswordAuthentication no\nSetEnv "TMPDIR={folder}/remote tmp" "HOME={folder}" '
            f'"PATH={path}/usr/bin:/bin"\n'
        )

    def serve(self):
        sshd = shutil.which("sshd", path="/usr/sbin:/usr/bin")
        while True:
            try:
                connection = self.listener.accept()[0]
            except OSError:
                return
            with connection:
                cut = self.drop.get(len(self.sessions))
                theirs, ours = socket.socketpair() if cut else (connection, None)
                command = [sshd, "-i", "-E", self.folder / "log", "-f", self.folder / "sshd"]
                self.sessions.append(subprocess.Popen(command, stdin=theirs, stdout=theirs))
                if cut:
                    with theirs, ours:
                        relay(connection, ours, cut)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        for session in self.sessions:
            session.wait(30)


def relay(client, server, limit):
    while limit > 0:
        for source in select.select([client, server], [], [], 30)[0]:
            data = source.recv(1024)
            (server if source is client else client).sendall(data)
            limit -= len(data) or limit


@pytest.fixture
def server(workspace, monkeypatch):
    server = Server(workspace.path / "ssh")
    monkeypatch.setenv("CIPHERBENCH_SSH", shlex.join(["ssh", "-F", str(server.folder / "config")]))
    yield server
    server.close()
    assert not list((server.folder / "remote tmp").iterdir())


def test_a_cell_runs_over_ssh_and_names_its_clock(cli, server):
    result = cli("run", "speck-64-128/ref", *CELL)
    assert result.status == 0, result
    (remote,) = result.records
    (local,) = cli("run", "speck-64-128/ref", "-s", "block", "-p", "host", "--format=json").records
    for key in ("platform", "clock", "rom_bytes", "ram_bytes"):
        assert remote[key] == local[key]
    facts = remote["provenance"]
    assert (facts["runner"], facts["host"], facts["cpu"]) == (
        "ssh",
        "lab",
        local["provenance"]["cpu"],
    )
    assert {"governor", "turbo"} <= facts.keys()
    assert ("warning: lab offers programs no PMU" in result.stderr) == (
        remote["clock"] != "counter"
    )


def test_a_cross_compiled_program_falls_back_on_the_timer(cli, server):
    """The far end plays an AArch64 board with no PMU: QEMU runs the program that is copied."""
    tools = {
        "uname": "echo aarch64",
        # It stores the program beside a launcher, in place of the program alone.
        "head": '/usr/bin/head "$@" >"$HOME/program"; chmod +x "$HOME/program"\n'
        "printf '#!/bin/sh\\nexec qemu-aarch64 \"$HOME/program\"\\n'",
    }
    for name, script in tools.items():
        (server.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (server.folder / name).chmod(0o755)
    server.configure(path=f"{server.folder}:")
    result = cli("run", "speck-64-128/ref", "-p", "cortex-a53", *CELL)
    (record,) = result.records
    assert (record["clock"], record["cycles"]) == ("timer", None), result
    assert record["phases"]["encrypt"]["nanoseconds"] > 0
    assert "no PMU" in result.stderr
    assert "monotonic timer" in result.stderr


def test_a_dropped_connection_is_retried_and_then_reported(cli, server):
    """The first cut is while the program is copied, and the others while it is timed."""
    server.drop = {1: 10_000, **dict.fromkeys((3, 4, 5), 70_000)}
    result = cli("run", "speck-64-128/ref", "--flags=-O1", "--flags=-O2", "-j", "1", *CELL)
    good, bad = result.records
    assert good["status"] == "ok"
    assert "dropped" in good["provenance"]["retried_after"][0]
    assert (bad["status"], bad["cycles"], len(server.sessions)) == ("runner_failed", None, 6)
    assert "the ssh connection to lab dropped" in bad["reason"]


def test_crashes_and_endless_loops_end_only_their_cells(workspace, server):
    names = [workspace.speck("wild", encrypt="*(volatile int *)8 = 1;")]
    names.append(workspace.speck("stuck", encrypt='for (;;) __asm__ volatile("");'))
    result = workspace.cli("check", *names, "--timeout", "1", *CELL[2:])
    assert sorted(record["status"] for record in result.records) == ["crashed", "timeout"]


def test_mistakes_are_refused(cli, server):
    assert cli("run", "-p", "mips32", *CELL).refused("mips32 builds for mips")
    assert cli("run", "-p", "cortex-m3", *CELL).refused("Use --board")
    server.configure(key="host.pub")
    assert cli("run", *CELL).refused("Permission denied", "without asking")


def test_what_spoils_timings_is_recorded():
    lines = ["machine:armv7l", "/sys/devices/system/cpu/cpufreq/boost:1"]
    for core, part in enumerate(["0xc07", "0xc0f", "0xc0f", "0xc07"]):
        facts = [f"processor\t: {core}", "model name\t: ARMv7 Processor rev 3 (v7l)"]
        facts += ["CPU implementer\t: 0x41", f"CPU part\t: {part}"]
        lines += [f"/proc/cpuinfo:{fact}" for fact in facts]
        lines.append(f"/sys/devices/system/cpu/cpu{core}/cpufreq/scaling_governor:ondemand")
    computer, a15 = Computer.parse("\n".join(lines)), Catalog().platform("cortex-a15")
    assert computer.core_for(a15) == 2
    facts = computer.describe(a15)
    assert (facts["cpu"], facts["governor"], facts["turbo"]) == ("Cortex-A15", "ondemand", True)
    assert computer.warnings(a15, "counter") == []
    governor, turbo = computer.warnings(a15, "timer")
    assert "ondemand" in governor
    assert "turbo" in turbo
    assert "cores differ" in computer.warnings(Catalog().platform("cortex-a53"), "counter")[0]


def test_a_hybrid_processor_is_timed_on_a_performance_core():
    """Linux lists those cores as perf's intel-hybrid.txt describes. All have the same name."""
    lines = ["machine:x86_64", "/sys/devices/cpu_core/cpus:0-1,3"]
    for core in range(6):
        lines += [f"/proc/cpuinfo:processor\t: {core}", "/proc/cpuinfo:model name\t: Core i7"]
    computer, host = Computer.parse("\n".join(lines)), Catalog().platform("host")
    assert computer.core_for(host) == 3
    assert computer.describe(host)["cpu"] == "Core i7 (performance core)"
    assert computer.warnings(host, "counter") == []


def test_a_counter_that_the_machine_lacks_is_unsupported(cli):
    """QEMU does not open the PMU to programs."""
    cell = ("speck-64-128/ref", "-p", "cortex-a53", "-s", "block", "--set", "counter=pmu")
    (record,) = cli("run", *cell, "--format", "json").records
    assert (record["status"], "lacks the counter" in record["reason"]) == ("unsupported", True)
