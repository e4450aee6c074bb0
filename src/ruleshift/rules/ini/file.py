"""The sections of one variants.ini as rule sets, each the child of its parent."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path

from ruleshift.errors import RulesError, suggestion
from ruleshift.rules.ini.definition import Definition
from ruleshift.rules.ini.syntax import ENGINE, Section, read_sections
from ruleshift.rules.ini.translation import Untranslatable, changes
from ruleshift.rules.ruleset import Rules

MAX_ANCESTORS = 32
_Resolved = tuple[Definition, Rules]


@functools.cache
def built_in() -> dict[str, Section]:
    """The engine's own variants that a section may name as its parent."""
    path = Path(__file__).with_name("parents.ini")
    return {section.name: section for section in read_sections(path.read_text("utf-8"), path.name)}


class IniFile:
    """bundled: gives the bundled game of a name, or None. It stands for a built-in namesake."""

    def __init__(self, text: str, source: str, bundled: Callable[[str], Rules | None]) -> None:
        self._source, self._bundled = source, bundled
        self._sections = read_sections(text, source)
        if not self._sections:
            raise RulesError(f"{source}: there is no section here. One starts like [name:chess].")
        # As in the engine, the first section of a name is the one that counts.
        self._first = {s.name: (i, s) for i, s in reversed(list(enumerate(self._sections)))}
        self._resolved: dict[str, _Resolved] = {}

    @property
    def names(self) -> list[str]:
        return [section.name for section in self._sections]

    def rules(self, name: str) -> Rules:
        """Raises RulesError."""
        alike = [known for known in self._first if known.lower() == name.lower()]
        if name not in self._first and len(alike) != 1:
            hint = suggestion(name, self._first) or f" 'ruleshift rules {self._source}' lists them."
            raise RulesError(f"{self._source}: there is no section '{name:.60}'.{hint}")
        return self._resolve(self._first[name if name in self._first else alike[0]][1])[1]

    def every_section(self) -> list[tuple[str, Rules | RulesError]]:
        found: list[tuple[str, Rules | RulesError]] = []
        for section in self._sections:
            try:
                if self._first[section.name][1] is not section:
                    raise RulesError(
                        f"{section.where}: an earlier section has this name. Rename it."
                    )
                found.append((section.name, self._resolve(section)[1]))
            except RulesError as error:
                found.append((section.name, error))
        return found

    def _resolve(self, section: Section) -> _Resolved:
        line = [section]
        while line[-1].parent:
            line.append(self._parent_of(line[-1]))
            if len(line) > MAX_ANCESTORS:
                raise RulesError(f"{section.where}: parents may go at most {MAX_ANCESTORS} deep.")
        resolved = None
        for ancestor in reversed(line):
            if ancestor.where not in self._resolved:
                self._resolved[ancestor.where] = self._derive(ancestor, resolved)
            resolved = self._resolved[ancestor.where]
        assert resolved is not None
        return resolved

    def _parent_of(self, section: Section) -> Section:
        name = section.parent
        if built_in().get(section.name) is section:
            return built_in()[name]
        if name in self._first and self._first[name][0] < self._first[section.name][0]:
            return self._first[name][1]
        if name in built_in():
            return built_in()[name]
        hint = f" The built-in ones are: {', '.join(sorted(built_in()))}."
        if name in self._first and name != section.name:
            hint = " Move it above this section."
        raise RulesError(
            f"{section.where} [{section.name}]: the parent '{name:.60}' is neither an earlier "
            f"section nor a built-in variant that can be played.{hint}"
        )

    def _derive(self, section: Section, parent: _Resolved | None) -> _Resolved:
        definition = (parent[0] if parent else Definition()).child(section)
        where = f"{section.where} [{section.name}]"
        if not definition.letters:
            raise RulesError(
                f"{where}: this variant has no pieces. Give it a parent, as in "
                f"[{section.name}:chess], or declare its pieces, as in pawn = p."
            )
        is_built_in = built_in().get(section.name) is section
        if is_built_in and (namesake := self._bundled(section.name)):
            return definition, namesake
        if not is_built_in and section.name in built_in():
            section.remarks.append(f"{where}: {ENGINE} would skip this for its own {section.name}.")
        for remark in section.remarks:
            warnings.warn(remark, stacklevel=1)
        source = section.name if is_built_in else f"{self._source}:{section.name}"
        base = parent[1] if parent else None
        try:
            keys = changes(definition, base.settings if base else {})
        except Untranslatable as error:
            raise RulesError(f"{where}: {error}.") from None
        return definition, Rules(section.name, "chess", keys, source, base)
