"""Settings of MuJoCo that hold for the whole process."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def tuned_mujoco() -> Iterator[None]:
    """Turn MuJoCo's profiler and log file off for good, and keep it quiet while a model is read.

    The profiler reads the clock around every stage of the physics, which is nearly half of a
    Swimmer's simulation. Python's `set_mjcb_time(None)` leaves it on, so the C variable is cleared.
    """
    try:
        import mujoco
    except ImportError:  # Most tasks do without it.
        mujoco = None
    if mujoco is None:
        yield
        return
    for library in Path(mujoco.__file__).parent.iterdir():
        if re.fullmatch(r"libmujoco\..+|mujoco\.dll", library.name):
            ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), "mjcb_time").value = None
    log = mujoco.MjLogConfig.get()
    to_console, log.logto_console, log.logto_file = log.logto_console, False, False
    log.set()
    try:
        yield
    finally:
        log.logto_console = to_console
        log.set()
