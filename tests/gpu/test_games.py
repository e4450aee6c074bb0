"""Each family's kernels give on a GPU what they give on the CPU."""

from typing import NamedTuple

import numpy as np
import pytest
from emulation import games_to_test

import ruleshift
from benchmarks import probes
from ruleshift.games import referee
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.launch import per_game

RULES = games_to_test(
    always=["connect-four"],
    more=[
        *("chess", "chess960", "crazyhouse", "atomic", "capablanca", "grasshopper", "antichess"),
        *("gomoku", "hex-7x7", "othello", "go-9x9", "go-19x19"),
    ],
)
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PUBLISHED = {
    "connect-four": (None, 5, 823_536),
    "chess": (KIWIPETE, 2, 4_085_603),
    "othello": (None, 5, 55_092),
}
"""A start, the plies played before each position gets a thread, and perft DEPTH plies deeper."""
DEPTH, POSITIONS = 2, 100


class Rows(NamedTuple):
    """The arguments of `probes.ask`, `probes.mirror` and `perft`, with a row for each position."""

    states: Array
    histories: Array
    plies: Array
    lists: Array
    seen: Array
    seen_moves: Array
    dice: Array
    images: Array
    moves: Array
    left: Array
    counts: Array
    """What `ask` returns, whether there is an image, and perft."""


@per_game
def answer(i, game, symmetry, rows, stop):
    state, history, counts = rows.states[i, 0], rows.histories[i], rows.counts[i]
    earlier, lists = history[: rows.plies[i]], rows.lists[i]
    found = probes.ask(game, state, earlier, lists, rows.seen[i], rows.seen_moves[i], rows.dice[i])
    counts[0], counts[1], counts[2], counts[3], counts[4], counts[5] = found
    counts[6] = probes.mirror(game, state, symmetry, rows.images[i], lists[3, :0])
    path = history[: len(earlier) + DEPTH]
    counts[7] = referee.perft(game, rows.states[i], path, rows.moves[i], rows.left[i], stop)


def rows_for(game, positions):
    count, plies = len(positions), np.array([len(p.history) for p in positions])
    histories = np.zeros((count, plies.max() + DEPTH), np.uint64)
    for history, position in zip(histories, positions):
        history[: len(position.history)] = position.history
    states = np.stack([np.tile(position.state, (DEPTH, 1)) for position in positions])
    return Rows(
        states,
        histories,
        plies,
        np.zeros((count, 4, game.max_moves), np.int32),
        np.zeros((count, game.features.slots), np.int32),
        np.zeros((count, game.max_moves, game.move_features.slots), np.int32),
        np.stack([new_dice(i) for i in range(count)]),
        np.zeros_like(states[:, 0]),
        np.zeros((count, DEPTH, game.max_moves), np.int32),
        np.zeros((count, DEPTH), np.int64),
        np.zeros((count, 8), np.int64),
    )


def answered(gpu, game, positions):
    symmetry, rows = game.family.symmetries - 1, gpu.put(rows_for(game, positions))
    stop = gpu.zeros((1,), np.uint8)
    gpu.launch(answer, len(positions), gpu.put(game.referee), symmetry, rows, stop)
    return symmetry, gpu.get(rows)


@pytest.mark.parametrize("rules", [name for name in PUBLISHED if name in RULES])
def test_perft_gives_the_published_count(gpu, rules):
    game, (start, plies, count) = ruleshift.load(rules), PUBLISHED[rules]
    positions = [game.position(start) if start else game.start()]
    for _ in range(plies):
        positions = [before.play_code(code) for before in positions for code in before.codes]
    assert answered(gpu, game, positions)[1].counts[:, -1].sum() == count


@pytest.mark.parametrize("rules", RULES)
def test_hooks_and_perft_agree_with_the_cpu(gpu, rules):
    game = ruleshift.load(rules)
    line = [position for seed in range(3) for position in probes.random_game(game, seed)[0]]
    positions = line[:: 1 + len(line) // POSITIONS] + line[-1:]
    symmetry, rows = answered(gpu, game, positions)
    for i, position in enumerate(positions):
        count, kept, forcing, urgency, playout, uncounted, reflects, leaves = rows.counts[i]
        cpu, image = probes.answers(position, seed=i), probes.reflected(position, symmetry)
        assert leaves == position.perft(DEPTH)
        assert rows.lists[i, 0, :count].tolist() == cpu.legal
        assert rows.lists[i, 1, :kept].tolist() == cpu.kept
        assert rows.lists[i, 2, :forcing].tolist() == cpu.forcing
        assert (urgency, playout, uncounted) == (cpu.urgency, cpu.playout, cpu.uncounted)
        assert (rows.seen[i] == cpu.features).all()
        assert (rows.seen_moves[i, : len(position.codes)] == cpu.move_features).all()
        assert (rows.images[i] == image[0].state).all() if image else not reflects
