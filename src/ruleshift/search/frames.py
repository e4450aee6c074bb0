"""Alpha-beta's working memory. Kernels cannot recurse, so each ply has a FRAME."""

from typing import NamedTuple

import numpy as np

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.search.table import new_table

MAX_PLY = 128

FRAME = np.dtype(
    (
        np.record,
        np.dtype(
            [
                ("key", np.uint64),
                *((name, np.int64) for name in (
                    "mover", "depth", "alpha", "first_alpha", "beta", "estimate", "checked",
                    "best", "best_move", "killer",
                    "guesses",  # counts[GUESSES] on entry; unchanged on leaving if it is solved
                    "count",  # of moves listed
                    "index",  # of the move being searched
                    "stage",  # how that move is being searched
                    "bonus",  # added to its score, at the root
                    "line_length",  # of its row of `lines`
                )),
                ("top_order", np.float64),  # the highest logit among its moves
            ]
        ),
    )
)  # fmt: skip
SKIPPING, REDUCED, SCOUTING, FULL, NEXT = range(5)
NODES, NODE_LIMIT, GUESSES, ROOT_PLY, VARIETY, SALT, LEADER, BANNED, HUNTING = range(9)
SKIPPED, LEADER_SCORE, REACHED, SETTLED = range(9, 13)


class AlphaBeta(NamedTuple):
    frames: Array
    """FRAME[MAX_PLY]"""
    states: Array
    """[MAX_PLY, S]"""
    moves: Array
    """int32[MAX_PLY, max_moves]"""
    orders: Array
    """float32[MAX_PLY, max_moves]: the higher, the sooner a move is tried."""
    lines: Array
    """int32[MAX_PLY, MAX_PLY]: the best play found from each node of the main line."""
    table: Array
    """Threads may share it without locks, since its moves are only compared with legal ones."""
    counts: Array
    """int64[13]: NODES, NODE_LIMIT; GUESSES, the scores so far that the rules did not give;
    ROOT_PLY, the length of the root's history; VARIETY and SALT, which make the root's bonuses;
    LEADER, the last round's choice; BANNED; HUNTING, whether `hooks.hunt` applies at the root.
    A caller that goes on from an earlier search sets SKIPPED, the rounds to leave out, with their
    LEADER and LEADER_SCORE. A search leaves REACHED, the depth of its last whole round, and
    SETTLED, whether no deeper one could change its result."""
    banned: Array
    """int32[max_moves]: the first counts[BANNED] are moves that the root may not play."""
    selective: bool
    """Whether unlikely moves may be searched less deeply or not at all."""


def new_alphabeta(game: Game, nodes: int, selective: bool = True) -> AlphaBeta:
    return AlphaBeta(
        np.zeros(MAX_PLY, FRAME),
        np.empty((MAX_PLY, game.starts.shape[1]), game.starts.dtype),
        np.empty((MAX_PLY, game.max_moves), np.int32),
        np.empty((MAX_PLY, game.max_moves), np.float32),
        np.empty((MAX_PLY, MAX_PLY), np.int32),
        new_table(nodes),
        np.zeros(13, np.int64),
        np.zeros(game.max_moves, np.int32),
        selective,
    )
