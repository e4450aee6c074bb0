"""Any player's search as a series of rounds, each with a deeper opinion than the last."""

from ruleshift.players.player import Player
from ruleshift.players.rounds.alphabeta import AlphaBetaRounds
from ruleshift.players.rounds.plain import OneRound, Restarts
from ruleshift.players.rounds.task import Rounds, Task
from ruleshift.players.rounds.tree import TreeRounds
from ruleshift.players.searchers import AlphaBetaSearcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer

__all__ = ["Rounds", "Task", "rounds_for"]


def rounds_for(player: Player, threads: int, size: int | None) -> Rounds:
    """size: the bytes for a table or for trees; None leaves that to the search."""
    if not isinstance(player, SearchPlayer):
        return OneRound(player)
    # A subclass searches in a way of its own, so only the very class counts, unless it says so.
    kind = type(player.resized(min(player.nodes, 2), player.dice).new_searcher())
    if kind is AlphaBetaSearcher:
        return AlphaBetaRounds(player, threads, size)
    if kind is TreeSearcher or getattr(kind, "grows_in_rounds", False):
        return TreeRounds(player, threads, size)
    return Restarts(player)
