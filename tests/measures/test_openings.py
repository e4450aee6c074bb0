"""Opening measures, against sums over every line of tic-tac-toe."""

import math

import numpy as np
import pytest
from networks import random_model

import ruleshift
from ruleshift import measures
from ruleshift.errors import IllegalMove, InputError
from ruleshift.players.model import ModelPlayer

GAME = ruleshift.load("tic-tac-toe")


def uniform(position):
    return np.full(len(position.codes), 1 / len(position.codes))


def leaning(position):
    """Prefers high cells, the more so after a low one."""
    weights = (1.0 + np.array(position.codes)) ** (3 if position.last_code < 4 else 0.5)
    return weights / weights.sum()


def every_line(position, plies, policy):
    """Each line's probability."""
    if not plies or position.result is not None:
        return {(): 1.0}
    return {
        (move, *rest): first * later
        for move, first in zip(position.moves(), policy(position))
        for rest, later in every_line(position.play(move), plies - 1, policy).items()
    }


def entropy(probabilities):
    return -sum(p * math.log(p) for p in probabilities)


def holds(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


def test_equally_likely_moves_give_the_log_of_the_number_of_lines():
    found = measures.opening_tree(GAME, uniform, plies=4, lines=50)
    assert found.entropy.value == pytest.approx(math.log(9 * 8 * 7 * 6))
    assert [each.value for each in found.candidates] == pytest.approx([9, 8, 7, 6])
    assert found.histogram[int(math.log(9 * 8 * 7 * 6) / found.bin_nats)] == 1


def test_entropy_intervals_cover_the_enumerated_value():
    truth = entropy(every_line(GAME.start(), 3, leaning).values())
    found = [measures.opening_tree(GAME, leaning, plies=3, lines=60, seed=s) for s in range(100)]
    assert sum(holds(each.entropy, truth) for each in found) >= 89
    assert np.mean([each.entropy.value for each in found]) == pytest.approx(truth, abs=0.01)


def test_the_histogram_is_that_of_the_lines_probabilities():
    found = measures.opening_tree(GAME, leaning, plies=3, lines=20_000)
    exact = np.zeros(200)
    for p in every_line(GAME.start(), 3, leaning).values():
        exact[int(-math.log(p) / found.bin_nats)] += p
    assert found.histogram == pytest.approx(exact[: len(found.histogram)], abs=0.01)


def test_lines_stop_when_the_game_does():
    found = measures.opening_tree(GAME, uniform, plies=20, lines=100)
    assert len(found.candidates) == 9
    assert found.candidates[-1].value == 1


def test_a_shared_position_is_asked_about_once():
    asked = []
    measures.opening_tree(GAME, lambda at: asked.append(at) or uniform(at), plies=2, lines=500)
    assert len(asked) == 1 + 9


def test_two_first_moves_are_compared():
    found = measures.compare_first_moves(GAME, leaning, "a1", "c3", plies=2, lines=4000)
    one, other = (
        entropy(every_line(GAME.start().play(move), 2, leaning).values()) for move in ("a1", "c3")
    )
    assert found.difference.value == pytest.approx(one - other, abs=0.01)
    assert found.difference.high < 0
    with pytest.raises(IllegalMove):
        measures.compare_first_moves(GAME, leaning, "a1", "z9")


def test_divergence_overlap_and_extra_candidates_match_the_enumeration():
    p, q = (every_line(GAME.start(), 3, policy) for policy in (leaning, uniform))
    found = measures.divergence(GAME, leaning, GAME, uniform, plies=3, lines=20_000)
    assert found.nats.value == pytest.approx(sum(p[s] * math.log(p[s] / q[s]) for s in p), abs=0.01)
    assert found.overlap.value == pytest.approx(sum(min(p[s], q[s]) for s in p), abs=0.01)
    assert found.foreign.value == 0
    union = np.maximum(leaning(GAME.start()), 1 / 9)
    extra = math.exp(entropy(union / union.sum())) - 9
    assert found.extra_candidates[0].value == pytest.approx(extra)


def test_a_policy_does_not_diverge_from_itself():
    found = measures.divergence(GAME, leaning, GAME, leaning, plies=9, lines=30)
    assert (found.nats.value, found.overlap.value) == (0, 1)
    assert all(each.value == pytest.approx(0) for each in found.extra_candidates)


def test_a_move_that_the_known_game_lacks_makes_the_divergence_infinite():
    pie = ruleshift.load(GAME, swap=True)
    found = measures.divergence(pie, uniform, GAME, uniform, plies=3, lines=5000)
    assert found.nats is None
    assert found.foreign.value == pytest.approx(1 / 9, abs=0.015)
    back = measures.divergence(GAME, uniform, pie, uniform, plies=3, lines=50)
    assert back.nats.value == pytest.approx(math.log(9 / 8))


def test_other_boards_and_starts_have_no_divergence():
    wide, begun = ruleshift.load(GAME, width=4), ruleshift.load(GAME, start="x2/3/3 o")
    assert "boards" in measures.divergence(wide, uniform, GAME, uniform).reason
    assert "start" in measures.divergence(begun, uniform, GAME, uniform).reason


def test_first_moves_are_scored_for_the_seat_that_made_them(record_of):
    game = ruleshift.load(GAME, start="3/3/3 o")
    lines = ["a1 b1 a2 b2 a3", "a1 b1 a2 b2 c3 b3", "a1 b1 a2 b2 a3", "b2"]
    found = measures.first_moves(game, [record_of(game.start(), s) for s in lines], uniform)
    assert [(each.move, each.games) for each in found[:2]] == [("a1", 3), ("b2", 1)]
    assert found[0].score.value == pytest.approx(2 / 3)
    assert found[1].score is None
    assert [each.probability for each in found] == pytest.approx([1 / 9] * 9)


def test_players_give_policies(after):
    position = after(GAME.start(), "a1 b1 a2 b2")
    win = position.moves().index("a3")
    model = random_model(GAME)
    bare = ModelPlayer(GAME, model, nodes=1)
    priors = measures.prior_policy(bare)(GAME.start())
    assert priors.sum() == pytest.approx(1)
    assert GAME.start().moves()[priors.argmax()] == bare.choose(GAME.start())
    tree = ModelPlayer(GAME, model, nodes=200, search="tree")
    assert measures.visit_policy(tree)(position)[win] == 1
    visits = measures.visit_policy(tree)(GAME.start()) * 199
    assert visits == pytest.approx(np.rint(visits))
    chance = ruleshift.player("random", GAME)
    assert measures.choice_policy(chance, 0.0, 2000)(position) == pytest.approx([0.2] * 5, abs=0.03)
    for adapter in (measures.prior_policy, measures.visit_policy):
        with pytest.raises(InputError, match="random"):
            adapter(chance)(position)
