"""Take turns to place a stone. Every stone that it touches changes colour, your own too. When the
board is full, the player with more stones wins.
"""

from ruleshift.design import Parameter, empty_cells, hexagon, neighbours

PARAMETERS = {
    "size": Parameter(4, low=2, high=8, about="Cells along each side"),
    "bonus": Parameter(0, low=0, high=50, about="Stones added to the second player's count"),
}
SYMMETRY = "all"


def board(game):
    return hexagon(game.size)


def start(game):
    return [0] * game.cells


def moves(game, state, player):
    return empty_cells(game, state)


def play(game, state, player, move):
    state[move] = player
    for cell in neighbours(game, move):
        state[cell] = -state[cell]
    return -player


def result(game, state, player):
    if 0 in state:
        return None
    lead = state.sum() - game.bonus
    return 1 if lead > 0 else -1 if lead < 0 else 0
