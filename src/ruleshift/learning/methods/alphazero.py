"""`--method alphazero`: train by self-play, choose the model's search, and keep the model."""

from contextlib import ExitStack
from pathlib import Path

import pydantic

from ruleshift.arena.choice import SearchChoice, choose_search
from ruleshift.compute.cluster import executor_for
from ruleshift.learning.order import MethodOptions, Order
from ruleshift.learning.summary import Training
from ruleshift.nets.model import Model, SearchName, load_model
from ruleshift.players.model import ModelPlayer
from ruleshift.progress import Progress
from ruleshift.runs.models import keep_model, starting_model

CHOICE_FILE = "search.json"
CHOICE_SHARE = 0.03
"""Of the budget, for the match between the two searches."""
MAX_CHOICE_SECONDS = 5.0
MAX_CHOICE_GAMES = 40


class Options(MethodOptions):
    cluster: str | None = pydantic.Field(None, exclude=True)
    """Excluded from the run's identity, so that it can go on anywhere."""


def train(order: Order, options: Options) -> Training:
    game, seconds = order.game, order.seconds
    choice_seconds = min(CHOICE_SHARE * (seconds or 0), MAX_CHOICE_SECONDS)
    with ExitStack() as cleanup:
        with order.clock.starting_up():
            joining = executor_for(options.cluster, order.threads, order.device)
            executor = cleanup.enter_context(joining)
            from ruleshift.learning.alphazero import train_alphazero, warm_up

            warm_up(game, executor)
        training = train_alphazero(
            game,
            order.folder.path,
            seconds=seconds and seconds - choice_seconds,
            games=order.games,
            seed=order.seed,
            threads=executor,
            start=None if order.from_scratch else starting_model(game, cached=seconds is not None),
            spent=order.clock.spent,
            progress=order.progress,
        )
    model = load_model(training.model)
    model = model.with_search(_stronger_search(order, model, choice_seconds))
    model.save(Path(training.model))
    keep_model(game, model)
    return training


def _stronger_search(order: Order, model: Model, seconds: float) -> SearchName:
    stored = order.folder.read_json(CHOICE_FILE) or {}
    if stored.get("model") != model.digest:
        order.progress(Progress("choosing a search", 1.0))
        for search in ("tree", "alphabeta"):
            ModelPlayer(order.game, model, nodes=2, search=search).warm_up()
        choice = choose_search(
            order.game,
            model,
            seconds=seconds,
            games=order.games and min(2 + order.games // 200 * 2, MAX_CHOICE_GAMES),
            seed=order.seed,
            threads=order.threads,
        )
        stored = {"model": model.digest, **choice.model_dump()}
        order.folder.write_json(CHOICE_FILE, stored)
    return SearchChoice.model_validate(stored).search
