"""Playing a game's moves under its parent's rules as well, to see where the two disagree.

The parent keeps a state of its own, the shadow, with its own rights and counters. It plays each
move that it allows, and otherwise takes over the board that the game arrived at.
"""

from typing import Any, NamedTuple

from ruleshift.games import hooks, referee
from ruleshift.games.chess import layout
from ruleshift.games.chess.attacks import far_reach
from ruleshift.games.chess.layout import EX_PAWN, NO_SQUARE, QUIET, WALL, ChessTables, Record
from ruleshift.games.chess.play import rebuild
from ruleshift.games.chess.sets import NONE, has
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.games.referee import OWN_ELEMENTS, SETTLED, STAGE, SWAP, Referee
from ruleshift.kernel import Array, as_int, entry, hook, inline, kernel
from ruleshift.measures.batch import Batch

ADDED, ALTERED, ENDING, WITHHELD = 1, 2, 4, 8
NO_OPINION = -1


class Side(NamedTuple):
    """One rule set, and its working memory."""

    rules: Referee
    state: Array
    history: Array
    moves: Array


@hook
def same_board(tables: Any, shadow: Array, state: Array) -> bool:
    """Whether the two states, of two rule sets, look alike."""
    return hooks.position_hash(tables, shadow) == hooks.position_hash(tables, state)


@hook
def adopt(tables: Any, shadow: Array, state: Array) -> None:
    """Make `shadow` show the board of `state`."""
    for i in range(len(state) - OWN_ELEMENTS):
        shadow[i] = state[i]


@hook
def rebuilds(tables: Any) -> bool:
    """Whether `adopt` works everything out anew, so that it can follow an end or set a start."""
    return False


@hook
def same_move(tables: Any, one: int, other: int) -> bool:
    return one == other


@same_move.register(ChessTables)
@inline
def _same_chess_move(tables: ChessTables, one: int, other: int) -> bool:
    return (one ^ other) & ~(EX_PAWN << layout.PIECE_SHIFT) == 0


@rebuilds.register(ChessTables)
@inline
def _chess_rebuilds(tables: ChessTables) -> bool:
    return True


@same_board.register(ChessTables)
@kernel
def _same_chess_board(tables: ChessTables, shadow: Array, state: Array) -> bool:
    s, other = layout.state_of(shadow), layout.state_of(state)
    if s.key == other.key:
        return True
    same = True
    for square in range(len(s.board)):
        same &= (s.board[square] ^ other.board[square]) & (EX_PAWN - 1) == 0
    for piece in range(WALL):
        same &= s.hand[piece] == other.hand[piece]
    return same


@inline
def _adopt_double_step(t: Record, s: Record, other: Record) -> None:
    """En passant can answer only a double step that the parent could have made."""
    s.skipper = NO_SQUARE
    if other.skipper != NO_SQUARE and t.skips[s.board[other.skipper]]:
        gait = QUIET + as_int(s.board[other.skipper])
        if has(far_reach(t, gait, as_int(other.skipped_from), NONE), other.skipper):
            s.skipper, s.skipped_from = other.skipper, other.skipped_from


