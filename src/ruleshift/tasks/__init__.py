"""Gymnasium tasks, which are not games. Only `tasks.task` needs Gymnasium."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ruleshift.extras import require

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task

PREFIX = "gym:"


def names_task(rules: object) -> bool:
    return isinstance(rules, str) and rules.strip().lower().startswith(PREFIX)


def load_task(rules: str, changes: Mapping[str, Any]) -> "Task":
    """The task that RULES names. changes: arguments for its environment. Raises InputError."""
    require("gymnasium", "control", rules)
    from ruleshift.tasks.task import find_task

    return find_task(rules.strip()[len(PREFIX) :].strip(), changes)
