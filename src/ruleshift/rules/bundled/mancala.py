"""Sow seeds to fill your store, by the rules of Kalah. Empty one of your pits and sow its seeds one
by one, skipping the other store. Ending in your store earns another move. Ending in an empty pit of
yours captures that seed and those opposite, if there are any. When either row is empty, each player
stores what is left in their own row, and the fuller store wins.
"""

from ruleshift.design import Parameter

PARAMETERS = {
    "pits": Parameter(6, low=1, high=20, about="Pits in each row"),
    "seeds": Parameter(4, low=1, high=50, about="Seeds in each pit at the start"),
    "captures": Parameter(True, about="Ending in an empty pit of yours captures"),
}

# The state is the holes in sowing order. With six pits, the stores are 6 and 13:
#
#        12 11 10  9  8  7
#     13                    6
#         0  1  2  3  4  5


def start(game):
    return ([game.seeds] * game.pits + [0]) * 2


def moves(game, state, player):
    for pit in range(1, game.pits + 1):
        if state[first_pit(game, player) + pit - 1] > 0:
            yield pit


def play(game, state, player, move):
    first = first_pit(game, player)
    store, other_store = first + game.pits, first_pit(game, -player) + game.pits
    hole = first + move - 1
    seeds, state[hole] = state[hole], 0
    while seeds > 0:
        hole = hole + 1 if hole + 1 < len(state) else 0
        if hole != other_store:
            state[hole] += 1
            seeds -= 1
    if hole == store:
        return player
    opposite = 2 * game.pits - hole
    if game.captures and first <= hole < store and state[hole] == 1 and state[opposite] > 0:
        state[store] += state[hole] + state[opposite]
        state[hole] = state[opposite] = 0
    return -player


def result(game, state, player):
    first_row, second_row = state[: game.pits].sum(), state[game.pits + 1 : -1].sum()
    if first_row > 0 and second_row > 0:
        return None
    lead = first_row + state[game.pits] - second_row - state[-1]
    return 1 if lead > 0 else -1 if lead < 0 else 0


def ending(game, state, player):
    return "empty row"


def draw(game, state):
    holes = [f"{seeds:3}" for seeds in state]
    top, bottom = holes[game.pits + 1 : -1], holes[: game.pits]
    stores = holes[-1] + "   " * game.pits + holes[game.pits]
    return "\n".join(["   " + "".join(reversed(top)), stores, "   " + "".join(bottom)])


def first_pit(game, player):
    return 0 if player == 1 else game.pits + 1
