"""A study from start to Report, skipping whatever its folder already holds."""

from collections.abc import Sequence
from typing import Any

from ruleshift.balance import plan
from ruleshift.balance.analysis import Evidence, analyse
from ruleshift.balance.findings import Report
from ruleshift.balance.measures import Sample
from ruleshift.balance.playing import Tables
from ruleshift.balance.preparing import prepare
from ruleshift.balance.study import Study, check_budget
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import duration


def identity(subjects: Sequence[Subject], request: plan.Request) -> dict[str, Any]:
    """What must stay the same for a command to go on with a study. The budget may change."""
    return {
        "rules": [[each.name, each.game.rules.digest] for each in subjects],
        "baselines": [each.baseline and each.baseline.name for each in subjects],
        "seed": request.seed,
        "from_scratch": request.from_scratch,
        "max_moves": request.max_moves,
    }


def run(study: Study) -> Report:
    resumed = study.players.search is not None
    search = study.players.search or prepare(study)
    _change_ladder(study, resumed)
    if _is_finished(study):
        study.say("This study is finished; rebuilding its report. More --minutes adds games.")
    else:
        if resumed:
            study.say(_resumption(study))
        tables = Tables(study, search)
        study.standing.ladder = study.standing.ladder or tables.scale_ladder()
        study.save_standing()
        tables.play(study.standing.ladder)
        if study.request.games is None:
            study.standing.finished_seconds = study.request.seconds or 0.0
        study.save_standing()
    evidence = {subject: _evidence(study, subject) for subject in study.subjects}
    return analyse(evidence, search, study.request.seed, study.standing.seconds)


def _change_ladder(study: Study, resumed: bool) -> None:
    """--nodes replaces the ladder. The games of other rungs stay in the folder."""
    request, standing = study.request, study.standing
    if request.nodes and request.nodes != standing.ladder:
        if resumed and not _fewest_games(study, request.nodes):
            playing = plan.playing_seconds_needed([each.game for each in study.subjects], request)
            reason = f"for new think times, as this study has used {duration(standing.seconds)}"
            check_budget(request, 1.1 * standing.seconds + playing, reason)
        standing.ladder, standing.finished_seconds = request.nodes, 0.0


def _fewest_games(study: Study, ladder: Sequence[int]) -> int:
    counts = (study.ledger(each, nodes).mark.games for each in study.subjects for nodes in ladder)
    return min(counts, default=0)


def _is_finished(study: Study) -> bool:
    request, standing = study.request, study.standing
    if request.games is not None:
        return _fewest_games(study, standing.ladder) >= request.games
    return (request.seconds or 0.0) <= standing.finished_seconds


def _resumption(study: Study) -> str:
    more = "" if study.clock.budget is None else f" for {duration(study.clock.left)} more"
    return (
        f"Plan: keep the players in {study.folder.path} and play{more}. "
        "For stronger players, start again with another --out."
    )


def _evidence(study: Study, subject: Subject) -> Evidence:
    ledgers = {nodes: study.ledger(subject, nodes) for nodes in study.standing.ladder}
    return Evidence(
        learning=study.players.learning[subject.folder],
        opening_plies=study.opening_plies(subject),
        samples={
            nodes: Sample.of(ledger.read(study.request.games), study.move_cap(subject))
            for nodes, ledger in ledgers.items()
        },
        records={
            nodes: ledger.records.relative_to(study.folder.path).as_posix()
            for nodes, ledger in ledgers.items()
        },
    )
