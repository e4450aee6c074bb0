"""What a study's folder holds about one subject, read back for the analysis."""

from dataclasses import dataclass, field

from ruleshift.arena.games import Played
from ruleshift.arena.score import score_match
from ruleshift.balance.findings import Gain
from ruleshift.balance.measures import Sample
from ruleshift.balance.programme import Programme
from ruleshift.balance.series import Series
from ruleshift.balance.study import Notes, Roster
from ruleshift.balance.subjects import Subject
from ruleshift.errors import IllegalMove


@dataclass(frozen=True)
class Games:
    """One series."""

    nodes: int
    sample: Sample
    records: str | None = None


@dataclass
class Evidence:
    roster: Roster
    notes: Notes
    ladder: dict[int, Games]
    """By nodes, fewest first. Every subject has the same think times."""
    second: Games | None = None
    reversed: Games | None = None
    openings: dict[str, Games | str] = field(default_factory=dict)
    """By their moves: the games, or why there are none."""
    doubling: Gain | None = None
    checkpoints: dict[int, Gain] = field(default_factory=dict)


def gather(programme: Programme, subject: Subject) -> Evidence:
    study = programme.study
    ladder = {n: _games(programme, programme.rung(subject, n)) for n in study.standing.ladder}
    found = Evidence(study.roster(subject), study.notes(subject), ladder)
    beside = {series.label: series for series in programme.played_beside(subject)}
    for series in beside.values():
        if series.kind == "second":
            found.second = _games(programme, series)
        elif series.kind == "reversed":
            found.reversed = _games(programme, series)
        elif series.kind == "doubling":
            found.doubling = _gain(programme, series)
        elif series.kind == "checkpoint":
            found.checkpoints[series.checkpoint] = _gain(programme, series)
    for moves in study.standing.openings:
        try:
            played = beside.get(programme.opening(subject, moves, 0).label)
            result = _games(programme, played) if played else "Time ran out before it was played."
        except IllegalMove:
            result = f"It is not legal in {subject.name}."
        found.openings[" ".join(moves)] = result
    return found


def _games(programme: Programme, series: Series) -> Games:
    roster = programme.study.roster(series.subject)
    sample = Sample.of(programme.games(series), roster.max_moves, trained=bool(roster.models))
    return Games(series.nodes, sample, series.records)


def _gain(programme: Programme, series: Series) -> Gain:
    games = [
        Played(index, each.start, each.codes, each.result, each.ending, 0.0)
        for index, each in enumerate(programme.games(series))
    ]
    return Gain(nodes=series.nodes, games=len(games), elo=score_match(games).elo)
