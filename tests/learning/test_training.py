import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from networks import random_model
from toy_games import graph_game

import ruleshift
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.checkpoint import load_checkpoint, load_shard
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.replay import Replay, new_examples
from ruleshift.learning.selfplay import SAMPLES, Experience, joined, self_play
from ruleshift.nets.model import load_model
from ruleshift.runs.folder import RunFolder


def play(game, indices, **style):
    weights, style = random_model(game).weights_for(game), recipe_for(game).style._replace(**style)
    return self_play(game, weights, style, 5, indices, new_stop_flag()).experience


def all_equal(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("name", ["chess", "connect-four"])
def test_a_game_does_not_depend_on_its_batch(name):
    game = ruleshift.load(name)
    apart = joined([play(game, range(index, index + 1)) for index in range(4)])
    assert all_equal(play(game, range(4)), apart)
    assert (
        len({moves.tobytes() for moves in np.split(apart.moves, np.cumsum(apart.plies)[:-1])}) == 4
    )


def test_value_targets_follow_the_mover_through_a_second_turn():
    game = graph_game({"a": (0, "b"), "b": (0, "c"), "c": (1, "end"), "end": 1})
    assert play(game, range(1), random_plies=0, result_weight=1.0).values.tolist() == [1, 1, -1]


def test_a_drawn_game_of_othello_teaches_zero_to_both_sides():
    played = play(ruleshift.load("othello", width=4, height=4), range(300), result_weight=1.0)
    drawn = np.repeat(played.results == 0, played.plies)
    assert drawn.any()
    assert not played.values[drawn].any()


def test_mirroring_connect_four_moves_the_policy_from_column_1_to_7():
    game = ruleshift.load("connect-four")
    first_column = game.start().code("1")
    replay, examples = Replay(game, 1), new_examples(game, 40)
    one = np.ones(1, np.int32)
    samples = np.full((1, SAMPLES), first_column, np.int32)
    results, values = np.zeros(1, np.int8), np.zeros(1, np.float32)
    replay.add(Experience(one - 1, one, results, one * first_column, samples, values))
    replay.draw(1, np.random.default_rng(0), examples)
    policies = examples.shares[: 40 * 7].reshape(40, 7)
    assert {game.start().moves()[i] for i in policies.argmax(1)} == {"1", "7"}
    assert (policies.max(1) == 1).all()


def run_state(folder):
    log, learner = load_checkpoint(Path(folder))
    games = joined([load_shard(Path(folder), first) for first in log.shards])
    curve = [point.model_dump(exclude={"seconds"}) for point in log.curve]
    facts = log.games, log.positions, log.steps, log.nodes, curve, load_model(folder).digest
    return facts, [learner[name] for name in sorted(learner)], games.moves[-3000:]


def interrupt_at(games):
    def report(progress):
        if progress.stage.startswith("learning") and progress.fraction * 700 >= games:
            raise KeyboardInterrupt

    return report


def test_stopping_and_going_on_equals_one_run_on_any_number_of_threads():
    options = {"seed": 3, "from_scratch": True}
    ruleshift.train("connect-four", games=700, out="whole", threads=1, **options)
    ruleshift.train("connect-four", games=250, out="parts", threads=3, **options)
    with pytest.raises(KeyboardInterrupt):
        ruleshift.train(
            "connect-four", games=700, out="parts", progress=interrupt_at(450), **options
        )
    assert load_checkpoint(Path("parts"))[0].games >= 450
    training = ruleshift.train("connect-four", games=700, out="parts", threads=2, **options)
    assert training.games == 700
    whole, parts = run_state("whole"), run_state("parts")
    assert whole[0] == parts[0]
    assert all_equal(whole[1], parts[1])
    assert np.array_equal(whole[2], parts[2])
    assert ruleshift.train("connect-four", games=700, out="parts", **options) == training


def worst_result(player, position, seat):
    if position.result is not None:
        return -position.result if seat else position.result
    moves = [player.choose(position)] if position.mover == seat else position.moves()
    return min(worst_result(player, position.play(move), seat) for move in moves)


@pytest.mark.parametrize("nodes", [1, 50])
def test_learned_tic_tac_toe_never_loses_in_any_line(nodes, tic_tac_toe_model):
    game = ruleshift.load("tic-tac-toe")
    player = ruleshift.player(f"model:{tic_tac_toe_model},nodes={nodes}", game)
    assert [worst_result(player, game.start(), seat) for seat in (0, 1)] == [0, 0]


@pytest.fixture(scope="module")
def tic_tac_toe_model(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return ruleshift.train("tic-tac-toe", games=30_000, out=out, from_scratch=True).model


def test_playing_with_a_model_never_imports_pytorch(tic_tac_toe_model):
    program = (
        "import ruleshift, sys; ruleshift.match('tic-tac-toe', sys.argv[1], 'random', games=2);"
        "print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program, f"model:{tic_tac_toe_model}"]
    assert subprocess.check_output(command, text=True).strip() == "False"


def test_a_run_folder_guards_what_it_holds():
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    with pytest.raises(ruleshift.InputError, match="did not write"):
        ruleshift.train("connect-four", games=1, out="mine")
    assert [file.name for file in Path("mine").iterdir()] == ["notes.txt"]
    ruleshift.train("connect-four", games=1, out="run")
    with pytest.raises(ruleshift.InputError, match="differs in its rules"):
        ruleshift.train(ruleshift.load("connect-four", line=3), games=1, out="run")
    first, second = RunFolder("busy", "train", {}), RunFolder("busy", "train", {})
    with first, pytest.raises(ruleshift.InputError, match="in use"), second:
        pass


def test_fixed_work_does_not_take_over_a_longer_run():
    ruleshift.train("tic-tac-toe", games=60)
    assert ruleshift.train("tic-tac-toe", games=10).games == 10


def test_exported_games_are_legal_and_end_as_they_say():
    training = ruleshift.train("tic-tac-toe", games=30, export="games.jsonl")
    records = list(ruleshift.read_games("games.jsonl"))
    assert [int(each.tags["Round"]) for each in records] == list(range(1, training.games + 1))
    assert all(list(each.positions())[-1].result == each.result for each in records)


def test_the_export_does_not_depend_on_when_the_run_saved(monkeypatch):
    ruleshift.train("tic-tac-toe", games=2500, out="once", export="once.jsonl")
    monkeypatch.setattr("ruleshift.learning.saving.CHECKPOINT_SECONDS", 0)
    ruleshift.train("tic-tac-toe", games=2500, out="often", export="often.jsonl")
    assert Path("once.jsonl").read_bytes() == Path("often.jsonl").read_bytes()
    rounds = [int(each.tags["Round"]) for each in ruleshift.read_games("once.jsonl")]
    assert rounds[0] > 1 and rounds[-1] == 2500
    # As if a kill had come between the last checkpoint and the removal of what it dropped.
    oldest, dropped = min(Path("often/replay").iterdir()), Path(f"often/replay/{0:012}.safetensors")
    assert oldest != dropped
    dropped.write_bytes(oldest.read_bytes())
    ruleshift.train("tic-tac-toe", games=2500, out="often", export="killed.jsonl")
    assert Path("killed.jsonl").read_bytes() == Path("once.jsonl").read_bytes()


@pytest.mark.parametrize("method", ["alphazero", "lms", "q", "ars"])
def test_a_game_that_is_over_at_the_start_leaves_no_folder(method):
    game = ruleshift.load("tic-tac-toe")
    over = game.start().play("a1").play("a2").play("b1").play("b2").play("c1")
    with pytest.raises(ruleshift.RulesError, match="over"):
        ruleshift.train(ruleshift.load(game, start=over.fen()), method=method, games=1, out="run")
    assert not Path("run").exists()
