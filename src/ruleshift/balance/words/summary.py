"""The findings in five or six sentences, for a designer who wants no statistics."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleshift.balance.findings import Balance, Comparison, GameReport, Rank, Report, Rung
from ruleshift.balance.intervals import difference
from ruleshift.balance.measures import LENGTHS, SHARE_MARGIN, MeasureName
from ruleshift.balance.wording import (
    OUTCOMES,
    amount,
    counted,
    listed,
    minutes,
    percent,
    signed,
    think_time,
)
from ruleshift.balance.words.caveats import TOPICS, players_of
from ruleshift.measures.intervals import TAIL

SENTENCES = 6
LINE_MOVES = 6
MOST_NAMES = 4
VERY_FEW_DISTINCT = 0.1
ALWAYS, URGENT, USEFUL, SPARE = range(4)
_CLAIMS = {
    "first_player_score": "The first player does {} in",
    "draw_rate": "Draws are {} in",
    "length": "Games are {} in",
    "turns": "Games take {} turns in",
}
_WORDS = {
    "first_player_score": {"higher": "better", "lower": "worse", "same": "about as well"},
    "draw_rate": {"higher": "more common", "lower": "rarer", "same": "about as common"},
    "length": {"higher": "longer", "lower": "shorter", "same": "about as long"},
    "turns": {"higher": "more", "lower": "fewer", "same": "about as many"},
}
_FIGURES = {
    "first_player_score": "a score of {own}, against {other} in {baseline}",
    "draw_rate": "{own} of games, against {other} in {baseline}",
    "length": "{own} moves by both sides together, against {other} in {baseline}",
    "turns": "{own} by both sides together, against {other} in {baseline}",
}
_TRENDS = {
    "holds": ", and that holds at other think times",
    "fades": ", but the gap fades as the players think longer",
    "flips": ", but at another think time it is the other way round",
    "unsure": "",
}
_FAIRNESS = {
    "fair": "is fair",
    "first": "favours the first player",
    "second": "favours the second player",
}


class Sentence(NamedTuple):
    """The least urgent are left out when there are too many."""

    urgency: int
    text: str


def summary(report: Report) -> list[str]:
    """The last sentence says what the others rest on."""
    baselines = {game.baseline for game in report.games}
    topics = [game for game in report.games if game.baseline or game.name not in baselines]
    body = _of_one(report, topics[0]) if len(topics) == 1 else _of_several(report, topics)
    found = [*_proofs(report), *_alarms(report, topics), *body]
    kept = sorted(range(len(found)), key=lambda index: found[index].urgency)[: SENTENCES - 1]
    return [*(found[index].text for index in sorted(kept)), _basis(report)]


def _some(items: Sequence[str]) -> str:
    if len(items) <= MOST_NAMES:
        return listed(items)
    return listed([*items[: MOST_NAMES - 1], f"{len(items) - MOST_NAMES + 1} others"])


def _finished(report: Report, game: GameReport) -> bool:
    return bool(game.rung(report.headline_nodes).finished)


def _proofs(report: Report) -> Iterator[Sentence]:
    proved = [game for game in reversed(report.games) if game.best_play.proven]
    if proved:
        results = [f"{game.name} is a {OUTCOMES[game.best_play.value]}" for game in proved]
        line = proved[0].best_play.line
        moves = " ".join(line[:LINE_MOVES]) + " ..." * (len(line) > LINE_MOVES)
        results[0] += f" ({moves})" if line else ""
        yield Sentence(ALWAYS, f"It is proved that with best play {_some(results)}.")


def _alarms(report: Report, topics: Sequence[GameReport]) -> Iterator[Sentence]:
    if endless := [game for game in report.games if not _finished(report, game)]:
        yield Sentence(
            ALWAYS,
            f"No game of {_some([game.name for game in endless])} finished within "
            f"{counted(endless[0].max_moves, 'move')}, so these games cannot say who wins.",
        )
    flawed = [game for game in topics if game.flaws and game not in endless]
    if flawed:
        titles = [[e.title.lower() for e in game.exhibits if e.kind == "flaw"] for game in flawed]
        signs = [f"{game.name} ({'; '.join(each)})" for game, each in zip(flawed, titles)]
        yield Sentence(ALWAYS, f"There are signs of a broken rule in {_some(signs)}.")
    rungs = {game.name: game.rung(report.headline_nodes) for game in report.games}
    few = [
        f"{counted(rung.distinct, 'different game')} of {name}"
        for name, rung in rungs.items()
        if rung.finished and rung.distinct < VERY_FEW_DISTINCT * rung.games
    ]
    if few:
        text = f"Take care: the players kept repeating themselves, and played only {_some(few)}."
        yield Sentence(URGENT, text)


def _of_one(report: Report, game: GameReport) -> Iterator[Sentence]:
    if not _finished(report, game):
        return
    found = {each.measure: each for each in report.comparisons_of(game.name)}
    if found and _finished(report, report.game(game.baseline or "")):
        shown = [
            each for each in found.values() if "turns" not in found or each.measure != "length"
        ]
        for comparison in sorted(shown, key=lambda each: each.verdict == "unsure"):
            yield _compared(report, comparison)
        yield Sentence(URGENT, _fairness(game))
        yield from _rule_use(game)
    else:
        yield Sentence(ALWAYS, _fairness(game))
        yield from _alone(report, game)
    yield from _fairest(game)
    if game.hints_at_best_play:
        yield Sentence(
            SPARE,
            f"With best play {game.name} may be a {OUTCOMES[game.best_play.value]}: the deepest "
            "games all ended so, as did most others, which is no proof.",
        )


def _figures(report: Report, comparison: Comparison) -> dict[str, str]:
    """The two values, with a decimal only where whole numbers would hide the difference."""
    own, other = (
        report.game(name).rung(comparison.nodes).estimate(comparison.measure).value
        for name in (comparison.variant, comparison.baseline)
    )
    digits = int(abs(own - other) < (3 if comparison.measure in LENGTHS else 0.03))
    return {
        "own": amount(own, comparison.measure, digits),
        "other": amount(other, comparison.measure, digits),
        "baseline": comparison.baseline,
    }


def _compared(report: Report, comparison: Comparison) -> Sentence:
    measure, verdict, variant = comparison.measure, comparison.verdict, comparison.variant
    figures = _FIGURES[measure].format(**_figures(report, comparison))
    games = [report.game(name) for name in (variant, comparison.baseline)]
    if measure == "draw_rate" and not any(game.draw_rate.value for game in games):
        return Sentence(SPARE, f"No game was drawn, in {variant} or in {comparison.baseline}.")
    urgency = USEFUL if measure in LENGTHS else ALWAYS
    words = _WORDS[measure]
    if verdict != "unsure":
        trend = _TRENDS[comparison.trend] if verdict != "same" else ""
        return Sentence(
            urgency, f"{_CLAIMS[measure].format(words[verdict])} {variant}: {figures}{trend}."
        )
    question = _CLAIMS[measure].format(f"{words['higher']} or {words['lower']}").lower()
    text = f"It is not settled whether {question} {variant} ({figures}); {_remedy(comparison)}."
    return Sentence(urgency, text)


def _remedy(doubt: Comparison | Balance) -> str:
    if doubt.needs_higher_cap:
        return "unfinished games could reverse it, so raise --max-moves"
    return f"about {minutes(doubt.minutes_to_settle or 0)} in all should tell"


def _fairness(game: GameReport) -> str:
    score, fairness = game.first_player_score, game.fairness
    low, value, high = (percent(each) for each in (score.low, score.value, score.high))
    figures = f"the first player scores {value} (probably {low} to {high}), where 50% is even"
    if armies := fairness.armies:
        army, move = (signed(e.value, "draw_rate") for e in (armies.army, armies.first_move))
        figures += f"; {game.first_seat}'s army is worth {army} points and the first move {move}"
    if fairness.verdict == "unsure":
        remedy = _remedy(fairness)
        return f"It is not settled whether {game.name} itself is fair: {figures}; {remedy}."
    return f"Taken on its own, {game.name} {_FAIRNESS[fairness.verdict]}: {figures}."


def _rule_use(game: GameReport) -> Iterator[Sentence]:
    use = game.rule_use
    if not (use and use.used and use.withheld):
        return
    if use.used.games > use.withheld.games:
        share = percent(use.used.game_share.value)
        yield Sentence(USEFUL, f"The new rule comes into play in {share} of games.")
    elif use.withheld.games:
        share = percent(use.withheld.game_share.value)
        text = f"In {share} of games, a player lacks a move that {game.baseline} would allow."
        yield Sentence(USEFUL, text)


def _fairest(game: GameReport) -> Iterator[Sentence]:
    if moves := [game.called(each.move) for each in game.fairest_openings[:MOST_NAMES]]:
        text = f"Under the pie rule, the fairest first moves look to be {listed(moves)}."
        yield Sentence(URGENT, text)


def _alone(report: Report, game: GameReport) -> Iterator[Sentence]:
    rung = game.rung(report.headline_nodes)
    ending, count = next(iter(rung.endings.items()))
    drawn = f"{percent(game.draw_rate.value)} are" if rung.draws else "none is"
    yield Sentence(ALWAYS, f"Of its finished games, {drawn} drawn.")
    yield Sentence(
        URGENT,
        f"A game lasts {game.turns.value:,.0f} turns by both sides together, and the commonest "
        f"ending is {ending} ({percent(count / rung.finished)}).",
    )
    shallow, deep = game.rungs[0], game.rungs[-1]
    if deep is not shallow and shallow.finished and deep.finished:
        yield Sentence(
            USEFUL,
            f"From {shallow.nodes:,} to {think_time(deep.nodes)}, the first player's score goes "
            f"from {percent(shallow.first_player_score.value)} to "
            f"{percent(deep.first_player_score.value)}, and draws from "
            f"{percent(shallow.draw_rate.value)} to {percent(deep.draw_rate.value)}"
            f"{_luck(shallow, deep)}.",
        )
    if game.first_moves:
        first = game.first_moves[0]
        share = percent(first.share.value)
        yield Sentence(
            SPARE, f"The favourite first move is {game.called(first.move)}, in {share} of games."
        )


def _luck(shallow: Rung, deep: Rung) -> str:
    """The longest think time has few games, so a large change may mean nothing."""
    shares: tuple[MeasureName, ...] = ("first_player_score", "draw_rate")
    changes = {each: difference(deep.estimate(each), shallow.estimate(each)) for each in shares}
    doubts = [
        TOPICS[each]
        for each, change in changes.items()
        if abs(change.value) > SHARE_MARGIN and change.low <= 0 <= change.high
    ]
    return f"; the change in {listed(doubts)} may be luck" if doubts else ""


def _order(ranks: Sequence[Rank]) -> str:
    """The two ends were picked from all the pairs, so they must differ by more than two would."""
    pairs = len(ranks) * (len(ranks) - 1) / 2
    if ranks[0].more_decisive[ranks[-1].name] < 1 - TAIL / pairs:
        return ", though that order may be luck"
    close = any(a.more_decisive[b.name] < 1 - TAIL for a, b in itertools.pairwise(ranks))
    return ", though neighbours may swap places" * close


def _of_several(report: Report, topics: Sequence[GameReport]) -> Iterator[Sentence]:
    games = [game for game in report.games if _finished(report, game)]
    ranks = [rank for rank in report.ranking if rank.name in {game.name for game in games}]
    if ranks and ranks[0].decisive.value > ranks[-1].decisive.value:
        most, least = ranks[0], ranks[-1]
        yield Sentence(
            URGENT,
            f"Of the {len(ranks)} games, {most.name} had the most decisive results "
            f"({percent(most.decisive.value)} won) and {least.name} the fewest "
            f"({percent(least.decisive.value)}){_order(ranks)}.",
        )
    for measure in ("draw_rate", "first_player_score", "length"):
        if found := [each for each in report.comparisons if each.measure == measure]:
            yield Sentence(USEFUL if measure == "length" else ALWAYS, _grouped(report, found))
        elif games:
            values = [f"{amount(getattr(g, measure).value, measure, 0)} in {g.name}" for g in games]
            yield Sentence(USEFUL, f"{TOPICS[measure].capitalize()} is {_some(values)}.")
    parts = [
        f"{claim} in {_some(names) if len(names) < len(topics) else 'all of them'}"
        for verdict, claim in (
            ("fair", "the sides are about even"),
            ("first", "the first player is favoured"),
            ("second", "the second player is favoured"),
            ("unsure", "fairness is still open"),
        )
        if (names := [game.name for game in topics if game.fairness.verdict == verdict])
    ]
    yield Sentence(URGENT, f"Taking each on its own, {'; '.join(parts)}.")


def _grouped(report: Report, found: Sequence[Comparison]) -> str:
    measure: MeasureName = found[0].measure
    baselines = {each.baseline for each in found}
    against = baselines.pop() if len(baselines) == 1 else "their baselines"
    parts: list[str] = []
    for verdict, word in _WORDS[measure].items():
        alike = sorted(
            (each for each in found if each.verdict == verdict),
            key=lambda each: -abs(each.difference.value),
        )
        if names := [f"{each.variant} ({_figures(report, each)['own']})" for each in alike]:
            claim = f"{word} in" if parts else _CLAIMS[measure].format(word).lower()
            parts.append(f"{claim} {_some(names)}")
    if unsure := [each.variant for each in found if each.verdict == "unsure"]:
        rest = _some(unsure) if len(unsure) <= 2 else f"the other {len(unsure)}"
        others = f"it is not settled for {rest}"
        parts.append(others if parts else f"no change in {TOPICS[measure]} is settled")
    moves = " moves" * (measure == "length")
    known = not baselines and _finished(report, report.game(against))
    figure = f" ({_figures(report, found[0])['other']}{moves})" if known else ""
    return f"Compared with {against}{figure}, {'; '.join(parts)}."


def _basis(report: Report) -> str:
    rungs = [game.rung(report.headline_nodes) for game in report.games]
    unfinished = sum(rung.unfinished for rung in rungs)
    stopped = f" ({unfinished:,} of them unfinished)" if unfinished else ""
    learning = [game.strength.still_improving for game in report.games]
    doubt = f"{'they' if all(learning) else 'some'} were still improving fast, and " * any(learning)
    return (
        f"This rests on {counted(sum(rung.games for rung in rungs), 'game')}{stopped} at "
        f"{think_time(report.headline_nodes)}, by {players_of(report)}; {doubt}stronger players "
        "may find otherwise."
    )
