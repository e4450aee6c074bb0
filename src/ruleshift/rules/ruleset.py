"""A resolved rule set."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it. Tables merge key by key; other values are replaced."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_tables else value
    return result


def _plain(value: Any) -> Any:
    """With one spelling for each number: 7.0 is 7."""
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _sets(table: Any, path: tuple[str, ...]) -> bool:
    return not path or (
        isinstance(table, Mapping) and path[0] in table and _sets(table[path[0]], path[1:])
    )


@dataclass(frozen=True)
class Rules:
    """A parent plus changes. The family checks the keys when it builds a game from them."""

    name: str
    family: str
    changes: Mapping[str, Any]
    """The keys that this rule set sets itself."""
    source: str
    """Where they were written, for error messages."""
    parent: "Rules | None" = field(default=None, repr=False)

    @property
    def settings(self) -> dict[str, Any]:
        """Every key, the inherited ones included."""
        return merged(self.parent.settings if self.parent else {}, self.changes)

    @property
    def digest(self) -> str:
        """A hash of what is played, whatever its name and ancestry."""
        text = json.dumps([self.family, _plain(self.settings)], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def child(self, name: str, changes: Mapping[str, Any], source: str) -> "Rules":
        return Rules(name, self.family, changes, source, self)

    def changed(self, changes: Mapping[str, Any]) -> "Rules":
        """A variant without a file, named for its changes unless they include a name."""
        keys = {key: value for key, value in changes.items() if key != "name"}
        label = ", ".join(f"{key}={json.dumps(value, default=str)}" for key, value in keys.items())
        source = f"{self.name} ({label})"
        return self.child(str(changes.get("name", source)), keys, source)

    def source_of(self, *path: str) -> str:
        """The file that set a key, given as its path through the tables; else this one."""
        rules: Rules | None = self
        while rules and not _sets(rules.changes, path):
            rules = rules.parent
        return (rules or self).source

    def as_json(self) -> dict[str, Any]:
        """What a model or a run folder records."""
        return {
            "name": self.name,
            "family": self.family,
            "digest": self.digest,
            "settings": self.settings,
        }
