"""Why a report's findings might be wrong. Each caveat starts with a short sentence of its own."""

from collections.abc import Iterator
from statistics import fmean

from ruleshift.balance.findings import Comparison, GameReport, Report
from ruleshift.balance.measures import MeasureName
from ruleshift.balance.schedule import HEADLINE_GAMES
from ruleshift.balance.wording import counted, duration, listed

FEW_DISTINCT = 0.5
MANY_COMPARISONS = 10
TOPICS: dict[MeasureName, str] = {
    "first_player_score": "the first player's score",
    "draw_rate": "the draw rate",
    "length": "the length",
    "turns": "the number of turns",
}


def caveats(report: Report) -> list[str]:
    """First what is particular to this study."""
    found = [caveat for game in report.games for caveat in _of_game(game, report)]
    found += _of_unfinished(report)
    found += [caveat for each in report.comparisons for caveat in _of_comparison(each)]
    if len(report.comparisons) >= MANY_COMPARISONS:
        found.append(
            "There are many comparisons. Luck alone makes up to one in twenty higher or lower, "
            f"and this report has {len(report.comparisons)}. Doubt one that only just clears zero."
        )
    if min(game.rung(report.headline_nodes).games for game in report.games) < HEADLINE_GAMES:
        found.append(
            f"The sample is small. No think time reached {HEADLINE_GAMES} games of each rule set, "
            "so the headline uses the shortest, and only large differences can show."
        )
    return [
        *found,
        *_of_players(report),
        "Balance is not fun. These numbers show where to look; people must still play it.",
    ]


def players_of(report: Report) -> str:
    if report.player:
        return report.player
    models = [model for game in report.games for model in game.models]
    each = min(len(game.models) for game in report.games)
    ancestors = _ancestors(report)
    start = f"a trained model of {listed(ancestors)}" if ancestors else "nothing"
    if ancestors and not all(model.started_from for model in models):
        start += " or from nothing"
    return (
        f"{each} computer players for each game, which taught themselves for about "
        f"{duration(fmean(model.seconds for model in models))}, starting from {start}"
    )


def _ancestors(report: Report) -> list[str]:
    return sorted({m.started_from for g in report.games for m in g.models if m.started_from})


def _of_players(report: Report) -> Iterator[str]:
    if report.player:
        yield (
            "There is one player. The intervals cover the luck of the games, but not the tastes "
            f"of {report.player}, which may understand one game better than another."
        )
        return
    if improving := [game.name for game in report.games if game.strength.still_improving]:
        yield (
            f"The players were still improving fast. In {listed(improving)}, the finished model "
            "clearly beats the one with half of its training. A longer study in another folder "
            "may find otherwise."
        )
    if falling := [game.name for game in report.games if game.diversity.is_still_falling]:
        yield (
            f"Some of the variety is confusion. In {listed(falling)}, the opening entropy fell by "
            "over a quarter in training and had not stopped, so better players would show less."
        )
    yield (
        "The players are not experts. Weaker players decide more games by mistakes, so experts "
        "usually draw more, and a rule may matter differently to them. Trust a finding more if it "
        "holds as the think time grows."
    )
    if ancestors := _ancestors(report):
        yield (
            f"The players share an ancestor. They started from a model of {listed(ancestors)}, so "
            "the spread between them leaves out that model's own luck, and a variant's players may "
            "keep habits of that game. --from-scratch starts them from nothing."
        )


def _of_comparison(found: Comparison) -> Iterator[str]:
    topic = f"{TOPICS[found.measure]} of {found.variant}"
    nodes = {each.verdict: each.nodes for each in found.ladder}
    if found.trend == "flips":
        yield (
            f"Think time decides a finding. Beside {found.baseline}, {topic} is greater at "
            f"{nodes['higher']:,} positions a move, but smaller at {nodes['lower']:,}."
        )
    second = found.second_setting
    verdicts = {each.verdict for each in found.ladder if second and each.nodes == second.nodes}
    if second and {*verdicts, second.verdict} == {"higher", "lower"}:
        yield f"The openings decide a finding. The second setting moves {topic} the other way."


def _of_unfinished(report: Report) -> Iterator[str]:
    stopped = [
        f"{rung.unfinished:,} of the {counted(rung.games, 'headline game')} of {game.name}"
        for game in report.games
        if (rung := game.rung(report.headline_nodes)).unfinished
    ]
    if stopped:
        yield (
            f"Some games did not finish. The move cap stopped {listed(stopped)}. They are not "
            "counted as draws: the intervals allow for any way they might have ended."
        )


def _of_game(game: GameReport, report: Report) -> Iterator[str]:
    rung, baseline = game.rung(report.headline_nodes), game.baseline and report.game(game.baseline)
    if baseline and game.rules["digest"] == baseline.rules["digest"]:
        yield (
            f"The rules are identical. Any difference between {game.name} and {baseline.name} "
            "is luck, in the games or in training."
        )
    if baseline and len({g.learning and g.learning.started_from for g in (game, baseline)}) > 1:
        yield (
            f"The players had different starts. Those of {baseline.name} began from a model "
            f"that does not fit {game.name}, so a difference may be one of skill. Name the "
            "baseline's RULES in place of its folder to train both alike."
        )
    if game.opener:
        yield (
            f"The second player starts. In {game.name} the start position gives the first move to "
            'the other side, but "first player" still means the side that usually has it.'
        )
    if rung.distinct == 1 < rung.games:
        yield (
            f"One game was replayed. All {rung.games:,} headline games of {game.name} had the "
            "same moves, so they count as one."
        )
    elif rung.distinct < FEW_DISTINCT * rung.games:
        yield (
            f"Many games coincide. Only {rung.distinct:,} of the {rung.games:,} headline games of "
            f"{game.name} are distinct, so the figures describe a few favourite lines."
        )
