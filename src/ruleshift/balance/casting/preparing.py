"""The first part of a study: models for each subject, and one way of playing for them all."""

import functools
from collections.abc import Sequence
from typing import Any

from ruleshift.arena.choice import SearchChoice, choose_search
from ruleshift.balance import plan
from ruleshift.balance.casting import training, variety
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.casting.reuse import Earlier
from ruleshift.balance.findings import Match, Search, Variety
from ruleshift.balance.schedule import MIN_AIM
from ruleshift.balance.scratch import Scratch
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import counted, duration, listed
from ruleshift.players.engines.player import EnginePlayer
from ruleshift.players.text import own_nodes
from ruleshift.players.untrained import MonteCarloPlayer, UctPlayer
from ruleshift.progress import Progress
from ruleshift.runs.models import keep_model

OVERRUN = 1.25
"""How much longer than the others one model may have trained, before the study is unfair."""


def prepare(study: Study, earlier: Earlier | None) -> Search:
    """Settle the players, going on from what an interrupted command left."""
    request = study.request
    if earlier:
        earlier.check_budget(study.subjects, request)
        earlier.lend(study)
    else:
        check_new_budget(study.subjects, request)
        if not request.player:
            study.players.course = _course(study)
    study.say(_announcement(study))
    if course := study.players.course:
        training.load_trainer(study, course)
        if not earlier:
            training.choose_starts(study)
        training.train_models(study, course, course.models)
    with Cast(study, Search(name=None, matches=[], variety=None)) as cast:
        cast.search = earlier.search if earlier else _choose(study, cast)
        _publish(study, cast)
    study.players.search = cast.search
    study.save_players()
    return cast.search


def check_new_budget(subjects: Sequence[Subject], request: plan.Request) -> None:
    needed = plan.seconds_needed([subject.game for subject in subjects], request)
    at = f" at {listed(request.nodes)} nodes" if request.nodes else ""
    work = "play" if request.player else "learn and play"
    plan.check_budget(request, needed, f"to {work} {listed(s.name for s in subjects)}{at}")


def _course(study: Study) -> plan.Course:
    """A smaller budget cannot take back training, and every model must get as much."""
    request, longest = study.request, study.standing.longest_training / OVERRUN
    games = [subject.game for subject in study.subjects]
    course = plan.course(games, request)
    if training.suits_gpu(study, course.effort):
        course.device = "cuda"
    else:
        course = plan.course(games, request, study.executor.own_threads)
    if longest > (course.effort.seconds or longest):
        needed = longest * course.waves(course.models * len(study.subjects)) / plan.LEARNING_SHARE
        plan.check_budget(request, needed, f"to finish the study begun in {study.folder.path}")
    return course


def _announcement(study: Study) -> str:
    request, course = study.request, study.players.course
    new = [each.name for each in study.subjects if study.roster(each).reused_seconds is None]
    old = [each.name for each in study.subjects if each.name not in new]
    steps = [f"reuse the players and games of {listed(old)}"] if old else []
    if course and new:
        effort = course.effort_on(request.threads)
        each = f"{duration(effort.seconds)}" if effort.seconds else f"{effort.games:,} games"
        each += f" each, {course.lanes} at a time" if course.lanes > 1 else " each"
        each += ", on a GPU" if course.device == "cuda" else ""
        steps.append(f"learn {listed(new)}, {course.models} times over for {each}")
    elif new:
        steps.append(f"give {listed(new)} to {request.player}")
    games = request.games and f"{counted(request.games, 'game')} at every think time"
    return f"Plan: {'; '.join(steps)}; then play {games or 'and measure until the time is up'}."


def _choose(study: Study, cast: Cast) -> Search:
    if study.request.protocol == "paper":
        return Search(name="tree", matches=[], variety=Variety(opening=0.0, later=0.0))
    models = [model.digest for each in study.subjects for model in study.roster(each).models[:1]]
    about = models, study.request.seconds is None
    with Scratch(study.scratch(study.subjects[0], "casting.jsonl"), about) as scratch:
        if cast.trained:
            cast.search = _choose_search(study, cast, scratch)
        return cast.search.model_copy(update={"variety": _choose_variety(study, cast, scratch)})


def _choose_search(study: Study, cast: Cast, scratch: Scratch) -> Search:
    """One match for each family of games. Tree search suits any game, so it wins a split."""
    firsts = {subject.game.rules.family: subject for subject in reversed(study.subjects)}
    effort = plan.choice_effort(study.request, len(firsts))
    matches, chosen = [], set()
    for subject in firsts.values():
        match = functools.partial(_match_searches, cast, subject, effort)
        choice = SearchChoice(**scratch.recall(f"search of {subject.folder}", match))
        chosen.add(choice.search)
        matches.append(
            Match(game=subject.name, games=choice.games, alphabeta_score=choice.alphabeta_score)
        )
    return Search(name="tree" if "tree" in chosen else "alphabeta", matches=matches, variety=None)


def _match_searches(cast: Cast, subject: Subject, effort: plan.Effort) -> dict[str, Any]:
    study = cast.study
    study.show(Progress("Choosing a search", 0.0))
    with study.clock.starting_up():
        cast.player(subject, MIN_AIM, search="tree").warm_up()
        cast.player(subject, MIN_AIM, search="alphabeta").warm_up()
    model, seed = cast.model(study.roster(subject).models[0]), study.seed(subject, "choice")
    with study.own_threads(subject, "choice", model.digest) as threads:
        choice = choose_search(
            subject.game,
            model,
            seconds=effort.seconds,
            games=effort.games,
            seed=seed,
            threads=threads,
        )
    return choice.model_dump()


def _choose_variety(study: Study, cast: Cast, scratch: Scratch) -> Variety | None:
    """The narrowest level at which the games of every subject differ, or else the widest."""
    study.show(Progress("Varying the openings", 0.0))
    levels, text = list(variety.LEVELS), study.request.player
    nodes = 0 if text and own_nodes(text) == 0 else variety.TRIAL_NODES
    for subject in study.subjects:
        inner, plies = cast.player(subject, nodes), study.roster(subject).opening_plies
        if isinstance(inner, EnginePlayer):
            return None
        with study.clock.starting_up():
            inner.warm_up()
        # Playouts vary a game by themselves, and a player's own think time may be too slow.
        while nodes and not isinstance(inner, UctPlayer | MonteCarloPlayer) and len(levels) > 1:
            player = variety.StudyPlayer(inner, levels[0], plies)
            seed, threads = study.seed(subject, "variety"), study.executor.own_threads
            trial = functools.partial(variety.is_varied, player, seed, threads)
            if scratch.recall(f"{subject.folder} at {levels[0]}", trial):
                break
            del levels[0]
    return levels[0]


def _publish(study: Study, cast: Cast) -> None:
    """Let each first model play as it did here when it is named as a PLAYER, and cache it."""
    for subject in study.subjects:
        if cast.search.name and (models := study.roster(subject).models):
            model = cast.model(models[0]).with_search(cast.search.name)
            model.save(study.folder.path / models[0].model)
            keep_model(subject.game, model)
