"""Best play where it can be proved, and the ways in which rules can be broken.

warm_up(game) -> None
    Compile or load the kernels of `prove` and `find_flaws`, to keep that off the clock.

prove(game or position, *, seconds, nodes, first_moves, guide, progress, keep_in) -> Proof
    The value under perfect play, with its line. It needs no model, runs on the calling thread in
    at most 400 MB, and stops for Ctrl-C. It returns as soon as it has an answer, and within about
    a second where a proof is hopeless. With `nodes` alone the result repeats exactly.
    `first_moves` goes on to value each first move, for at most a few seconds more.
    `guide`, a quick Player such as a model at 1,000 nodes, orders the moves near the root. It
    shortens the hardest proofs, and cannot change a value.
    `keep_in` is a file that a long proof saves to every 15 seconds, and goes on from.

find_flaws(game, records, player, *, seed=0, threads=1, seconds=None) -> list[Flaw]
    A short forced win, one dominant opening, a mirroring strategy that works, games that never
    end, a piece that is never used. `records` are the player's games against itself. Most games
    take a second or two; a suspicion costs up to 200 more games, cut short by `seconds`.

unused_rule(records, uses) -> Flaw | None
    The flaw of a new rule that none of the games used. `uses` is how many of them did.

Proof and Flaw, in `results`, are frozen dataclasses of JSON's own types.
"""

from ruleshift.solving.best import prove
from ruleshift.solving.flaws import find_flaws, warm_up
from ruleshift.solving.results import Flaw, Proof
from ruleshift.solving.symptoms import unused_rule

__all__ = ["Flaw", "Proof", "find_flaws", "prove", "unused_rule", "warm_up"]
