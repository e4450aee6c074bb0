"""Place stones to make a bridge, a fork or a ring. A bridge joins two corners, a fork joins three
edges, and a ring surrounds at least one cell. Corners are not part of any edge.
"""

from ruleshift.design import (
    OFF,
    Parameter,
    count_bits,
    edges_of,
    empty_cells,
    group,
    hexagon,
    is_corner,
    neighbours,
    toward,
)

PARAMETERS = {"size": Parameter(8, low=2, high=13, about="Cells along each side")}
SYMMETRY = "all"

# The state is the board's cells, then one counter: the shape that has won, times the winner. It is
# UNSEEN until the first move, so that a position which was set up is searched for a shape.
WON = -1
UNSEEN, BRIDGE, FORK, RING, NOTHING = range(5)


def board(game):
    return hexagon(game.size)


def start(game):
    return [0] * game.cells + [UNSEEN]


def moves(game, state, player):
    return empty_cells(game, state)


def play(game, state, player, move):
    state[WON] = RING * player if closes_loop(game, state, player, move) else NOTHING
    state[move] = player
    for cell in neighbours(game, move):
        if state[cell] == player and is_surrounded(game, state, cell):
            state[WON] = RING * player
    corners = edges = 0
    for cell in group(game, state, move):
        if is_corner(game, cell):
            corners += 1
        else:
            edges |= edges_of(game, cell)
    if corners >= 2:
        state[WON] = BRIDGE * player
    elif count_bits(edges) >= 3:
        state[WON] = FORK * player
    return -player


def result(game, state, player):
    won = shape(game, state)
    if won != NOTHING:
        return 1 if won > 0 else -1
    return None if 0 in state[: game.cells] else 0


def ending(game, state, player):
    return ["bridge", "fork", "ring", "full board"][abs(shape(game, state)) - 1]


def shape(game, state):
    if BRIDGE <= abs(state[WON]) <= NOTHING:
        return state[WON]
    again = state.copy()
    again[: game.cells], again[WON] = 0, NOTHING
    for cell in range(game.cells):
        if state[cell] != 0 and again[WON] == NOTHING:
            play(game, again, int(state[cell]), cell)
    return again[WON]


def closes_loop(game, state, player, cell):
    """Whether one group touches the empty `cell` from two sides, with gaps between them."""
    first = second = OFF
    for direction in range(6):
        stone, before = toward(game, cell, direction), toward(game, cell, direction - 1)
        if holds(state, stone, player) and not holds(state, before, player):
            if first != OFF:
                members = group(game, state, stone)
                if first in members or second in members:
                    return True
            first, second = stone, first
    return False


def is_surrounded(game, state, cell):
    """Whether six stones of its own colour make a ring around the stone on `cell`."""
    for direction in range(6):
        if not holds(state, toward(game, cell, direction), state[cell]):
            return False
    return True


def holds(state, cell, player):
    return cell != OFF and state[cell] == player
