"""One checksum of fixed-seed play. A refactoring leaves it alone; a change of it needs a reason."""

import zlib
from collections.abc import Iterator

import ruleshift
from benchmarks.measure import Options, Row
from ruleshift.arena.games import play_games
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.selfplay import self_play
from ruleshift.nets.model import load_model
from ruleshift.players.model import ModelPlayer
from ruleshift.runs.models import BUNDLED

GAMES = range(4)


def checksum(options: Options) -> Iterator[Row]:
    """Every search, and self-play, with the bundled models."""
    moves: list[list[int]] = []
    for name in ("chess", "connect-four"):
        game, model = ruleshift.load(name), load_model(BUNDLED / f"{name}.safetensors")
        tree = ModelPlayer(game, model, nodes=300, search="tree")
        rivals = [ruleshift.player(f"{kind},nodes=50", game) for kind in ("uct", "alphabeta")]
        for rival in (ModelPlayer(game, model, nodes=2000, search="alphabeta"), *rivals):
            games = play_games(game, (tree, rival), GAMES, seed=0, threads=options.threads)
            moves += [played.codes for played in games]
        weights, style = model.weights_for(game), recipe_for(game).style
        played = self_play(game, weights, style, 0, GAMES, new_stop_flag()).experience
        moves.append(played.moves.tolist())
    yield Row("search signature", zlib.crc32(repr(moves).encode()), "")
