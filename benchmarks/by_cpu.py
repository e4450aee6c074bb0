"""Run a ruleshift command, or a benchmark, by a clock that counts its own CPU time.

    python -m benchmarks.by_cpu train chess --from-scratch --minutes 10 --threads 2
    python -m benchmarks.by_cpu benchmarks best-play --threads 1

On a machine that is busy with other work, the command then does what it would do in those minutes
with a core for each thread.
"""

import argparse
import runpy
import sys
import time

BUSY_SHARE = 0.95
"""Of idle cores, what training keeps busy."""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True)
    cores = BUSY_SHARE * parser.parse_known_args()[0].threads
    time.monotonic = lambda: time.process_time() / cores
    module = sys.argv.pop(1) if sys.argv[1] == "benchmarks" else "ruleshift"
    runpy.run_module(module, run_name="__main__")
