"""Reading a position's features back as named facts."""

import functools

import numpy as np

from benchmarks.probes import answers


def decoded(layout, index):
    """A feature's place along each axis of its block."""
    block = [block for block in layout.blocks if layout.offsets[block.name] <= index][-1]
    places = np.unravel_index(index - layout.offsets[block.name], tuple(block.axes.values()))
    return dict(zip(block.axes, map(int, places)))


def cell_facts(position, name):
    family = position.game.family
    return decoded(family.features, answers(position).features[family.board.cell(name)])


def move_facts(position, name):
    row = answers(position).move_features[position.moves().index(name)]
    layout = position.game.family.move_features
    return functools.reduce(dict.__or__, (decoded(layout, index) for index in row if index))
