"""Change a rule, see what it does to the game."""

import importlib
from typing import TYPE_CHECKING, Any

from ruleshift.errors import (
    IllegalMove,
    InputError,
    ModelError,
    PositionError,
    RecordError,
    RulesError,
)

if TYPE_CHECKING:
    from ruleshift.api.analyse import analyse
    from ruleshift.api.analysis import Analysis, MoveValue
    from ruleshift.api.boards import Goban, play_on
    from ruleshift.api.match import match
    from ruleshift.api.playroom import Playroom
    from ruleshift.api.pretrain import pretrain
    from ruleshift.api.probe import probe
    from ruleshift.api.rules import list_games, list_sections, rules_toml, show_rules
    from ruleshift.api.study import study
    from ruleshift.api.thinker import Search, Thinker
    from ruleshift.api.train import train
    from ruleshift.api.tune import tune
    from ruleshift.games.game import Game, Position, load
    from ruleshift.players import EngineError, Player, player
    from ruleshift.players.limits import Limits
    from ruleshift.progress import Progress
    from ruleshift.records import Record, read_games, write_games
    from ruleshift.rules import Rules
    from ruleshift.rules.engine_names import engine_rules
    from ruleshift.tasks.policy import load_policy

# Imported on first use, so that `--help` loads neither Numba nor PyTorch.
_HOMES = {
    "analyse": "api.analyse",
    "Analysis": "api.analysis",
    "MoveValue": "api.analysis",
    "Goban": "api.boards",
    "play_on": "api.boards",
    "match": "api.match",
    "Playroom": "api.playroom",
    "pretrain": "api.pretrain",
    "probe": "api.probe",
    "list_games": "api.rules",
    "list_sections": "api.rules",
    "rules_toml": "api.rules",
    "show_rules": "api.rules",
    "study": "api.study",
    "Search": "api.thinker",
    "Thinker": "api.thinker",
    "train": "api.train",
    "tune": "api.tune",
    "Game": "games.game",
    "Position": "games.game",
    "load": "games.game",
    "EngineError": "players",
    "Player": "players",
    "player": "players",
    "Limits": "players.limits",
    "Progress": "progress",
    "Record": "records",
    "read_games": "records",
    "write_games": "records",
    "load_policy": "tasks.policy",
    "Rules": "rules",
    "engine_rules": "rules.engine_names",
}

__all__ = [
    "Analysis",
    "EngineError",
    "Game",
    "Goban",
    "IllegalMove",
    "InputError",
    "Limits",
    "ModelError",
    "MoveValue",
    "Player",
    "Playroom",
    "Position",
    "PositionError",
    "Progress",
    "Record",
    "RecordError",
    "Rules",
    "RulesError",
    "Search",
    "Thinker",
    "analyse",
    "engine_rules",
    "list_games",
    "list_sections",
    "load",
    "load_policy",
    "match",
    "play_on",
    "player",
    "pretrain",
    "probe",
    "read_games",
    "rules_toml",
    "show_rules",
    "study",
    "train",
    "tune",
    "write_games",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ruleshift' has no attribute '{name}'")
    return getattr(importlib.import_module(f"ruleshift.{_HOMES[name]}"), name)
