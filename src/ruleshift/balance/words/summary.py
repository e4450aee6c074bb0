"""The findings in five or six sentences, for a designer who wants no statistics."""

from collections.abc import Iterator, Sequence

from ruleshift.balance.findings import Balance, Comparison, GameReport, Report, Rung
from ruleshift.balance.intervals import difference
from ruleshift.balance.measures import LENGTHS, SHARE_MARGIN, MeasureName
from ruleshift.balance.wording import (
    OUTCOMES,
    counted,
    listed,
    minutes,
    percent,
    signed,
    think_time,
)
from ruleshift.balance.words.caveats import MANY_COMPARISONS, TOPICS, players_of
from ruleshift.balance.words.phrases import (
    ALWAYS,
    CLAIMS,
    DRAWISH,
    MOST_NAMES,
    SPARE,
    URGENT,
    USEFUL,
    WORDS,
    Sentence,
    digits_for,
    figures_of,
    has_finished,
    in_question,
    some,
)
from ruleshift.balance.words.pieces import of_new_pieces
from ruleshift.balance.words.several import of_several

SENTENCES = 6
LINE_MOVES = 6
VERY_FEW_DISTINCT = 0.1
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
_HOW_TO_EVEN = "To find a fairer setting of one of its rules, run ruleshift tune with --vary."


def summary(report: Report) -> list[str]:
    """The last sentence says what the others rest on."""
    topics = in_question(report)
    body = _of_one(report, topics[0]) if len(topics) == 1 else of_several(report, topics)
    found = [*_proofs(report), *_alarms(report, topics), *of_new_pieces(topics), *body]
    kept = sorted(range(len(found)), key=lambda index: found[index].urgency)[: SENTENCES - 1]
    return [*(found[index].text for index in sorted(kept)), _basis(report)]


def _proofs(report: Report) -> Iterator[Sentence]:
    proved = [game for game in reversed(report.games) if game.best_play.proven]
    if proved:
        results = [f"{game.name} is a {OUTCOMES[game.best_play.value]}" for game in proved]
        line = proved[0].best_play.line
        moves = " ".join(line[:LINE_MOVES]) + " ..." * (len(line) > LINE_MOVES)
        results[0] += f" ({moves})" if line else ""
        yield Sentence(ALWAYS, f"It is proved that with best play {some(results)}.")


def _alarms(report: Report, topics: Sequence[GameReport]) -> Iterator[Sentence]:
    if endless := [game for game in report.games if not has_finished(report, game)]:
        yield Sentence(
            ALWAYS,
            f"No game of {some([game.name for game in endless])} finished within "
            f"{counted(endless[0].max_moves, 'move')}, so these games cannot say who wins.",
        )
    flawed = [game for game in topics if game.flaws and game not in endless]
    if flawed:
        titles = [[e.title.lower() for e in game.exhibits if e.kind == "flaw"] for game in flawed]
        signs = [f"{game.name} ({'; '.join(each)})" for game, each in zip(flawed, titles)]
        yield Sentence(ALWAYS, f"There are signs of a broken rule in {some(signs)}.")
    rungs = {game.name: game.rung(report.headline_nodes) for game in report.games}
    few = [
        f"{counted(rung.distinct, 'different game')} of {name}"
        for name, rung in rungs.items()
        if rung.finished and rung.distinct < VERY_FEW_DISTINCT * rung.games
    ]
    if few:
        text = f"Take care: the players kept repeating themselves, and played only {some(few)}."
        yield Sentence(URGENT, text)


def _of_one(report: Report, game: GameReport) -> Iterator[Sentence]:
    if not has_finished(report, game):
        return
    found = {each.measure: each for each in report.comparisons_of(game.name)}
    if found and has_finished(report, report.game(game.baseline or "")):
        shown = [
            each for each in found.values() if "turns" not in found or each.measure != "length"
        ]
        for comparison in sorted(shown, key=lambda each: each.verdict == "unsure"):
            yield _compared(report, comparison)
        yield Sentence(URGENT, _fairness(game))
        yield from _rule_use(game)
    else:
        yield Sentence(ALWAYS, _fairness(game))
        if game.fairness.verdict in ("first", "second"):
            yield Sentence(USEFUL, _HOW_TO_EVEN)
        yield from _alone(report, game)
    yield from _fairest(game)
    if game.hints_at_best_play:
        yield Sentence(
            SPARE,
            f"With best play {game.name} may be a {OUTCOMES[game.best_play.value]}: the deepest "
            "games all ended so, as did most others, which is no proof.",
        )


def _compared(report: Report, comparison: Comparison) -> Sentence:
    measure, verdict, variant = comparison.measure, comparison.verdict, comparison.variant
    figures = _FIGURES[measure].format(**figures_of(report, comparison, digits_for([comparison])))
    games = [report.game(name) for name in (variant, comparison.baseline)]
    if measure == "draw_rate" and not any(game.draw_rate.value for game in games):
        return Sentence(SPARE, f"No game was drawn, in {variant} or in {comparison.baseline}.")
    urgency = USEFUL if measure in LENGTHS else ALWAYS
    words = WORDS[measure]
    if verdict != "unsure":
        trend = _TRENDS[comparison.trend] if verdict != "same" else ""
        return Sentence(
            urgency, f"{CLAIMS[measure].format(words[verdict])} {variant}: {figures}{trend}."
        )
    question = CLAIMS[measure].format(f"{words['higher']} or {words['lower']}").lower()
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
    claim = _FAIRNESS[fairness.verdict]
    if fairness.verdict == "fair" and game.draw_rate.value > DRAWISH:
        claim += ", though most games are drawn"
    return f"Taken on its own, {game.name} {claim}: {figures}."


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
    lasts = f"A game lasts {game.turns.value:,.0f} turns by both sides together"
    if ending not in ("win", "draw"):
        lasts += f", and the commonest ending is {ending} ({percent(count / rung.finished)})"
    yield Sentence(URGENT, f"{lasts}.")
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


def _basis(report: Report) -> str:
    rungs = [game.rung(report.headline_nodes) for game in report.games]
    unfinished = sum(rung.unfinished for rung in rungs)
    stopped = f" ({unfinished:,} of them unfinished)" if unfinished else ""
    learning = [game.strength.still_improving for game in report.games]
    doubt = f"{'they' if all(learning) else 'some'} were still improving fast, and " * any(learning)
    many = len(report.comparisons) >= MANY_COMPARISONS
    return (
        f"This rests on {counted(sum(rung.games for rung in rungs), 'game')}{stopped} at "
        f"{think_time(report.headline_nodes)}, by {players_of(report)}; {doubt}stronger players "
        f"may find otherwise{', and among so many findings one or two may be luck' * many}."
    )
