"""Draw lines between dots to close boxes. Whoever draws the fourth side of a box owns it, and moves
again. When every line is drawn, the player with more boxes wins.
"""

from ruleshift.design import NEUTRAL, Parameter, cell_at, column_of, neighbours, row_of, square

PARAMETERS = {
    "width": Parameter(3, low=1, high=12, about="Boxes in each row"),
    "height": Parameter(3, low=1, high=12, about="Boxes in each column"),
}
SYMMETRY = "all"

# Dots, lines and boxes are all cells of one board, and a move is the cell of a line:
#
#     dot  line dot       A dot is always NEUTRAL, and so is a line that has been drawn.
#     line box  line      A box holds its owner, or 0.
#     dot  line dot
DOT, LINE, BOX = 0, 1, 2


def board(game):
    return square(2 * game.width + 1, 2 * game.height + 1)


def start(game):
    return [NEUTRAL if part(game, cell) == DOT else 0 for cell in range(game.cells)]


def moves(game, state, player):
    for line in range(1, game.cells, 2):
        if state[line] == 0:
            yield line


def play(game, state, player, move):
    state[move] = NEUTRAL
    next_player = -player
    for cell in neighbours(game, move):
        if part(game, cell) == BOX and is_closed(game, state, cell):
            state[cell] = next_player = player
    return next_player


def result(game, state, player):
    if 0 in state:
        return None
    lead = (state == 1).sum() - (state == -1).sum()
    return 1 if lead > 0 else -1 if lead < 0 else 0


def ending(game, state, player):
    return "all lines drawn"


def move_name(game, move):
    column, row = column_of(game, move), row_of(game, move)
    return dot_name(column // 2, row // 2) + dot_name((column + 1) // 2, (row + 1) // 2)


def draw(game, state):
    lines = ["   " + "   ".join(dot_name(column, 0)[0] for column in range(game.width + 1))]
    for row in range(2 * game.height + 1):
        line = "   " if row % 2 else f"{row // 2 + 1:2} "
        for column in range(2 * game.width + 1):
            held = state[cell_at(game, column, row)]
            mark = {0: " ", 1: "x", -1: "o", NEUTRAL: "|" if row % 2 else "+"}[held]
            line += mark if column % 2 == 0 else "---" if held == NEUTRAL else f" {mark} "
        lines.append(line.rstrip())
    return "\n".join(lines)


def part(game, cell):
    return column_of(game, cell) % 2 + row_of(game, cell) % 2


def is_closed(game, state, box):
    for line in neighbours(game, box):
        if state[line] == 0:
            return False
    return True


def dot_name(column, row):
    return f"{chr(ord('a') + column)}{row + 1}"
