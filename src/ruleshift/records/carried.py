"""The rules that a record carries, so that it reads back as the same game.

They are a bundled game's name, or a table like a rules file:

    {"name": "wide", "parent": "connect-four", "changes": {"width": 9}}
    {"name": "mine", "family": "chess", "changes": {...every key...}}

A record is data. It can name no file, so reading one opens nothing else and runs nobody's code.
"""

import functools
import json
from typing import Any

from ruleshift.errors import RecordError, RulesError, suggestion
from ruleshift.files import check_version
from ruleshift.games.game import Game, load
from ruleshift.rules import Rules, bundled_names, read_rules
from ruleshift.rules.program import SOURCE_HASH, Program
from ruleshift.rules.ruleset import merged

FORMAT = 1
_SOURCE = "the rules in the record"
_NAME_THEM = "Name its rules, as in read_games(path, rules=...)."


def carry(rules: Rules) -> str | dict[str, Any]:
    """The shortest data that `carried_game` turns back into these rules."""
    changes: dict[str, Any] = {}
    ancestor: Rules | None = rules
    while ancestor:
        if ancestor.name in bundled_names():
            bundled = read_rules(ancestor.name)
            if bundled.child(rules.name, changes, _SOURCE).digest == rules.digest:
                table = {"name": rules.name, "parent": bundled.name, "changes": changes}
                return bundled.name if ancestor is rules else table
        changes, ancestor = merged(ancestor.changes, changes), ancestor.parent
    return {"name": rules.name, "family": rules.family, "changes": rules.settings}


@functools.lru_cache(maxsize=64)
def carried_text(game: Game) -> str:
    """`carry` as one line of ASCII, for a PGN tag or an SGF property."""
    return json.dumps({"format": FORMAT, "game": carry(game.rules)}, separators=(",", ":"))


def parse_object(text: str) -> dict[str, Any]:
    """A JSON object of a format that this release reads."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RecordError(f"it holds JSON that cannot be read ({error}).") from None
    if not isinstance(data, dict):
        raise RecordError("it holds JSON that is not an object.")
    if (found := data.get("format", FORMAT)) != FORMAT:  # A data frame may have made it 1.0.
        check_version("the record", found, FORMAT, RecordError)
    return data


def game_from_text(text: str) -> Game:
    """The game of `carried_text`."""
    return carried_game(parse_object(text).get("game"))


def carried_game(data: object) -> Game:
    """The game of `carry`. Raises RecordError or RulesError."""
    return _game(json.dumps(data))


@functools.lru_cache(maxsize=64)
def _game(text: str) -> Game:
    match json.loads(text):
        case str(name):
            return load(_bundled(name))
        case {"name": str(name), "parent": str(parent), "changes": dict(changes)}:
            return load(_bundled(parent).child(name, changes, _SOURCE))
        case {"name": str(name), "family": "python"}:
            raise RecordError(f"'{name:.60}' is a game written in Python. {_NAME_THEM}")
        case {"name": str(name), "family": str(family), "changes": dict(changes)}:
            return load(Rules(name, family, changes, _SOURCE))
    raise RecordError(f"it does not say which game it is. {_NAME_THEM}")


def with_parameters(game: Game, data: object) -> Game:
    """If `game` is a bare `.py` file, it gives the code, and `carry`'s data the parameters."""
    match data:
        case {"name": str(name), "family": "python", "changes": dict(changes)}:
            if isinstance(game.rules, Program) and changes.keys() - {SOURCE_HASH}:
                return _variant(game, name, json.dumps(changes))
    return game


@functools.lru_cache(maxsize=64)
def _variant(game: Game, name: str, text: str) -> Game:
    changes = {key: value for key, value in json.loads(text).items() if key != SOURCE_HASH}
    return load(game.rules.child(name, changes, _SOURCE))


def _bundled(name: str) -> Rules:
    known = bundled_names()
    if name not in known:
        raise RulesError(
            f"'{name:.60}' is not a bundled game.{suggestion(name, known)} {_NAME_THEM}"
        )
    return read_rules(name)
