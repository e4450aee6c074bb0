"""What must hold in every position of every variant, tried along seeded random games."""

import random

import numpy as np
import pytest

import ruleshift
from ruleshift.games import hooks, referee
from ruleshift.games.chess.layout import state_of, tables_of
from ruleshift.kernel import entry
from ruleshift.rules import bundled_names, read_rules

BUNDLED = [name for name in bundled_names() if read_rules(name).family == "chess"]
INVENTED = {
    "largest board": {
        "width": 12,
        "height": 10,
        "back_rank": "RNCBAQKABCNR",
        "pieces": {"a": "NN2mW", "c": "mRcpR"},
        "self_capture": True,
    },
    "upgrades in hand": {
        "drops": {"allowed": True, "captured": True, "one_per_file": "p"},
        "promotion": {"region": "*6-8", "upgrades": {"n": "r", "b": "q"}},
    },
    "long first moves": {"pieces": {"p": "fmWfceFifmR3"}, "self_capture": True},
    "exploding drops": {"explosions": True, "drops": {"allowed": True, "captured": True}},
}


def load(name):
    return ruleshift.load("chess", **INVENTED[name]) if name in INVENTED else ruleshift.load(name)


def random_positions(game, seed, plies=120):
    dice = random.Random(seed)
    positions, codes = [game.start(dice.randrange(len(game.starts)))], []
    while positions[-1].result is None and len(codes) < plies:
        codes.append(dice.choice(positions[-1].codes))
        positions.append(positions[-1].play_code(codes[-1]))
    return positions, codes


@entry
def ask_hooks(game, state, moves, forcing, urgencies, inputs, move_inputs, image, images):
    count = hooks.legal_moves(game.tables, state, moves, moves)
    referee.features(game, state, inputs)
    hooks.move_features(game.tables, state, moves, count, move_inputs)
    for i in range(count):
        urgencies[i] = hooks.urgency(game.tables, state, moves[i])
        images[i] = hooks.reflect_move(game.tables, moves[i], 1)
    mirrored = referee.reflect(game, state, 1, image)
    forced = hooks.forcing_moves(game.tables, state, moves, forcing)
    return count, mirrored, hooks.skip_turn(game.tables, state), forced


class Answers:
    def __init__(self, position):
        game, self.skipped_state = position.game, position.state.copy()
        moves, forcing, urgencies, images = np.zeros((4, game.max_moves), np.int32)
        self.inputs, self.image = np.full(game.features.slots, -1, np.int32), position.state.copy()
        move_inputs = np.full((game.max_moves, game.move_features.slots), -1, np.int32)
        count, self.mirrored, self.skipped, forced = ask_hooks(
            game.referee, self.skipped_state, moves, forcing, urgencies, self.inputs, move_inputs,
            self.image, images,
        )  # fmt: skip
        self.forcing = forcing[:forced].tolist()
        self.urgency = dict(zip(map(game.spell_move, moves[:count].tolist()), urgencies.tolist()))
        self.move_inputs, self.images = move_inputs[:count], images[:count].tolist()


@pytest.mark.parametrize("name", [*BUNDLED, *INVENTED])
def test_notation_round_trips_and_hooks_agree(name):
    game = load(name)
    positions, codes = random_positions(game, name)
    start, family = positions[0], game.family
    sans = family.spell_san_line(start.state, codes)
    assert family.read_san_line(start.state, sans) == codes
    for position in positions[:-1]:
        again, answers = game.position(position.fen()), Answers(position)
        assert (again.fen(), again.codes) == (position.fen(), position.codes)
        assert state_of(again.state).key == state_of(position.state).key
        assert len(set(position.moves())) == len(position.codes)
        assert set(answers.forcing) <= set(position.codes)
        assert 0 <= answers.inputs.min() <= answers.inputs.max() < family.features.size
        assert (
            0 <= answers.move_inputs.min() <= answers.move_inputs.max() < family.move_features.size
        )
        assert len(np.unique(answers.move_inputs, axis=0)) == len(position.codes)
        if family.symmetries == 2 and answers.mirrored:
            assert sorted(ruleshift.Position(game, answers.image).codes) == sorted(answers.images)


@pytest.mark.parametrize("name", ["chess", "nightrider", "crazyhouse", "self-capture", "chess960"])
def test_masks_agree_with_trying_each_move(name):
    fast, slow = load(name), load(name)
    t = tables_of(slow.family.tables.memory)
    t.by_masks, t.open_lines, t.special_origins[:] = False, False, t.board
    for position in random_positions(fast, 1)[0][::6]:
        assert slow.position(position.fen()).perft(2) == position.perft(2)


def test_forcing_moves_are_the_captures_and_best_promotions_in_order():
    position = ruleshift.load("chess").position("4k3/1P3p2/4p3/2qp4/1P4N1/7p/Q7/3RK3 w - - 0 1")
    answers = Answers(position)
    assert sorted(map(position.game.spell_move, answers.forcing)) == [
        "a2d5",
        "b4c5",
        "b7b8q",
        "d1d5",
    ]
    urgency = answers.urgency
    assert urgency["b4c5"] > urgency["b7b8q"] > 0 > urgency["d1d5"] > urgency["a2d5"]
    assert urgency["b7b8n"] == urgency["g4e5"] == 0


def test_the_turn_is_skipped_only_away_from_zugzwang_and_check():
    chess = ruleshift.load("chess")
    answers = Answers(chess.start())
    assert answers.skipped
    assert ruleshift.Position(chess, answers.skipped_state).fen().split()[1] == "b"
    for fen in ("4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1", "4k3/4r3/8/8/8/8/8/R3K3 w - - 0 1"):
        assert not Answers(chess.position(fen)).skipped
    assert not Answers(ruleshift.load("antichess").start()).skipped


def test_both_colours_see_the_same_position_alike():
    game = ruleshift.load("crazyhouse")
    white = Answers(game.position("r3k3/8/8/3pP3/8/5b2/8/4K2R[Nqq] w Kq d6 0 9"))
    black = Answers(game.position("4k2r/8/5B2/8/3Pp3/8/8/R3K3[QQn] b Qk d3 0 9"))
    assert sorted(white.inputs) == sorted(black.inputs)
    assert sorted(white.move_inputs.tolist()) == sorted(black.move_inputs.tolist())


def test_castling_and_handed_pieces_are_never_mirrored():
    chess = ruleshift.load("chess")
    assert chess.family.symmetries == 2
    assert not Answers(chess.start()).mirrored
    assert Answers(ruleshift.load("no-castling").start()).mirrored
    assert ruleshift.load("chess", pieces={"n": "lhN"}).family.symmetries == 1
    assert ruleshift.load("chess", flag={"region": "a8"}).family.symmetries == 1


def test_a_chess_model_fits_the_papers_variants():
    def blocks(name, **changes):
        game = ruleshift.load(name, **changes)
        return game.features.blocks + game.move_features.blocks

    names = "no-castling no-castling-10 pawn-one-square stalemate-win torpedo semi-torpedo"
    for name in [*names.split(), "pawn-back", "pawn-sideways", "self-capture"]:
        assert blocks(name) == blocks("chess")
    assert all(block in blocks("chess", pieces={"a": "BN"}) for block in blocks("chess"))
    assert "colour" in [block.name for block in blocks("chigorin")]
