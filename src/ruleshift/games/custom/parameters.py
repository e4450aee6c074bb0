"""The parameters that a designer's file declares, as keys of its rules."""

import keyword
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pydantic

from ruleshift.errors import RulesError
from ruleshift.games.family import Settings, checked
from ruleshift.rules import Rules

RESERVED = ("name", "parent", "family", "source_hash", "cells", *Settings.model_fields)
WIDEST = 10**9


@dataclass(frozen=True)
class Parameter:
    """A rule that a variant may change: true or false, a whole number, or a fraction."""

    default: bool | int | float
    low: float = -1000
    high: float = 1000
    about: str = ""

    def __post_init__(self) -> None:
        if type(self.default) not in (bool, int, float):
            raise RulesError(f"a parameter is a number, True or False, not {self.default!r:.40}")
        if not -WIDEST <= self.low <= self.default <= self.high <= WIDEST:
            raise RulesError(
                f"the default {self.default} must lie between low ({self.low}) and "
                f"high ({self.high}), and those within {WIDEST:,} of zero"
            )


def declared(table: Any) -> dict[str, Parameter]:
    """PARAMETERS, in which a bare value stands for a Parameter with that default."""
    if not isinstance(table, Mapping):
        raise RulesError('PARAMETERS must be a dict, such as {"size": Parameter(8, 2, 10)}')
    for name in table:
        if not str(name).isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
            raise RulesError(f"the parameter '{name}' needs a name like board_size")
        if name in RESERVED:
            raise RulesError(f"a parameter cannot be called '{name}', which every game has")
    return {name: p if isinstance(p, Parameter) else Parameter(p) for name, p in table.items()}


def chosen(rules: Rules, parameters: Mapping[str, Parameter]) -> tuple[Settings, dict[str, Any]]:
    """The keys of every game, and the value of each parameter."""
    for name, value in rules.settings.items():
        is_whole = name in parameters and type(parameters[name].default) is int
        if is_whole and isinstance(value, float) and not value.is_integer():
            raise RulesError(
                f"{rules.source_of(name)}: '{name}' cannot be {value}: it is a whole number, like "
                f"its default. To allow fractions, write that as {parameters[name].default}.0."
            )
    # Aliases, since pydantic keeps some plain words (copy, json) for itself.
    fields: dict[str, Any] = {
        f"parameter_{name}": (type(p.default), pydantic.Field(p.default, alias=name, **_range(p)))
        for name, p in parameters.items()
    }
    settings = checked(rules, pydantic.create_model("Keys", __base__=Settings, **fields))
    return settings, {name: getattr(settings, f"parameter_{name}") for name in parameters}


def _range(parameter: Parameter) -> dict[str, Any]:
    return {} if type(parameter.default) is bool else {"ge": parameter.low, "le": parameter.high}
