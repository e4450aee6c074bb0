"""What `train` says in words for the methods ars and es."""

from typing import TYPE_CHECKING

from ruleshift.cli.results import count
from ruleshift.progress import clock

if TYPE_CHECKING:
    from ruleshift.learning.random_search.summary import SearchTraining


def in_words(result: "SearchTraining") -> str:
    mean, tested = result.mean_return, result.final.tested
    if games := getattr(result, "games", None):
        work = f"{count(games, 'game')} ({count(result.steps, 'position')})"
        test = (
            f"Score against random: {mean or 0:.1%} in {tested * games // result.episodes:,} games"
        )
    else:
        work = f"{count(result.episodes, 'episode')} ({count(result.steps, 'step')})"
        figure = "none" if mean is None else f"{mean:,.1f}" if abs(mean) >= 10 else f"{mean:.3g}"
        test = f"Return: {figure}, the mean of {tested} fresh episodes"
    if result.reached is not None:
        test += f"; the target is {'' if result.reached else 'not '}reached"
    updates = count(result.updates, "update")
    if result.skipped_updates:
        updates += f" ({result.skipped_updates:,} skipped)"
    return (
        f"Learned from {work} in {updates} and {clock(result.seconds)}.\n{test}.\n"
        f"Model: {result.model}\nPlot: {result.plot}"
    )
