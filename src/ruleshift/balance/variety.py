"""How a study keeps its games from repeating each other.

A trained player has favourite lines. Left to them, it can play a thousand games of Connect Four
of which two are distinct, and their results say little about the rules. So a study gives its
players as much freedom as they need to differ, and no more.
"""

from ruleshift.arena.games import play_games
from ruleshift.balance.findings import Variety
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.nets.model import Model, SearchName
from ruleshift.players.model import ModelPlayer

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


class StudyPlayer(ModelPlayer):
    """Varies its play by the study's own policy, which a variant shares with its baseline."""

    def __init__(
        self, game: Game, model: Model, nodes: int, search: SearchName, level: Variety, plies: int
    ) -> None:
        super().__init__(game, model, nodes=nodes, search=search)
        self.level = level
        self.opening_plies = plies

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        opening = len(position.history) < self.opening_plies
        return super().pick(position, self.level.opening if opening else self.level.later, stop)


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
