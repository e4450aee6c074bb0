"""Who can play a game, and how hard each level thinks."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ruleshift import players
from ruleshift.api.playroom.forms import Opponent
from ruleshift.api.playroom.runs import Run
from ruleshift.api.rules import playable_parent
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.nets.adapting import adapted
from ruleshift.nets.file import read_model_file
from ruleshift.nets.model import Model, sparse_model
from ruleshift.players import Player
from ruleshift.players.model import ModelPlayer
from ruleshift.players.syntax import PlayerText
from ruleshift.runs.models import kept_model

LEVELS = (1, 4, 20, 100, 800, 5_000, 50_000, 500_000)
"""Nodes a move."""
MOST_MS = 10_000
"""For a move at any level, since a large board makes each node slow."""
_UNTRAINED = {"uct": "UCT, untrained", "alphabeta": "Alpha-beta, untrained"}


class _Entry(NamedTuple):
    name: str
    brain: Callable[[], Model | str]
    """A sparse model, or else PLAYER text. It is read on first use."""


class Opponents:
    """The best first: the models of these rules, else an ancestor's; then those that need none."""

    def __init__(self, game: Game, runs: Sequence[Run]) -> None:
        self._game = game
        self._entries = dict(_models(game, runs)) or dict(_borrowed(game, runs))
        for kind in _UNTRAINED if game.family.playouts_tell else reversed(_UNTRAINED):
            self._entries[kind] = _Entry(_UNTRAINED[kind], functools.partial(str, kind))
        self._entries["random"] = _Entry("Random moves", lambda: "random")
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
        brain = self._entries[key].brain()
        if isinstance(brain, Model):
            search = "tree" if tree else brain.card.search
            return ModelPlayer(self._game, brain, nodes=nodes, ms=MOST_MS, search=search)
        limits = "" if brain == "random" else f",nodes={nodes},ms={MOST_MS}"
        return players.player(brain + limits, self._game)


def _models(game: Game, runs: Sequence[Run]) -> Iterator[tuple[str, _Entry]]:
    """Those that learned exactly these rules. The latest run comes first."""
    for number, run in reversed(list(enumerate(runs))):
        alike = [each for each in run.games if each.digest == game.rules.digest]
        for name, file in alike[0].models if alike else ():
            brain = functools.cache(functools.partial(_read, run, file))
            yield f"run-{number}/{file}", _Entry(name, brain)
    if kept := kept_model(game):
        yield "model", _Entry("The trained model", lambda: kept)


def _read(run: Run, name: str) -> Model | str:
    """A stranger's run may name a folder, or a file that reads as another in PLAYER text."""
    path = run.file(name)
    if path.is_dir() or PlayerText(text := f"model:{path}").target != str(path):
        raise InputError(f"{path}: this is not the name of a model file.")
    file = read_model_file(path)
    return sparse_model(file) if file.kind == "sparse" else text


def _borrowed(game: Game, runs: Sequence[Run]) -> Iterator[tuple[str, _Entry]]:
    """The best model of the nearest ancestor that has one, if the two games are alike enough."""
    ancestor = playable_parent(game.rules)
    while ancestor and game.is_akin(ancestor):
        _, best = next(_models(ancestor, runs), (None, None))
        if best and isinstance(model := best.brain(), Model) and model.covers(game):
            brain = functools.cache(functools.partial(adapted, model, game))
            yield "parent", _Entry(f"The model of {ancestor.name}", brain)
            return
        ancestor = playable_parent(ancestor.rules)
