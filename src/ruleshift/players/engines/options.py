"""The options that a UCI engine declares."""

import re
from dataclasses import dataclass

_DECLARATION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")
_TRUTH = {"true": "true", "1": "true", "false": "false", "0": "false"}


@dataclass(frozen=True)
class Option:
    name: str
    kind: str
    details: str

    @property
    def choices(self) -> list[str]:
        return [choice.strip() for choice in re.split(r"\svar\s", self.details)[1:]]

    def command(self, value: str) -> str:
        """The line that sets it. Engines ignore a bad value, so this raises ValueError for one."""
        if self.kind == "button":
            return f"setoption name {self.name}"
        return f"setoption name {self.name} value {self._checked(value)}"

    def _checked(self, value: str) -> str:
        if self.kind == "spin":
            low, high = self._bound("min", -(2**63)), self._bound("max", 2**63)
            if not (re.fullmatch(r"[+-]?[0-9]{1,20}", value) and low <= int(value) <= high):
                raise ValueError(f"a whole number from {low} to {high}")
        elif self.kind in ("check", "combo"):
            is_check = self.kind == "check"
            allowed = _TRUTH if is_check else {choice.lower(): choice for choice in self.choices}
            if value.lower() not in allowed:
                raise ValueError(
                    "true or false" if is_check else f"one of {', '.join(self.choices)}"
                )
            return allowed[value.lower()]
        return value

    def _bound(self, word: str, missing: int) -> int:
        found = re.search(rf"\s{word}\s+(-?[0-9]{{1,20}})", self.details)
        return int(found[1]) if found else missing


def declared_option(line: str) -> Option | None:
    found = _DECLARATION.match(" ".join(line.split()))
    return Option(found[1], found[2], found[3]) if found else None
