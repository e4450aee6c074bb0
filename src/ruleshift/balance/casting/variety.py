"""How a study keeps its games from repeating each other.

A trained player has favourite lines. Left to them, it can play a thousand games of Connect Four
of which two are distinct, and their results say little about the rules. So a study gives its
players as much freedom as they need to differ, and no more.
"""

from typing import Self

import numpy as np

from ruleshift.arena.games import play_games
from ruleshift.balance.casting.pie import Opener, without_swap
from ruleshift.balance.findings import Variety
from ruleshift.games.game import Position
from ruleshift.games.referee import SWAP
from ruleshift.kernel import Array
from ruleshift.players.player import Player, Thought

LEVELS = (
    Variety(opening=0.15, later=0.0),
    Variety(opening=0.3, later=0.05),
    Variety(opening=0.5, later=0.1),
)
"""Narrowest first. The widest is half of the gap between a draw and a loss."""
TRIAL_GAMES = 64
TRIAL_NODES = 100
MAX_REPEATS = 2
"""In the trial; so few suggest a thousand or more likely lines."""


class StudyPlayer(Player):
    """Varies another player's moves by the study's policy, which all compared games share."""

    def __init__(
        self, inner: Player, level: Variety, plies: int, opener: Opener | None = None
    ) -> None:
        super().__init__(inner.game, inner.name)
        self.inner, self.level, self.opening_plies, self.opener = inner, level, plies, opener

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin.inner = self.inner.fresh(dice)
        return twin

    def think(self, position: Position, stop: Array) -> Thought:
        return self.inner.think(position, stop)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        if len(position.history) >= self.opening_plies:
            return self.inner.pick(position, self.level.later, stop)
        return self._open(position, stop)

    def _open(self, position: Position, stop: Array) -> int:
        if self.opener:
            if (code := self.opener.first_move(position, self.dice, stop)) is not None:
                return code
            if swaps := self.opener.swaps(position, stop):
                return SWAP
            position = position if swaps is None else without_swap(position)
        return self.inner.pick(position, self.level.opening, stop)


class PaperPlayer(StudyPlayer):
    """Samples its opening moves in proportion to a tree search's visits, as AlphaZero did."""

    def _open(self, position: Position, stop: Array) -> int:
        candidates = self.inner.think(position, stop).candidates
        weights = np.array([each.visits or 0 for each in candidates], float)
        if not weights.any():
            weights = np.array([each.prior or 0 for each in candidates]) + 1e-12
        elif weights[0] < weights.max():  # The search stopped at a proof, so its visits mislead.
            return candidates[0].code
        random = np.random.default_rng([int(self.dice[0]), len(position.history)])
        return candidates[random.choice(len(weights), p=weights / weights.sum())].code


def is_varied(player: StudyPlayer, seed: int, threads: int) -> bool:
    """Whether the player's games have parted ways soon after the opening."""
    games = play_games(
        player.game,
        (player, player),
        range(TRIAL_GAMES),
        seed=seed,
        threads=threads,
        max_moves=2 * player.opening_plies,
    )
    return len({(game.start, *game.codes) for game in games}) >= TRIAL_GAMES - MAX_REPEATS
