"""Who wins with best play: a proof if there is one, or else the deepest unsampled games."""

import dataclasses
import functools
import time
from collections.abc import Callable
from typing import NamedTuple

from ruleshift import solving
from ruleshift.arena.games import Played, play_game
from ruleshift.balance import plan
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.casting.variety import StudyPlayer
from ruleshift.balance.findings import BestPlay, Variety
from ruleshift.balance.inquiries.allowance import Allowance
from ruleshift.balance.scratch import Recalling, Scratch
from ruleshift.balance.study import Notes, Study
from ruleshift.balance.subjects import Subject
from ruleshift.compute.threads import run_jobs
from ruleshift.games.game import Position
from ruleshift.kernel import Array
from ruleshift.players.player import Player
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
            keep_in=study.scratch(subject, "proof.safetensors"),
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
            _note(notes, _verdict(subject, *_deepest_games(cast, subject, part)))
            study.save_notes(subject, notes)


class _Move(NamedTuple):
    nodes: int
    seconds: float
    """Since the games at this think time began."""
    game: int
    code: int


class _Unsampled(StudyPlayer):
    """Plays its best, and tells of each move."""

    def __init__(self, inner: Player, tell: Callable[[int], None]) -> None:
        super().__init__(inner, UNSAMPLED, 0)
        self.tell = tell

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        code = super().pick(position, variety, stop)
        if not stop[0]:
            self.tell(code)
        return code


def _deepest_games(cast: Cast, subject: Subject, allowance: Allowance) -> tuple[int, list[Played]]:
    """Their think time, and the games.

    By the clock a game can last minutes, so each move is kept. A search remembers the moves before,
    so fixed work, which must repeat exactly, goes on only from a whole game.
    """
    study, game, is_timed = cast.study, subject.game, allowance.seconds is not None
    seed, cap = study.seed(subject, "deep"), study.roster(subject).max_moves
    at_once = min(study.executor.own_threads, plan.MIN_MODELS)
    most = min(MOST_NODES, most_tree_nodes(game) // at_once)
    fixed = FIXED_DEPTH * max(_ladder(study))
    scratch = Scratch(study.scratch(subject, "deep.jsonl"), is_timed or min(fixed, most))
    moves = [_Move(*row) for row in scratch.earlier if is_timed]
    last = moves[-1] if moves else _Move(LEAST_NODES, 0.0, 0, 0)

    def play(nodes: int) -> tuple[int, list[Played]]:
        began = time.monotonic() - last.seconds * (nodes == last.nodes)

        def tell(index: int, code: int) -> None:
            if is_timed:
                scratch.add(*_Move(nodes, round(time.monotonic() - began, 3), index, code))
                with study.turn:
                    study.show(Progress("Playing deeply", 0.0, detail=subject.name))

        jobs = []
        for index in range(plan.MIN_MODELS):
            inner = cast.player(subject, nodes, index % cast.count(subject))
            seats = (_Unsampled(inner, functools.partial(tell, index)),) * 2
            made = [move.code for move in moves if (move.nodes, move.game) == (nodes, index)]
            one_game = functools.partial(play_game, seed=seed, max_moves=cap, opening=made)
            jobs.append(functools.partial(one_game, game, seats, index))
        return nodes, list(run_jobs(jobs, at_once if is_timed else Recalling(at_once, scratch)))

    with scratch:
        return allowance.grow(play, last.nodes, most, fixed, last.seconds)


def _verdict(subject: Subject, nodes: int, games: list[Played]) -> BestPlay:
    game = subject.game
    results = [each.result for each in games]
    value = results[0] if len(set(results)) == 1 else None
    if game.swap and value == 1 - 2 * game.start().mover:
        value = None  # Whatever would win for the opener can be swapped, so this was a mistake.
    line = [] if value is None else [game.spell_move(code) for code in games[0].codes]
    return BestPlay.model_validate(
        {"value": value, "line": line, "nodes": nodes, "results": results}
    )
