"""The lines of a variants.ini, and the kinds of value that its keys take."""

import re
from dataclasses import dataclass, field

from ruleshift.errors import RulesError

ENGINE = "Fairy-Stockfish"
MAX_FILE, MAX_RANK = 12, 10
FILES = "abcdefghijkl"
_HEADER = re.compile(r"\[([^\]:]*)(?::([^\]]*))?\]")
_SQUARES = re.compile(r"[a-l]\*|[*a-l](10|[1-9])")


@dataclass(frozen=True)
class Line:
    where: str
    key: str
    value: str
    """As written, with any spaces after it."""

    def error(self, reason: str) -> RulesError:
        return RulesError(f"{self.where}: '{self.key:.60}' {reason}.")

    def word(self, *choices: str) -> str:
        if self.value not in choices:
            raise self.error(
                f"should be exactly {' or '.join(choices)}, with nothing after it. {ENGINE} does "
                f"not read '{self.value:.40}' as any of them"
            )
        return self.value

    def boolean(self) -> bool:
        if self.value != "true" and self.value.strip().lower() != "false":
            raise self.error(
                f"should be exactly true or false, with no space or comment after it. {ENGINE} "
                f"reads '{self.value:.40}' as false"
            )
        return self.value == "true"

    def number(self, low: int = 0, high: int = 10_000) -> int:
        match = re.match(r"[0-9]{1,9}(?=\s*$|\s*[#;])", self.value)
        if not match or not low <= int(match[0]) <= high:
            raise self.error(f"should be a number from {low} to {high}, not '{self.value:.40}'")
        return int(match[0])

    def file(self) -> int:
        """Counted from 1."""
        letter = self.value.strip()
        return FILES.index(letter) + 1 if letter in set(FILES) else self.number(1, MAX_FILE)

    def squares(self) -> tuple[str, ...]:
        words = self.value.lower().split()
        if words == ["-"]:
            return ()
        for word in words:
            if not _SQUARES.fullmatch(word):
                raise self.error(
                    f"has '{word:.20}', which is not a square (e4), rank (*2) or file (a*)"
                )
        return tuple(dict.fromkeys(words))


@dataclass
class Section:
    name: str
    parent: str
    where: str
    lines: dict[str, Line] = field(default_factory=dict)
    """By key; the last of a repeated key wins."""
    faults: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read_sections(text: str, source: str) -> list[Section]:
    """A fault in one section is noted there, and costs no other."""
    sections: list[Section] = []
    for number, line in enumerate(text.split("\n"), 1):
        where, content = f"{source}, line {number}", line.strip()
        if content.startswith("["):
            header = _HEADER.match(content)
            name, parent = header.groups("") if header else (content[1:].partition(":")[0], "")
            sections.append(Section(name.strip(), parent.strip(), where))
            if not header:
                sections[-1].faults.append(f"{where}: '{content:.60}' lacks its closing ].")
        elif sections and content and content[0] not in "#;":
            _add_line(sections[-1], line, f"{where} [{sections[-1].name}]")
    return sections


def _add_line(section: Section, line: str, where: str) -> None:
    key, equals, value = line.partition("=")
    if not equals:
        section.faults.append(f"{where}: '{line.strip():.60}' should be written as key = value.")
    elif value.strip():
        section.lines[key.strip()] = Line(where, key.strip(), value.lstrip())
        if key.rstrip(" ") != key.strip():
            section.remarks.append(
                f"{where}: '{key.strip():.60}' is used here, but {ENGINE} would ignore it for the "
                "indent or tab beside it."
            )
