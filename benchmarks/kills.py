"""Kill train, study and tune at random moments, and check from their files what each has kept.

Each command is killed in two kinds of run:

- One long run by the clock. Its lives last minutes, so it shows how long work goes unsaved.
- Short runs of fixed work, which must end as one that was never killed. Their training saves every
  second, so that the kills meet many saves. They fall in start-up, at random times, at random
  operations on files, and on the last files to be written.
"""

import json
import math
import os
import queue
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from benchmarks.measure import Options, Row

WIDE = {"parent": "connect-four", "width": 8}
TIMED: dict[str, dict[str, Any]] = {
    "train": {"rules": ["connect-four"], "minutes": 5},
    # A proof that cannot end, deep games, two families to choose a search for, and piece values.
    "study": {"rules": [WIDE, "torpedo"], "baseline": "none", "minutes": 14},
    "tune": {"rules": ["connect-four"], "vary": {"width": [6, 7, 8]}, "minutes": 7},
}
FIXED: dict[str, dict[str, Any]] = {
    "train": {"rules": ["connect-four"], "games": 12_000},
    "study": {"rules": [{"parent": "tic-tac-toe", "width": 4}], "nodes": [500], "games": 300},
    "tune": {"rules": ["tic-tac-toe"], "vary": {"width": [4, 5]}, "nodes": 2000, "games": 150},
}
TIMED_SHARE = 0.24
"""Of the kills."""
LAST_FILES = 3
LOADING = ("preparing", "getting ready")


class Moment(NamedTuple):
    """A life ends at the first of these."""

    after_launch: float = math.inf
    after_start_up: float = math.inf
    operation: float = math.inf
    """The number of an operation on a file, after the start-up."""
    file: str | None = None
    """Its renaming into place."""


@dataclass
class Life:
    was_killed: bool = False
    stage: str = "start-up"
    start_up: float = math.inf
    work: float = 0.0
    """Seconds, as is the start-up."""
    operations: int = 0
    written: list[str] = field(default_factory=list)
    unsaved: float = 0.0
    """The seconds of work, at the end, since anything but the clock was saved."""
    longest: dict[str, float] = field(default_factory=dict)
    """The most that a kill could have lost in each stage."""


