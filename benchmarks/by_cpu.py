"""Run a ruleshift command by a clock that counts its own CPU time.

    python -m benchmarks.by_cpu train chess --from-scratch --minutes 10 --threads 2

On a machine that is busy with other work, the command then does what it would do in those minutes
with a core for each thread.
"""

import argparse
import runpy
import time

BUSY_SHARE = 0.95
"""Of idle cores, what training keeps busy."""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True)
    cores = BUSY_SHARE * parser.parse_known_args()[0].threads
    time.monotonic = lambda: time.process_time() / cores
    runpy.run_module("ruleshift", run_name="__main__")
