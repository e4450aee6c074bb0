"""The positions of game records: one row for each, before a move."""

import functools
import hashlib
import itertools
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from ruleshift.errors import RecordError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.learning.played import Collector
from ruleshift.nets.inputs import features_of
from ruleshift.nets.planes import Planes
from ruleshift.progress import Progress, Reporter
from ruleshift.records import Record, read_games
from ruleshift.representations.facts import FACTS, facts_of, reflected
from ruleshift.representations.results import Census
from ruleshift.representations.samples import PART_BY_DIGIT, Samples, Target, in_batches

MOST_GAMES = 200_000
MOST_EXAMINED = 200_000
"""Facts are found for about this many positions, spread over the games."""
REPORT_EVERY = 500
HIDDEN_CELLS, HIDDEN_FACTS = 0.25, 0.5
"""The shares that an altered copy leaves blank."""


def _opening(record: Record) -> Sequence[int]:
    """What follows a null move or an added stone is not this game's."""
    return record.codes[: min(record.jumps, default=None)]


class Positions(Samples):
    """game: by default that of the first record."""

    cell, target_names, most_tested = 1, tuple(FACTS), 5000

    def __init__(self, files: Sequence[Path], game: Game | None, progress: Reporter) -> None:
        self.census = Census(unit="game")
        collector = Collector()
        lines = collector.lines
        for record in itertools.islice(self._usable(files, game), MOST_GAMES):
            game = game or record.game
            result = np.nan if record.result is None else record.result
            collector.add(record.start.state, _opening(record), result)
            if len(lines) % REPORT_EVERY == 0:
                progress(Progress("reading the records", 0.0, None, f"{len(lines):,} games"))
        if not (lines and game):
            fault = f" The first fault: {self.census.first_fault}" * bool(self.census.left_out)
            raise RecordError(f"{files[0]}: no game with a move to learn from.{fault}")
        if len(lines) == MOST_GAMES:
            progress(Progress(f"Only the first {MOST_GAMES:,} games are used."))
        self.game, self.games, self._planes = game, collector.games(game), Planes(game)
        played = self.games.played
        self.name, self.rules, self.planes = game.name, game.rules, self._planes.names
        self.shape = self._planes.height, self._planes.width
        self.local_planes = self._planes.local
        self.digest = hashlib.sha256(b"".join(map(np.ndarray.tobytes, played))).hexdigest()[:12]
        digits = [zlib.crc32(line.tobytes()) % 10 for line in lines]
        self.divide(PART_BY_DIGIT[digits], played.plies)

    def _usable(self, files: Sequence[Path], game: Game | None) -> Iterator[Record]:
        first, census = game, self.census
        for file in files:
            for record in read_games(file, game, on_broken=census.leave_out):
                if not _opening(record):
                    census.leave_out(f"{file}: a game has no moves.")
                    continue
                first = first or record.game
                if record.game is first or record.game.rules.digest == first.rules.digest:
                    yield record
                else:
                    census.leave_out(f"{file}: a game is {record.game.name}, not {first.name}.")

    def states(self, rows: Array) -> Array:
        return self.games.rows(rows).states

    def _drawn(self, states: Array) -> torch.Tensor:
        return self._planes(torch.from_numpy(features_of(self.game, states)))

    def pictures(self, rows: Array) -> torch.Tensor:
        return self._drawn(self.states(rows))

    def altered(self, rows: Array, random: np.random.Generator) -> torch.Tensor:
        """Under one of the game's symmetries, with some cells and some whole-board facts blank."""
        symmetries = random.integers(self.game.family.symmetries, size=len(rows))
        planes = self._drawn(reflected(self.game, self.states(rows), symmetries))
        cells = torch.from_numpy(random.random((len(rows), 1, *self.shape)) < HIDDEN_CELLS)
        facts = torch.from_numpy(random.random((*planes.shape[:2], 1, 1)) < HIDDEN_FACTS)
        facts[:, : self.local_planes] = False
        return planes.mul_(~cells).mul_(~facts)

    def looks_the_same_turned(self) -> bool:
        """Whether a symmetry of the rules gives some plane half a turn."""
        states = self.states(np.linspace(0, len(self.part_of) - 1, 256).astype(np.int64))
        planes = self._drawn(states)
        turned = planes.flip(2, 3)
        changes = (turned != planes).any(dim=(0, 2, 3))
        for symmetry in range(1, self.game.family.symmetries):
            image = self._drawn(reflected(self.game, states, np.full(len(states), symmetry)))
            if (changes & (image == turned).all(dim=(0, 2, 3))).any():
                return True
        return False

    @functools.cached_property
    def _facts(self) -> tuple[Array, dict[str, Array]]:
        share = MOST_EXAMINED / len(self.part_of)
        rows = np.flatnonzero(np.random.default_rng(0).random(len(self.part_of)) < share)
        found = []
        for batch in in_batches(rows, 4096):
            some = self.games.rows(batch)
            winner = np.nan_to_num(some.values + 1, nan=-1).astype(np.int64)
            found.append({"winner": winner, **facts_of(self.game, some.states)})
        return rows, {name: np.concatenate([each[name] for each in found]) for name in FACTS}

    def target(self, name: str) -> Target:
        rows, facts = self._facts
        known = facts[name] >= 0
        return Target(FACTS[name], rows[known], facts[name][known])
