"""Choosing where a command's jobs run."""

import os
import socket
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager

from ruleshift.compute.executor import Executor
from ruleshift.compute.threads import Threads
from ruleshift.errors import InputError
from ruleshift.extras import require

USUAL_PORT = 6379
KNOCK_SECONDS = 5.0


@contextmanager
def executor_for(cluster: str | None, threads: int, device: str = "cpu") -> Iterator[Executor]:
    """This process's threads, or the free cores of the Ray cluster at `cluster`.

    Unless `device` is "cpu", its free GPUs are taken too. Raises InputError.
    """
    if cluster is None:
        yield Threads(threads)
        return
    host, port = read_address(cluster)
    require("ray", "ray", "--cluster")
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:  # Ray itself would go on trying for minutes.
        socket.create_connection((host, port), KNOCK_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"--cluster {address}: cannot reach it ({getattr(error, 'strerror', None) or error}). "
            "Give the address of a running cluster, as 'ray start --head' printed it."
        ) from None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ruleshift.compute.actors import joined

    with joined(address, threads, device) as executor:
        yield executor


def read_address(text: str) -> tuple[str, int]:
    """Ray's own words for an address are refused: with some of them it would start a cluster."""
    address = str(text).strip().strip("'\"")
    try:
        parts = urllib.parse.urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port or USUAL_PORT
        if host and parts.netloc == address and host not in ("local", "auto") and " " not in host:
            return host, port
    except ValueError:
        pass
    raise InputError(
        "--cluster takes the HOST:PORT of a Ray cluster's head, as 'ray start --head' printed it, "
        f"not {text!r:.60}."
    )
