"""From the evidence to a Report. Everything here is a pure function of it."""

from collections.abc import Mapping

import numpy as np

from ruleshift import drawing
from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals, verdicts
from ruleshift.balance.evidence import Evidence, Games
from ruleshift.balance.findings import (
    Armies,
    Balance,
    Checkpoint,
    Comparison,
    Finding,
    GameReport,
    ModelFigures,
    Rank,
    Report,
    RuleChange,
    Rung,
    Search,
    SetOpening,
    Strength,
    Tally,
)
from ruleshift.balance.measures import MEASURES, MeasureName, Sample
from ruleshift.balance.plan import Request
from ruleshift.balance.subjects import Subject
from ruleshift.balance.words.caveats import caveats
from ruleshift.balance.words.summary import summary

FAST_GAIN = 50
"""A model is still improving fast if the second half of its training was worth this much Elo."""
SCORE, DRAWS = MEASURES["first_player_score"], MEASURES["draw_rate"]


def analyse(
    evidence: Mapping[Subject, Evidence],
    headline: int,
    search: Search,
    request: Request,
    seconds: float,
) -> Report:
    cost = seconds + sum(each.roster.reused_seconds or 0 for each in evidence.values())
    report = Report(
        summary=[],
        caveats=[],
        headline_nodes=headline,
        games=[_game(subject, each, headline, cost) for subject, each in evidence.items()],
        comparisons=[
            _comparison(each, evidence[subject.baseline], measure, headline, cost)
            for subject, each in evidence.items()
            if subject.baseline
            for measure in _measures(each, evidence[subject.baseline], headline)
        ],
        ranking=_ranking({s.name: each.ladder[headline].sample for s, each in evidence.items()}),
        protocol=request.protocol,
        player=request.player,
        search=search,
        seed=request.seed,
        seconds=seconds,
    )
    report.summary, report.caveats = summary(report), caveats(report)
    return report


def _game(subject: Subject, evidence: Evidence, headline: int, seconds: float) -> GameReport:
    game, roster, notes = subject.game, evidence.roster, evidence.notes
    rungs = {nodes: _rung(games) for nodes, games in evidence.ladder.items()}
    pieces = notes.review.material.pieces if notes.review.material else []
    return GameReport(
        **dict(notes.review),
        **{measure: dict(rungs[headline])[measure] for measure in MEASURES},
        name=subject.name,
        parent=game.rules.parent.name if game.rules.parent else None,
        baseline=subject.baseline.name if subject.baseline else None,
        rules=game.rules.as_json(),
        description=game.describe(),
        changes=_changes(subject.baseline, subject) if subject.baseline else [],
        first_seat=None if game.swap else game.family.colours[0],
        opener=game.start().mover,
        max_moves=roster.max_moves,
        opening_plies=roster.opening_plies,
        fairness=_balance(evidence, rungs, headline, seconds, game.start().mover),
        rungs=list(rungs.values()),
        second_setting=_rung(evidence.second) if evidence.second else None,
        set_openings=[
            SetOpening(moves=moves, reason=games)
            if isinstance(games, str)
            else SetOpening(moves=moves, results=_rung(games))
            for moves, games in evidence.openings.items()
        ],
        fairest_openings=notes.fairest_openings,
        learning=next(iter(roster.models), None),
        models=[each.model_copy(update={"curve": []}) for each in roster.models],
        reused=roster.reused_seconds is not None,
        strength=_strength(evidence),
        best_play=notes.best_play,
        piece_values={piece.letter: piece.value for piece in pieces if piece.value},
        diversity=notes.diversity,
        board=drawing.board_view(game),
        start=drawing.position_view(game.start()),
    )


def _changes(baseline: Subject, variant: Subject) -> list[RuleChange]:
    before, after = baseline.game.describe(), variant.game.describe()
    return [
        RuleChange(topic=topic, baseline=before.get(topic), variant=after.get(topic))
        for topic in after | before
        if before.get(topic) != after.get(topic)
    ]


def _rung(games: Games) -> Rung:
    sample, models = games.sample, games.sample.models
    parts = [] if models is None else [sample.only(models == each) for each in np.unique(models)]
    return Rung(
        **dict(Tally.of(sample, games.nodes)),
        turns=MEASURES["turns"].estimate(sample),
        endings=sample.endings,
        by_model=[
            ModelFigures(games=part.games, **{name: m.value(part) for name, m in MEASURES.items()})
            for part in parts
        ],
        records=games.records,
    )


def _balance(
    evidence: Evidence, rungs: dict[int, Rung], headline: int, seconds: float, opener: int
) -> Balance:
    edges = {nodes: verdicts.edge(rung.first_player_score) for nodes, rung in rungs.items()}
    verdict, margin = verdicts.fairness(edges[headline]), verdicts.FAIR_MARGIN
    sample = evidence.ladder[headline].sample
    outlook = verdicts.edge(SCORE.outlook(sample))
    minutes = verdicts.minutes_to_settle(outlook, margin, headline, _counts(evidence), seconds)
    hangs = verdicts.fairness(verdicts.edge(SCORE.extremes(sample))) == "unsure"
    return Balance(
        verdict=verdict,
        margin=margin,
        trend=verdicts.trend(list(edges.values()), margin),
        minutes_to_settle=minutes if verdict == "unsure" else None,
        needs_higher_cap=verdict == "unsure" and hangs,
        armies=_armies(evidence, evidence.reversed, rungs, opener) if evidence.reversed else None,
    )


