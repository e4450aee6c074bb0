"""Listening on a port."""

import socket
from collections.abc import Callable

import uvicorn

import ruleshift
from ruleshift.web.app import build_app

HOST = "127.0.0.1"
USUAL_PORT = 8765


def serve(room: "ruleshift.Playroom", port: int | None, ready: Callable[[str], object]) -> None:
    """Serve until interrupted, and give `ready` the address once connections are accepted.

    port: 0 takes any that is free. None takes the usual one, or any other if that is busy.
    """
    with _listen(port) as listener:
        config = uvicorn.Config(
            build_app(room),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        ready(f"http://{HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise ruleshift.InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = str(error.strerror).partition(" (while")[0]
        raise ruleshift.InputError(
            f"--port {port}: {reason}. Name another, or 0 for any free port."
        ) from None
    # Connections inherit this. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
