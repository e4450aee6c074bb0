"""Gymnasium tasks, which are not games. Only `tasks.task` needs Gymnasium."""

import importlib.util
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ruleshift.errors import InputError

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task

PREFIX = "gym:"


def names_task(rules: object) -> bool:
    return isinstance(rules, str) and rules.strip().lower().startswith(PREFIX)


def load_task(rules: str, changes: Mapping[str, Any]) -> "Task":
    """The task that RULES names. changes: arguments for its environment. Raises InputError."""
    if importlib.util.find_spec("gymnasium") is None:
        raise InputError(
            f"{rules} needs Gymnasium. Install it with: pip install 'ruleshift[control]'"
        )
    from ruleshift.tasks.task import find_task

    return find_task(rules.strip()[len(PREFIX) :].strip(), changes)
