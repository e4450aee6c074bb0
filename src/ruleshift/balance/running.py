"""A study from start to Report, skipping whatever its folder already holds."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ruleshift import measures, solving
from ruleshift.arena.games import warm_up
from ruleshift.balance import plan
from ruleshift.balance.analysis import analyse
from ruleshift.balance.casting import training
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.casting.preparing import prepare
from ruleshift.balance.casting.reuse import Earlier
from ruleshift.balance.evidence import gather
from ruleshift.balance.findings import Report
from ruleshift.balance.inquiries import best_play, openings
from ruleshift.balance.inquiries.allowance import Allowance
from ruleshift.balance.inquiries.review import Reviewer
from ruleshift.balance.playing import Tables
from ruleshift.balance.programme import Programme
from ruleshift.balance.schedule import MIN_AIM
from ruleshift.balance.study import Finish, Sitting, Span, Study
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import duration
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.progress import Progress
from ruleshift.records import Record

LAYOUT = 2
"""The version of what a study keeps in its folder."""
CLOSING_SECONDS = 1.5
"""Kept back for the report, and for what Python takes to start and to end."""
FLAW_SECONDS, FITTING_SECONDS = 4.0, 1.0
"""For each subject. Fitting piece values takes its second however few games there are."""


def identity(
    subjects: Sequence[Subject], request: plan.Request, earlier: Earlier | None
) -> dict[str, Any]:
    """What must stay the same for a command to go on with a study. The budget may change."""
    return {
        "layout": LAYOUT,
        "rules": [[each.name, each.game.rules.digest] for each in subjects],
        "baselines": [each.baseline and each.baseline.name for each in subjects],
        "earlier study": earlier and earlier.identity(subjects),
        "seed": request.seed,
        "from_scratch": request.from_scratch,
        "max_moves": request.max_moves,
        "protocol": request.protocol,
        "player": request.player,
    }


def run(study: Study, earlier: Earlier | None) -> Report:
    resumed = study.players.search is not None
    search = study.players.search or prepare(study, earlier)
    programme = Programme(study)
    _change_programme(study, resumed)
    if _is_finished(study, programme):
        study.say("This study is finished; rebuilding its report. More --minutes adds to it.")
    else:
        if resumed:
            more = "" if study.clock.budget is None else f" for {duration(study.clock.left)} more"
            study.say(f"Plan: keep what {study.folder.path} holds, and add to it{more}.")
        sitting = _sitting(study, resumed)
        training.add_models(study, sitting)
        training.drop_leftovers(study)
        with Cast(study, search) as cast:
            _work(cast, programme, sitting)
        study.clear_scratch()
        finish = Finish(seconds=study.request.seconds or 0.0, games=study.request.games)
        study.standing.finish, study.standing.sitting = finish, None
        study.save_standing()
    evidence = {subject: gather(programme, subject) for subject in study.subjects}
    return analyse(evidence, programme.headline(), search, study.request, study.standing.seconds)


def _sitting(study: Study, resumed: bool) -> Sitting:
    budget, standing = study.request.seconds, study.standing
    if standing.sitting is None or standing.sitting.budget != budget:
        shared = budget and study.clock.left if resumed else budget
        standing.sitting = Sitting(budget=budget, shared=shared)
    return standing.sitting


def _work(cast: Cast, programme: Programme, sitting: Sitting) -> None:
    study = cast.study
    study.standing.finish = None
    with study.clock.starting_up():
        for subject in study.subjects:
            _warm_up(cast, subject)

    def span(stage: str, share: float) -> Span | None:
        if sitting.shared is None:
            return None
        # What training leaves is less than usual when its length was set by an earlier study.
        usual = study.clock.left / (1 - plan.LEARNING_SHARE)
        seconds = share * min(sitting.shared, 1.25 * usual)
        return sitting.spans.setdefault(stage, Span(began=study.clock.spent, seconds=seconds))

    def inquire(stage: str, share: float, work: Callable[[Cast, Allowance], None]) -> None:
        if (own := span(stage, share)) is None:
            work(cast, Allowance(None))
        else:
            work(cast, Allowance(max(0.0, own.began + own.seconds - study.clock.spent)))
            own.seconds = 0.0  # Or what it left would pay for doing a part of it again.

    inquire("proofs", plan.PROOF_SHARE, best_play.try_proofs)
    inquire("deep play", plan.DEEP_PLAY_SHARE, best_play.play_deeply)
    inquire("openings", plan.OPENINGS_SHARE, openings.study_openings)
    review = span("review", plan.REVIEW_SHARE)
    _play_and_review(cast, programme, review.seconds if review else None)


def _play_and_review(cast: Cast, programme: Programme, seconds: float | None) -> None:
    """The search for flaws cannot be timed closely, so it comes before the last of the games."""
    study, count, share = cast.study, len(cast.study.subjects), seconds or 0.0
    closing = min(CLOSING_SECONDS, share)
    review = min(share + min(FITTING_SECONDS * count, share), plan.MOST_UNSAVED_SECONDS * count)
    flaws = min(FLAW_SECONDS * count, 3 * share)
    tables = Tables(cast, programme, closing + review)
    study.standing.ladder = study.standing.ladder or tables.scale_ladder()
    study.save_standing()

    def reviewers(stage: str, seconds_for_all: float) -> Iterator[tuple[Reviewer, Allowance]]:
        whole = Allowance(None if seconds is None else seconds_for_all)
        parts = whole.parts([1] * count, plan.MOST_UNSAVED_SECONDS)
        for subject, part in zip(study.subjects, parts):
            study.show(Progress(stage, 1.0, detail=subject.name))
            game_seconds = tables.game_seconds(subject, study.standing.ladder[0])
            yield Reviewer(cast, programme, subject, game_seconds), part

    tables.play(leaving=flaws)
    for reviewer, part in reviewers("Looking for broken rules", flaws):
        reviewer.find_flaws(part)
    tables.finish()
    for reviewer, part in reviewers("Reviewing the games", review):
        reviewer.review(part)


def _warm_up(cast: Cast, subject: Subject) -> None:
    """Compile or load the kernels of every stage."""
    game, ladder = subject.game, cast.study.standing.ladder
    nodes = min([*ladder, MIN_AIM])
    warm_up(cast.player(subject, nodes), cast.study.executor)
    for number in range(1, cast.count(subject)):
        cast.player(subject, nodes, number).warm_up()
    if nodes:
        cast.judge(subject, nodes).think(game.start(), new_stop_flag() + 1)
    solving.warm_up(game)
    records = [Record(game.start(), game.start().codes[:1], 0)]
    measures.piece_values(game, records)
    if subject.baseline:
        measures.rule_use(game, subject.baseline.game, records)


def _change_programme(study: Study, resumed: bool) -> None:
    """--nodes replaces the ladder, and --opening the openings. Other games stay in the folder."""
    request, standing = study.request, study.standing
    ladder, lines = request.nodes or standing.ladder, request.openings or standing.openings
    if (ladder, lines) == (standing.ladder, standing.openings):
        return
    played = {key for marks in standing.marks.values() for key in marks}
    if resumed and (set(map(str, ladder)) - played or set(lines) - set(standing.openings)):
        playing = plan.playing_seconds_needed([each.game for each in study.subjects], request)
        reason = f"for new games, as this study has used {duration(standing.seconds)}"
        plan.check_budget(request, 1.1 * standing.seconds + playing, reason)
    standing.ladder, standing.openings, standing.finish = ladder, lines, None


def _is_finished(study: Study, programme: Programme) -> bool:
    request, finish = study.request, study.standing.finish
    if finish is None or finish.games != request.games:
        return False
    if request.seconds is not None and request.seconds <= finish.seconds:
        return True
    return request.games is not None and all(
        study.mark(programme.rung(subject, nodes)).games >= request.games
        for subject in study.subjects
        for nodes in study.standing.ladder
    )
