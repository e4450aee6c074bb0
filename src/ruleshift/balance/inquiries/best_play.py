"""Who wins with best play: a proof if there is one, or else the deepest unsampled games."""

import dataclasses
import functools

from ruleshift import solving
from ruleshift.arena.games import Played, play_game
from ruleshift.balance import plan
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.casting.variety import StudyPlayer
from ruleshift.balance.findings import BestPlay, Variety
from ruleshift.balance.inquiries.allowance import Allowance
from ruleshift.balance.study import Notes, Study
from ruleshift.balance.subjects import Subject
from ruleshift.compute.threads import run_jobs
from ruleshift.players.searchers import most_tree_nodes
from ruleshift.players.text import own_nodes
from ruleshift.progress import Progress

UNSAMPLED = Variety(opening=0.0, later=0.0)
LEAST_NODES, MOST_NODES = 100, 2_000_000
GUIDE_NODES = 1000
FIXED_DEPTH = 4
"""For fixed work, as a multiple of the longest think time."""
FIXED_PROOF_NODES = (1_000_000, 300_000_000)
PROOF_WORK = 0.3
"""For fixed work, the nodes of a proof for each node of the ladder's games."""


def try_proofs(cast: Cast, allowance: Allowance) -> None:
    """The variants go first, and get twice the time of a game that is only their baseline."""
    study = cast.study
    subjects = [each for each in study.subjects[::-1] if not study.notes(each).best_play.proven]
    weights = [2 if subject.baseline else 1 for subject in subjects]
    for subject, part in zip(subjects, allowance.parts(weights)):
        if not part.is_new(notes := study.notes(subject), "proof"):
            continue
        proof = solving.prove(
            subject.game,
            seconds=part.left,
            nodes=_proof_nodes(study, subject) if part.left is None else None,
            first_moves=True,
            guide=cast.judge(subject, GUIDE_NODES) if cast.trained else None,
            progress=functools.partial(_show, study, subject),
        )
        if proof.value is not None:
            found = {"value": proof.value, "line": proof.line, "first_moves": proof.first_moves}
            _note(notes, BestPlay.model_validate({**found, "proven": True}))
        study.save_notes(subject, notes)


def _note(notes: Notes, found: BestPlay) -> None:
    """The review holds the game that shows it, and so is due again."""
    notes.best_play, notes.reviewed = found, ("", 0)


def _show(study: Study, subject: Subject, step: Progress) -> None:
    if step.fraction is not None:
        study.show(dataclasses.replace(step, stage=f"Solving {subject.name}"))


def _ladder(study: Study) -> tuple[int, ...]:
    return study.standing.ladder or plan.FIXED_LADDER


def _proof_nodes(study: Study, subject: Subject) -> int:
    work = (study.request.games or 0) * sum(_ladder(study)) * subject.game.family.typical_plies
    least, most = FIXED_PROOF_NODES
    return min(max(int(PROOF_WORK * work), least), most)


def play_deeply(cast: Cast, allowance: Allowance) -> None:
    """One game by each of three models. With several starts, it would speak for just one."""
    study, text = cast.study, cast.study.request.player
    subjects = [
        subject
        for subject in study.subjects
        if len(subject.game.starts) == 1 and not study.notes(subject).best_play.proven
    ]
    if text and own_nodes(text) == 0:
        return
    for subject, part in zip(subjects, allowance.parts([1] * len(subjects))):
        if part.is_new(notes := study.notes(subject), "deep play"):
            study.show(Progress("Playing deeply", 0.0, detail=subject.name))
            most = min(MOST_NODES, most_tree_nodes(subject.game) // _at_once(study))
            work = functools.partial(_unsampled, cast, subject)
            _note(notes, part.grow(work, LEAST_NODES, most, FIXED_DEPTH * max(_ladder(study))))
            study.save_notes(subject, notes)


def _at_once(study: Study) -> int:
    return min(study.executor.own_threads, plan.MIN_MODELS)


def _unsampled(cast: Cast, subject: Subject, nodes: int) -> BestPlay:
    study, game = cast.study, subject.game
    players = [
        StudyPlayer(cast.player(subject, nodes, number % cast.count(subject)), UNSAMPLED, 0)
        for number in range(plan.MIN_MODELS)
    ]
    seed, cap = study.seed(subject, "deep"), study.roster(subject).max_moves
    jobs = (
        functools.partial(play_game, game, (player, player), index, seed=seed, max_moves=cap)
        for index, player in enumerate(players)
    )
    games: list[Played] = list(run_jobs(jobs, _at_once(study)))
    results = [each.result for each in games]
    value = results[0] if len(set(results)) == 1 else None
    if game.swap and value == 1 - 2 * game.start().mover:
        value = None  # Whatever would win for the opener can be swapped, so this was a mistake.
    line = [] if value is None else [game.spell_move(code) for code in games[0].codes]
    return BestPlay.model_validate(
        {"value": value, "line": line, "nodes": nodes, "results": results}
    )
