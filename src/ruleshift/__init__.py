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
    from ruleshift.api.match import match
    from ruleshift.api.rules import list_games, list_sections, rules_toml, show_rules
    from ruleshift.api.study import study
    from ruleshift.api.train import train
    from ruleshift.api.tune import tune
    from ruleshift.games.game import Game, Position, load
    from ruleshift.players import EngineError, Player, player
    from ruleshift.progress import Progress
    from ruleshift.records import Record, read_games, write_games

# Imported on first use, so that `--help` loads neither Numba nor PyTorch.
_HOMES = {
    "analyse": "api.analyse",
    "match": "api.match",
    "list_games": "api.rules",
    "list_sections": "api.rules",
    "rules_toml": "api.rules",
    "show_rules": "api.rules",
    "study": "api.study",
    "train": "api.train",
    "tune": "api.tune",
    "Game": "games.game",
    "Position": "games.game",
    "load": "games.game",
    "EngineError": "players",
    "Player": "players",
    "player": "players",
    "Progress": "progress",
    "Record": "records",
    "read_games": "records",
    "write_games": "records",
}

__all__ = [
    "EngineError",
    "Game",
    "IllegalMove",
    "InputError",
    "ModelError",
    "Player",
    "Position",
    "PositionError",
    "Progress",
    "Record",
    "RecordError",
    "RulesError",
    "analyse",
    "list_games",
    "list_sections",
    "load",
    "match",
    "player",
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
