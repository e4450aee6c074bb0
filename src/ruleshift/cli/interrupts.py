"""Ctrl-C ends the command within a second, whatever it is doing."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from ruleshift.cli.terminal import note

INTERRUPTED = 130
GRACE_SECONDS = 0.8
"""How long a job has to save its state. Files are written by rename, so cutting it off is safe."""
_SHOW_CURSOR = "\x1b[?25h"
_leaving = threading.Lock()


@contextmanager
def ending_promptly() -> Iterator[None]:
    """Exit with status 130 once KeyboardInterrupt has unwound the job, or its grace has run out.

    Python raises KeyboardInterrupt only between bytecodes, the compiler stays in C for seconds on
    end, and its callbacks swallow exceptions. So a thread hears of the signal through a socket.
    """
    listener, writer = socket.socketpair()
    writer.setblocking(False)
    heard = threading.Event()
    signal.set_wakeup_fd(writer.detach())
    threading.Thread(target=_watch, args=(listener, heard), daemon=True).start()
    try:
        yield
    except BaseException as error:
        # An import that is interrupted may fail with some other exception.
        if isinstance(error, KeyboardInterrupt) or heard.is_set():
            _leave()
        raise


def _watch(listener: socket.socket, heard: threading.Event) -> None:
    while listener.recv(1) != bytes([signal.SIGINT]):
        pass
    heard.set()
    time.sleep(GRACE_SECONDS)
    _leave()


def _leave() -> NoReturn:
    """A normal exit would wait for worker threads, and one of them may be compiling."""
    with _leaving:
        try:
            with suppress(OSError):
                sys.stdout.flush()
            if sys.stderr.isatty():
                print(_SHOW_CURSOR, file=sys.stderr)
            note("interrupted")
        finally:
            os._exit(INTERRUPTED)
