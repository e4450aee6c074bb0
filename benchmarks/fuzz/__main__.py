"""Fuzz one parser with atheris, with bounds checks on. It exits with 1 if it finds a fault."""

import argparse
import gc
import os
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
import types
import warnings
from collections import Counter
from pathlib import Path

from benchmarks import fuzz
from benchmarks.fuzz.target import Target

SLOW_SECONDS, HUNG_SECONDS = 1.0, 120.0
"""Of CPU time. An input is slow only if it is so twice, since the first try may compile."""


class Hung(BaseException):
    pass


class Sitting:
    """Runs inputs until its CPU time is spent. It keeps the shortest for each kind of fault."""

    def __init__(self, name: str, target: Target, out: Path, scratch: Path) -> None:
        self.name, self.target, self.out, self.scratch = name, target, out, scratch
        self.faults: dict[str, int] = {}
        self.counts: Counter[str] = Counter()

    def run(self, data: bytes) -> None:
        self.counts["inputs"] += 1
        try:
            accepted, seconds = self._try(data)
            self.counts["accepted"] += accepted
            if seconds > SLOW_SECONDS and self._try(data)[1] > SLOW_SECONDS:
                raise TimeoutError(f"it takes more than {SLOW_SECONDS:g} s")
        except (Exception, Hung) as error:
            self._note(data, error)

    def _try(self, data: bytes) -> tuple[bool, float]:
        began = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, HUNG_SECONDS)
        return self.target.accepts(data, self.scratch), time.process_time() - began

    def _note(self, data: bytes, error: BaseException) -> None:
        place = traceback.extract_tb(error.__traceback__)[-1]
        kind = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        self.counts["failed"] += 1
        if len(data) < self.faults.get(kind, sys.maxsize):
            self.faults[kind] = len(data)
            (self.out / f"{kind}.input").write_bytes(data)
            story = f"{data!r}\n{''.join(traceback.format_exception(error))}"
            (self.out / f"{kind}.txt").write_text(story, "utf-8", "backslashreplace")

    def summary(self, seconds: float) -> str:
        counts = ", ".join(f"{self.counts[k]:,} {k}" for k in ("inputs", "accepted", "failed"))
        kinds = "".join(f"\n  {self.out / kind}.txt" for kind in self.faults)
        return f"{self.name}: {seconds:.0f} CPU seconds, {counts}{kinds}"


def check_bounds_are_checked() -> None:
    import numpy as np

    import ruleshift
    from ruleshift.games import referee

    game = ruleshift.load("tic-tac-toe")
    start, room = game.start(), np.empty(game.max_moves, np.int32)
    try:
        referee.advance(game.referee, start.state[:2], start.history, start.codes[-1], room)
    except IndexError:
        return
    sys.exit("A kernel left its array unnoticed: bounds checks are off.")


def plain_functions(modules: list[str]) -> list[types.FunctionType]:
    """Those of modules with no kernels: Numba cannot compile what atheris has rewritten."""
    from numba.core.dispatcher import Dispatcher

    things = gc.get_objects()
    compiled = {each.py_func.__module__ for each in things if issubclass(type(each), Dispatcher)}
    prefixes = tuple(f"ruleshift.{module}" for module in modules)
    return [
        each
        for each in things
        if type(each) is types.FunctionType
        and (name := each.__globals__.get("__name__", "")).startswith(prefixes)
        and name not in compiled
    ]


def hang(*_: object) -> None:
    raise Hung


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("name", choices=fuzz.HOMES)
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time (default: 10)")
    parser.add_argument("--out", type=Path, default=Path("runs/fuzz"), help="keeps the corpus")
    given = parser.parse_args()
    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    import atheris

    check_bounds_are_checked()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, hang)
    target, out = fuzz.target(given.name), (given.out / given.name).resolve()
    (corpus := out / "corpus").mkdir(parents=True, exist_ok=True)
    scratch = tempfile.TemporaryDirectory(dir=out)
    os.chdir(scratch.name)
    sitting = Sitting(given.name, target, out, Path(scratch.name))
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    for data in [*target.seeds, *(path.read_bytes() for path in out.glob("*.input"))]:
        sitting.run(data)
    for function in plain_functions(target.modules):
        atheris.instrument_func(function)
    gc.freeze()
    began, interrupted = time.process_time(), threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())

    def run(data: bytes) -> None:
        sitting.run(data)
        if (spent := time.process_time() - began) >= 60 * given.minutes or interrupted.is_set():
            print(sitting.summary(spent), flush=True)
            scratch.cleanup()
            # libFuzzer never returns, and its own limit is on the wall clock.
            os._exit(130 if interrupted.is_set() else bool(sitting.faults))

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        dice = random.Random(seed)
        return atheris.Mutate(data, most) if seed % 3 == 0 else target.mutate(data, dice)[:most]

    flags = [f"-max_len={target.longest}", f"-artifact_prefix={out}/", "-timeout=600",
             "-rss_limit_mb=4096", "-mutate_depth=3", "-verbosity=0", "-handle_int=0"]  # fmt: skip
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
