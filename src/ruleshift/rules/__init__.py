"""Rules text to a resolved rule set: a family, and the keys that its ancestors set."""

from ruleshift.rules.reader import bundled_names, ini_sections, read_rules
from ruleshift.rules.ruleset import Rules

__all__ = ["Rules", "bundled_names", "ini_sections", "read_rules"]
