"""What a Playroom takes and gives. A game is its rules, start and moves, so nothing is kept."""

from typing import Annotated, Literal

import pydantic

from ruleshift.api.rules import Difference
from ruleshift.drawing.views import BoardView, Heat, MoveView, PositionView
from ruleshift.kernel.stopping import new_stop_flag

MAX_PLIES = 10_000
MAX_TOML = 50_000
MAX_POSITION = 20_000
MAX_TEXT = 2_000_000
MAX_STUDY_MINUTES = 7 * 24 * 60
Words = Annotated[str, pydantic.Field(max_length=500)]


class Stop:
    """Ends a search early, when `set` from any thread."""

    def __init__(self) -> None:
        self.flag = new_stop_flag()

    def set(self) -> None:
        self.flag[0] = 1


class Form(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(Form):
    """Rules: the text of a rules file, or else the key of a game that the room lists."""

    key: Annotated[str, pydantic.Field(max_length=MAX_TOML)] = ""
    toml: Annotated[str, pydantic.Field(max_length=MAX_TOML)] | None = None


class Line(Form):
    """A game so far."""

    rules: Source
    start: Annotated[str, pydantic.Field(max_length=MAX_POSITION)]
    moves: Annotated[list[Words], pydantic.Field(max_length=MAX_PLIES)] = []
    ply: pydantic.NonNegativeInt | None = None
    """How many of the moves lead to the position in question. By default, all."""


class Turn(Line):
    player: Words
    """The key of an `Opponent`."""
    level: int


class Scoresheet(Line):
    players: tuple[Words, Words] = ("?", "?")
    """By seat."""


class Upload(Form):
    rules: Source
    """For text that does not name its own."""
    text: Annotated[str, pydantic.Field(max_length=MAX_TEXT)]
    index: pydantic.NonNegativeInt = 0
    """Which of its games."""


class StudyOrder(Form):
    rules: Source
    minutes: Annotated[float, pydantic.Field(gt=0, le=MAX_STUDY_MINUTES)]


class Listed(Form):
    key: str
    name: str
    group: str


class Contents(Form):
    games: list[Listed]
    first: str
    """The key of the game to open with."""
    levels: list[int]
    """The nodes a move of level 1, 2 and so on."""
    reports: list[str | None]
    """The title of each run's report, if it has one."""


class Setup(Form):
    """A game's rules, ready to play."""

    name: str
    parent: str | None
    board: BoardView
    start: str
    """Drawn by lot where the rules have several."""
    position: PositionView
    topics: dict[str, str]
    differences: list[Difference]
    format: str
    """That of its records, such as PGN."""


class Draft(Form):
    """Text for the rules editor."""

    toml: str
    """A variant to start from."""
    keys: str
    """The keys of these rules, with their values."""


class Legal(Form):
    move: str
    view: MoveView
    added: bool
    """Whether the parent's rules forbid it."""


class Played(Form):
    move: str
    name: str
    number: str
    """Such as "7.", before the first move of a round; else empty."""
    seat: int


class Scene(Form):
    """One position of a line."""

    played: list[Played]
    """The whole line."""
    ply: int
    position: PositionView
    last: list[int]
    """The cells of the move that led here."""
    fen: str
    mover: int
    colours: tuple[str, str]
    """By seat."""
    result: int | None
    end: str
    tally: str
    legal: list[Legal]


class Opponent(Form):
    key: str
    name: str


class Reply(Form):
    move: str


class BestLine(Form):
    move: str
    names: list[str]
    value: float | None
    """For the first seat, from -1 to 1."""


class Leaning(Form):
    """How a share of belief, or of effort, is spread over the moves."""

    heat: list[Heat]
    favourite: list[int]
    """The cells of the leading move."""
    leaders: list[tuple[str, float]]
    """The leading moves by name, with their shares."""


class Insight(Form):
    analyst: str
    nodes: int
    value: float | None
    """For the first seat, from -1 to 1."""
    lines: list[BestLine]
    instinct: Leaning | None
    """The network's priors; None for a player without one."""
    search: Leaning | None
    """The search's visits."""


class Saved(Form):
    file: str
    text: str


class Loaded(Form):
    line: Line | None
    """None for a broken game among others. Then the notes say what is wrong with it."""
    notes: list[str] = []
    more: bool = False
    """Whether the text holds a further game."""


class StudyState(Form):
    name: str = ""
    status: Literal["none", "running", "done", "stopped", "failed"] = "none"
    stage: str = ""
    fraction: float | None = None
    seconds_left: float | None = None
    messages: list[str] = []
    """What it has said so far; then its summary, or why it failed."""
    folder: str | None = None
    report: int | None = None
    """For `Playroom.report`."""
