"""PLAYER text to a player."""

import importlib
import re
from collections.abc import Callable
from typing import Annotated

import pydantic

from ruleshift.errors import InputError, ModelError, suggestion
from ruleshift.games.game import Game
from ruleshift.nets.file import ModelFile, read_model_file
from ruleshift.nets.model import Model, SearchName, sparse_model
from ruleshift.players.engines.gtp import GtpEngine
from ruleshift.players.engines.player import EnginePlayer, Request
from ruleshift.players.engines.process import find_command
from ruleshift.players.engines.uci import UciEngine
from ruleshift.players.model import ModelPlayer
from ruleshift.players.player import Player
from ruleshift.players.syntax import MAX_MS, MAX_NODES, LimitOptions, NoOptions, PlayerText, Word
from ruleshift.players.untrained import AlphaBetaPlayer, MonteCarloPlayer, RandomPlayer, UctPlayer
from ruleshift.runs.models import kept_model
from ruleshift.search.alphabeta import MAX_DEPTH

ALPHABETA_NODES = 200_000
"""Enough to solve a small game, when `alphabeta` is given no limit."""
MODEL_PLAYERS: dict[str, str] = {
    "alphago": "alphago",
    "linear": "classic",
    "q": "classic",
    "resnet": "residual",
}
"""For each kind of model but the sparse network, the module of `ruleshift.players` whose
`from_file(file, text, game, seed)` plays it. It is imported on use, since some need PyTorch."""


class _ModelOptions(LimitOptions):
    search: Annotated[SearchName, Word] | None = None


class _AlphaBetaOptions(LimitOptions):
    depth: int | None = pydantic.Field(None, ge=1, le=MAX_DEPTH)


class _EngineOptions(LimitOptions):
    model_config = pydantic.ConfigDict(extra="ignore")
    depth: int | None = pydantic.Field(None, ge=1, le=1000)
    timeout: float | None = pydantic.Field(None, gt=0, le=MAX_MS / 1000)


def _random(text: PlayerText, game: Game, seed: int) -> Player:
    text.options(NoOptions)
    return RandomPlayer(game, "random", seed)


def _model(text: PlayerText, game: Game, seed: int) -> Player:
    model = read_model_file(text.target) if text.target else kept_model(game)
    return model_player(model, text, game, seed)


def model_player(
    model: Model | ModelFile | None, text: PlayerText, game: Game, seed: int = 0
) -> Player:
    """The player of a model that has been read already. `text` gives only its options."""
    if isinstance(model, ModelFile) and model.kind in MODEL_PLAYERS:
        module = importlib.import_module(f"ruleshift.players.{MODEL_PLAYERS[model.kind]}")
        return module.from_file(model, text, game, seed)
    options = text.options(_ModelOptions, target=True)
    if isinstance(model, ModelFile):
        model = sparse_model(model)
    if model is None:
        raise ModelError(
            f"there is no model for {game.name} yet. Make one with 'ruleshift train', "
            "or name one, as in model:runs/FOLDER."
        )
    return ModelPlayer(
        game, model, nodes=options.node_limit, ms=options.ms, search=options.search, seed=seed
    )


def _by_playouts(text: PlayerText, game: Game, seed: int) -> Player:
    options = text.options(LimitOptions)
    kind = UctPlayer if text.kind == "uct" else MonteCarloPlayer
    return kind(game, text.text, options.node_limit, options.ms, seed)


def _alphabeta(text: PlayerText, game: Game, seed: int) -> Player:
    options = text.options(_AlphaBetaOptions)
    nodes = options.nodes or (MAX_NODES if options.depth or options.ms else ALPHABETA_NODES)
    return AlphaBetaPlayer(game, text.text, nodes, options.ms, seed, options.depth or MAX_DEPTH)


def _engine(text: PlayerText, game: Game, seed: int) -> Player:
    limits = text.options(_EngineOptions, target=True).model_dump()
    if not text.target:
        raise text.error("name the program, as in uci:stockfish or gtp:gnugo.")
    # A line break in an option would reach the engine as a command.
    if not text.text.isprintable():
        raise InputError(f"player {text.text!r}: remove the line breaks and control characters.")
    command = find_command(text.target)
    if command is None:
        raise text.error(
            f"there is no program '{text.target}' to run. Install it, or give its path."
        )
    options = {key: value for key, value in text.given.items() if key.lower() not in limits}
    request = Request(text.text, command, options, **limits)
    return EnginePlayer(game, UciEngine if text.kind == "uci" else GtpEngine, request, seed)


_KINDS: dict[str, Callable[[PlayerText, Game, int], Player]] = {
    "alphabeta": _alphabeta,
    "gtp": _engine,
    "model": _model,
    "montecarlo": _by_playouts,
    "random": _random,
    "uci": _engine,
    "uct": _by_playouts,
}


def player(text: str, game: Game, seed: int = 0) -> Player:
    """The player that PLAYER text names, such as "model:runs/x,nodes=800"."""
    parts = PlayerText(text)
    if parts.kind not in _KINDS:
        if re.search(r"[/\\]|\.safetensors", parts.text) and not suggestion(parts.kind, _KINDS):
            raise parts.error(
                "write model:PATH for a model, or uci:PATH or gtp:PATH for an engine."
            )
        fix = suggestion(parts.kind, _KINDS) or f" The kinds are: {', '.join(_KINDS)}."
        raise parts.error(f"write KIND[:TARGET][,option=value...].{fix}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}.")
    return _KINDS[parts.kind](parts, game, seed)


def own_nodes(text: str) -> int | None:
    """The nodes that PLAYER text sets; 0 if its think time is not in nodes; None if it is open."""
    parts = PlayerText(text)
    given = {key.lower() for key in parts.given}
    if "nodes" in given:
        return parts.options(_EngineOptions, target=True).nodes
    return 0 if parts.kind in ("random", "gtp") or given & {"ms", "depth"} else None


def with_nodes(text: str, nodes: int) -> str:
    """PLAYER text with another limit on nodes; 0 leaves it as it is."""
    unlimited = re.sub(r",\s*nodes\s*=[^,]*", "", text.strip(), flags=re.IGNORECASE)
    return f"{unlimited},nodes={nodes}" if nodes else text
