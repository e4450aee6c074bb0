"""What search and learning assume of every game, checked along seeded random games."""

import functools
import random
from collections import Counter

import pytest

from benchmarks.probes import answers, forgetful, random_game, reflected
from ruleshift.games.game import load
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.rules import bundled_names

ODD_RULES = [
    ("connect-four", {"width": 1, "height": 5}),
    ("connect-four", {"width": 26, "height": 2, "line": 2}),
    ("connect-four", {"width": 5, "height": 5, "line": 3}),
    ("mnk", {"width": 26, "height": 26, "line": 13}),
    ("mnk", {"width": 7, "height": 1}),
    ("hex", {"width": 1}),
    ("hex", {"width": 26}),
    ("hex", {"width": 3, "height": 6}),
    ("othello", {"width": 4, "height": 6}),
    ("othello", {"width": 26}),
    ("go", {"width": 2}),
    ("go", {"width": 5, "height": 3, "suicide": True, "komi": 0}),
    ("go", {"width": 7, "handicap": 3}),
]
RULES = [(name, {}) for name in bundled_names()] + ODD_RULES
SAMPLES = 40

every_game = pytest.mark.parametrize(
    "index", range(len(RULES)), ids=["-".join([n, *map(str, c.values())]) for n, c in RULES]
)


@functools.cache
def game_at(index, **more):
    name, changes = RULES[index]
    return load(name, **changes | more)


@functools.cache
def samples(index):
    """Positions from all stages of a few games, their ends included."""
    lines = [random_game(game_at(index), seed)[0] for seed in range(4)]
    inner = [position for line in lines for position in line[1:-1]]
    chosen = random.Random(0).sample(inner, min(SAMPLES, len(inner)))
    return [lines[0][0], *chosen, *(line[-1] for line in lines)]


@every_game
def test_moves_are_distinct_named_and_present_until_the_end(index):
    game = game_at(index)
    assert game.describe()
    assert game.start().result is None
    for position in samples(index):
        names = position.moves()
        assert bool(names) == (position.result is None) == (position.ending() is None)
        assert len(set(names)) == len(set(position.codes)) == len(names) <= game.family.max_moves
        assert all(code >= 0 for code in position.codes)
        assert [position.code(name) for name in names[:5]] == position.codes[:5]
        assert position.mover in (0, 1)
        assert position.draw().strip()
        if names:
            assert position.perft(1) == len(names)


@every_game
def test_position_text_gives_back_the_position(index):
    for position in map(forgetful, samples(index)):
        copy = position.game.position(position.fen())
        assert copy.fen() == position.fen()
        assert (copy.mover, copy.result, copy.hash) == (
            position.mover,
            position.result,
            position.hash,
        )
        assert sorted(copy.moves()) == sorted(position.moves())
        if position.result is None:
            assert Counter(answers(copy).features) == Counter(answers(position).features), position


@every_game
def test_different_boards_have_different_hashes(index):
    pictures = {}
    for position in samples(index):
        for after in map(position.play_code, position.codes[:4]):
            assert pictures.setdefault(after.hash, after.draw()) == after.draw()
    assert pictures


@every_game
def test_every_feature_slot_is_written_and_in_range(index):
    family = game_at(index).family
    for position in samples(index):
        if position.result is None:
            found = answers(position)
            assert 0 <= found.features.min() <= found.features.max() < family.features.size
            low, high = found.move_features.min(), found.move_features.max()
            assert 0 <= low <= high < family.move_features.size


@every_game
def test_hints_offer_only_legal_moves(index):
    for seed, position in enumerate(samples(index)):
        found = answers(position, seed)
        assert found.uncounted in (ONGOING, position.result)
        assert found.playout in found.legal if found.legal else found.playout == NO_MOVE
        if position.result is None:
            assert found.legal == position.codes
            assert found.kept
            assert found.urgency <= 1000
            for some in (found.kept, found.forcing):
                assert len(set(some)) == len(some)
                assert set(some) <= set(found.legal)


@every_game
def test_pruning_keeps_a_win_in_one(index):
    for position in samples(index):
        win = 1 - 2 * position.mover
        if position.result is None and len(position.codes) <= 100:
            wins = {code for code in position.codes if position.play_code(code).result == win}
            assert not wins or wins & set(answers(position).kept), position


@every_game
def test_symmetries_commute_with_the_rules(index):
    rng = random.Random(0)
    symmetries = game_at(index).family.symmetries
    for position in map(forgetful, samples(index)):
        symmetry = rng.randrange(1, symmetries) if symmetries > 1 else 0
        if (found := reflected(position, symmetry)) is None:
            continue
        image, moves = found
        assert (image.mover, image.result) == (position.mover, position.result)
        assert sorted(image.codes) == sorted(moves.values())
        assert image.game.position(image.fen()).hash == image.hash
        for move in rng.sample(position.codes, min(2, len(moves))):
            expected, _ = reflected(position.play_code(move), symmetry)
            played = image.play_code(moves[move])
            assert (played.fen(), played.hash) == (expected.fen(), expected.hash)


@every_game
def test_misere_reverses_the_result_and_nothing_else(index):
    usual, flipped = (
        random_game(game_at(index, misere=misere), seed=0)[0] for misere in (False, True)
    )
    assert [position.codes for position in usual] == [position.codes for position in flipped]
    assert flipped[-1].result == (usual[-1].result and -usual[-1].result)


@every_game
def test_swapping_after_the_first_turn_exchanges_the_seats(index):
    line, moves = random_game(game_at(index, swap=False), seed=0)
    position = game_at(index, swap=True).start()
    swapped = 0
    for before, move in zip(line, moves):
        first_reply = not swapped and before.mover != line[0].mover
        assert ("swap" in position.moves()) == first_reply
        if first_reply:
            assert position.game.position(position.fen()).moves() == position.moves()
            position, swapped = position.play("swap"), 1
        assert position.mover == before.mover ^ swapped
        position = position.play_code(move)
    assert position.result == (line[-1].result and line[-1].result * (1 - 2 * swapped))
