"""What a UCI engine calls a rule set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleshift.rules import Rules, bundled_names, read_rules
from ruleshift.rules.engine_names import OTHER_NAMES

STANDARD = "chess"
_SENT_WITH_EACH_GAME = ("start", "back_rank", "shuffle", "chess960")
"""These keys reach an engine through the FEN and UCI_Chess960, whatever the variant."""


@dataclass(frozen=True)
class Variant:
    names: tuple[str, ...]
    """Values of UCI_Variant that mean these rules, the best first."""
    file: Path | None = None
    """For VariantPath."""


def variant_of(rules: Rules) -> Variant:
    """Rules are known by their keys, not their names: a file named chess.toml may be any game."""
    wanted = _essentials(rules)
    for ancestor in _ancestry(rules):
        section = re.fullmatch(r"(.+\.ini):\s*(.+)", ancestor.source, re.IGNORECASE)
        if section and _essentials(ancestor) == wanted:
            return Variant((section[2],), Path(section[1]).absolute())
    alike = [known for known in map(read_rules, bundled_names()) if _essentials(known) == wanted]
    alike.sort(key=lambda known: known.digest != rules.digest)
    names = [known.name for known in alike]
    return Variant((*names, *(OTHER_NAMES[name] for name in names if name in OTHER_NAMES)))


def _essentials(rules: Rules) -> tuple[str, dict[str, Any]]:
    keys = rules.settings.items()
    return rules.family, {key: value for key, value in keys if key not in _SENT_WITH_EACH_GAME}


def _ancestry(rules: Rules | None) -> Iterator[Rules]:
    while rules:
        yield rules
        rules = rules.parent
