"""Seeded random games at other sizes, against OpenSpiel and against the rules written plainly."""

import random

import pytest

from ruleshift.games.game import load

ALL_DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def cell_name(x, y):
    return f"{chr(ord('a') + x)}{y + 1}"


def sign(number):
    return (number > 0) - (number < 0)


def open_spiel_cases():
    for width, height, line in [(4, 4, 3), (9, 5, 4), (5, 11, 5), (12, 9, 6), (3, 7, 4)]:
        yield (
            f"connect_four(columns={width},rows={height},x_in_row={line})",
            ("connect-four", {"width": width, "height": height, "line": line}),
            lambda state, action: str(action + 1),
        )
    for width, height, line in [(4, 3, 3), (2, 9, 4), (19, 19, 6), (8, 5, 2), (9, 9, 7)]:
        yield (
            f"mnk(m={width},n={height},k={line})",
            ("mnk", {"width": width, "height": height, "line": line}),
            lambda state, action, width=width: cell_name(action % width, action // width),
        )
    for width, height in [(2, 2), (5, 5), (4, 7), (11, 11), (13, 6), (19, 19)]:
        yield (
            f"hex(num_cols={width},num_rows={height})",
            ("hex", {"width": width, "height": height}),
            lambda state, action: state.action_to_string(action),
        )
    yield "othello", ("othello", {}), lambda state, action: state.action_to_string(action)
    for width, komi in [(7, 0.0), (13, 6.5), (19, 7.5)]:
        yield (
            f"go(board_size={width},komi={komi})",
            ("go", {"width": width, "komi": komi}),
            lambda state, action: (
                state.action_to_string(action)[2:].upper().replace("PASS", "pass")
            ),
        )


@pytest.mark.parametrize(
    ("peer", "rules", "spell"), [pytest.param(*case, id=case[0]) for case in open_spiel_cases()]
)
def test_random_games_agree_with_open_spiel(peer, rules, spell):
    peer = pytest.importorskip("pyspiel").load_game(peer)
    name, changes = rules
    game, rng = load(name, **changes), random.Random(0)
    for _ in range(max(2, 500 // game.family.board.cells)):
        position, state = game.start(), peer.new_initial_state()
        while not state.is_terminal():
            actions = {spell(state, action): action for action in state.legal_actions()}
            assert position.mover == state.current_player()
            if name == "go":
                # OpenSpiel has only simple ko and a cap on moves, so stop before either matters.
                assert set(position.moves()) <= set(actions)
                assert len(actions) - len(position.moves()) <= 1
                late = len(position.history) > 1.2 * game.family.board.cells
                move = "pass" if late else rng.choice(position.moves())
            else:
                assert sorted(position.moves()) == sorted(actions)
                move = rng.choice(position.moves())
            position = position.play(move)
            state.apply_action(actions[move])
        assert position.result == state.returns()[0]


class PlainGo:
    """Tromp-Taylor Go on a dictionary, with every earlier board kept."""

    def __init__(self, width, height, suicide):
        self.points = {(x, y) for x in range(width) for y in range(height)}
        self.suicide = suicide
        self.boards = [dict.fromkeys(self.points, 0)]

    def region(self, board, start):
        """The points joined to `start`, and the contents that they border."""
        inside, borders = [start], set()
        for x, y in inside:
            for near in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & self.points:
                if board[near] != board[start]:
                    borders.add(board[near])
                elif near not in inside:
                    inside.append(near)
        return inside, borders

    def cleared(self, board, stone):
        return {
            point: 0 if content == stone and 0 not in self.region(board, point)[1] else content
            for point, content in board.items()
        }

    def successors(self, stone):
        for point in self.points:
            if not self.boards[-1][point]:
                after = self.cleared(self.cleared(self.boards[-1] | {point: stone}, -stone), stone)
                if (after[point] or self.suicide) and after not in self.boards:
                    yield point, after

    def margin(self):
        board = self.boards[-1]
        return sum(board[point] or sum(self.region(board, point)[1]) for point in self.points)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("suicide", [False, True])
@pytest.mark.parametrize(("width", "height"), [(2, 2), (3, 2), (2, 4), (3, 3), (5, 4)])
def test_go_superko_suicide_and_area_agree_with_plain_rules(width, height, suicide, swap):
    game = load("go", width=width, height=height, komi=1, suicide=suicide, swap=swap)
    rng = random.Random(0)
    for _ in range(max(2, 600 // (width * height) ** 2)):
        position, plain, stone = game.start(), PlainGo(width, height, suicide), 1
        while position.result is None:
            options = {game.family.code(*point): after for point, after in plain.successors(stone)}
            assert set(position.moves()) - {"swap"} == {"pass", *map(game.spell_move, options)}
            assert game.family.score(position.state) == plain.margin() - 1
            if options and rng.random() > 0.1 and len(plain.boards) < 70:
                move = rng.choice(sorted(options))
                plain.boards.append(options[move])
                position = position.play_code(move)
            else:
                position = position.play("pass")
            stone = -stone
        assert position.result == sign(plain.margin() - 1)


def othello_moves(board, disc):
    """Each move, and the points that it gives to `disc`."""
    moves = {}
    for x, y in (point for point, content in board.items() if not content):
        for dx, dy in ALL_DIRECTIONS:
            n = 1
            while board.get((x + n * dx, y + n * dy)) == -disc:
                n += 1
            if n > 1 and board.get((x + n * dx, y + n * dy)) == disc:
                taken = [(x + i * dx, y + i * dy) for i in range(n)]
                moves.setdefault(cell_name(x, y), []).extend(taken)
    return moves


@pytest.mark.parametrize(("width", "height"), [(4, 4), (6, 6), (10, 10), (4, 12), (26, 4)])
def test_othello_at_other_sizes_agrees_with_plain_rules(width, height):
    game, rng = load("othello", width=width, height=height), random.Random(0)
    for _ in range(max(2, 400 // (width * height))):
        board = {(x, y): 0 for x in range(width) for y in range(height)}
        x, y = width // 2, height // 2
        board |= {(x - 1, y - 1): -1, (x, y): -1, (x, y - 1): 1, (x - 1, y): 1}
        position, disc = game.start(), 1
        while (moves := othello_moves(board, disc)) or othello_moves(board, -disc):
            assert sorted(position.moves()) == sorted(moves or ["pass"])
            move = rng.choice(position.moves())
            board |= dict.fromkeys(moves.get(move, []), disc)
            position, disc = position.play(move), -disc
        assert position.result == sign(sum(board.values()))
