"""What the measures return. Shares and scores run from 0 to 1, and plies count from 0."""

from dataclasses import dataclass, field

from ruleshift.arena.estimate import Estimate


@dataclass(frozen=True)
class Outcomes:
    """How some games turned out. The estimates are of those that finished, if any did."""

    first_wins: int
    draws: int
    second_wins: int
    unfinished: int
    first_player_score: Estimate | None
    draw_rate: Estimate | None


@dataclass(frozen=True)
class Example:
    """A moment of one of the records."""

    index: int
    ply: int
    """How many moves had been played."""


@dataclass(frozen=True)
class Use:
    """How often one kind of difference from the parent arose."""

    games: int
    game_share: Estimate
    move_share: Estimate
    """Of all moves. An ending counts as one."""
    outcomes: Outcomes
    """Of the games in which it arose."""
    other_outcomes: Outcomes
    example: Example | None
    """Where it first arose, in a game of middling length among those."""


@dataclass(frozen=True)
class RuleUse:
    """A change had no effect only if `same_start`, and neither `used` nor `withheld` has games."""

    reason: str | None = None
    """Why the two rule sets cannot be compared. If it is set, nothing else is."""
    games: int = 0
    same_start: bool = False
    used: Use | None = None
    """Any of the next three."""
    added: Use | None = None
    """Moves that the parent forbids."""
    altered: Use | None = None
    """Moves that the parent allows, but with another effect."""
    endings: Use | None = None
    """The parent would score the end otherwise, play on, or have ended the game sooner."""
    withheld: Use | None = None
    """Turns on which the parent would allow a move that the game does not."""


@dataclass(frozen=True)
class Openings:
    """The lines that a policy plays."""

    after: list[str]
    """The moves that all lines start with; they add nothing to the figures."""
    plies: int
    lines: int
    distinct: int
    entropy: Estimate
    """In nats: as varied as exp(entropy) equally likely lines."""
    histogram: list[float]
    """The share of lines whose -ln(probability) is in each bin, from 0 up."""
    bin_nats: float
    candidates: list[Estimate]
    """By ply, while any line is still being played: exp(entropy of the policy there)."""


@dataclass(frozen=True)
class FirstMoveGap:
    one: Openings
    other: Openings
    difference: Estimate
    """The entropy after `one` minus that after `other`; below 0, `one` is the more forcing."""


@dataclass(frozen=True)
class Divergence:
    """How a game's openings look to a player who knows another game."""

    reason: str | None = None
    """Why the two cannot be compared. If it is set, nothing else is."""
    plies: int = 0
    lines: int = 0
    nats: Estimate | None = None
    """KL(game || known). None if it is infinite: the game has a move that `known` never plays."""
    overlap: Estimate | None = None
    """The probability that the two trees of lines share: 1 if they are equal, 0 if disjoint."""
    foreign: Estimate | None = None
    """The share of lines with a move that `known` forbids or never plays."""
    extra_candidates: list[Estimate] = field(default_factory=list)
    """By ply: how many more moves that player must weigh."""


@dataclass(frozen=True)
class FirstMove:
    move: str
    """As `Position.play` reads it."""
    games: int
    share: Estimate
    score: Estimate | None
    """For the seat that made it, over finished games."""
    probability: float | None
    """By the policy, if one was given."""


@dataclass(frozen=True)
class PieceValue:
    letter: str
    """In upper case."""
    name: str
    value: Estimate | None
    reason: str | None
    """Why there is no value."""
    games: int
    """Those in which one side had more of it than the other."""


@dataclass(frozen=True)
class PieceValues:
    reason: str | None = None
    """Why nothing could be measured. If it is set, nothing else is."""
    games: int = 0
    unit: str = ""
    """The name of the piece that is worth 1."""
    pieces: list[PieceValue] = field(default_factory=list)
    """Royal pieces are left out."""
    colour: Estimate | None = None
    """What playing the first colour (White in chess) is worth with equal material."""


@dataclass(frozen=True)
class LeadChanges:
    reason: str | None = None
    games: int = 0
    per_game: Estimate | None = None
    game_share: Estimate | None = None
    """Of games in which the lead changed hands. If decisive, the winner came from behind."""


@dataclass(frozen=True)
class Choices:
    """Means for each move, over positions that are not already lost."""

    reason: str | None = None
    positions: int = 0
    legal: Estimate | None = None
    good: Estimate | None = None
    """The moves that are about as good as the best, itself included."""
    only_move: Estimate | None = None
    """The share of positions with just one good move."""


@dataclass(frozen=True)
class TypicalGame:
    index: int
    result: int | None
    plies: int
    share: float
    """Of the games with this result."""
