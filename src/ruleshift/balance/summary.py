"""The findings in sentences, for a designer who wants no statistics."""

from collections.abc import Iterator

from ruleshift.balance.findings import Comparison, GameReport, Report, Rung
from ruleshift.balance.measures import MeasureName
from ruleshift.balance.wording import amount, counted, duration, listed, reach

HEADLINE_GAMES = 400
"""A rung with this many games of each rule set may carry the headline."""
FEW_DISTINCT = 0.5
VERY_FEW_DISTINCT = 0.1
TOPICS: dict[MeasureName, str] = {
    "first_player_score": "the first player's score",
    "draw_rate": "the draw rate",
    "length": "the length",
}
_CLAIMS = {
    ("first_player_score", "higher"): "The first player does better in {variant}",
    ("first_player_score", "lower"): "The first player does worse in {variant}",
    ("first_player_score", "same"): "The first player does about as well in {variant}",
    ("draw_rate", "higher"): "Draws are more common in {variant}",
    ("draw_rate", "lower"): "Draws are rarer in {variant}",
    ("draw_rate", "same"): "Draws are about as common in {variant}",
    ("length", "higher"): "Games last longer in {variant}",
    ("length", "lower"): "Games are shorter in {variant}",
    ("length", "same"): "Games last about as long in {variant}",
}
_QUESTIONS = {
    "first_player_score": "whether the first player does better or worse in {variant}",
    "draw_rate": "whether draws are rarer or more common in {variant}",
    "length": "whether games are shorter or longer in {variant}",
}
_FIGURES = {
    "first_player_score": "a score of {own}, against {other} in {baseline}",
    "draw_rate": "{own} of games, against {other} in {baseline}",
    "length": "{own} moves by both sides together, against {other} in {baseline}",
}
_BRIEFLY = {
    ("first_player_score", "higher"): "is better for the first player ({own} against {other})",
    ("first_player_score", "lower"): "is worse for the first player ({own} against {other})",
    ("draw_rate", "higher"): "has more draws ({own} against {other})",
    ("draw_rate", "lower"): "has fewer draws ({own} against {other})",
    ("length", "higher"): "lasts longer ({own} moves against {other})",
    ("length", "lower"): "ends sooner ({own} moves against {other})",
}


def summary(report: Report) -> list[str]:
    """A sentence for each measure of a single variant, or one for each of several variants."""
    baselines = {game.baseline for game in report.games}
    variants = [game for game in report.games if game.baseline]
    sentences: list[str] = []
    for game in report.games:
        found = report.comparisons_of(game.name)
        if not game.rung(report.headline_nodes).finished:
            sentences.append(
                f"No game of {game.name} finished within {counted(game.max_moves, 'move')}, "
                "so nothing can be said about who wins it."
            )
        elif found and not report.game(found[0].baseline).rung(report.headline_nodes).finished:
            sentences += _alone(game, game.rung(report.headline_nodes))
        elif found and len(variants) == 1:
            found.sort(key=lambda each: each.verdict == "unsure")
            sentences += [_in_full(report, comparison) for comparison in found]
        elif found:
            sentences.append(_in_brief(report, found))
        elif game.name not in baselines:
            sentences += _alone(game, game.rung(report.headline_nodes))
    return [*sentences, *_reversals(report), *_repeats(report), _basis(report)]


def caveats(report: Report) -> list[str]:
    """Why the findings might be wrong: first what is particular to this study."""
    found = [caveat for game in report.games for caveat in _caveats_of(game, report)]
    if min(_headline_counts(report)) < HEADLINE_GAMES:
        found.append(
            f"The sample is small. No think time reached {HEADLINE_GAMES} games of each rule set, "
            "so the headline uses the shortest, and only large differences can show."
        )
    found.append(
        f"The players are not experts. They learned for about {_learning(report)}. "
        "Weaker players decide more games by mistakes, so experts usually draw more, and a rule "
        "may matter differently to them. Trust a finding more if it holds as the think time grows."
    )
    if _ancestors(report) and len(report.games) > 1:
        found.append(
            f"The players share an ancestor. They started from a model of {_ancestors(report)}, "
            "and then got the same training. So a variant's player may keep habits of that game, "
            "and miss part of what its new rules allow. --from-scratch starts them from nothing."
        )
    found.append(
        "Each game was learned once. The intervals cover the luck of the games played, but not "
        "the luck of training, and equal training may not give equal skill at two games. "
        "Repeat the study with another seed before relying on a small difference."
    )
    found.append("Balance is not fun. These numbers show where to look; people must still play it.")
    return found


def _figures(report: Report, comparison: Comparison) -> dict[str, str]:
    """The two values, with a decimal only where whole numbers would hide the difference."""
    own, other = (
        report.game(name).rung(comparison.nodes).estimate(comparison.measure).value
        for name in (comparison.variant, comparison.baseline)
    )
    digits = int(abs(own - other) < (3 if comparison.measure == "length" else 0.03))
    return {
        "own": amount(own, comparison.measure, digits),
        "other": amount(other, comparison.measure, digits),
        "variant": comparison.variant,
        "baseline": comparison.baseline,
    }


