"""What the network sees of Go, against a plain survey, the rules themselves and the symmetries."""

import functools
import random
from collections import Counter

import go_survey
import pytest
from facts import cell_facts, decoded, move_facts

from benchmarks.probes import answers, forgetful, reflected
from ruleshift.games.game import load
from ruleshift.games.go import survey
from ruleshift.games.go.groups import NO_POINT, header_of
from ruleshift.games.go.move_features import ATARI

every_board = pytest.mark.parametrize("shape", [(2, 2), (5, 3), (9, 9), (7, 13), (19, 19)])


@functools.cache
def samples(shape):
    """Positions of games in which moves tend to answer the last one, so that there are fights."""
    game, rng, found = load("go", width=shape[0], height=shape[1]), random.Random(0), []
    wanted = min(200, 12_000 // (shape[0] * shape[1]))
    while len(found) < 8 * wanted:
        position, last = game.start(), 0
        while position.result is None and len(position.history) < 1.3 * shape[0] * shape[1]:
            found.append(position)
            last = min(rng.choices(position.codes, k=2), key=lambda code: abs(code - last))
            position = position.play_code(last)
    return rng.sample(found, wanted)


def plain_survey(position):
    family, ko = position.game.family, header_of(position.state).ko
    stones = [set(side) for side in family.stones(position.state)][:: 1 - 2 * position.mover]
    ko = None if ko == NO_POINT else family.board.points[family.codes.index(ko)]
    return stones, go_survey.survey(set(family.board.points), *stones, ko)


def plain_kind(point, stones, found, empty):
    if point in found.prisoners:
        if point in found.doomed:
            return survey.DOOMED
        return survey.HANGING if point in found.hanging else survey.SURROUNDED
    free = len(go_survey.border(go_survey.joined({point}, stones)) & empty)
    return survey.THREATENED if point in found.at_risk and free == 2 else min(free, 5) - 1


@every_board
def test_each_point_has_the_holder_that_a_plain_survey_gives(shape):
    for position in samples(shape):
        family, (stones, found) = position.game.family, plain_survey(position)
        empty = set(family.board.points) - stones[0] - stones[1]
        holders = {point: dragon for dragon in found.dragons for point in dragon.held}
        for point, index in zip(family.board.points, answers(position).features):
            facts, dragon = decoded(family.features, index), holders.get(point)
            if not dragon:
                assert set(facts) == {"ours", "theirs"}, position
                continue
            kind, expected = facts.pop("kind"), {"two eyes": dragon.eyes - 6}
            if dragon.eyes < 6:
                expected = {key: getattr(dragon, key) for key in ("eyes", "room", "rival", "ally")}
            assert facts == {"owner": dragon.side, **expected}, position
            if point in empty:
                assert survey.LAND <= kind <= survey.HALF_EYE
                assert (kind - survey.LAND) % 2 == (point in dragon.space), position
            else:
                assert kind == plain_kind(point, stones[point in stones[1]], found, empty), position


@every_board
def test_move_features_agree_with_what_the_move_does(shape):
    for position in samples(shape)[::8]:
        family, mover = position.game.family, position.mover
        before, rows = family.stones(position.state), answers(position).move_features
        for code, row in zip(position.codes[:-1][:60], rows):
            facts = decoded(family.move_features, row[3])
            after = family.stones(position.play_code(code).state)
            captures = len(after[1 - mover]) < len(before[1 - mover])
            assert (facts["attack"] > ATARI + 1) == captures
            if not captures:
                group = go_survey.joined(set(after[mover]) - set(before[mover]), set(after[mover]))
                free = go_survey.border(group) & set(family.board.points) - {*after[0], *after[1]}
                in_atari = min(len(group), 2) - 1 if len(free) == 1 else 2
                assert min(facts["outcome"], 2) == in_atari, position


def placeless(position):
    """The position's features, and those of each move, with no word of where they are."""
    family, found = position.game.family, answers(position)
    seen = [decoded(family.features, index) for index in found.features if index]
    kept = [tuple(fact for fact in x.items() if fact[0] not in ("row", "column")) for x in seen]
    return Counter(kept), dict(zip(position.codes, found.move_features[:, 1:].tolist()))


@every_board
def test_features_are_the_same_in_every_mirror(shape):
    for i, position in enumerate(map(forgetful, samples(shape)[::2])):
        image, moves = reflected(position, 1 + i % (position.game.family.symmetries - 1))
        (features, by_move), (mirrored, by_image) = placeless(position), placeless(image)
        assert features == mirrored, position
        assert {moves[move]: row for move, row in by_move.items()} == by_image, position


@every_board
def test_features_are_the_same_for_both_colours(shape):
    game = load("go", width=shape[0], height=shape[1], komi=0)
    family = game.family
    for position in samples(shape)[::4]:
        black, white = family.stones(position.state)
        states = family.setup_state(black, white, 0), family.setup_state(white, black, 1)
        one, other = (answers(game.position(family.spell_state(state))) for state in states)
        assert (one.features != other.features).sum() == 1, "only the colour to move differs"
        assert (one.move_features == other.move_features).all()


def test_liberties_captures_and_rescues_are_seen():
    position = load("go", width=5).position("5/1xx2/xoo2/1xxo1/3xo x")
    facts = cell_facts(position, "B3")
    assert (facts["owner"], facts["kind"] >= survey.DOOMED) == (0, True)
    capture, quiet = move_facts(position, "D3"), move_facts(position, "A5")
    assert (capture["attack"] > ATARI + 1, capture["rescue"]) == (True, 0)
    assert move_facts(position, "C1")["rescue"] == 5
    assert (quiet["attack"], quiet["rescue"], quiet["outcome"]) == (0, 0, 2)


@pytest.mark.parametrize(("breaker", "works"), [("19", True), ("16o2", False), ("2o16", True)])
def test_a_ladder_is_read_across_the_largest_board(breaker, works):
    rows = ["19", "2xx15", "1xo16", *["19"] * 13, breaker, "19", "19"]
    position = load("go").position("/".join(rows) + " x")
    assert (cell_facts(position, "C17")["kind"] == survey.HANGING) == works
    assert move_facts(position, "C16")["attack"] == ATARI + works
    assert move_facts(position, "D17")["attack"] == ATARI


@pytest.mark.parametrize(
    ("corner", "eyes"),
    [
        ("1ooo/oooo/oooo", 2),
        ("2oo/2oo/oooo", 2),
        ("3o/oooo/oooo", 3),
        ("3o/2oo/oooo", 3),
        ("3o/3o/oooo", 4),
        ("2oo/o2o/oooo", 4),
    ],
)
def test_eye_shapes_are_dead_unsettled_or_alive_as_the_books_say(corner, eyes):
    rows = [f"{row}1x3" for row in corner.split("/")] + ["5x3", "xxxxxx3", *["9"] * 4]
    facts = cell_facts(load("go-9x9").position("/".join(rows) + " x"), "D7")
    assert (facts["owner"], facts["eyes"]) == (1, eyes)
