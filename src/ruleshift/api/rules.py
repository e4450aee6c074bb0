"""What the `rules` command shows: the bundled games, one game beside its parent, a file to edit."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic
import tomli_w

from ruleshift.errors import RulesError
from ruleshift.games.game import Game, load
from ruleshift.rules import Rules, bundled_names, read_rules
from ruleshift.rules.program import split_program
from ruleshift.rules.reader import BUNDLED, ini_sections
from ruleshift.rules.ruleset import merged


class BundledGame(pydantic.BaseModel):
    name: str
    family: str
    parent: str | None
    summary: str


class GameList(pydantic.BaseModel):
    games: list[BundledGame]


class Difference(pydantic.BaseModel):
    """What a game and its parent say on one topic; None where one of them has no such rule."""

    topic: str
    parent: str | None
    variant: str | None


class RulesSummary(pydantic.BaseModel):
    name: str
    family: str
    parent: str | None
    digest: str
    settings: dict[str, Any]
    topics: dict[str, str]
    """The rules in plain words."""
    differences: list[Difference]
    start: str
    starts: int
    """How many start positions there are; `start`, `drawing` and `moves` are of the first."""
    drawing: str
    parent_drawing: str | None
    moves: list[str]
    check: str | None
    """What random play showed of a game written in Python."""


class Section(pydantic.BaseModel):
    name: str
    loads: bool
    reason: str | None = None


class SectionList(pydantic.BaseModel):
    file: str
    sections: list[Section]


def list_games() -> GameList:
    """The bundled games, family by family. None of them is built, so nothing is compiled."""
    every = sorted(map(read_rules, bundled_names()), key=lambda r: (r.family, bool(r.parent)))
    return GameList(
        games=[
            BundledGame(
                name=rules.name,
                family=rules.family,
                parent=rules.parent.name if rules.parent else None,
                summary=_summary(rules),
            )
            for rules in every
        ]
    )


def _summary(rules: Rules) -> str:
    """The first sentence of a bundled file's opening comment, or else its simple keys."""
    text = next(BUNDLED.glob(f"{rules.name}.*")).read_text("utf-8")
    if opening := re.match(r'(?:#.*\n)+|"""(?:.+\n)+', text):
        words = " ".join(line.strip('#" ') for line in opening[0].splitlines())
        return re.split(r"(?<=\.) ", words)[0]
    keys = {key: value for key, value in rules.changes.items() if isinstance(value, int | float)}
    return ", ".join(tomli_w.dumps(keys).splitlines())


def show_rules(rules: str | Path | Rules | Game) -> RulesSummary:
    """Check a game, and describe it beside its parent. Raises RulesError."""
    game = load(rules)
    check = None
    if game.rules.family == "python":
        from ruleshift.games.custom.check import check_game

        check = check_game(game)
    parent, start = playable_parent(game.rules), game.start()
    return RulesSummary(
        **game.rules.as_json(),
        parent=parent.name if parent else None,
        topics=game.describe(),
        differences=differences(game, parent),
        start=start.fen(),
        starts=len(game.starts),
        drawing=start.draw(),
        parent_drawing=parent.family.draw(parent.starts[0]) if parent else None,
        moves=start.moves(),
        check=check,
    )


def differences(game: Game, parent: Game | None) -> list[Difference]:
    topics = game.describe()
    before = parent.describe() if parent else topics
    return [
        Difference(topic=topic, parent=before.get(topic), variant=topics.get(topic))
        for topic in topics | before
        if before.get(topic) != topics.get(topic)
    ]


def playable_parent(rules: Rules) -> Game | None:
    """A parent may be only a set of keys for its children to complete."""
    try:
        return Game(rules.parent) if rules.parent else None
    except RulesError:
        return None


def list_sections(path: str | Path) -> SectionList:
    """Which sections of a variants.ini load, and why the others do not."""
    sections = [_section(name, rules) for name, rules in ini_sections(path)]
    return SectionList(file=str(path), sections=sections)


def _section(name: str, rules: Rules | RulesError) -> Section:
    try:
        if isinstance(rules, RulesError):
            raise rules
        Game(rules)
    except RulesError as error:
        return Section(name=name, loads=False, reason=str(error))
    return Section(name=name, loads=True)


def rules_toml(rules: str | Path | Rules | Game, *, folder: str | Path | None = None) -> str:
    """A rules file for the same game, which needs no other TOML or INI file.

    Every key that is set is written out, and those left at their defaults are comments.
    folder: where the file will be. A `.py` parent is named from there, or else by its full path.
    """
    game = load(rules)
    written = split_program(game.rules)[1] if game.rules.family == "python" else game.rules
    settings = without_none(written.settings)
    every = game.family.settings.model_dump(mode="json", by_alias=True, exclude_none=True)
    defaults = {
        key: value
        for key, value in every.items()
        if key not in game.rules.settings and not isinstance(value, dict)
    }
    comments = "".join(f"# {line}\n" for line in tomli_w.dumps(defaults).splitlines())
    parts = [tomli_w.dumps(_ancestry(game.rules, folder)), comments, tomli_w.dumps(settings)]
    return "\n".join(filter(None, parts))


def without_none(table: Mapping[str, Any]) -> dict[str, Any]:
    """Python and JSON can unset a key with None, which TOML cannot write."""
    return {
        key: without_none(value) if isinstance(value, Mapping) else value
        for key, value in table.items()
        if value is not None
    }


def _ancestry(rules: Rules, folder: str | Path | None) -> dict[str, str]:
    """The line that gives a copy its family: the nearest bundled ancestor, where there is one."""
    ancestor: Rules | None = rules.parent or rules
    settings = without_none(rules.settings)
    while ancestor:
        if ancestor.name in bundled_names():
            bundled = read_rules(ancestor.name)
            if bundled.digest == ancestor.digest and merged(bundled.settings, settings) == settings:
                return {"parent": bundled.name}
        ancestor = ancestor.parent
    if rules.family == "python":
        path = Path(split_program(rules)[0].source).resolve()
        if folder is not None:
            with contextlib.suppress(ValueError):  # On Windows, they may be on different drives.
                path = Path(os.path.relpath(path, Path(folder).resolve()))
        return {"parent": path.as_posix()}
    return {"family": rules.family}