def live(command: str, options: dict[str, Any], folder: Path, moment: Moment) -> Life:
    """Run the command in a process of its own, until it ends or its moment comes."""
    line = [sys.executable, "-m", "benchmarks.kills", command, json.dumps(options), str(folder)]
    life, events = Life(), queue.SimpleQueue[list[Any] | None]()
    launched = time.time()
    ends, began, saved_at = launched + moment.after_launch, math.inf, math.inf
    with subprocess.Popen(line, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as child:

        def listen() -> None:
            for text in child.stdout or ():
                events.put(json.loads(text))
            events.put(None)

        def reach(now: float) -> None:
            life.unsaved, life.work = max(0.0, now - saved_at), max(0.0, now - began)
            life.longest[life.stage] = max(life.longest.get(life.stage, 0.0), life.unsaved)

        threading.Thread(target=listen).start()
        killed_at = None
        while True:
            if killed_at is None and time.time() >= ends:
                child.kill()
                killed_at = time.time()
            try:
                event = events.get(timeout=0.02)
            except queue.Empty:
                continue
            if event is None:
                break
            now, kind, what = event
            reach(now)
            if kind == "stage":
                life.stage = what
                if began == math.inf:
                    began = saved_at = now
                    life.start_up, ends = now - launched, min(ends, now + moment.after_start_up)
                continue
            life.operations += began < math.inf
            if kind == "save":
                life.written.append(what)
                saved_at = max(began, now) if what != "standing.json" else saved_at
            if life.operations >= moment.operation or (kind, what) == ("save", moment.file):
                ends = 0
    life.was_killed = killed_at is not None and child.returncode != 0
    if life.was_killed:
        reach(killed_at or 0)
    elif child.returncode:
        raise RuntimeError(f"{command} failed in {folder}, with status {child.returncode}")
    return life


@dataclass
class Campaign:
    """One command's lives, and what was found wrong after them."""

    command: str
    root: Path
    dice: random.Random
    lives: list[Life] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    fixed_runs: int = 0

    @property
    def kills(self) -> int:
        return sum(life.was_killed for life in self.lives)

    def run(self, kills: int, scale: float) -> "Campaign":
        self._timed(round(TIMED_SHARE * kills), scale)
        whole = self.root / "never-killed"
        reference = live(self.command, FIXED[self.command], whole, Moment())
        while self.kills < kills:
            self._fixed(kills - self.kills, reference, whole)
        return self

    def _timed(self, kills: int, scale: float) -> None:
        options = TIMED[self.command] | {"minutes": scale * TIMED[self.command]["minutes"]}
        marks = sorted(self.dice.uniform(0, 55 * options["minutes"]) for _ in range(kills))
        lives = [Moment(after_start_up=b - a) for a, b in zip([0, *marks], marks)]
        self._to_the_end(options, self.root / "timed", lives, [])

    def _fixed(self, kills: int, reference: Life, whole: Path) -> None:
        from benchmarks import saved_work

        dice, folder = self.dice, self.root / f"fixed-{self.fixed_runs}"
        results = [name for name in reference.written if name != "standing.json"]
        last = [Moment(file=name) for name in results[-min(LAST_FILES, kills) :]]
        moments = []
        for _ in range(kills - len(last)):
            choices = [
                Moment(after_launch=dice.uniform(0, reference.start_up)),
                Moment(after_start_up=dice.uniform(0, max(2, 3 * reference.work / kills))),
                Moment(operation=dice.randint(1, max(8, 2 * reference.operations // kills))),
            ]
            moments.append(dice.choices(choices, [2, 4, 4])[0]._replace(file=last[0].file))
        self._to_the_end(FIXED[self.command], folder, moments, last)
        self.fixed_runs += 1
        ends = saved_work.outcome(folder), saved_work.outcome(whole)
        self.faults += [f"{folder / name} differs" for name in saved_work.differences(*ends)]

    def _to_the_end(
        self, options: dict[str, Any], folder: Path, moments: list[Moment], last: list[Moment]
    ) -> None:
        from benchmarks import saved_work

        def in_turn() -> Iterator[Moment]:
            for moment in moments:
                yield moment
                if moment.file in self.lives[-1].written:
                    yield from last[1:]
                    break
            else:
                yield from last
            yield Moment()

        before: saved_work.Saved = {}
        for moment in in_turn():
            self.lives.append(life := live(self.command, options, folder, moment))
            after = saved_work.saved(folder)
            self.faults += saved_work.lost(before, after, folder) + saved_work.raced_twice(after)
            before, end = after, "killed" if life.was_killed else "ended"
            facts = f"{end} in {life.stage} after {life.work:.1f} s, {life.unsaved:.1f} s unsaved"
            print(f"  {self.command} {folder.name}: {facts}", *self.faults, file=sys.stderr)
            if not life.was_killed:
                break
        self.faults += saved_work.counted_twice(folder)
        self.faults += [f"{path} was left behind" for path in folder.rglob("*.tmp")]


def resuming(options: "Options") -> Iterator["Row"]:
    """50 kills of each command with --full, and otherwise 8 in shorter runs."""
    from benchmarks.measure import Row

    kills, scale = (50, 1.0) if options.full else (8, 0.15)
    with tempfile.TemporaryDirectory() as root, ThreadPoolExecutor(options.threads) as pool:
        campaigns = [
            Campaign(name, Path(root, name), random.Random(f"{options.seed} {name}"))
            for name in TIMED
        ]
        for each in pool.map(lambda campaign: campaign.run(kills, scale), campaigns):
            killed = [life for life in each.lives if life.was_killed]
            stages = {stage for life in each.lives for stage in life.longest}
            longest = {s: max(life.longest.get(s, 0) for life in each.lives) for s in stages}
            note = f"{len(killed)} kills, {sum(life.work > 30 for life in killed)} after 30 s"
            details = {"faults": each.faults, "lives": [vars(life) for life in each.lives]}
            yield Row(f"{each.command}, faults", len(each.faults), "", note=note, details=details)
            yield Row(f"{each.command}, most lost", max(life.unsaved for life in killed), "s")
            worst = max(longest, key=longest.__getitem__)
            yield Row(
                f"{each.command}, longest unsaved", longest[worst], "s", note=worst, details=longest
            )


def _victim(command: str, options: dict[str, Any], folder: str) -> None:
    """The command, telling of its stages and of what it does to the files in its folder."""

    def tell(kind: str, what: str) -> None:
        os.write(1, json.dumps([time.time(), kind, what]).encode() + b"\n")

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        mode = str(arguments[1]) if event == "open" else ""
        if event in ("os.rename", "os.remove", "os.truncate") or mode in ("w", "a"):
            path = Path(str(arguments[event == "os.rename"]))
            if path.is_relative_to(folder):
                kind = "save" if event == "os.rename" or mode == "a" else "touch"
                tell(kind, path.relative_to(folder).as_posix())

    def show(progress: Any, stages: list[str] = [""]) -> None:  # noqa: B006
        stage = re.sub(r"^(learning|solving) .*", r"\1", progress.stage.lower())
        is_work = progress.fraction is not None and stage not in LOADING
        if is_work and stage != stages[-1]:
            stages.append(stage)
            tell("stage", stage)

    import ruleshift.runs.clock

    if "minutes" not in options:
        ruleshift.runs.clock.CHECKPOINT_SECONDS = 1
    import ruleshift.runs.models

    ruleshift.runs.models.cache_folder = lambda: Path(folder).with_name("cache")  # type: ignore[attr-defined]
    sys.addaudithook(watch)
    games = [
        each if isinstance(each, str) else ruleshift.load(each.pop("parent"), **each)
        for each in options.pop("rules")
    ]
    usual = {"out": folder, "threads": 1, "device": "cpu", "from_scratch": True, "progress": show}
    getattr(ruleshift, command)(*games, **usual, **options)


if __name__ == "__main__":
    _victim(sys.argv[1], json.loads(sys.argv[2]), sys.argv[3])
