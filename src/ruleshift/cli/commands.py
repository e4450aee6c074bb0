"""The commands. Each reads its options, makes one call of the public API, and prints the result.

The API is reached as `ruleshift.name`, which imports on first use, so `--help` stays quick.
"""

import json
import sys
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import App, Parameter

import ruleshift
from ruleshift.cli import engine, match, options, play, representations, results, train, tune
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.terminal import say, show
from ruleshift.errors import InputError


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
    cluster: options.Cluster = None,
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
            *(options.read_game(each, changes) for each in rules),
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
            cluster=cluster,
            from_scratch=from_scratch,
            progress=progress,
        )
    show(report, as_json, results.study)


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
            show(ruleshift.list_games(), as_json, results.games)
        else:
            show(ruleshift.list_sections(rules.strip()), as_json, results.sections)
    elif not toml:
        show(ruleshift.show_rules(options.read_game(rules, changes)), as_json, results.rules)
    elif as_json:
        say(json.dumps({"toml": ruleshift.rules_toml(options.read_game(rules, changes))}))
    else:
        # TOML is UTF-8 whatever the console's code page.
        sys.stdout.buffer.write(ruleshift.rules_toml(options.read_game(rules, changes)).encode())


app.command(train.train, sort_key=3)
app.command(match.match, sort_key=4)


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
    game = options.read_game(rules, changes)
    analysis = ruleshift.analyse(game, player=player, position=position, moves=moves, seed=seed)
    show(analysis, as_json, lambda analysis: results.analysis(analysis, game))


app.command(play.play, sort_key=5.5)
app.command(engine.engine, sort_key=5.7)
app.command(representations.pretrain, sort_key=7)
app.command(representations.probe, sort_key=8)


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
    game = options.read_game(rules, changes)
    counted = ruleshift.perft(game, depth, position=position, moves=moves)
    show(counted, as_json, lambda counted: str(counted.nodes))
