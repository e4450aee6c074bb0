"""train: learn a game by self-play."""

from pathlib import Path

from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.arena.choice import SearchChoice, choose_search
from ruleshift.errors import InputError
from ruleshift.games.game import Game, load
from ruleshift.learning.summary import Training
from ruleshift.nets.model import load_model
from ruleshift.players.model import ModelPlayer
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, default_folder
from ruleshift.runs.models import keep_model, starting_model

CHOICE_FILE = "search.json"
CHOICE_SHARE = 0.03
"""Of the budget, for the match between the two searches."""
MAX_CHOICE_SECONDS = 5.0
MAX_CHOICE_GAMES = 40


def train(
    rules: str | Path | Game,
    *,
    method: str = "alphazero",
    minutes: float | None = None,
    games: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    from_scratch: bool = False,
    progress: Reporter | None = None,
) -> Training:
    """Learn a game for `minutes` (10 by default) or `games`, counting what `out` already holds.

    Unless `from_scratch`, a new run starts from the kept model of the game or of an ancestor.
    """
    threads = checked_options(
        minutes=minutes, games=games, seed=seed, threads=threads, device=device
    )
    if method != "alphazero":
        raise InputError(f"unknown method '{method}'. The only method is alphazero.")
    game, report = load(rules), progress or quiet
    seconds = None if games and not minutes else 60 * (minutes or DEFAULT_MINUTES)
    clock = Clock(seconds)
    choice_seconds = min(CHOICE_SHARE * (seconds or 0), MAX_CHOICE_SECONDS)
    identity: dict[str, object] = {"rules": game.rules.as_json(), "method": method, "seed": seed}
    identity["from_scratch"] = from_scratch
    # Fixed work must repeat exactly, so by default it takes over no other run.
    fixed_work = None if seconds else games
    with RunFolder(
        out or default_folder("train", [game], seed, from_scratch, fixed_work), "train", identity
    ) as folder:
        report(Progress("preparing", 0.0, None, "the first run of a family compiles it"))
        with clock.starting_up():
            # PyTorch takes seconds to import.
            from ruleshift.learning.alphazero import train_alphazero, warm_up

            warm_up(game)
        training = train_alphazero(
            game,
            folder.path,
            seconds=seconds and seconds - choice_seconds,
            games=games,
            seed=seed,
            threads=threads,
            start=None if from_scratch else starting_model(game, cached=seconds is not None),
            spent=clock.spent,
            progress=report,
        )
        model = load_model(training.model)
        stored = folder.read_json(CHOICE_FILE) or {}
        if stored.get("model") != model.digest:
            report(Progress("choosing a search", 1.0))
            for search in ("tree", "alphabeta"):
                ModelPlayer(game, model, nodes=2, search=search).warm_up()
            choice = choose_search(
                game,
                model,
                seconds=choice_seconds,
                games=games and min(2 + games // 200 * 2, MAX_CHOICE_GAMES),
                seed=seed,
                threads=threads,
            )
            stored = {"model": model.digest, **choice.model_dump()}
            folder.write_json(CHOICE_FILE, stored)
        model = model.with_search(SearchChoice.model_validate(stored).search)
        model.save(Path(training.model))
        keep_model(game, model)
    return training
