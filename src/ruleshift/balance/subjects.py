"""Which games a study plays, and which it compares with which."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ruleshift.games.game import Game
from ruleshift.rules import bundled_names, read_rules

MAX_FOLDER_LETTERS = 40
SIZE_KEYS = {"width", "height", "line"}


@dataclass(frozen=True, eq=False)
class Subject:
    """One game of a study. It gets its own model and its own games."""

    game: Game
    name: str
    """The game's name, numbered if another game of the study has it too."""
    folder: str
    baseline: "Subject | None"

    @property
    def root(self) -> "Subject":
        """The end of the chain of baselines."""
        return self.baseline.root if self.baseline else self

    def seed(self, seed: int, purpose: str) -> int:
        """A seed of its own for each job, so that no two samples share their luck."""
        text = f"{seed} {purpose} {self.game.rules.digest} {self.name}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1


def subjects_of(
    variants: Sequence[Game], baseline: Game | Literal["parent"] | None
) -> list[Subject]:
    """Each game once, after its baseline."""
    baselines = {
        _key(variant): _parent(variant) if baseline == "parent" else baseline
        for variant in variants
    }
    found: dict[tuple[str, str], Subject] = {}

    def add(game: Game) -> Subject:
        # Taking the entry out ends the chain at a game that is its own baseline.
        other = baselines.pop(_key(game), None)
        compared = add(other) if other and _key(other) != _key(game) else None
        if _key(game) not in found:
            name = _unused(game.name, {subject.name for subject in found.values()})
            found[_key(game)] = Subject(game, name, _folder(len(found) + 1, name), compared)
        return found[_key(game)]

    for variant in variants:
        add(variant)
    return list(found.values())


def _key(game: Game) -> tuple[str, str]:
    return game.name, game.rules.digest


def _parent(game: Game) -> Game | None:
    """The parent, unless the game is only a bundled size of it.

    Nobody who asks about go-9x9 wants half of the time spent on 19x19. A user's own file is always
    compared, even an unchanged copy: that shows what luck alone can do.
    """
    rules = game.rules
    bundled = rules.name in bundled_names() and read_rules(rules.name) == rules
    if rules.parent is None or (bundled and rules.changes.keys() <= SIZE_KEYS):
        return None
    return Game(rules.parent)


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)


def _folder(number: int, name: str) -> str:
    """A name that is safe and distinct on any file system."""
    words = re.findall(r"[a-z0-9]+", name.lower()[:MAX_FOLDER_LETTERS])
    return "-".join([str(number), *words])
