"""The games that are timed, and what their smallest pieces of work cost."""

import functools
import itertools
import random
from dataclasses import dataclass
from pathlib import Path

import tomli_w

import ruleshift
from benchmarks.measure import rate
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.records.line import Line

AMAZONS = str(Path(__file__).with_name("amazons.py"))
RULES = {
    "chess": {"parent": "chess"},
    "drops-12x10": {
        "parent": "crazyhouse",
        "width": 12,
        "height": 10,
        "back_rank": "RNCBAQKABCNR",
        "pieces": {"a": "BN", "c": "RN"},
    },
    "go-9x9": {"parent": "go-9x9"},
    "go-19x19": {"parent": "go-19x19"},
    "mnk-5-5-4": {"parent": "mnk-5-5-4"},
    "gomoku": {"parent": "gomoku"},
    "amazons-6": {"parent": AMAZONS},
    "amazons-18": {"parent": AMAZONS, "size": 18},
}
"""Each small game is followed by a large one of its family."""
LARGE = list(RULES)[1::2]
RECORDS = {"chess": 80, "go-19x19": 200, "gomoku": 60}
"""The plies of each game in a file of records."""
SAMPLE_SECONDS = 0.05
LONG_SEARCH = 2000


@dataclass(frozen=True)
class Corner:
    """A piece of work, with what it took and what it should take, in CPU-seconds."""

    what: str
    seconds: float
    floor: float
    compiling: float | None = None
    """What the same command took more when it had kernels to compile."""
    megabytes: float | None = None


def random_game(game: ruleshift.Game, plies: int, seed: int = 0) -> ruleshift.Record:
    """A pass is the last resort, so that Go goes on for as long as it is asked to."""
    dice, position, codes = random.Random(seed), game.start(), []
    while position.result is None and len(codes) < plies:
        code = dice.choice(position.codes)
        if game.spell_move(code) == "pass":
            code = dice.choice(position.codes[:-1] or position.codes)
        codes.append(code)
        position = position.play_code(code)
    return ruleshift.Record(game.start(), codes, position.result, {"Event": f"Game {seed}"})


def positions_of(record: ruleshift.Record) -> list[ruleshift.Position]:
    """Those that have a move to play."""
    play = ruleshift.Position.play_code
    return list(itertools.accumulate(record.codes[:-1], play, initial=record.game.start()))


def ply_seconds(record: ruleshift.Record) -> float:
    """What compiled code takes to list the legal moves and play one, along this game."""
    plies = len(record.codes)
    return 1 / rate(lambda: Line(record.start, plies).play(record.codes), SAMPLE_SECONDS)


class Board:
    """One game and its files. It loads nothing until asked, so that commands find a cold cache."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder / name
        self.folder.mkdir()
        self.rules = RULES[name]["parent"]
        if self.rules != name:
            self.rules = str(self.folder / f"{name}.toml")
            Path(self.rules).write_text(tomli_w.dumps(RULES[name]), "utf-8")
        self.model = f"model:{self.folder / 'train'},search=tree"
        self.node = functools.cache(self._node)

    @functools.cached_property
    def game(self) -> ruleshift.Game:
        return ruleshift.load(self.rules)

    @functools.cached_property
    def record(self) -> ruleshift.Record:
        return random_game(self.game, self.game.family.typical_plies)

    @functools.cached_property
    def positions(self) -> list[ruleshift.Position]:
        return positions_of(self.record)

    @functools.cached_property
    def ply(self) -> float:
        return ply_seconds(self.record)

    def _node(self, player: str) -> float:
        """What a node costs inside this player's long searches."""
        searcher = ruleshift.player(f"{player},nodes={LONG_SEARCH}", self.game).new_searcher()
        some, running = self.positions[:: len(self.positions) // 3 + 1], new_stop_flag()
        return 1 / rate(
            lambda: sum(searcher.think(position, running).nodes for position in some),
            SAMPLE_SECONDS,
        )
