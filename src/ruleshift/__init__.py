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
    from ruleshift.games.game import Game, Position, load

# Imported on first use, so that `--help` loads neither Numba nor PyTorch.
_HOMES = {
    "Game": "games.game",
    "Position": "games.game",
    "load": "games.game",
}

__all__ = [
    "Game",
    "IllegalMove",
    "InputError",
    "ModelError",
    "Position",
    "PositionError",
    "RecordError",
    "RulesError",
    "load",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ruleshift' has no attribute '{name}'")
    return getattr(importlib.import_module(f"ruleshift.{_HOMES[name]}"), name)