@adopt.register(ChessTables)
@kernel
def _adopt_chess(tables: ChessTables, shadow: Array, state: Array) -> None:
    """A piece that the parent lacks has empty tables there, so it stands still."""
    t, s, other = layout.tables_of(tables.memory), layout.state_of(shadow), layout.state_of(state)
    for right in range(4):
        king, rook = s.castling_king[right // 2], s.castling_rook[right]
        if s.board[king] != other.board[king] or s.board[rook] != other.board[rook]:
            s.rights = as_int(s.rights) & ~(1 << right)
    for square in range(t.squares):
        piece = as_int(other.board[square])
        s.board[square] = piece if t.letter[piece] else piece & ~EX_PAWN
    for piece in range(WALL):
        s.hand[piece] = other.hand[piece]
    s.colour, s.number, s.passes, s.barred_drop = other.colour, other.number, other.passes, False
    s.clock, s.reversible = other.clock, other.reversible
    _adopt_double_step(t, s, other)
    rebuild(t, s)


@inline
def _counterpart(side: Side, count: int, move: int) -> int:
    """The side's own code for a move, or NO_MOVE if it forbids it."""
    for i in range(count):
        if same_move(side.rules.tables, as_int(side.moves[i]), move):
            return as_int(side.moves[i])
    return NO_MOVE


@inline
def _withholds(game: Side, count: int, parent: Side, allowed: int) -> bool:
    """Both list their moves in much the same order, so each search starts after the last find."""
    at = 0
    for i in range(allowed):
        tries = 0
        while not same_move(game.rules.tables, as_int(game.moves[at]), as_int(parent.moves[i])):
            at, tries = at + 1 if at + 1 < count else 0, tries + 1
            if tries >= count:
                return True
    return False


@kernel
def _play_both(game: Side, parent: Side, allowed: int, move: int) -> int:
    """Returns ADDED, ALTERED or 0."""
    own_code = _counterpart(parent, allowed, move)
    referee.play(game.rules, game.state, move)
    if own_code != NO_MOVE or move == SWAP:
        referee.play(parent.rules, parent.state, SWAP if move == SWAP else own_code)
        if same_board(parent.rules.tables, parent.state, game.state):
            return ADDED if own_code == NO_MOVE else 0
    elif parent.state[STAGE] != SETTLED:
        parent.state[STAGE] = game.state[STAGE]
    adopt(parent.rules.tables, parent.state, game.state)
    return ADDED if own_code == NO_MOVE else ALTERED


@kernel
def _look(side: Side, ply: int) -> tuple[int, int]:
    """The number of legal moves, and the result."""
    history = side.history[:ply]
    side.history[ply] = referee.position_hash(side.rules, side.state)
    count = referee.legal_moves(side.rules, side.state, history, side.moves)
    return count, referee.result(side.rules, side.state, history, count)


@inline
def _follow_one(game: Side, parent: Side, codes: Array, events: Array) -> int:
    """Returns the parent's number of moves at the end, or NO_OPINION if its game ended sooner."""
    ended_otherwise, allowed = False, NO_OPINION
    for ply in range(len(codes)):
        count, result = _look(game, ply)
        allowed, parent_result = _look(parent, ply)
        if result != parent_result and not ended_otherwise:
            ended_otherwise = True
            events[ply] = ENDING
        if parent_result != ONGOING and not rebuilds(parent.rules.tables):
            return NO_OPINION
        if ply < len(codes) - 1:
            events[ply] |= WITHHELD * _withholds(game, count, parent, allowed)
            events[ply] |= _play_both(game, parent, allowed, as_int(codes[ply]))
    return allowed


@entry
def follow(game: Side, parent: Side, batch: Batch, shadows: Array, events: Array) -> int:
    """Write to events: uint8[rows], zeroed, the flags of each position and the move made from it.

    shadows: the parent's state for each of batch.starts.
    Returns how many of the moves of the very last position the parent forbids, and puts them first
    in game.moves.
    """
    allowed = NO_OPINION
    for index in range(len(batch.start_of)):
        referee.copy_state(batch.starts[batch.start_of[index]], game.state)
        referee.copy_state(shadows[batch.start_of[index]], parent.state)
        if rebuilds(parent.rules.tables):
            adopt(parent.rules.tables, parent.state, game.state)
        first, end = batch.bounds[index], batch.bounds[index + 1]
        allowed = _follow_one(game, parent, batch.codes[first:end], events[first:end])
    if allowed == NO_OPINION:
        return 0
    forbidden = 0
    for i in range(_look(game, batch.bounds[-1] - batch.bounds[-2] - 1)[0]):
        if _counterpart(parent, allowed, as_int(game.moves[i])) == NO_MOVE:
            game.moves[forbidden] = game.moves[i]
            forbidden += 1
    return forbidden
