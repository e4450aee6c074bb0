"""Running a long kernel so that Ctrl-C still works."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from ruleshift.kernel.compiler import Array

Result = TypeVar("Result")
POLL_SECONDS = 0.1
"""Windows does not interrupt an endless wait, so waits are this short."""


def new_stop_flag() -> Array:
    """A uint8[1] that kernels poll; set it to make them return early."""
    return np.zeros(1, np.uint8)


def interruptible(work: Callable[[Array], Result]) -> Result:
    """Run `work(stop)` on a thread, since Python sees signals only between calls of kernels."""
    stop = new_stop_flag()
    pool = ThreadPoolExecutor(1)
    try:
        future = pool.submit(work, stop)
        while not wait([future], POLL_SECONDS).done:
            pass
        return future.result()
    finally:
        stop[0] = 1
        pool.shutdown(wait=False)
