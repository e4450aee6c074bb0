"""The `play` command: the board in a browser."""

import gc
import json
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.cli.terminal import say
from ruleshift.errors import InputError


def play(
    *rules: Annotated[
        str,
        Parameter(
            help="A bundled game, a .toml or .py file, FILE.ini:SECTION, or the folder of a study "
            "or a training run. The first is opened. Default: chess."
        ),
    ],
    port: Annotated[int | None, Parameter(metavar="N")] = None,
    no_browser: Annotated[bool, Parameter(show_default=False)] = False,
    seed: Annotated[int | None, Parameter(metavar="N")] = None,
    threads: Annotated[int | None, Parameter(metavar="N")] = None,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Play, analyse and edit rules on a board in the browser.

    Args:
        port: The port on 127.0.0.1; 0 takes any that is free. Default: 8765, if it is free.
        no_browser: Only print the address.
        seed: Decides the computer's random choices, and seeds studies. Default: play varies.
        threads: For the studies that the page starts. Default: one for each core.
    """
    from ruleshift.web import serve

    def announce(address: str) -> None:
        say(json.dumps({"url": address}) if as_json else f"Play at {address} (Ctrl-C ends it)")
        sys.stdout.flush()
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    named: list[str | ruleshift.Game] = [*rules] or ["chess"]
    if changes:
        if Path(first := str(named[0]), "run.json").is_file():
            raise InputError(f"--set changes RULES, and {first} is a run. Use the rules editor.")
        named[0] = options.read_game(first, changes)
    with ruleshift.Playroom(*named, seed=seed, threads=threads) as room:
        # Walking through all of Numba's objects would hold up a move by 100 ms now and then.
        gc.freeze()
        serve(room, port, announce)
