"""Rules written in Python. They are only read here; the family runs them."""

import hashlib
from dataclasses import dataclass, field, replace

from ruleshift.errors import RulesError
from ruleshift.rules.ruleset import Rules

SOURCE_HASH = "source_hash"


@dataclass(frozen=True)
class Program(Rules):
    """A `.py` file. Its hash is a setting, and so is recorded; its text is not."""

    text: str = field(default="", repr=False)


def read_program(name: str, text: str, source: str) -> Program:
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Program(name, "python", {SOURCE_HASH: digest}, source, text=text)


def split_program(rules: Rules) -> tuple[Program, Rules]:
    """The file that `rules` descend from, and `rules` with only the keys that users wrote."""
    if rules.parent:
        program, parent = split_program(rules.parent)
        return program, replace(rules, parent=parent)
    if not isinstance(rules, Program):
        raise RulesError(
            f"{rules.source}: a game written in Python runs only from its own file. "
            'Name the .py file, directly or with a line like parent = "my_game.py".'
        )
    return rules, replace(rules, changes={})
