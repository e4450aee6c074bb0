"""Board geometry, in Python and in kernels."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from ruleshift.errors import RulesError
from ruleshift.games.boards.board import BOTTOM, LEFT, RIGHT, TOP, hexagon, rhombus, square
from ruleshift.games.boards.kernels import (
    BOARD_FIELDS,
    NO_CELL,
    group,
    group_edges,
    reflect_cells,
    ring_pattern,
)
from ruleshift.games.boards.patterns import ring_classes
from ruleshift.games.boards.text import draw_cells, read_cells, spell_cells
from ruleshift.kernel import entry
from ruleshift.kernel.memory import Struct

RULES = Struct([*BOARD_FIELDS, ("a_rule_of_the_game", np.int64)])
board_of = RULES.view
BOARDS = {
    "square": (square(5, 5), 8),
    "oblong": (square(4, 3, diagonals=True), 4),
    "largest": (square(26, 26), 8),
    "rhombus": (rhombus(4, 4), 4),
    "parallelogram": (rhombus(5, 3), 2),
    "hexagon": (hexagon(4), 12),
}
every_board = pytest.mark.parametrize(("board", "symmetries"), BOARDS.values(), ids=BOARDS)


@entry
def survey(memory, contents, cell, symmetry, members, image):
    board = board_of(memory)
    reflect_cells(board, contents, symmetry, image)
    patterns = (
        ring_pattern(board, contents, cell, 1),
        ring_pattern(board, image, board.images[symmetry, cell], 1),
    )
    return group(board, contents, cell, members), group_edges(board, contents, cell), patterns


def names_around(board, name):
    return sorted(board.names[cell] for cell in board.neighbours[board.cell(name)])


def test_neighbours_and_names():
    assert names_around(rhombus(3, 3), "B2 ") == ["a2", "a3", "b1", "b3", "c1", "c2"]
    assert names_around(hexagon(2), "b2") == ["a1", "a2", "b1", "b3", "c2", "c3"]
    assert names_around(square(9, 9, go_names=True), "j1") == ["H1", "J2"]
    assert names_around(square(3, 3, diagonals=True), "a1") == ["a2", "b1", "b2"]
    assert hexagon(2).cell("c1") == square(2, 2).cell("a3") == NO_CELL


def test_edges_and_corners():
    assert square(2, 2).edges.tolist() == [TOP | LEFT, TOP | RIGHT, BOTTOM | LEFT, BOTTOM | RIGHT]
    board = hexagon(4)
    assert board.cells == 37
    assert [int((board.edges >> edge & 1).sum()) for edge in range(6)] == [4] * 6
    assert sorted(board.corners[board.corners > 0]) == [1, 2, 4, 8, 16, 32]
    assert ((board.corners > 0) == (np.bitwise_count(board.edges) == 2)).all()


@pytest.mark.parametrize(
    "make", [lambda: square(27, 3), lambda: rhombus(3, 0), lambda: hexagon(14)]
)
def test_sizes_past_the_limit_are_refused(make):
    with pytest.raises(RulesError, match="must be from 1 to"):
        make()


@every_board
def test_symmetries_keep_neighbours_and_distances(board, symmetries):
    assert len(board.symmetries) == symmetries
    assert board.symmetries[0].tolist() == list(range(board.cells))
    for cell, near in enumerate(board.neighbours):
        distances = np.linalg.norm(board.centres[near] - board.centres[cell], axis=1)
        assert set(distances.round(3)) <= {1, 1.414}
        for images in board.symmetries:
            assert sorted(images[near]) == sorted(board.neighbours[images[cell]])


@every_board
def test_kernels_find_groups_and_patterns(board, symmetries):
    rng, memory, classes = (
        np.random.default_rng(0),
        RULES.allocate(),
        ring_classes(len(board.steps)),
    )
    board.fill(board_of(memory))
    members, image = np.zeros(board.cells, np.int16), np.zeros(board.cells, np.int8)
    for _ in range(20):
        contents = rng.choice(3, board.cells, p=[0.2, 0.6, 0.2]).astype(np.int8)
        cell, symmetry = rng.integers([board.cells, symmetries])
        joined = np.zeros((board.cells, board.cells), bool)
        for one, near in enumerate(board.neighbours):
            joined[one, near] = contents[near] == contents[one]
        labels = connected_components(joined)[1]
        expected = np.flatnonzero(labels == labels[cell])
        size, edges, (pattern, mirrored) = survey(memory, contents, cell, symmetry, members, image)
        assert sorted(members[:size]) == expected.tolist()
        assert edges == np.bitwise_or.reduce(board.edges[expected])
        assert classes[pattern] == classes[mirrored]
        assert (image[board.symmetries[symmetry]] == contents).all()


def test_there_are_as_many_square_patterns_as_go_programs_count():
    assert ring_classes(8).max() + 1 == 954 + 135 + 18  # Inside, on an edge, in a corner.


@every_board
def test_text_round_trip(board, symmetries):
    contents = np.random.default_rng(0).choice(3, board.cells, p=[0.8, 0.1, 0.1])
    read, words = read_cells(board, spell_cells(board, contents) + " o more")
    assert (read.tolist(), words) == (contents.tolist(), ["o", "more"])


def test_pictures():
    assert draw_cells(square(2, 2), list("x..o")) == "  a b\n1 x .\n2 . o"
    assert draw_cells(rhombus(2, 2), list("x..o")) == " a b\n1 x .\n 2 . o"
