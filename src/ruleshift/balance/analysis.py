"""From stored games to a Report."""

from collections.abc import Mapping
from dataclasses import dataclass

from ruleshift.balance import intervals, summary
from ruleshift.balance.findings import (
    Comparison,
    Finding,
    GameReport,
    Learning,
    Report,
    RuleChange,
    Rung,
    Search,
)
from ruleshift.balance.measures import MEASURES, MeasureName, Sample
from ruleshift.balance.subjects import Subject


@dataclass(frozen=True)
class Evidence:
    """All that was gathered about one subject."""

    learning: Learning
    opening_plies: int
    samples: dict[int, Sample]
    """By nodes, fewest first. Every subject has the same ladder."""
    records: dict[int, str]


def analyse(
    evidence: Mapping[Subject, Evidence], search: Search, seed: int, seconds: float
) -> Report:
    headline = headline_nodes([each.samples for each in evidence.values()])
    report = Report(
        summary=[],
        caveats=[],
        headline_nodes=headline,
        games=[_game(subject, each, headline) for subject, each in evidence.items()],
        comparisons=[
            _comparison(subject, subject.baseline, evidence, measure, headline)
            for subject in evidence
            if subject.baseline
            for measure in MEASURES
        ],
        search=search,
        seed=seed,
        seconds=seconds,
    )
    report.summary, report.caveats = summary.summary(report), summary.caveats(report)
    return report


def headline_nodes(ladders: list[dict[int, Sample]]) -> int:
    """The deepest think time with enough games of every subject, or else the shallowest."""
    enough = [
        nodes
        for nodes in ladders[0]
        if all(ladder[nodes].games >= summary.HEADLINE_GAMES for ladder in ladders)
    ]
    return max(enough, default=min(ladders[0]))


def _game(subject: Subject, evidence: Evidence, headline: int) -> GameReport:
    game, samples = subject.game, evidence.samples
    rungs = {nodes: _rung(nodes, samples[nodes], evidence.records[nodes]) for nodes in samples}
    return GameReport(
        name=subject.name,
        parent=game.rules.parent.name if game.rules.parent else None,
        baseline=subject.baseline.name if subject.baseline else None,
        rules=game.rules.as_json(),
        description=game.describe(),
        changes=_changes(subject.baseline, subject) if subject.baseline else [],
        first_seat=None if game.swap else game.family.colours[0],
        opener=game.start().mover,
        max_moves=samples[headline].max_moves,
        opening_plies=evidence.opening_plies,
        first_player_score=rungs[headline].first_player_score,
        draw_rate=rungs[headline].draw_rate,
        length=rungs[headline].length,
        rungs=list(rungs.values()),
        learning=evidence.learning,
    )


def _changes(baseline: Subject, variant: Subject) -> list[RuleChange]:
    before, after = baseline.game.describe(), variant.game.describe()
    return [
        RuleChange(topic=topic, baseline=before.get(topic), variant=after.get(topic))
        for topic in after | before
        if before.get(topic) != after.get(topic)
    ]


def _rung(nodes: int, sample: Sample, records: str) -> Rung:
    return Rung(
        nodes=nodes,
        games=sample.games,
        first_wins=sample.count(1),
        draws=sample.count(0),
        second_wins=sample.count(-1),
        unfinished=int(sample.capped.sum()),
        distinct=sample.distinct,
        first_player_score=MEASURES["first_player_score"].estimate(sample),
        draw_rate=MEASURES["draw_rate"].estimate(sample),
        length=MEASURES["length"].estimate(sample),
        endings=sample.endings,
        records=records,
    )


def _comparison(
    variant: Subject,
    baseline: Subject,
    evidence: Mapping[Subject, Evidence],
    name: MeasureName,
    headline: int,
) -> Comparison:
    ladder = {}
    for nodes, sample in evidence[variant].samples.items():
        other = evidence[baseline].samples[nodes]
        change, margin = MEASURES[name].difference(sample, other), MEASURES[name].margin(other)
        ladder[nodes] = Finding(
            nodes=nodes, difference=change, margin=margin, verdict=intervals.verdict(change, margin)
        )
    return Comparison(
        **dict(ladder[headline]),
        variant=variant.name,
        baseline=baseline.name,
        measure=name,
        ladder=list(ladder.values()),
    )
