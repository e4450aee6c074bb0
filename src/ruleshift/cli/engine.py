"""The `engine` command. It must not load Numba before it has answered a handshake."""

import os
from typing import Annotated

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.errors import InputError


def engine(
    rules: options.Rules,
    /,
    *,
    player: Annotated[str, Parameter(metavar="PLAYER")] = "model",
    threads: Annotated[int, Parameter(metavar="N")] = 1,
    seed: options.Seed = 0,
    changes: options.Changes = (),
) -> None:
    """Speak UCI (chess and its variants) or GTP (Go, Hex) on standard input and output.

    Args:
        player: Who plays, such as model:runs/x. Limits in it, as in model,nodes=100, weaken it.
            Without a model for the rules, an ancestor's plays, or a player that needs none.
        threads: How many threads search.
    """
    from importlib.metadata import version

    from ruleshift.protocols.engine import Setup
    from ruleshift.protocols.gtp import Gtp
    from ruleshift.protocols.uci import Uci

    offered = ruleshift.engine_rules(rules, **options.read_changes(changes))
    setup = Setup(offered, player, threads, seed, version("ruleshift"))
    if setup.rules.family not in ("chess", "go", "hex"):
        raise InputError(
            f"no protocol knows {setup.rules.name}: UCI is for chess and its variants, and GTP "
            "for Go and Hex. 'ruleshift play' plays any game."
        )
    running = Uci(setup) if setup.rules.family == "chess" else Gtp(setup)
    running.run()
    if not running.loaded.is_set():
        os._exit(0)  # The compiler cannot be interrupted, or safely unloaded.