def _armies(evidence: Evidence, other: Games, rungs: dict[int, Rung], opener: int) -> Armies:
    """The first colour's score is a half, plus its army's edge, plus or minus the first move's."""
    rung, usual = _rung(other), verdicts.edge(rungs[other.nodes].first_player_score)
    turned = verdicts.edge(rung.first_player_score)
    # The same models play both, so a luck of training that favours one army does not average out.
    army = Estimate(
        **{end: (getattr(usual, end) + getattr(turned, end)) / 2 for end in dict(usual)}
    )
    samples = [evidence.ladder[other.nodes].sample, other.sample]
    gap = SCORE.difference(*samples[:: -1 if opener else 1])
    first_move = Estimate(value=gap.value / 2, low=gap.low / 2, high=gap.high / 2)
    return Armies(reversed=rung, army=army, first_move=first_move, verdict=verdicts.fairness(army))


def _strength(evidence: Evidence) -> Strength:
    roster, entropies = evidence.roster, dict(enumerate(evidence.notes.diversity.checkpoints))
    checkpoints = [
        Checkpoint(
            practice_games=stage.games,
            share=stage.games / max(1, roster.models[0].games),
            gain=evidence.checkpoints.get(number),
            entropy=entropies.get(number),
        )
        for number, stage in enumerate(roster.checkpoints)
    ]
    last = checkpoints[-1].gain if checkpoints else None
    fast = bool(last and last.elo.low > 0 and last.elo.value >= FAST_GAIN)
    return Strength(checkpoints=checkpoints, doubling=evidence.doubling, still_improving=fast)


def _counts(evidence: Evidence) -> dict[int, int]:
    return {nodes: games.sample.games for nodes, games in evidence.ladder.items()}


def _measures(variant: Evidence, baseline: Evidence, headline: int) -> list[MeasureName]:
    """Turns are compared only where a turn can hold several moves."""
    samples = [each.ladder[headline].sample for each in (variant, baseline)]
    several = any((sample.turns != sample.plies).any() for sample in samples)
    return [name for name in MEASURES if several or name != "turns"]


def _finding(name: MeasureName, variant: Games, baseline: Games) -> Finding:
    measure, samples = MEASURES[name], (variant.sample, baseline.sample)
    change, margin = measure.difference(*samples), measure.margin(baseline.sample)
    return Finding(
        nodes=variant.nodes,
        difference=change,
        margin=margin,
        verdict=intervals.verdict(change, margin),
        chance_higher=measure.chance_higher(*samples),
    )


def _if_alike(
    name: MeasureName, one: Games | str | None, other: Games | str | None
) -> Finding | None:
    if isinstance(one, Games) and isinstance(other, Games) and one.nodes == other.nodes:
        return _finding(name, one, other)
    return None


def _comparison(
    variant: Evidence, baseline: Evidence, name: MeasureName, headline: int, seconds: float
) -> Comparison:
    ladder = {n: _finding(name, games, baseline.ladder[n]) for n, games in variant.ladder.items()}
    found, pair = ladder[headline], [each.ladder[headline].sample for each in (variant, baseline)]
    unsure, outlook = found.verdict == "unsure", MEASURES[name].outlook(*pair)
    minutes = verdicts.minutes_to_settle(outlook, found.margin, headline, _counts(variant), seconds)
    openings = {
        moves: _if_alike(name, games, baseline.openings[moves])
        for moves, games in variant.openings.items()
    }
    return Comparison(
        **dict(found),
        variant=variant.roster.name,
        baseline=baseline.roster.name,
        measure=name,
        minutes_to_settle=minutes if unsure else None,
        needs_higher_cap=unsure and MEASURES[name].hangs_on_unfinished(*pair),
        ladder=list(ladder.values()),
        trend=verdicts.trend([each.difference for each in ladder.values()], found.margin),
        second_setting=_if_alike(name, variant.second, baseline.second),
        set_openings={moves: finding for moves, finding in openings.items() if finding},
    )


def _ranking(samples: Mapping[str, Sample]) -> list[Rank]:
    """The most decisive first, and last any of which no game finished."""
    ranks = []
    for name, sample in samples.items():
        others, draws = {n: s for n, s in samples.items() if n != name}, DRAWS.estimate(sample)
        ranks.append(
            Rank(
                name=name,
                decisive=Estimate(value=1 - draws.value, low=1 - draws.high, high=1 - draws.low),
                more_decisive={n: DRAWS.chance_higher(s, sample) for n, s in others.items()},
                better_for_first={n: SCORE.chance_higher(sample, s) for n, s in others.items()},
            )
        )
    return sorted(ranks, key=lambda r: (not samples[r.name].finished.games, -r.decisive.value))
