"""What the board games tell search and the network."""

import numpy as np
import pytest
from facts import cell_facts, decoded, move_facts

from benchmarks.probes import answers, random_game, reflected
from ruleshift.games import hooks
from ruleshift.games.game import Position, load
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import entry
from ruleshift.kernel.dice import new_dice


def names(position, codes):
    return sorted(map(position.game.spell_move, codes))


def test_connect_four_has_only_the_left_right_mirror():
    position = load("connect-four").start().play("1")
    image, moves = reflected(position, 1)
    assert position.game.family.symmetries == 2
    assert image.fen() == position.game.start().play("7").fen()
    assert names(position, [moves[position.code("1")]]) == ["7"]


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("connect-four", "7/7/7/x5o/x5o/x5o o", "7"),
        ("connect-four", "7/7/7/x6/x5o/x5o o", "1"),
        ("connect-four", "7/7/7/7/xxx4/oox3o o", "1 2 3 5 6 7"),
        ("tic-tac-toe", "3/3/3 x", "a1 a2 a3 b1 b2 b3 c1 c2 c3"),
    ],
)
def test_line_games_take_a_win_block_one_and_give_none_away(name, text, kept):
    position = load(name).position(text)
    assert names(position, answers(position).kept) == kept.split()


def test_misere_turns_pruning_off():
    position = load("tic-tac-toe", misere=True).position("xx1/oo1/3 x")
    assert answers(position).kept == position.codes


def test_hex_blocks_a_win():
    position = load("hex", width=3).position("x2/x2/1o1 o")
    assert names(position, answers(position).kept) == ["a3"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("1x1xo/xxxxo/xxxxo/xxoo1/xxo1o x passes=1", "pass"),
        ("1x1xo/xxxxo/xxxxo/xxooo/xxo1o x", "D1 pass"),
        ("5/5/2x2/5/4o o passes=1", None),
        ("1x1xo/xxxxo/xxooo/xxo1o/xxoo1 o", "pass"),
    ],
)
def test_go_passes_to_win_never_to_lose_and_keeps_its_eyes(text, kept):
    position = load("go", width=5, komi=-0.5).position(text)
    expected = kept.split() if kept else sorted(set(position.moves()) - {"pass"})
    assert names(position, answers(position).kept) == expected


@entry
def playout_plies(tables, state, history, moves, dice):
    plies = 0
    while plies < 10_000:
        move = hooks.playout_move(tables, state, history, moves, dice)
        if move == NO_MOVE:
            break
        hooks.play(tables, state, move)
        plies += 1
    return plies


@pytest.mark.parametrize("width", [2, 3, 9])
def test_go_playouts_end_without_a_history_and_fill_the_board(width):
    game = load("go", width=width, suicide=True)
    for seed in range(100):
        start = game.start()
        moves = np.zeros(game.max_moves, np.int32)
        plies = playout_plies(game.family.tables, start.state, start.history, moves, new_dice(seed))
        assert width**2 / 2 < plies <= 5 * width**2 + 3
        assert Position(game, start.state).result is not None


def test_line_features_mark_exactly_the_winning_cells():
    game = load("mnk", width=6, height=5, line=4)
    for position in random_game(game, seed=3)[0][:-1]:
        for name in position.moves():
            wins = position.play(name).ending() == "line"
            assert (cell_facts(position, name)["content"] // 5 == 4) == wins


def test_hex_features_follow_bridges_to_the_edges():
    game = load("hex", width=7)
    apart, reaches = 0, 1
    for text, links in [
        ("7/4x2/7/3x3/7/7/7 x", (reaches, apart)),
        ("7/4x2/7/3x3/7/2x4/7 x", (reaches, reaches)),
        ("7/4x2/3oo2/3x3/7/2x4/7 x", (apart, reaches)),
    ]:
        assert divmod(cell_facts(game.position(text), "d4")["content"] - 25, 3) == links


def test_hex_looks_the_same_to_both_colours():
    game = load("hex", width=5)
    family = game.family
    for position in random_game(game, seed=0)[0][:-1]:
        black, white = ([(y, x) for x, y in stones] for stones in family.stones(position.state))
        state = family.setup_state(white, black, 1 - position.mover)
        mine, theirs = answers(position), answers(game.position(family.spell_state(state)))
        assert sorted(mine.features) == sorted(theirs.features)
        assert sorted(mine.move_features.tolist()) == sorted(theirs.move_features.tolist())


def test_othello_features_count_flips_and_mark_moves():
    game = load("othello", width=10)
    for position in random_game(game, seed=0)[0][:60:5]:
        own = len(game.family.stones(position.state)[position.mover])
        contents = [decoded(game.family.features, i) for i in answers(position).features[:100]]
        playable = [cell for cell, facts in enumerate(contents) if facts["content"] in (1, 3)]
        assert playable == position.codes
        assert sum(facts["content"] in (4, 5) for facts in contents) == own
        for name in position.moves():
            facts = move_facts(position, name)
            flips = len(game.family.stones(position.play(name).state)[position.mover]) - own - 1
            counted = facts["frontier"], facts["inside"]
            assert sum(counted) == flips or (max(counted) == 6 and sum(counted) < flips)


def test_features_fit_another_komi_but_not_another_board():
    usual = load("go-9x9").features.blocks
    assert load("go-9x9", komi=0, suicide=True).features.blocks == usual
    assert load("go-9x9", width=7).features.blocks != usual