def _in_full(report: Report, comparison: Comparison) -> str:
    measure, words = comparison.measure, _figures(report, comparison)
    figures = _FIGURES[measure].format(**words)
    rungs = (report.game(words[role]).rung(comparison.nodes) for role in ("variant", "baseline"))
    if measure == "draw_rate" and not any(rung.draws for rung in rungs):
        return "No game was drawn, in {variant} or in {baseline}.".format(**words)
    if comparison.verdict != "unsure":
        return f"{_CLAIMS[measure, comparison.verdict].format(**words)}: {figures}."
    ends = ("shorter", "longer") if measure == "length" else ("lower", "higher")
    return (
        f"It is not settled {_QUESTIONS[measure].format(**words)}: {figures}. "
        f"The truth could be anywhere from {reach(comparison.difference, measure, *ends)}."
    )


def _in_brief(report: Report, found: list[Comparison]) -> str:
    changes = [
        _BRIEFLY[each.measure, each.verdict].format(**_figures(report, each))
        for each in found
        if each.verdict in ("higher", "lower")
    ]
    same = [TOPICS[each.measure] for each in found if each.verdict == "same"]
    unsure = [TOPICS[each.measure] for each in found if each.verdict == "unsure"]
    parts = [listed(changes) if changes else "shows no clear difference"]
    for topics, state in ((same, "about the same"), (unsure, "not settled")):
        if topics:
            parts.append(f"{listed(topics)} {'is' if len(topics) == 1 else 'are'} {state}")
    return f"Compared with {found[0].baseline}, {found[0].variant} {'; '.join(parts)}."


def _alone(game: GameReport, rung: Rung) -> list[str]:
    score = rung.first_player_score
    low, value, high = (
        amount(each, "first_player_score") for each in (score.low, score.value, score.high)
    )
    return [
        f"In {game.name}, the first player scores {value}, counting a draw as half a win; "
        f"the true figure is probably between {low} and {high}, and 50% would be even.",
        f"Of its finished games, {amount(rung.draw_rate.value, 'draw_rate', 0)} are drawn, and a "
        f"game lasts {amount(rung.length.value, 'length', 0)} moves by both sides together.",
    ]


def _reversals(report: Report) -> Iterator[str]:
    for comparison in report.comparisons:
        nodes = {finding.verdict: finding.nodes for finding in comparison.ladder}
        if "higher" in nodes and "lower" in nodes:
            yield (
                f"Think time matters here: {TOPICS[comparison.measure]} is greater in "
                f"{comparison.variant} than in {comparison.baseline} when the players look at "
                f"{nodes['higher']:,} positions a move, but smaller at {nodes['lower']:,}."
            )


def _repeats(report: Report) -> Iterator[str]:
    rungs = {game.name: game.rung(report.headline_nodes) for game in report.games}
    few = [
        f"{counted(rung.distinct, 'different game')} of {name}"
        for name, rung in rungs.items()
        if rung.finished and rung.distinct < VERY_FEW_DISTINCT * rung.games
    ]
    if few:
        yield f"Take care: the players kept repeating themselves, and played only {listed(few)}."


def _basis(report: Report) -> str:
    counts = _headline_counts(report)
    unfinished = sum(game.rung(report.headline_nodes).unfinished for game in report.games)
    stopped = f" ({unfinished:,} of them unfinished)" if unfinished else ""
    return (
        f"This rests on {counted(sum(counts), 'game')}{stopped} between computer players that "
        f"taught themselves for about {_learning(report)}, and look at "
        f"{counted(report.headline_nodes, 'position')} a move. Stronger players may find otherwise."
    )


def _caveats_of(game: GameReport, report: Report) -> Iterator[str]:
    rung = game.rung(report.headline_nodes)
    if game.baseline and game.rules["digest"] == report.game(game.baseline).rules["digest"]:
        yield (
            f"The rules are identical. Any difference between {game.name} and {game.baseline} "
            "is luck, in the games or in training."
        )
    if game.opener:
        yield (
            f"The second player starts. In {game.name} the start position gives the first move to "
            'the other side, but "first player" still means the side that usually has it.'
        )
    if rung.unfinished:
        yield (
            f"Some games did not finish. The cap of {counted(game.max_moves, 'move')} stopped "
            f"{rung.unfinished:,} of the {counted(rung.games, 'headline game')} of {game.name}. "
            "They are not counted as draws: the intervals allow for any way they might have ended."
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


def _headline_counts(report: Report) -> list[int]:
    return [game.rung(report.headline_nodes).games for game in report.games]


def _ancestors(report: Report) -> str:
    names = sorted({game.learning.started_from or "" for game in report.games} - {""})
    return listed(names) if names else ""


def _learning(report: Report) -> str:
    ancestors = _ancestors(report)
    start = f"a trained model of {ancestors}" if ancestors else "nothing"
    return f"{_learning_time(report)}, starting from {start}"


def _learning_time(report: Report) -> str:
    return duration(sum(game.learning.seconds for game in report.games) / len(report.games))
