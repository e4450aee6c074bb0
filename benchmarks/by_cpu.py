"""Run a ruleshift command by a clock that counts its own CPU time.

    python -m benchmarks.by_cpu train chess --from-scratch --minutes 10

On a machine that is busy with other work, the command then does what it would do in those minutes
on two idle cores.
"""

import runpy
import time

BUSY_CORES = 1.9
"""What training keeps busy of two idle cores."""

if __name__ == "__main__":
    time.monotonic = lambda: time.process_time() / BUSY_CORES
    runpy.run_module("ruleshift", run_name="__main__")
