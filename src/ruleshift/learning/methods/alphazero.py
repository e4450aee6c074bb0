"""`--method alphazero`: train by self-play, choose the model's search, and keep the model."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pydantic

from ruleshift.arena.choice import choose_search
from ruleshift.compute.cluster import executor_for
from ruleshift.errors import InputError
from ruleshift.files import sparing
from ruleshift.games.game import Game
from ruleshift.learning.order import MethodOptions, Order
from ruleshift.learning.summary import Training
from ruleshift.nets.devices import may_use_gpu
from ruleshift.nets.model import Model, SearchName, load_model
from ruleshift.nets.own import read_net
from ruleshift.players.model import ModelPlayer
from ruleshift.progress import Progress
from ruleshift.records import check_format
from ruleshift.runs.folder import read_stored
from ruleshift.runs.models import keep_model, starting_model

if TYPE_CHECKING:
    from ruleshift.learning.blueprint import Blueprint

CHOICE_FILE = "search.json"
CHOICE_SHARE = 0.03
"""Of the budget, for the match between the two searches."""
MAX_CHOICE_SECONDS = 5.0
MAX_CHOICE_GAMES = 40


class _Choice(pydantic.BaseModel):
    model: str | None = None
    """The digest of the model that played."""
    search: SearchName = "tree"


class Options(MethodOptions):
    net: str | None = None
    width: int | None = pydantic.Field(None, ge=1)
    depth: int | None = pydantic.Field(None, ge=1)
    start: Path | None = None
    export: Path | None = pydantic.Field(None, exclude=True)
    cluster: str | None = pydantic.Field(None, exclude=True)
    """Excluded from the run's identity, so that it can go on anywhere."""

    def identity(self) -> dict[str, Any]:
        """A user's module is known by its text, so an edited one never passes for trained."""
        identity, net = super().identity(), self.net and read_net(self.net)
        identity.pop("net", None)
        if net and net != "sparse":
            identity["net"] = net if isinstance(net, str) else f"{net.name} {net.digest}"
        return identity

    def check(self, game: Game, device: str, from_scratch: bool) -> None:
        if self.start and from_scratch:
            raise InputError("--start and --from-scratch contradict each other. Leave one out.")
        if self.export:
            _check_export(self.export, game)
        if device == "cuda":
            may_use_gpu(game, device, on_cluster=bool(self.cluster))
        self.first_network(game)

    def first_network(self, game: Game) -> "Model | Blueprint | None":
        """None leaves the choice to the kept models."""
        from ruleshift.learning.blueprint import first_network

        net = read_net(self.net) if self.net else None
        return first_network(game, net, self.width, self.depth, self.start)


def _check_export(path: Path, game: Game) -> None:
    name = path.name.lower()
    is_records = name.removesuffix(".gz").endswith((".pgn", ".sgf", ".jsonl"))
    if path.is_dir() or not (is_records or name.endswith(".npz")):
        raise InputError(
            f"{path}: --export takes a file that ends in .npz for positions, "
            "or in .pgn, .sgf or .jsonl for games."
        )
    if is_records:
        check_format(path, game)


def _export(order: Order[Game], path: Path) -> None:
    from ruleshift.learning.export import export_games, export_positions

    is_arrays = path.name.lower().endswith(".npz")
    unit, export = ("positions", export_positions) if is_arrays else ("games", export_games)
    with sparing(path, lambda text: order.progress(Progress(text))):
        count = export(order.game, order.folder.path, path)
    order.progress(Progress(f"Wrote the latest {count:,} {unit} to {path}."))


def train(order: Order[Game], options: Options) -> Training:
    game, seconds = order.game, order.seconds
    with ExitStack() as cleanup:
        with order.clock.starting_up():
            joining = executor_for(options.cluster, order.threads, order.device)
            executor = cleanup.enter_context(joining)
            from ruleshift.learning.alphazero import train_alphazero, warm_up

            start = options.first_network(game)
            blueprint = None if isinstance(start, Model) else start
            # Only the sparse network has two searches to choose between.
            choice = 0.0 if blueprint else min(CHOICE_SHARE * (seconds or 0), MAX_CHOICE_SECONDS)
            seconds = seconds and seconds - choice
            warm_up(game, executor, order.device, seconds, blueprint)
        if not (start or order.from_scratch):
            start = starting_model(game, cached=seconds is not None)
        training = train_alphazero(
            game,
            order.folder.path,
            seconds=seconds,
            games=order.games,
            seed=order.seed,
            threads=executor,
            device=order.device,
            start=start,
            spent=order.clock.spent,
            progress=order.progress,
        )
    if options.export:
        _export(order, options.export)
    if blueprint:
        return training
    model = load_model(training.model)
    model = model.with_search(_stronger_search(order, model, choice))
    model.save(Path(training.model))
    keep_model(game, model)
    return training


def _stronger_search(order: Order[Game], model: Model, seconds: float) -> SearchName:
    stored = read_stored(order.folder.path / CHOICE_FILE, _Choice)
    if stored.model == model.digest:
        return stored.search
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
    order.folder.write_json(CHOICE_FILE, {"model": model.digest, **choice.model_dump()})
    return choice.search
