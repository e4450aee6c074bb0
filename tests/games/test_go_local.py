"""What AlphaGo's policy sees of Go, against the stones on the board."""

import numpy as np
import pytest

from benchmarks.probes import random_game
from ruleshift.games.game import load
from ruleshift.games.go.local import LIBERTIES, REACH, SHAPES, SIDE
from ruleshift.games.go.move_features import SLOTS
from ruleshift.learning.methods.alphago.pupils import Linear
from ruleshift.learning.played import Rows
from ruleshift.nets.alphago import policy_view

RIM, OWN, OTHER = "#", "x", "o"


def samples(width, height):
    """Each position's features, its board as a function, and its last two points."""
    game = load("go", width=width, height=height)
    family, pupil = game.family, Linear(policy_view(game))
    point_of = dict(zip(family.codes, family.board.points))
    line, moves = random_game(game, 0)
    for ply in range(2, min(len(moves), width * height), width):
        own, other = map(set, family.stones(line[ply].state)[:: 1 - 2 * line[ply].mover])
        board = {
            at: OWN if at in own else OTHER if at in other else "." for at in point_of.values()
        }
        played, none = np.array([moves[ply]], np.int32), np.zeros(1, np.float32)
        seen = pupil.examples(Rows(line[ply].state[None], played, none, none, none))
        yield pupil.view, seen, board, [point_of.get(moves[ply - age]) for age in range(3)]


@pytest.mark.parametrize("shape", [(5, 7), (19, 19)])
def test_windows_hold_the_stones_around_the_last_two_moves(shape):
    for view, seen, board, (_, *recent) in samples(*shape):
        block = view.features.blocks[0]
        indices = seen.features[0] - view.features.offsets[block.name]
        indices = indices[(indices >= 0) & (indices < block.size)]
        found = {
            (age, offset): RIM if content == 0 else OWN if content <= LIBERTIES else OTHER
            for age, offset, content in zip(*np.unravel_index(indices, (*block.axes.values(),)))
        }
        expected = {
            (age, row * SIDE + column): content
            for age, centre in enumerate(recent)
            for row, column in np.ndindex(SIDE, SIDE)
            if centre
            and (content := board.get((centre[0] + column - REACH, centre[1] + row - REACH), RIM))
            != "."
        }
        assert found == expected


def test_a_shape_has_one_number_on_every_board_and_in_every_direction():
    meanings = {}
    for shape in [(5, 7), (9, 9), (19, 19)]:
        for view, seen, board, (move, *_) in samples(*shape):
            if move is None or not seen.shares.any():
                continue
            readings = iter(seen.move_features[seen.shares.argmax(), SLOTS + 2 :])
            for kind, points in enumerate(SHAPES.tolist()):
                mirror = [point[::-1] if kind == 0 else [point[0], -point[1]] for point in points]
                first = view.move_features.offsets[f"go: shape {kind}"]
                for _ in range(4):
                    texts = frozenset(
                        "".join(board.get((move[0] + dx, move[1] + dy), RIM) for dy, dx in each)
                        for each in (points, mirror)
                    )
                    number = next(readings) - first
                    assert meanings.setdefault((kind, texts), number) == number
                    points, mirror = ([[-dx, dy] for dy, dx in each] for each in (points, mirror))
    assert len({(kind, number) for (kind, _), number in meanings.items()}) == len(meanings) > 100
