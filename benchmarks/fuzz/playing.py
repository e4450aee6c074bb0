"""What must hold of any game or position that a parser has accepted."""

import functools
import random
from contextlib import AbstractContextManager
from unittest import mock

import numba
import numpy as np

import ruleshift
from ruleshift.games import referee
from ruleshift.games.features import NO_FEATURE
from ruleshift.games.game import FAMILIES
from ruleshift.kernel import entry

VARIANTS = {
    "huge": ("chess", {"width": 12, "height": 10, "back_rank": "RNBCQKQCBNNR",
                       "pieces": {"c": "mRcpR"}, "drops": {"allowed": True, "captured": True},
                       "promotion": {"upgrades": {"n": "q"}}}),
    "pie": ("gardner", {"swap": True, "pass_when_stuck": True, "self_capture": True}),
    "small-go": ("go", {"width": 5}),
    "small-hex": ("hex", {"width": 4}),
}  # fmt: skip


@functools.cache
def game_named(name: str) -> ruleshift.Game:
    parent, changes = VARIANTS.get(name, (name, {}))
    return ruleshift.load(parent, **changes)


def without_programs() -> AbstractContextManager[object]:
    """Meanwhile, rules cannot be a game written in Python."""
    others = {name: home for name, home in FAMILIES.items() if name != "python"}
    return mock.patch.dict(FAMILIES, others, clear=True)


def wander(position: ruleshift.Position, plies: int, seed: int = 0) -> list[ruleshift.Position]:
    """The positions of some random moves."""
    dice, line = random.Random(seed), [position]
    while len(line) <= plies and line[-1].codes:
        line.append(line[-1].play_code(dice.choice(line[-1].codes)))
    return line


def use_game(game: ruleshift.Game) -> None:
    assert all(game.describe().values())
    use_position(game.start(), plies=12)


def use_position(position: ruleshift.Position, plies: int = 3) -> None:
    """Play on from it. Its text must read back, and so must its moves'."""
    line = wander(position, plies, int(position.hash))
    for at in line:
        assert bool(at.codes) == (at.result is None) == (at.ending() is None)
        if numba.config.BOUNDSCHECK and at.codes:
            _check_inputs(at)
    position.draw()
    for at in {line[0], line[-1]}:
        _check_text(at)
    if position.game.rules.family == "chess":
        family, codes = position.game.family, [at.last_code for at in line[1:]]
        codes = [code for code in codes if code != referee.SWAP]
        words = family.spell_san_line(position.state, codes)
        assert family.read_san_line(position.state, words) == codes


def _check_text(position: ruleshift.Position) -> None:
    text, moves = position.fen(), position.moves()
    assert len(set(moves)) == len(moves), "two moves are spelt alike"
    try:
        again = position.game.position(text)
    except ruleshift.PositionError as error:
        raise AssertionError(f"a written position is refused: {error}") from error
    assert again.fen() == text
    assert position.previous or again.codes == position.codes


@entry
def _inputs(game, state, moves, features, move_features):
    referee.features(game, state, features)
    referee.move_features(game, state, moves, len(moves), move_features)


def _check_inputs(position: ruleshift.Position) -> None:
    """A network takes each feature for a row of its tables."""
    game, moves = position.game, np.array(position.codes, np.int32)
    own = np.zeros(game.features.slots, np.int32)
    of_moves = np.zeros((len(moves), game.move_features.slots), np.int32)
    _inputs(game.referee, position.state, moves, own, of_moves)
    assert own.min() >= NO_FEATURE and own.max() < game.features.size
    assert of_moves.min() >= NO_FEATURE and of_moves.max() < game.move_features.size
