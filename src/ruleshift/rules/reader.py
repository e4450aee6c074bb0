"""RULES, as a user names them, to a rule set."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ruleshift.errors import RulesError, suggestion
from ruleshift.rules.ini import IniFile
from ruleshift.rules.program import read_program
from ruleshift.rules.ruleset import Rules

BUNDLED = Path(__file__).parent / "bundled"
MAX_ANCESTORS = 32
MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 8
_INI = re.compile(r"(.*\.ini)(?::([^:]*))?", re.IGNORECASE)
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_ENDLESS_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{32}}", re.MULTILINE)
"""tomllib takes time and memory by the square of a dotted key's parts."""


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.iterdir() if path.suffix in (".toml", ".py"))


def read_rules(name: str | Path) -> Rules:
    """Read RULES and their ancestors."""
    return _read(str(name).strip(), Path(), ())


def ini_sections(path: str | Path) -> list[tuple[str, Rules | RulesError]]:
    """Each section of a variants.ini, with its rules or the reason that it is refused."""
    return _open_ini(Path(path)).every_section()


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a rules file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises for an overlong name)
        raise RulesError(f"{path}: there is no such file.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RulesError(f"{path}: a rules file may hold at most {MAX_FILE_BYTES:,} bytes.")
        return path.read_text("utf-8-sig", errors)
    except OSError as error:
        raise RulesError(f"{path}: cannot read this file ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise RulesError(f"{path}: this file is not UTF-8 text. Save it as UTF-8.") from None


def _read(name: str, folder: Path, children: tuple[Path, ...]) -> Rules:
    """children: the files that led here through `parent`, the first being the one asked for."""
    if match := _INI.fullmatch(name):
        return _read_ini(folder / match[1], (match[2] or "").strip())
    path = _locate(name, folder, children)
    if path.resolve() in [child.resolve() for child in children]:
        loop = " -> ".join(file.name for file in (*children, path))
        raise RulesError(
            f"{children[-1]}: 'parent' makes a loop ({loop}). "
            "Give one of them a bundled game as its parent."
        )
    if len(children) > MAX_ANCESTORS:
        raise RulesError(f"{children[0]}: 'parent' may go at most {MAX_ANCESTORS} files deep.")
    if path.suffix.lower() == ".py":
        source = path.name if path.parent == BUNDLED else str(path)
        return read_program(path.stem, read_text(path), source)
    return _read_toml(path, children)


def _open_ini(path: Path) -> IniFile:
    def bundled(name: str) -> Rules | None:
        return read_rules(name) if name in bundled_names() else None

    # The engine reads bytes, so comments come in any encoding.
    return IniFile(read_text(path, errors="replace"), str(path), bundled)


def _read_ini(path: Path, section: str) -> Rules:
    file = _open_ini(path)
    if not section:
        raise RulesError(f"{path}: name one of its sections, as in {path}:{file.names[0]}.")
    return file.rules(section)


def _locate(name: str, folder: Path, children: tuple[Path, ...]) -> Path:
    where = f"{children[-1]}: parent" if children else "rules"
    if name.lower().endswith((".toml", ".py")):
        if not os.path.isfile(folder / name):  # noqa: PTH113 (Path raises for an overlong name)
            raise RulesError(f"{where} '{name}': there is no file {folder / name}.")
        return folder / name
    if name.lower().startswith("gym:"):
        raise RulesError(f"{where} '{name}' is a Gymnasium task, not a game. Only train takes one.")
    known = bundled_names()
    if name.lower() not in known:
        local = [path.name for path in folder.glob("*.toml")]
        raise RulesError(
            f"{where} '{name}' is neither a bundled game nor a .toml, .py or FILE.ini:SECTION."
            + (suggestion(name, known + local) or " 'ruleshift rules' lists the bundled games.")
        )
    return next(BUNDLED.glob(f"{name.lower()}.*"))


def _read_toml(path: Path, children: tuple[Path, ...]) -> Rules:
    source = path.name if path.parent == BUNDLED else str(path)
    return rules_from_toml(
        read_text(path), path.stem, source, lambda name: _read(name, path.parent, (*children, path))
    )


def rules_from_toml(text: str, name: str, source: str, parent: Callable[[str], Rules]) -> Rules:
    """name: unless the text gives one. parent: finds the rules that its `parent` key names."""
    if _ENDLESS_KEY.search(text):
        raise _too_deep(source)
    try:
        keys = tomllib.loads(text)
    except ValueError as error:
        raise RulesError(
            f"{source}: not valid TOML: {error}. Put text in quotes; write true in lower case."
        ) from None
    except RecursionError:
        raise _too_deep(source) from None
    _check_nesting(keys, source)
    for key in ("name", "parent", "family"):
        if key in keys and not (isinstance(keys[key], str) and keys[key].strip()):
            raise RulesError(f"{source}: '{key}' must be text in quotes.")
    name = keys.pop("name", name).strip()
    if "parent" in keys:
        return parent(keys.pop("parent").strip()).child(name, keys, source)
    if "family" in keys:
        return Rules(name, keys.pop("family"), keys, source)
    misspelt = next((f" '{key}' is not a key." for key in keys if suggestion(key, ["parent"])), "")
    raise RulesError(
        f"{source}: 'parent' is missing.{misspelt} Add a line like parent = \"chess\"."
    )


def _check_nesting(value: Any, source: str, depth: int = 0) -> None:
    if isinstance(value, Mapping | list):
        if depth > MAX_NESTING:
            raise _too_deep(source)
        for inner in value.values() if isinstance(value, Mapping) else value:
            _check_nesting(inner, source, depth + 1)


def _too_deep(source: str) -> RulesError:
    return RulesError(f"{source}: values may nest at most {MAX_NESTING} deep.")
