"""Amazons: move a queen, then shoot an arrow from it. Whoever cannot move loses."""

from ruleshift.design import NEUTRAL, OFF, Parameter, square, step, step_ends, toward

PARAMETERS = {"size": Parameter(6, low=5, high=20, about="Cells on a side")}
SYMMETRY = "all"
MAX_MOVES = 320
SHOOTING = -1
QUEEN, ARCHER = 1, 2
PIECES = "Qq Aa"


def board(game):
    return square(game.size, game.size, diagonals=True)


def start(game):
    state, size, third = [0] * (game.cells + 1), game.size, game.size // 3
    for cell in (third, size - 1 - third, third * size, third * size + size - 1):
        state[cell], state[game.cells - 1 - cell] = -QUEEN, QUEEN
    return state


def moves(game, state, player):
    piece = player * (ARCHER if state[SHOOTING] else QUEEN)
    for cell in range(game.cells):
        if state[cell] == piece:
            for direction in range(8):
                target = toward(game, cell, direction)
                while target != OFF and state[target] == 0:
                    yield step(cell, target)
                    target = toward(game, target, direction)


def play(game, state, player, move):
    origin, target = step_ends(move)
    if state[SHOOTING]:
        state[origin], state[target], state[SHOOTING] = player * QUEEN, NEUTRAL, 0
        return -player
    state[origin], state[target], state[SHOOTING] = 0, player * ARCHER, 1
    return player


def result(game, state, player):
    for cell in range(game.cells):
        if state[cell] * player > 0 and state[cell] != NEUTRAL:
            for direction in range(8):
                target = toward(game, cell, direction)
                if target != OFF and state[target] == 0:
                    return None
    return -player
