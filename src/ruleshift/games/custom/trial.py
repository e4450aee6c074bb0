"""Seeded random play of a designer's game, for the faults that no single line is guilty of."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ruleshift.errors import RulesError
from ruleshift.games.custom.layout import PASS
from ruleshift.games.custom.machine import Machine
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array

LONGEST_GAME = 20_000
FEWEST_GAMES = 4
_PLIES_BETWEEN_MIRRORS = 7


@dataclass
class Trial:
    """What random play saw."""

    results: Counter[int] = field(default_factory=Counter)
    """Games by their result for colour 0."""
    plies: int = 0
    extra_turns: int = 0
    most_moves: int = 0
    only_cells: bool = True
    """Whether every move was a cell or PASS."""

    @property
    def games(self) -> int:
        return self.results.total()


def try_out(machine: Machine, start: Array, plies: int, games: int) -> Trial:
    """Play from `start` until there have been this many plies or games. Raises RulesError."""
    trial, dice = Trial(), random.Random(0)
    while trial.games < FEWEST_GAMES or (trial.plies < plies and trial.games < games):
        _play_game(machine, start, dice, trial)
    return trial


def _play_game(machine: Machine, start: Array, dice: random.Random, trial: Trial) -> None:
    state, moves, outcome = machine.after(start)
    last_ply = trial.plies + LONGEST_GAME
    while outcome == ONGOING and trial.plies < last_ply:
        # Only random() is promised to repeat in every version of Python.
        before, move = state, moves[int(dice.random() * len(moves))]
        names = list(map(machine.spell_move, moves))
        with _happening(machine, before, ""):
            _note_moves(machine, moves, names, trial)
        with _happening(machine, before, f"on playing {machine.spell_move(move)} "):
            state, moves, outcome = _play_twice(machine, before, move)
            if trial.plies % _PLIES_BETWEEN_MIRRORS == 0 or outcome != ONGOING:
                _check_mirror(machine, before, move, dice)
        trial.plies += 1
        trial.extra_turns += outcome == ONGOING and machine.colour(state) == machine.colour(before)
    if outcome == ONGOING:
        raise machine.design.fault(
            "result",
            f"the game never ends: a random game was still going after {LONGEST_GAME:,} moves, in "
            f"'{machine.spell_state(state):.400}'. If play can go round in circles, count the "
            "moves and call a draw",
        )
    trial.results[outcome] += 1


@contextmanager
def _happening(machine: Machine, state: Array, when: str) -> Iterator[None]:
    try:
        yield
    except RulesError as error:
        position = machine.spell_state(state)
        raise RulesError(f"{error} This happened {when}in '{position:.400}'.") from None


def _note_moves(machine: Machine, moves: list[int], names: list[str], trial: Trial) -> None:
    trial.most_moves = max(trial.most_moves, len(moves))
    if trial.only_cells:
        trial.only_cells = max(set(moves) - {PASS}, default=-1) < machine.game.cells
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        if len(set(moves)) < len(moves):
            name = machine.spell_move(Counter(moves).most_common(1)[0][0])
            raise machine.design.fault("moves", f"moves() gave the move '{name}' twice")
        raise machine.design.fault("move_name", f"two different moves have the name '{name}'")


def _play_twice(machine: Machine, state: Array, move: int) -> tuple[Array, list[int], int]:
    first, second = machine.after(state, move), machine.after(state, move)
    same_array = np.array_equal(machine.array(first[0]), machine.array(second[0]))
    for name, same in (
        ("play", same_array and machine.colour(first[0]) == machine.colour(second[0])),
        ("result", first[2] == second[2]),
        ("moves", first[1] == second[1]),
    ):
        if not same:
            raise machine.design.fault(
                name,
                f"{name}() gave two answers to one question, so the game is not deterministic. "
                "It must depend on its arguments alone",
            )
    return first


def _check_mirror(machine: Machine, state: Array, move: int, dice: random.Random) -> None:
    """The image of a move must be legal in the image of its position, and have the same effect."""
    if len(machine.images) == 1:
        return
    symmetry = 1 + int(dice.random() * (len(machine.images) - 1))

    def image(of: Array) -> Array:
        array = machine.array(of)
        array[machine.images[symmetry]] = array[: machine.game.cells].copy()
        return machine.state(array, machine.colour(of))

    def images(moves: list[int]) -> list[int]:
        return [machine.mirrored(move, symmetry) for move in moves]

    mirror, legal, _ = machine.after(image(state))
    same = sorted(legal) == sorted(images(machine.after(state)[1]))
    if same:
        played, _, outcome = machine.after(state, move)
        mirror, _, mirror_outcome = machine.after(mirror, *images([move]))
        same = outcome == mirror_outcome and np.array_equal(mirror, image(played))
    if not same:
        raise machine.design.fault(
            "SYMMETRY",
            "the rules change when the board is turned or mirrored. If they should not, look for "
            "a direction or an edge that they miss; otherwise remove SYMMETRY",
        )
