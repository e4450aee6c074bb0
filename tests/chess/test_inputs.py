"""What the network is told of the pieces, against the same facts worked out with python-chess."""

import chess
import numpy as np
import pytest

import ruleshift
from benchmarks.probes import answers, random_game

TIER = {"P": 0, "N": 1, "B": 1, "R": 2, "Q": 3, "K": 3}
FREEDOM_STEPS = [1, 2, 3, 5, 7, 10, 14]


def decode(features, index):
    """A feature's block, and its place on each axis."""
    block = next(b for b in reversed(features.blocks) if features.offsets[b.name] <= index)
    place = np.unravel_index(index - features.offsets[block.name], tuple(block.axes.values()))
    return block.name, dict(zip(block.axes, map(int, place)))


def letter(board, square):
    return board.piece_at(square).symbol().upper()


def step(colour, origin, square):
    """Ranks ahead of `origin` as `colour` faces, and files to either side."""
    up = chess.square_rank(square) - chess.square_rank(origin)
    return up if colour else -up, abs(chess.square_file(square) - chess.square_file(origin))


def zone(board, colour):
    steps = {square: step(colour, board.king(colour), square) for square in chess.SQUARES}
    return {square for square, (up, across) in steps.items() if across <= 1 and -1 <= up <= 2}


def cheaper_attacks(board, colour, tier, square):
    return any(TIER[letter(board, x)] < tier for x in board.attackers(not colour, square))


def outnumbered(board, colour, square):
    return len(board.attackers(not colour, square)) > 1 >= len(board.attackers(colour, square))


def structure(board, colour, square):
    own, other = (
        [step(colour, square, x) for x in board.pieces(chess.PAWN, c)] for c in (colour, not colour)
    )
    guards = [across for up, across in other if up > 0 and across <= 1]
    neighbours = [up for up, across in own if across == 1]
    return {
        "rank": chess.square_rank(square) if colour else 7 - chess.square_rank(square),
        "way": (not guards) + (0 not in guards),
        "blocked": board.piece_at(square + (8 if colour else -8)) is not None,
        "friends": bool(neighbours) + any(abs(up) <= 1 for up in neighbours),
        "outnumbered": outnumbered(board, colour, square),
    }


def activity(board, colour, square):
    tier, reach = TIER[letter(board, square)], board.attacks(square)
    free = sum(
        board.color_at(x) != colour and not cheaper_attacks(board, colour, tier, x) for x in reach
    )
    harried = cheaper_attacks(board, colour, tier, square)
    return {
        "freedom": sum(free >= least for least in FREEDOM_STEPS),
        "aim": min(len(zone(board, not colour) & set(reach)), 2),
        "harried": 2 if harried else outnumbered(board, colour, square),
        "open file": all(step(colour, square, x)[1] for x in board.pieces(chess.PAWN, colour)),
    }


def safety(board, colour, square):
    near = [x for x in board.attacks(square) if board.is_attacked_by(not colour, x)]
    flights = [x for x in board.attacks(square) if x not in near and board.color_at(x) != colour]
    weak = [x for x in near if len(board.attackers(colour, x)) == 1]

    def checks_safely(origin, target):
        backed = target in weak and len(board.attackers(not colour, target)) > 1
        if board.color_at(target) == (not colour) or (
            board.attackers(colour, target) and not backed
        ):
            return False
        after = board.copy(stack=False)
        after.set_piece_at(target, board.piece_at(origin))
        return square in after.attacks(target)

    enemies = [
        x for x in chess.SquareSet(board.occupied_co[not colour]) if letter(board, x) in "NBRQ"
    ]
    return {
        "flights": min(len(flights), 2),
        "weak": min(len(weak), 3),
        "checks": min(sum(any(checks_safely(x, y) for y in board.attacks(x)) for x in enemies), 2),
        "shelter": min(len(zone(board, colour) & set(board.pieces(chess.PAWN, colour))), 2),
    }


def risks(board, colour):
    found = [0, 0]
    for square in chess.SquareSet(board.occupied_co[colour] & ~board.kings):
        tier = TIER[letter(board, square)]
        loose = board.is_attacked_by(not colour, square) and not board.attackers(colour, square)
        if loose or cheaper_attacks(board, colour, tier, square):
            found.append(tier + 1)
    return sorted(found, reverse=True)


def expected(board):
    ours, theirs = risks(board, board.turn), risks(board, not board.turn)
    yield "tension", {"theirs": theirs[0], "ours": ours[0], "our second": ours[1], "check": 0}
    for square, piece in board.piece_map().items():
        name, owner = letter(board, square), piece.color != board.turn
        describe = {"P": structure, "K": safety}.get(name, activity)
        facts = describe(board, piece.color, square)
        yield f"{name} {describe.__name__}", {"owner": owner, **facts}
        up, across = step(piece.color, board.king(not piece.color), square)
        offset = {"ranks": min(max(up, -4), 4) + 4, "files": min(across, 4)}
        passed = facts.get("way") == 2
        yield f"{name} from the enemy king", {"owner": owner, "passed": passed, **offset}


def quiet_boards(seed):
    """Out of check, since the attacks on a checked king are seen through it."""
    for position in random_game(ruleshift.load("chess"), seed)[0][:160:3]:
        board = chess.Board(position.fen())
        if not board.is_check() and position.result is None:
            yield position, board


@pytest.mark.parametrize("seed", range(3))
def test_pieces_are_described_as_python_chess_sees_them(seed):
    def in_order(described):
        return sorted((name, [(k, int(v)) for k, v in facts.items()]) for name, facts in described)

    for position, board in quiet_boards(seed):
        found = [decode(position.game.features, i) for i in answers(position).features if i]
        found = [entry for entry in found if entry[0][1] == " " or entry[0] == "tension"]
        assert in_order(found) == in_order(expected(board)), board.fen()


@pytest.mark.parametrize("seed", range(3))
def test_a_plain_move_is_described_by_what_its_piece_then_attacks(seed):
    for position, board in quiet_boards(seed):
        us = board.turn
        for text, row in zip(position.moves(), answers(position).move_features):
            move = chess.Move.from_uci(text)
            if move.promotion or board.is_castling(move) or board.is_en_passant(move):
                continue
            after = board.copy(stack=False)
            after.push(move)
            hit, tier = after.attacks(move.to_square), TIER[letter(board, move.from_square)]
            threats = sum(
                TIER[letter(board, x)] > tier or not board.attackers(not us, x)
                for x in hit & board.occupied_co[not us] & ~board.kings
            )
            tactics, aims = (decode(position.game.move_features, row[i])[1] for i in (2, 4))
            assert (tactics["check"], aims["threats"], aims["aim"]) == (
                board.king(not us) in hit,
                min(threats, 2),
                min(len(zone(board, not us) & set(hit)), 2),
            ), (board.fen(), text)
