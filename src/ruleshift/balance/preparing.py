"""The first half of a study: a model for each subject, and one search for them all."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path

from ruleshift.arena.choice import choose_search
from ruleshift.balance import plan, variety
from ruleshift.balance.findings import Learning, Match, Search, Variety
from ruleshift.balance.study import Study, check_budget
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import counted, duration, listed
from ruleshift.errors import ModelError
from ruleshift.nets.model import Model, SearchName, load_model
from ruleshift.players.model import ModelPlayer
from ruleshift.progress import Progress
from ruleshift.runs.models import keep_model, starting_model

OVERRUN = 1.25
"""How much longer than the others one subject may have trained, before the study is unfair."""


def prepare(study: Study) -> Search:
    """Settle the players, going on from what an earlier command left."""
    check_new_budget(study.subjects, study.request)
    _check_training_fits(study)
    effort = plan.training_effort(study.request, len(study.subjects))
    study.say(_announcement(study, effort))
    study.show(Progress("Getting ready", 0.0, detail="a first run compiles for a minute or so"))
    with study.clock.starting_up():
        # PyTorch takes seconds to import, and a study that has its models never needs it.
        from ruleshift.learning.alphazero import warm_up

        for subject in study.subjects:
            warm_up(subject.game)
    study.clock.charge(sum(study.standing.trained.values()))
    roots = {subject.root for subject in study.subjects}
    starts = {root: _common_start(study, root) for root in roots}
    for subject in study.subjects:
        study.players.learning[subject.folder] = _learn(
            study, subject, effort, starts[subject.root]
        )
    name, matches = _choose_search(study)
    search = Search(name=name, matches=matches, variety=_choose_variety(study, name))
    for subject in study.subjects:
        model = model_of(study, subject).with_search(search.name)
        model.save(study.folder.path / study.players.learning[subject.folder].model)
        keep_model(subject.game, model)
    study.settle(search)
    return search


def model_of(study: Study, subject: Subject) -> Model:
    learning = study.players.learning[subject.folder]
    path = study.folder.path / learning.model
    model = load_model(path)
    if model.digest != learning.digest:
        raise ModelError(
            f"{path}: this is not the model that played the study's games, so new games cannot "
            "join them. Restore it, or start again with another --out."
        )
    return model


def check_new_budget(subjects: Sequence[Subject], request: plan.Request) -> None:
    needed = plan.seconds_needed([subject.game for subject in subjects], request)
    at = f" at {listed(request.nodes)} nodes" if request.nodes else ""
    check_budget(request, needed, f"to learn and play {listed(s.name for s in subjects)}{at}")


def _check_training_fits(study: Study) -> None:
    """A smaller budget cannot take back training, and every subject must get as much."""
    longest = max(study.standing.trained.values(), default=0.0)
    needed = longest / OVERRUN * len(study.subjects) / plan.LEARNING_SHARE
    check_budget(study.request, needed, f"to finish the study begun in {study.folder.path}")


def _announcement(study: Study, effort: plan.Effort) -> str:
    request, count = study.request, len(study.subjects)
    names = listed(subject.name for subject in study.subjects)
    each = " each" if count > 1 else ""
    if request.seconds is None or effort.seconds is None:
        return (
            f"Plan: learn {names} from {effort.games:,} games{each}, choose a search, then play "
            f"{counted(request.games or 0, 'game')}{each} at every think time."
        )
    choosing = plan.choice_effort(request, 1).seconds or 0
    playing = request.seconds - count * effort.seconds - choosing
    return (
        f"Plan: learn {names} for {duration(effort.seconds)}{each}, choose a search in "
        f"{duration(choosing)}, then play for {'up to ' * bool(request.games)}{duration(playing)}."
    )


def _common_start(study: Study, root: Subject) -> Model | None:
    """The model that a baseline and its variants all start from; a head start for only some of
    them would pass for an effect of the rules. It is saved, as the cache may change meanwhile."""
    path = study.folder.path / root.folder / "start.safetensors"
    if path.exists():
        return load_model(path)
    if study.request.from_scratch or study.standing.trained:
        return None
    model = starting_model(root.game, cached=study.request.seconds is not None)
    games = [subject.game for subject in study.subjects if subject.root is root]
    if not (model and all(model.covers(game) and game.is_akin(root.game) for game in games)):
        return None
    model.save(path)
    return load_model(path)


def _learn(study: Study, subject: Subject, effort: plan.Effort, start: Model | None) -> Learning:
    from ruleshift.learning.alphazero import train_alphazero

    def show(step: Progress) -> None:
        if step.fraction is not None:
            study.show(dataclasses.replace(step, stage=f"Learning {subject.name}"))

    trained, began = study.standing.trained, time.monotonic()
    earlier = trained.get(subject.folder, 0.0)
    try:
        training = train_alphazero(
            subject.game,
            study.folder.path / subject.folder / "training",
            seconds=effort.seconds,
            games=effort.games,
            seed=subject.seed(study.request.seed, "training"),
            threads=study.request.threads,
            start=start,
            progress=show,
        )
    except KeyboardInterrupt:
        trained[subject.folder] = earlier + time.monotonic() - began
        study.save_standing()
        raise
    # The training's own clock has the last word: it knows what an interruption kept.
    study.clock.charge(training.seconds - earlier - min(time.monotonic() - began, training.seconds))
    trained[subject.folder] = training.seconds
    study.save_standing()
    model = Path(training.model)
    return Learning(
        model=model.relative_to(study.folder.path).as_posix(),
        digest=load_model(model).digest,
        started_from=training.started_from,
        seconds=training.seconds,
        games=training.games,
        positions=training.positions,
        curve=training.curve,
    )


def _choose_search(study: Study) -> tuple[SearchName, list[Match]]:
    """One match for each family of games. Tree search suits any game, so it wins a split."""
    firsts = {subject.game.rules.family: subject for subject in reversed(study.subjects)}
    effort = plan.choice_effort(study.request, len(firsts))
    matches, chosen = [], set()
    for subject in firsts.values():
        study.show(Progress("Choosing a search", 0.0))
        model = model_of(study, subject)
        with study.clock.starting_up():
            for search in ("tree", "alphabeta"):
                ModelPlayer(subject.game, model, nodes=plan.MIN_AIM, search=search).warm_up()
        choice = choose_search(
            subject.game,
            model,
            seconds=effort.seconds,
            games=effort.games,
            seed=subject.seed(study.request.seed, "choice"),
            threads=study.request.threads,
        )
        chosen.add(choice.search)
        matches.append(
            Match(game=subject.name, games=choice.games, alphabeta_score=choice.alphabeta_score)
        )
    return "tree" if "tree" in chosen else "alphabeta", matches


def _choose_variety(study: Study, search: SearchName) -> Variety:
    """The narrowest level at which the games of every subject differ, or else the widest."""
    study.show(Progress("Varying the openings", 0.0))
    levels = list(variety.LEVELS)
    for subject in study.subjects:
        model, plies = model_of(study, subject), study.opening_plies(subject)
        seed = subject.seed(study.request.seed, "variety")
        while len(levels) > 1:
            player = variety.StudyPlayer(
                subject.game, model, variety.TRIAL_NODES, search, levels[0], plies
            )
            if variety.is_varied(player, seed, study.request.threads):
                break
            del levels[0]
    return levels[0]
