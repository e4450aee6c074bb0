"""What Python code may ask of a family: its keys, its tables, and its notation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import pydantic

from ruleshift.errors import RulesError, suggestion
from ruleshift.games.features import Features
from ruleshift.kernel import Array
from ruleshift.rules import Rules


class Table(pydantic.BaseModel):
    """A TOML table, checked strictly."""

    model_config = pydantic.ConfigDict(extra="forbid", strict=True, frozen=True)


class Settings(Table):
    """The keys of every game. A family's own class adds the rest."""

    start: str | None = None
    swap: bool = False
    misere: bool = False


AnySettings = TypeVar("AnySettings", bound=Settings)


def checked(rules: Rules, model: type[AnySettings]) -> AnySettings:
    """Validate the keys of `rules`, or raise an error that names the file, the key and the fix."""
    try:
        return model.model_validate(rules.settings)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
    path = _written_part(rules.settings, error["loc"]) or [str(part) for part in error["loc"]]
    where, key = rules.source_of(*path), ".".join(path)
    if error["type"] == "extra_forbidden":
        if key in ("parent", "family"):
            raise RulesError(f"{where}: '{key}' cannot be changed here. Name other RULES instead.")
        fix = suggestion(path[-1], _key_names(model, nested=len(path) > 1))
        keys = ", ".join(_key_names(model, nested=len(path) > 1))
        raise RulesError(f"{where}: unknown key '{key}'.{fix or f' The keys are: {keys}.'}")
    if error["type"] == "missing":
        raise RulesError(f"{where}: '{'.'.join(map(str, error['loc']))}' is missing. Add it.")
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not path:
        raise RulesError(f"{where}: {reason.rstrip('.')}.")
    raise RulesError(f"{where}: '{key}' cannot be {error['input']!r:.60}: {reason.rstrip('.')}.")


def _written_part(table: Any, location: Sequence[str | int]) -> list[str]:
    """The parts of an error's location that are keys; pydantic adds the names of types."""
    path = []
    for part in location:
        if isinstance(table, dict) and part in table:
            path.append(str(part))
            table = table[part]
    return path


def _key_names(model: type[Settings], nested: bool) -> list[str]:
    schema = model.model_json_schema()
    if nested:
        return sorted(
            {key for t in schema.get("$defs", {}).values() for key in t.get("properties", ())}
        )
    return sorted(["name", "parent", *schema["properties"]])


class Family(ABC):
    """One rule set of a family, ready for the kernels in `hooks`.

    A subclass is built from `Rules`, and raises RulesError for those that it cannot play.
    """

    settings: Settings
    tables: Any
    """The NamedTuple that the hooks receive."""
    starts: list[Array]
    """The start states, `settings.start` applied. Usually one; each game draws its own."""
    max_moves: int
    """No position has more legal moves."""
    typical_plies: int
    """A rough length of a well-played game; budgets, openings and the move cap scale with it."""
    features: Features
    move_features: Features
    symmetries: int = 1
    """How many symmetries `reflect` knows, the identity (0) included."""
    playouts_tell: bool = True
    """Whether random playouts say anything about who is ahead."""
    has_margins = False
    """Whether `hooks.graded_result` tells a narrow win from a wide one."""
    cpu_only: str | None = None
    """Why its kernels may not run on a GPU, if they may not."""
    colours: tuple[str, str] = ("First", "Second")

    @abstractmethod
    def __init__(self, rules: Rules) -> None: ...

    @abstractmethod
    def spell_move(self, move: int) -> str:
        """The move as users write it."""

    @abstractmethod
    def read_state(self, text: str) -> Array:
        """The state that `text` describes; raises PositionError with the reason."""

    @abstractmethod
    def spell_state(self, state: Array) -> str:
        """One line that `read_state` turns back into this state."""

    @abstractmethod
    def draw(self, state: Array) -> str:
        """A picture of the position for a terminal."""

    @abstractmethod
    def describe(self) -> dict[str, str]:
        """The rules in plain words, by topic. A variant is shown by the topics that differ."""

    @abstractmethod
    def ending(self, state: Array, move_count: int) -> str:
        """Why a finished game ended, in a word or two: "checkmate", "full board"."""

    @property
    def kinship(self) -> object:
        """Equal for rule sets of a family that are so alike that one's model helps the other."""
        return self.features.slots

    def read_move(self, state: Array, text: str, legal: Sequence[int]) -> int | None:
        """The legal move that `text` names in a notation other than `spell_move`'s, if any.

        May raise IllegalMove to give a better reason, such as ambiguity.
        """
        return None
