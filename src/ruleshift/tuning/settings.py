"""The rule sets to choose from."""

import functools
import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleshift.errors import InputError, RulesError
from ruleshift.games.game import Game, load
from ruleshift.nets.model import layout
from ruleshift.rules.ruleset import merged

MAX_KEYS = 2
MAX_SETTINGS = 200
RULES_KEY = "rules"
"""Stands for the choice among several RULES."""


@dataclass(frozen=True)
class Setting:
    values: dict[str, Any]
    game: Game

    @property
    def label(self) -> str:
        return ", ".join(
            value if key == RULES_KEY else f"{key}={json.dumps(value, ensure_ascii=False)}"
            for key, value in self.values.items()
        )


def settings_of(
    games: Sequence[Game], vary: Mapping[str, Iterable[Any]], fixed: Mapping[str, Any]
) -> list[Setting]:
    """Every combination of a game and the keys' values, laid over `fixed`. Raises InputError."""
    axes = {str(key).strip(): _values(key, values) for key, values in vary.items()}
    if len(axes) > MAX_KEYS:
        raise InputError(f"tune varies one or two keys, not {len(axes)}. Fix the rest with --set.")
    count = len(games) * math.prod(map(len, axes.values()))
    if count > MAX_SETTINGS:
        raise InputError(f"tune takes at most {MAX_SETTINGS} settings, not {count:,}. List fewer.")
    found: dict[str, Setting] = {}
    for (name, game), *values in itertools.product(_named(games), *axes.values()):
        chosen = dict(zip(axes, values))
        changes = functools.reduce(merged, map(_nested, chosen.items()), dict(fixed))
        variant = load(game, **changes)
        if (start := variant.start()).result is not None:
            raise RulesError(f"{variant.name}: the game is over at the start ({start.ending()}).")
        named = {RULES_KEY: name} if len(games) > 1 else {}
        found.setdefault(variant.rules.digest, Setting(named | chosen, variant))
    if len(found) < 2:
        raise InputError(
            "tune needs two or more different settings to choose from. Give --vary KEY=A,B,... "
            "as in --vary komi=5.5,6.5,7.5, or several RULES."
        )
    return list(found.values())


def _values(key: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"'{key:.40}' needs a list of values to try, not {given!r:.40}.")
    some = itertools.islice(given, MAX_SETTINGS + 1)
    values = [value.item() if isinstance(value, np.generic) else value for value in some]
    if not 1 <= len(values) <= MAX_SETTINGS:
        count = "none" if not values else "more"
        raise InputError(f"'{key:.40}' takes 1 to {MAX_SETTINGS} values to try, but has {count}.")
    return sorted(dict.fromkeys(values)) if all(map(_is_number, values)) else values


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _named(games: Sequence[Game]) -> list[tuple[str, Game]]:
    """Games with one name are told apart by a number."""
    names = [game.name for game in games]
    repeats = [names[:i].count(name) for i, name in enumerate(names)]
    return [(f"{g.name} ({n + 1})" if n else g.name, g) for g, n in zip(games, repeats)]


def _nested(assignment: tuple[str, Any]) -> dict[str, Any]:
    """("a.b", 1) as {"a": {"b": 1}}."""
    key, value = assignment
    for name in reversed(key.split(".")):
        value = {name.strip(): value}
    return value


def kindreds(settings: Sequence[Setting]) -> list[list[int]]:
    """The settings in groups, within which one's model can play the others."""
    groups: list[list[int]] = []
    for index, setting in enumerate(settings):
        group = next((g for g in groups if _alike(settings[g[0]].game, setting.game)), None)
        if group is None:
            groups.append([index])
        else:
            group.append(index)
    return groups


def _alike(one: Game, other: Game) -> bool:
    return (
        one.is_akin(other)
        and layout(one.features) == layout(other.features)
        and layout(one.move_features) == layout(other.move_features)
    )


def scales(settings: Sequence[Setting]) -> list[list[int]]:
    """The runs of settings that differ only in one number, in that number's order."""
    runs: dict[str, list[int]] = {}
    for key in settings[0].values:
        if all(_is_number(setting.values[key]) for setting in settings):
            for index, setting in enumerate(settings):
                runs.setdefault(json.dumps(setting.values | {key: None}), []).append(index)
    return [run for run in runs.values() if len(run) > 1]


def distance(one: Setting, other: Setting) -> tuple[int, float]:
    """How many of their words and switches differ, and by how much their numbers do."""
    pairs = [(value, other.values[key]) for key, value in one.values.items()]
    gaps = [abs(a - b) for a, b in pairs if _is_number(a) and _is_number(b)]
    return sum(a != b for a, b in pairs) - sum(map(bool, gaps)), sum(gaps)
