"""PLAYER text to a player."""

import re
from collections.abc import Callable
from typing import TypeVar

import pydantic

from ruleshift.errors import InputError, ModelError, suggestion
from ruleshift.games.game import Game
from ruleshift.nets.model import SearchName, load_model
from ruleshift.players.engines.gtp import GtpEngine
from ruleshift.players.engines.player import EnginePlayer, Request
from ruleshift.players.engines.process import find_command
from ruleshift.players.engines.uci import UciEngine
from ruleshift.players.model import ModelPlayer
from ruleshift.players.player import Player
from ruleshift.players.untrained import AlphaBetaPlayer, MonteCarloPlayer, RandomPlayer, UctPlayer
from ruleshift.runs.models import kept_model
from ruleshift.search.alphabeta import MAX_DEPTH

DEFAULT_NODES = 800
ALPHABETA_NODES = 200_000
"""Enough to solve a small game, when `alphabeta` is given no limit."""
MAX_NODES = 1_000_000_000
MAX_MS = 86_400_000


class _NoOptions(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", str_to_lower=True)


class _Limits(_NoOptions):
    nodes: int | None = pydantic.Field(None, ge=1, le=MAX_NODES)
    ms: float | None = pydantic.Field(None, gt=0, le=MAX_MS)

    @property
    def node_limit(self) -> int | None:
        return self.nodes or (None if self.ms else DEFAULT_NODES)


class _ModelOptions(_Limits):
    search: SearchName | None = None


class _AlphaBetaOptions(_Limits):
    depth: int | None = pydantic.Field(None, ge=1, le=MAX_DEPTH)


class _EngineLimits(_Limits):
    model_config = pydantic.ConfigDict(extra="ignore")
    depth: int | None = pydantic.Field(None, ge=1, le=1000)
    timeout: float | None = pydantic.Field(None, gt=0, le=MAX_MS / 1000)


Options = TypeVar("Options", bound=_NoOptions)


class _Text:
    """KIND[:TARGET][,option=value...]. A comma in a path is safe unless `word=` follows it."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        head, *pairs = re.split(r",(?=[^,=/\\]*=)", self.text)
        kind, _, target = head.partition(":")
        self.kind, self.target = kind.strip().lower(), target.strip()
        parts = (pair.partition("=") for pair in pairs)
        self.given = {key.strip(): value.strip() for key, _, value in parts}

    def error(self, reason: str) -> InputError:
        return InputError(f"player '{self.text}': {reason}")

    def options(self, model: type[Options], *, target: bool = False) -> Options:
        if self.target and not target:
            raise self.error(f"'{self.kind}' takes nothing after a colon; options follow commas.")
        try:
            return model.model_validate({k.lower(): v.lower() for k, v in self.given.items()})
        except pydantic.ValidationError as errors:
            error = errors.errors()[0]
        key, known = str(error["loc"][0]), list(model.model_fields)
        if error["type"] == "extra_forbidden":
            fix = suggestion(key, known) or f" Its options: {', '.join(known) or 'none'}."
            raise self.error(f"unknown option '{key}'.{fix}")
        raise self.error(f"{error['msg'].replace('Input', repr(key))}.")


def _random(text: _Text, game: Game, seed: int) -> Player:
    text.options(_NoOptions)
    return RandomPlayer(game, "random", seed)


def _model(text: _Text, game: Game, seed: int) -> Player:
    options = text.options(_ModelOptions, target=True)
    model = load_model(text.target) if text.target else kept_model(game)
    if model is None:
        raise ModelError(
            f"there is no model for {game.name} yet. Make one with 'ruleshift train', "
            "or name one, as in model:runs/FOLDER."
        )
    return ModelPlayer(
        game, model, nodes=options.node_limit, ms=options.ms, search=options.search, seed=seed
    )


def _by_playouts(text: _Text, game: Game, seed: int) -> Player:
    options = text.options(_Limits)
    kind = UctPlayer if text.kind == "uct" else MonteCarloPlayer
    return kind(game, text.text, options.node_limit, options.ms, seed)


def _alphabeta(text: _Text, game: Game, seed: int) -> Player:
    options = text.options(_AlphaBetaOptions)
    nodes = options.nodes or (MAX_NODES if options.depth or options.ms else ALPHABETA_NODES)
    return AlphaBetaPlayer(game, text.text, nodes, options.ms, seed, options.depth or MAX_DEPTH)


def _engine(text: _Text, game: Game, seed: int) -> Player:
    limits = text.options(_EngineLimits, target=True).model_dump()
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


_KINDS: dict[str, Callable[[_Text, Game, int], Player]] = {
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
    parts = _Text(text)
    if parts.kind not in _KINDS:
        fix = suggestion(parts.kind, _KINDS) or f" The kinds are: {', '.join(_KINDS)}."
        raise parts.error(f"write KIND[:TARGET][,option=value...].{fix}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}.")
    return _KINDS[parts.kind](parts, game, seed)


def own_nodes(text: str) -> int | None:
    """The nodes that PLAYER text sets; 0 if its think time is not in nodes; None if it is open."""
    parts = _Text(text)
    given = {key.lower() for key in parts.given}
    if "nodes" in given:
        return parts.options(_EngineLimits, target=True).nodes
    return 0 if parts.kind in ("random", "gtp") or given & {"ms", "depth"} else None


def with_nodes(text: str, nodes: int) -> str:
    """PLAYER text with another limit on nodes; 0 leaves it as it is."""
    unlimited = re.sub(r",\s*nodes\s*=[^,]*", "", text.strip(), flags=re.IGNORECASE)
    return f"{unlimited},nodes={nodes}" if nodes else text
