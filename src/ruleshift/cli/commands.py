"""The commands. Each reads its options, makes one call of the public API, and prints the result.

The API is reached as `ruleshift.name`, which imports on first use, so `--help` stays quick.
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from cyclopts import App, Parameter

import ruleshift
from ruleshift.cli import options, results, tune
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.terminal import say
from ruleshift.errors import InputError

if TYPE_CHECKING:
    import pydantic

Result = TypeVar("Result", bound="pydantic.BaseModel")


def _version() -> str:
    from importlib.metadata import version

    return version("ruleshift")


app = App(
    name="ruleshift",
    help="Change a rule, see what it does to the game. Start with: ruleshift study torpedo",
    help_format="plaintext",
    version=_version,
    default_parameter=Parameter(negative=()),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)


def _game(rules: str, changes: Sequence[str]) -> "ruleshift.Game":
    return ruleshift.load(rules, **options.read_changes(changes))


def _show(result: Result, as_json: bool, in_words: Callable[[Result], str]) -> None:
    say(result.model_dump_json(ensure_ascii=True) if as_json else in_words(result))


@app.command(sort_key=1)
def study(
    *rules: options.Rules,
    baseline: Annotated[str | None, Parameter(metavar="RULES|DIR")] = None,
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    nodes: Annotated[str | None, Parameter(metavar="A,B,...")] = None,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    opening: Annotated[
        Sequence[str], Parameter(metavar="MOVES", json_list=False, show_default=False)
    ] = (),
    player: Annotated[str | None, Parameter(metavar="PLAYER")] = None,
    protocol: Literal["ruleshift", "paper"] = "ruleshift",
    max_moves: options.MaxMoves = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    from_scratch: options.FromScratch = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Learn each game and its parent, play them, and report how they differ.

    Args:
        baseline: Compare with these rules, an earlier study's folder, or none.
        minutes: The time for the whole study, first compilation aside. Default: 10.
        nodes: The think times to play at, in nodes a move.
        games: How many games to play at each think time.
        opening: Also play on from these moves, as in "e4 e5 f4". May be repeated.
        player: A second opinion: train nothing, and let this PLAYER play, such as uct.
        protocol: With paper: learn from nothing, search a tree, and sample 20 plies by visits.
    """
    if not rules:
        raise InputError("study needs RULES, as in 'ruleshift study torpedo'.")
    ladder = options.read_ladder(nodes)
    with showing_progress() as progress:
        report = ruleshift.study(
            *(_game(each, changes) for each in rules),
            baseline=baseline,
            minutes=minutes,
            nodes=ladder,
            games=games,
            opening=opening,
            player=player,
            protocol=protocol,
            max_moves=max_moves,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            from_scratch=from_scratch,
            progress=progress,
        )
    _show(report, as_json, results.study)


app.command(tune.tune, sort_key=1.5)


@app.command(name="rules", sort_key=2)
def show_rules(
    rules: str | None = None,
    /,
    *,
    toml: Annotated[bool, Parameter(show_default=False)] = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """List the bundled games, or check one and show it beside its parent.

    Args:
        rules: A bundled game, a .toml or .py file, or FILE.ini:SECTION. FILE.ini alone lists
            which of its sections load.
        toml: Print the game as a rules file to start editing from.
    """
    if rules is None or rules.strip().lower().endswith(".ini"):
        if toml or changes:
            example = "chess" if rules is None else f"{rules}:SECTION"
            raise InputError(f"--toml and --set need one game, as in 'ruleshift rules {example}'.")
        if rules is None:
            _show(ruleshift.list_games(), as_json, results.games)
        else:
            _show(ruleshift.list_sections(rules.strip()), as_json, results.sections)
    elif not toml:
        _show(ruleshift.show_rules(_game(rules, changes)), as_json, results.rules)
    elif as_json:
        say(json.dumps({"toml": ruleshift.rules_toml(_game(rules, changes))}))
    else:
        # TOML is UTF-8 whatever the console's code page.
        sys.stdout.buffer.write(ruleshift.rules_toml(_game(rules, changes)).encode())


@app.command(sort_key=3)
def train(
    rules: options.Rules,
    /,
    *,
    method: Literal["alphazero"] = "alphazero",
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    from_scratch: options.FromScratch = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Learn a game by self-play, and save the model.

    Args:
        method: How to learn.
        minutes: The time for the whole run, first compilation aside. Default: 10.
        games: Learn from this many games, in place of --minutes. The run then repeats exactly.
    """
    with showing_progress() as progress:
        training = ruleshift.train(
            _game(rules, changes),
            method=method,
            minutes=minutes,
            games=games,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            from_scratch=from_scratch,
            progress=progress,
        )
    _show(training, as_json, results.training)


@app.command(sort_key=4)
def match(
    rules: options.Rules,
    first: str,
    second: str,
    /,
    *,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    sprt: Annotated[str | None, Parameter(metavar="ELO0,ELO1", allow_leading_hyphen=True)] = None,
    max_moves: options.MaxMoves = None,
    save: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Play two players against each other, each taking both sides.

    Args:
        first: A PLAYER, such as random, uct,nodes=1000, model:runs/x or uci:stockfish.
            The score is this one's.
        second: Its opponent.
        games: How many games to play. Default: 100, or up to 100,000 with --sprt.
        minutes: Start no more games after this long.
        sprt: Stop once the games tell which of two Elo differences is the true one.
        save: Write the games to a .pgn, .sgf or .jsonl file, with or without .gz.
    """
    with showing_progress() as progress:
        result = ruleshift.match(
            _game(rules, changes),
            first,
            second,
            games=games,
            minutes=minutes,
            sprt=sprt,
            max_moves=max_moves,
            save=save,
            seed=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    _show(result, as_json, lambda result: results.match(result, first, second))


@app.command(sort_key=5)
def analyse(
    rules: options.Rules,
    /,
    *,
    player: Annotated[str, Parameter(metavar="PLAYER")] = "model",
    position: options.Position = None,
    moves: options.Moves = (),
    seed: options.Seed = 0,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Show the best moves in a position, and their values.

    Args:
        player: Who is to think, such as model:runs/x,nodes=10000.
    """
    game = _game(rules, changes)
    analysis = ruleshift.analyse(
        game, player=player, position=position, moves=options.read_moves(moves), seed=seed
    )
    _show(analysis, as_json, lambda analysis: results.analysis(analysis, game))


@app.command(sort_key=6)
def perft(
    rules: options.Rules,
    depth: int,
    /,
    *,
    position: options.Position = None,
    moves: options.Moves = (),
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Count the sequences of moves of a given length.

    Args:
        depth: Their length. Draws by repetition, move count and material are ignored.
    """
    game = _game(rules, changes)
    start = game.start() if position is None else game.position(position)
    for move in options.read_moves(moves):
        start = start.play(move)
    nodes = start.perft(depth)
    say(json.dumps({"position": start.fen(), "depth": depth, "nodes": nodes} if as_json else nodes))
