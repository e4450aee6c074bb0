"""Lead changes, real choices and typical games, with a perfect judge of tic-tac-toe."""

import functools

import pytest
from toy_games import graph_game

import ruleshift
from ruleshift import measures
from ruleshift.records import Record

GAME = ruleshift.load("tic-tac-toe")


@functools.cache
def first_seat_value(text):
    position = GAME.position(text)
    if position.result is not None:
        return position.result
    best = min if position.mover else max
    return best(first_seat_value(position.play(move).fen()) for move in position.moves())


def perfect(position):
    return first_seat_value(position.fen()) * (1 - 2 * position.mover)


def test_a_lead_changes_only_when_it_passes_to_the_other_seat(record_of):
    steady = record_of(GAME.start(), "a1 b1 a2 b2 a3")
    # X is winning after b1, throws it away with c3, and O completes the column.
    thrown = record_of(GAME.start(), "a1 b1 a2 b2 c3 b3")
    found = measures.lead_changes([steady, thrown, steady, steady], perfect)
    assert (found.per_game.value, found.game_share.value) == (0.25, 0.25)
    assert measures.lead_changes([thrown, steady], perfect, games=1).per_game.value == 1


def test_a_second_turn_is_not_a_change_of_lead(record_of):
    game = graph_game({"a": (0, "b"), "b": (0, "c"), "c": (1, "end"), "end": 1})
    found = measures.lead_changes([record_of(game.start(), "b c end")], lambda at: 1 - 2 * at.mover)
    assert found.per_game.value == 0


def test_real_choices_are_the_moves_that_keep_the_value(record_of):
    # All 9 first moves draw; only the centre answers a corner; then all 7 moves draw.
    found = measures.real_choices([record_of(GAME.start(), "a1 b2 c3")], perfect)
    assert found.positions == 3
    assert found.legal.value == pytest.approx((9 + 8 + 7) / 3)
    assert found.good.value == pytest.approx((9 + 1 + 7) / 3)
    assert found.only_move.value == pytest.approx(1 / 3)


def test_a_lost_position_offers_no_real_choice(record_of):
    start = GAME.position("xo1/x2/3 o")
    assert measures.real_choices([record_of(start, "a3")], perfect).reason


def test_a_players_values_serve_as_a_judge(record_of):
    records = [record_of(GAME.start(), "a1 b2 c3")]
    exact = measures.judge_of(ruleshift.player("alphabeta,depth=9", GAME))
    assert measures.real_choices(records, exact) == measures.real_choices(records, perfect)
    blind = measures.judge_of(ruleshift.player("random", GAME))
    assert measures.real_choices(records, blind).reason
    assert measures.lead_changes(records, blind).reason


def test_a_typical_game_has_a_middling_length_and_a_usual_opening():
    def won(opening, plies):
        return Record(GAME.start(), [opening] * plies, 1)

    records = [won(0, 1), won(0, 2), won(1, 5), won(0, 5), won(0, 30), Record(GAME.start(), [], 0)]
    found = measures.typical_games(records)
    assert [(each.index, each.result, each.plies) for each in found] == [(3, 1, 5), (5, 0, 0)]
    assert found[0].share == pytest.approx(5 / 6)
    assert measures.typical_games([]) == []
