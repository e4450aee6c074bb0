"""A real Ray cluster in a network namespace that has only loopback, for tests and benchmarks.

Ray asks cloud metadata services and other outside addresses when it starts, so it never runs
outside such a namespace. Each node has its own processes and mounts too, like a machine: it cannot
see the folder where commands run, and it ends whole when it is killed or its input closes.
"""

import importlib.util
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from ruleshift.files import cache_folder

HEAD, PORT = "127.0.0.10", 6379
ADDRESS = f"{HEAD}:{PORT}"
_MACHINE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
_LOOPBACK = "ip link set lo up"


def _ways_to_seal() -> tuple[list[str], list[str]] | None:
    """The options of unshare and of nsenter: as root, or else in a user namespace."""
    for make, enter in ([], []), (["--map-root-user"], ["--user", "--preserve-credentials"]):
        trial = ["unshare", "--net", *make, *_MACHINE, "sh", "-c", _LOOPBACK]
        if subprocess.run(trial, capture_output=True).returncode == 0:
            return ["--net", *make], ["--net", *enter]
    return None


def obstacle() -> str | None:
    """Why no such cluster can be started here."""
    if importlib.util.find_spec("ray") is None:
        return "Ray is not installed"
    if not (all(map(shutil.which, ("unshare", "nsenter", "ip"))) and _ways_to_seal()):
        return "no network namespace can be made here, and Ray is never started outside one"
    return None


class SealedCluster:
    """A head with no cores to lend, and a worker node for each number in `cores`."""

    def __init__(self, cores: Sequence[int], gpus: int = 0) -> None:
        """gpus: how many the first worker node claims to have."""
        self._cores, self._gpus, self._cleanup = cores, gpus, ExitStack()
        self.nodes: list[subprocess.Popen[str]] = []

    def __enter__(self) -> Self:
        with self._cleanup:
            self._seal()
            head = f"--head --port {PORT} --include-dashboard false --no-monitor --num-cpus 0"
            self._start(HEAD, f"{head} --temp-dir {self._home}/ray")
            for number, cores in enumerate(self._cores):
                options = f"--num-cpus {cores} --num-gpus {0 if number else self._gpus}"
                self._start(f"127.0.0.{11 + number}", f"--address {ADDRESS} {options}")
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def python(self, *arguments: str, **variables: str) -> "subprocess.Popen[str]":
        """Start Python inside the namespace, in `folder`. It is killed with the cluster."""
        return self._popen([*self._enter, sys.executable, *arguments], self.folder, variables)

    def _seal(self) -> None:
        ways = _ways_to_seal()
        assert ways, obstacle()
        # Short, since the paths of Ray's sockets are in it.
        self._home = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="r")))
        (self._home / "ray_bootstrap_config.yaml").write_text("{}")  # Spares the metadata queries.
        (self._home / ".ray").mkdir()
        (self._home / ".ray" / "auth_token").write_text(secrets.token_hex(32))
        self.folder = self._home / "work"
        self.folder.mkdir()
        self._variables = {
            **{name: value for name, value in os.environ.items() if not name.startswith("RAY_")},
            "HOME": str(self._home),
            "RULESHIFT_CACHE": str(cache_folder().absolute()),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",
            "RAY_AUTH_MODE": "token",
        }
        holder = self._hold(["unshare", *ways[0]], _LOOPBACK)
        self._enter = ["nsenter", "--target", str(holder.pid), *ways[1]]

    def _start(self, address: str, options: str) -> None:
        ray = f"{shlex.quote(sys.executable)} -m ray.scripts.scripts start {options}"
        ray += f" --node-ip-address {address} --object-store-memory 200000000"
        ray += " --disable-usage-stats --include-log-monitor false"
        # The nodes share one network, so each needs ports of its own.
        first = 20_000 + 1000 * len(self.nodes)
        ray += f" --min-worker-port {first} --max-worker-port {first + 999}"
        blind = f"mount -t tmpfs none {shlex.quote(str(self.folder))}"
        self.nodes.append(self._hold([*self._enter, *_MACHINE], f"{blind} && {ray}"))

    def _hold(self, prefix: list[str], script: str) -> "subprocess.Popen[str]":
        """Run a script, and then keep its namespaces alive until its input closes."""
        log = self._home / "start.log"
        whole = f"({script}) >{shlex.quote(str(log))} 2>&1 && echo ready && exec cat"
        process = self._popen([*prefix, "sh", "-c", whole], self._home, {})
        assert process.stdout
        if process.stdout.readline() != "ready\n":
            raise ChildProcessError(f"{script}: {log.read_text()}")
        return process

    def _popen(self, command: list[str], folder: Path, variables: dict[str, str]) -> Any:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = self._variables | variables
        process = subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process
