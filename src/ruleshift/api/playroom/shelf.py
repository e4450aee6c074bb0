"""The rules within a Playroom's reach. A key is looked up here, and never opened as a file."""

import functools
from collections.abc import Iterator

import tomli_w

from ruleshift.api.playroom.forms import MAX_TOML, Listed, Source
from ruleshift.api.rules import without_none
from ruleshift.errors import RecordError, RulesError, suggestion
from ruleshift.rules import Rules, bundled_names, read_rules
from ruleshift.rules.reader import rules_from_toml
from ruleshift.rules.ruleset import merged

_GROUPS = {"chess": "Chess", "go": "Go", "hex": "Hex", "connect-four": "In a row",
           "mnk": "In a row"}  # fmt: skip


def _lineage(rules: Rules | None) -> Iterator[Rules]:
    """The rules, their parent, and so on."""
    while rules:
        yield rules
        rules = rules.parent


@functools.cache
def _bundled() -> dict[str, Rules]:
    return {name: read_rules(name) for name in bundled_names()}


class Shelf:
    """The bundled games by name, and the user's own by their source, such as "wild.toml"."""

    def __init__(self) -> None:
        self.games = dict(_bundled())

    def add(self, rules: Rules) -> str:
        """Add rules and their ancestors, and return their key."""
        for each in _lineage(rules):
            if not self.key_of(each):
                self.games.setdefault(each.source, each)
        return self.key_of(rules) or rules.source

    def key_of(self, rules: Rules) -> str | None:
        return next((k for k in (rules.name, rules.source) if self.games.get(k) == rules), None)

    def listing(self) -> list[Listed]:
        """The user's own first; then the bundled ones by group, each after its parent."""
        own = [key for key in self.games if key not in _bundled()]
        listed = [Listed(key=key, name=self.games[key].name, group="Yours") for key in own]
        for group in [*dict.fromkeys(_GROUPS.values()), "Others"]:
            members = [r for r in _bundled().values() if _GROUPS.get(r.family, "Others") == group]
            members.sort(key=lambda rules: rules.parent is not None)
            listed += [Listed(key=rules.name, name=rules.name, group=group) for rules in members]
        return listed

    def read(self, source: Source) -> Rules:
        if source.toml is None:
            return self._find("rules", source.key)
        text = source.toml.removeprefix("\ufeff")
        return rules_from_toml(text, "my-game", "rules", functools.partial(self._find, "parent"))

    def source_of(self, rules: Rules, rather: Source) -> Source:
        """Rules from a record: `rather`, or a game on the shelf, if that plays the same."""
        if self.read(rather).digest == rules.digest:
            return rather
        alike = [key for key, each in self.games.items() if each.digest == rules.digest]
        if alike:
            return Source(key=rules.name if rules.name in alike else alike[-1])
        if len(toml := self._written(rules, rules.name)) > MAX_TOML:
            raise RecordError(f"the board takes rules of at most {MAX_TOML:,} characters.")
        return Source(toml=toml)

    def draft(self, rules: Rules) -> str:
        """A rules file to edit: what these rules change, or an empty variant of them."""
        name, key = f"my-{rules.name.partition(' (')[0].removeprefix('my-')}", self.key_of(rules)
        if key and not rules.parent:
            return tomli_w.dumps({"name": name, "parent": key})
        return self._written(rules, name)

    def _written(self, rules: Rules, name: str) -> str:
        changes, head = rules.changes, {"family": rules.family}
        for ancestor in _lineage(rules.parent):
            inherited = without_none(merged(ancestor.settings, without_none(changes)))
            if (key := self.key_of(ancestor)) and inherited == without_none(rules.settings):
                head = {"parent": key}
                break
            changes = merged(ancestor.changes, changes)
        # A record's JSON can spell half of a character, which no file can hold.
        text = tomli_w.dumps({"name": name, **head, **without_none(changes)})
        return text.encode(errors="replace").decode()

    def _find(self, what: str, key: str) -> Rules:
        if found := self.games.get(key) or _bundled().get(key.lower()):
            return found
        raise RulesError(
            f"{what} '{key:.60}' is not in the list of games."
            + (
                suggestion(key[:60], self.games)
                or " To use a file, name it on the command line of 'ruleshift play'."
            )
        )
