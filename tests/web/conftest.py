import threading
import time

import pytest
import uvicorn

import ruleshift
from ruleshift.web.app import build_app


@pytest.fixture
def serve():
    """Start a server for some rules on a free port of 127.0.0.1, and return its address."""
    running = []

    def start(*rules):
        room = ruleshift.Playroom(*rules, seed=0, threads=1)
        config = uvicorn.Config(
            build_app(room), port=0, log_level="error", lifespan="off", timeout_graceful_shutdown=1
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        running.append((room, server, thread))
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        return f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}/"

    yield start
    for room, server, thread in running:
        room.stop_study()
        server.should_exit = True
        thread.join()
