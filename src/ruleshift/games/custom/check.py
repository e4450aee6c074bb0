"""The thorough check of a game written in Python."""

from ruleshift.games.custom.family import Custom
from ruleshift.games.custom.trial import try_out
from ruleshift.games.game import Game

PLIES, GAMES = 20_000, 2000


def check_game(game: Game) -> str:
    """Play random games, and sum them up in a line. Raises RulesError for the first fault."""
    family = game.family
    assert isinstance(family, Custom)
    trial = try_out(family.machine, family.starts[0], PLIES, GAMES)
    family.draw(family.starts[0])
    sign = -1 if family.settings.misere else 1
    first, drawn, second = (trial.results[sign * result] / trial.games for result in (1, 0, -1))
    return (
        f"{trial.games:,} random games found no fault: the first player won {first:.0%}, "
        f"the second {second:.0%}, and {drawn:.0%} were drawn. A game took "
        f"{trial.plies / trial.games:.0f} moves on average, with up to {trial.most_moves} "
        f"to choose from{', and some extra turns' if trial.extra_turns else ''}."
    )
