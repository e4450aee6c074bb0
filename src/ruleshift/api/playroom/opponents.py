"""Who can play a game, and how hard each level thinks."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ruleshift import players
from ruleshift.api.playroom.forms import Opponent
from ruleshift.api.playroom.runs import Run
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.nets.file import ModelFile
from ruleshift.nets.model import Model
from ruleshift.players import Player
from ruleshift.players.syntax import PlayerText
from ruleshift.players.text import model_player
from ruleshift.players.usual import borrowed_model, untrained_kinds
from ruleshift.runs.models import kept_model

LEVELS = (1, 4, 20, 100, 800, 5_000, 50_000, 500_000)
"""Nodes a move."""
MOST_MS = 10_000
"""For a move at any level, since a large board makes each node slow."""
_UNTRAINED = {"uct": "UCT, untrained", "alphabeta": "Alpha-beta, untrained"}


class _Entry(NamedTuple):
    name: str
    model: Callable[[], Model | ModelFile] | None = None
    """It is read on first use. Without one, the entry's key is a kind of PLAYER."""


class Opponents:
    """The best first: the models of these rules, else an ancestor's; then those that need none."""

    def __init__(self, game: Game, runs: Sequence[Run]) -> None:
        self._game = game
        self._entries = dict(_models(game, runs)) or dict(_borrowed(game, runs))
        self._entries |= {kind: _Entry(_UNTRAINED[kind]) for kind in untrained_kinds(game)}
        self._entries["random"] = _Entry("Random moves")
        self._player = functools.lru_cache(4)(self._new_player)

    def listing(self) -> list[Opponent]:
        return [Opponent(key=key, name=entry.name) for key, entry in self._entries.items()]

    def player(self, key: str, level: int) -> Player:
        """To be shared, so a search takes a `fresh` one."""
        if key not in self._entries:
            raise InputError(f"'{key:.60}' is not one of the players: {', '.join(self._entries)}.")
        if not 1 <= level <= len(LEVELS):
            raise InputError(f"the levels are 1 to {len(LEVELS)}, not {level}.")
        return self._player(key, LEVELS[level - 1], False)

    def analyst(self) -> tuple[str, Player]:
        """The best player, searching a tree if it can: only a tree says where its effort went."""
        key, entry = next(iter(self._entries.items()))
        return entry.name, self._player(key, LEVELS[-1], True)

    def _new_player(self, key: str, nodes: int, tree: bool) -> Player:
        """No name of a file or of a game ever becomes PLAYER text, which could run a program."""
        limits = f",nodes={nodes},ms={MOST_MS}"
        if model := self._entries[key].model:
            options = PlayerText(f"model{limits}{',search=tree' if tree else ''}")
            return model_player(model(), options, self._game)
        return players.player(key if key == "random" else key + limits, self._game)


def _models(game: Game, runs: Sequence[Run]) -> Iterator[tuple[str, _Entry]]:
    """Those that learned exactly these rules. The latest run comes first."""
    for number, run in reversed(list(enumerate(runs))):
        alike = [each for each in run.games if each.digest == game.rules.digest]
        for name, file in alike[0].models if alike else ():
            model = functools.cache(functools.partial(run.model, file))
            yield f"run-{number}/{file}", _Entry(name, model)
    if kept := kept_model(game):
        yield "model", _Entry("The trained model", lambda: kept)


def _borrowed(game: Game, runs: Sequence[Run]) -> Iterator[tuple[str, _Entry]]:
    def best_sparse(ancestor: Game) -> Model | None:
        models = (entry.model() for _, entry in _models(ancestor, runs) if entry.model)
        return next((model for model in models if isinstance(model, Model)), None)

    if borrowed := borrowed_model(game, best_sparse):
        yield "parent", _Entry(f"The model of {borrowed.ancestor.name}", lambda: borrowed.model)
