"""The pieces of a game that has several kinds: where a state keeps them, and how to change them."""

import copy
from abc import ABC, abstractmethod
from collections import Counter
from typing import NamedTuple

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.chess import layout
from ruleshift.games.chess.family import Chess
from ruleshift.games.chess.piece_words import usual_name
from ruleshift.games.custom.family import Custom
from ruleshift.games.custom.layout import ARRAY
from ruleshift.games.game import Game
from ruleshift.games.referee import STAGE
from ruleshift.kernel import Array

ODDS_STARTS = 240
NOBODY = 0


class Census(NamedTuple):
    """Where to count pieces among a state's bytes.

    A piece is 1 + 2 * its kind + its colour, or NOBODY.
    """

    cells: Array
    piece_of: Array
    """By the byte in a cell."""
    hands: Array
    """[N, 2]: a byte that holds a count, and the piece that it counts."""


class Armies(ABC):
    """The kinds of piece that can be won and lost. Cells are in the order of `census.cells`."""

    names: dict[str, str]
    """By upper-case letter, in the order of the kinds."""
    census: Census
    pawns: set[int]
    """Kinds that cannot stand just anywhere, and so are never exchanged."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def pieces(self, state: Array) -> Array:
        return self.census.piece_of[state.view(np.uint8)[self.census.cells]]

    def kinds_for(self, colour: int) -> set[int]:
        """Those that a colour's player has met in its own army."""
        return {kind for kind, owner in self._start_army() if owner == colour}

    @property
    def unit(self) -> int:
        """The pawn, or else the most numerous kind."""
        counts = Counter(kind for kind, _ in self._start_army())
        return max(range(len(self.names)), key=lambda kind: (kind in self.pawns, counts[kind]))

    @abstractmethod
    def edited(self, state: Array, changes: dict[int, int]) -> str:
        """The text of a position with other pieces in some cells."""

    def _start_army(self) -> list[tuple[int, int]]:
        return [
            divmod(piece - 1, 2) for piece in self.pieces(self.game.starts[0]).tolist() if piece
        ]


class _ChessArmies(Armies):
    def __init__(self, game: Game, family: Chess) -> None:
        super().__init__(game)
        self.variant = variant = family.variant
        self.letters = letters = [x for x in reversed(variant.letters) if x not in variant.royal]
        names = {x: "pawn" if x in variant.pawns else usual_name(variant.terms[x]) for x in letters}
        self.names = {x.upper(): names[x] or f"piece {x.upper()}" for x in letters}
        self.pawns = set(map(letters.index, set(variant.pawns) & set(letters)))
        piece_of = np.zeros(256, np.int64)
        for code, letter in variant.pieces.items():
            piece_of[code] = 1 + 2 * letters.index(letter) + code % 2 if letter in letters else 0
        board, hand = (layout.STATE.dtype.fields[name][1] for name in ("board", "hand"))  # type: ignore[index]
        held = [layout.piece_code(x, colour) for x in variant.hand_letters for colour in (0, 1)]
        hands = np.array([(hand + code, piece_of[code]) for code in held], np.int64).reshape(-1, 2)
        self.census = Census(board + np.arange(variant.squares), piece_of, hands)

    def kinds_for(self, colour: int) -> set[int]:
        promoted = self.variant.promotions[colour] if self.pawns else []
        return super().kinds_for(colour) | set(map(self.letters.index, promoted))

    def edited(self, state: Array, changes: dict[int, int]) -> str:
        """Reading the text drops the castling rights of a rook that has gone."""
        family, bare = self.game.family, state.copy()
        s = layout.state_of(bare)
        s.rights, s.skipper = 0, layout.NO_SQUARE
        for cell, piece in changes.items():
            kind, colour = divmod(piece - 1, 2)
            s.board[cell] = layout.piece_code(self.letters[kind], colour) if piece else layout.EMPTY
        return " ".join(
            family.spell_state(bare).split()[:1] + family.spell_state(state).split()[1:]
        )


class _DesignedArmies(Armies):
    def __init__(self, game: Game, family: Custom) -> None:
        super().__init__(game)
        self.machine = family.machine
        notation = self.machine.notation
        self.names = {x.upper(): f"piece {x.upper()}" for x in _one_letter_each(notation.symbols)}
        self.pawns = set()
        self.values = [0, *notation.values[2:]]
        piece_of = np.zeros(256, np.int64)
        piece_of[self.values] = range(len(self.values))
        # The low byte of each cell's int16 tells the pieces apart.
        cells = 2 * (ARRAY + np.arange(notation.cells))
        self.census = Census(cells, piece_of, np.zeros((0, 2), np.int64))

    def edited(self, state: Array, changes: dict[int, int]) -> str:
        array = self.machine.array(state)
        array[list(changes)] = [self.values[piece] for piece in changes.values()]
        return self.machine.notation.spell(array, self.machine.colour(state))


def _one_letter_each(symbols: str) -> list[str]:
    """The first player's letters, or the second's where upper case would make two alike."""
    letters: list[str] = []
    for pair in zip(symbols[2::2].upper(), symbols[3::2].upper()):
        spare = (*pair, *map(chr, range(ord("A"), ord("Z") + 1)))
        letters.append(next(letter for letter in spare if letter not in letters))
    return letters


def armies_of(game: Game) -> Armies | None:
    """None unless there are at least two kinds of piece to compare."""
    found: Armies | None = None
    if isinstance(game.family, Chess):
        found = _ChessArmies(game, game.family)
    elif isinstance(game.family, Custom) and game.family.board:
        found = _DesignedArmies(game, game.family)
    return found if found and len(found.names) > 1 else None


def with_odds(game: Game, *, seed: int = 0) -> Game | None:
    """The same game, from starts with pieces removed or exchanged; None if it has no such starts.

    Ordinary play seldom leaves a side short of a big piece, and a piece that only one side has is
    nearly always there, which makes it hard to tell from that side's edge.
    """
    if (armies := armies_of(game)) is None:
        return None
    random, states = np.random.default_rng(seed), []
    for _ in range(2 * ODDS_STARTS):
        start = game.starts[random.integers(len(game.starts))]
        if not (changes := _odds(armies, armies.pieces(start), random)):
            continue
        try:
            position = game.position(armies.edited(start, changes))
        except PositionError:
            continue
        if position.result is None:
            position.state[STAGE] = start[STAGE]
            states.append(position.state)
        if len(states) == ODDS_STARTS:
            break
    if not states:
        return None
    odds = copy.copy(game)
    odds.starts = np.stack(states)
    return odds


def _odds(armies: Armies, pieces: Array, random: np.random.Generator) -> dict[int, int]:
    """One piece goes or changes its kind, and the other side may give up a few in return.

    Each kind is as likely as any other to be the one. Nothing here assumes any values.
    """
    if not pieces.any():
        return {}
    piece = int(random.choice(np.unique(pieces[pieces != NOBODY])))
    kind, colour = divmod(piece - 1, 2)
    cell = int(random.choice(np.flatnonzero(pieces == piece)))
    others = sorted(armies.kinds_for(colour) - armies.pawns - {kind})
    if kind not in armies.pawns and others and random.random() < 1 / 3:
        changes, returns = {cell: 1 + 2 * int(random.choice(others)) + colour}, random.integers(2)
    else:
        changes, returns = {cell: NOBODY}, random.integers(1 if kind in armies.pawns else 4)
    rivals = np.flatnonzero((pieces != NOBODY) & ((pieces - 1) % 2 != colour))
    return changes | dict.fromkeys(random.permutation(rivals)[:returns].tolist(), NOBODY)
