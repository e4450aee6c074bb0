"""The method alphago, on a game whose experts follow a rule that is easy to check."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from networks import random_model
from oracles import oracle_path

import ruleshift
from ruleshift.cli import run
from ruleshift.errors import InputError, ModelError, RecordError
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.methods.alphago.experts import part_of
from ruleshift.learning.methods.alphago.fitting import judge
from ruleshift.learning.methods.alphago.lessons import HELD_OUT
from ruleshift.learning.methods.alphago.playing import NOBODY, Plan, play
from ruleshift.learning.methods.alphago.pupils import Network
from ruleshift.learning.methods.alphago.samples import cut_short
from ruleshift.learning.played import Games
from ruleshift.nets.alphago import alphago_model
from ruleshift.nets.file import read_model_file
from ruleshift.nets.model import load_model
from ruleshift.records import Record, write_games

GAME = ruleshift.load("connect-four")
GAMES = 8000


def expert_game(seed):
    """After four random moves, an expert plays on top of the last stone three times in four."""
    rng, position, codes = random.Random(seed), GAME.start(), []
    while position.result is None:
        follows = len(codes) >= 4 and codes[-1] in position.codes and rng.random() < 0.75
        codes.append(codes[-1] if follows else rng.choice(position.codes))
        position = position.play_code(codes[-1])
    return Record(GAME.start(), codes, position.result)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("experts") / "experts.jsonl"
    write_games(path, map(expert_game, range(400)))
    return path


def alphago(records, **options):
    return ruleshift.train(GAME, method="alphago", records=records, **options)


@pytest.fixture(scope="module")
def trained(records, tmp_path_factory):
    return alphago(records, games=GAMES, threads=1, out=tmp_path_factory.mktemp("run"))


def score(first, second, games=100):
    result = ruleshift.match(GAME, first, second, games=games, threads=1)
    return (result.wins + result.draws / 2) / games


@pytest.mark.parametrize("stage", ["rollout", "supervised"])
def test_reported_accuracy_is_that_of_the_saved_player(trained, records, stage):
    log = trained.stages[stage]
    player = ruleshift.player(f"model:{log.model},nodes=1", GAME)
    held_out = [game for game in ruleshift.read_games(records) if part_of(game) == HELD_OUT]
    pairs = [pair for game in held_out for pair in zip(game.positions(), game.moves)]
    hits = np.mean([player.choose(position) == move for position, move in pairs])
    assert len(held_out) == trained.records.held_out > 10
    assert log.accuracy.value == pytest.approx(hits, abs=0.02)
    assert hits > 0.25  # Guessing gives a seventh.


def test_policy_gradient_beats_the_policy_it_started_from(trained):
    reinforced, supervised = (trained.stages[name].model for name in ("reinforced", "supervised"))
    assert score(f"model:{reinforced},nodes=1", f"model:{supervised},nodes=1") > 0.6


def test_value_network_predicts_unseen_results(trained):
    stages, plan = trained.stages, Plan(np.full(4000, NOBODY), np.arange(4000) % 20)
    supervised, value = (load_model(stages[name].model) for name in ("supervised", "value"))
    reinforced = alphago_model(read_model_file(stages["reinforced"].model), GAME).policy
    policies = supervised.weights_for(GAME), reinforced.weights_for(GAME)
    games = Games(GAME, GAME.starts, cut_short(play(GAME, *policies, plan, [9], new_stop_flag())))
    marks = judge(Network(GAME, 0), value.tensors, games, games.first[1:] - 1)
    assert marks.value_error < 0.97 * marks.blind_error


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_search_beats_its_policy(trained, share):
    model = f"model:{trained.model}"
    assert score(f"{model},nodes=50,lambda={share}", f"{model},nodes=1", games=40) > 0.7


def test_lambda_mixes_the_value_network_with_a_rollout(trained):
    def value(text):
        player = ruleshift.player(f"model:{text},nodes=1", GAME, seed=3)
        return player.value(GAME.start().play("4").play("1"), new_stop_flag())

    network, mixed, rollout = (value(f"{trained.model},lambda={each}") for each in (0, 0.3, 1))
    assert network == pytest.approx(value(trained.stages["value"].model), abs=1e-3)
    assert round(rollout, 4) in (-1, 0, 1)
    assert mixed == pytest.approx(0.7 * network + 0.3 * rollout, abs=1e-4)


def test_value_samples_are_one_position_a_game_with_its_real_result():
    weights, plies = random_model(GAME).weights_for(GAME), np.arange(40)
    batch = play(GAME, weights, weights, Plan(np.full(40, NOBODY), plies), [0], new_stop_flag())
    expected = []
    for ply, moves in zip(plies, np.split(batch.played.moves, np.cumsum(batch.played.plies))):
        line = list(Record(GAME.start(), moves.tolist(), None).positions())
        if ply + 1 < len(moves):
            after = line[ply + 1]
            expected.append((after.state, moves[ply + 1], line[-1].result * (1 - 2 * after.mover)))
    games = Games(GAME, GAME.starts, cut_short(batch))
    rows = games.rows(games.first[1:] - 1)
    assert 10 < len(expected) < 40
    for found, wanted in zip(rows, zip(*expected)):
        assert np.array_equal(found, wanted)


@pytest.fixture
def few_records():
    write_games("few.jsonl", map(expert_game, range(3)))
    return "few.jsonl"


def test_fixed_work_ignores_the_thread_count(few_records):
    one, three = (alphago(few_records, games=500, threads=n, out=f"run{n}") for n in (1, 3))
    first, second = (read_model_file(each.model).tensors for each in (one, three))
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_run_goes_on_after_an_interrupt_and_with_more_games(few_records):
    def interrupt(progress):
        if progress.stage == "playing games for the value":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        alphago(few_records, games=600, out="run", progress=interrupt)
    before = json.loads(Path("run/training.json").read_text())["stages"]
    assert 0 < before["games"]["games"] < 450
    resumed = alphago(few_records, games=600, out="run")
    assert resumed.games == 600
    assert resumed.stages["reinforced"].positions == before["reinforced"]["positions"]
    assert alphago(few_records, games=600, out="run") == resumed
    longer = alphago(few_records, games=800, out="run")
    assert (longer.games, longer.stages["reinforced"].games) == (800, 200)
    assert longer.stages["supervised"].positions == before["supervised"]["positions"]


def test_games_after_a_deadline_repeat_no_earlier_seed(few_records, monkeypatch):
    def cut_the_first_job(view, earlier, current, plan, keys, stop):
        starts.append(keys[-1])
        return play(view, earlier, current, plan, keys, np.array([len(starts) == 1], np.uint8))

    starts = []
    monkeypatch.setattr("ruleshift.learning.methods.alphago.samples.PLIES_PER_JOB", 1)
    monkeypatch.setattr("ruleshift.learning.methods.alphago.samples.play", cut_the_first_job)
    assert alphago(few_records, games=4, threads=1, out="run").games == 3
    assert alphago(few_records, games=4, threads=1, out="run").games == 4
    assert starts == [0, 1, 2, 3]


def test_no_time_still_leaves_every_stage_playable(few_records, capsys):
    command = f"train connect-four --method alphago --records {few_records} {few_records} --out run"
    assert run([*command.split(), "--minutes", "1e-6"]) == 0
    assert "Expert games" in capsys.readouterr().out
    files = sorted(Path("run").glob("*.safetensors"))
    assert [file.stem for file in files] == [
        "model",
        "reinforced",
        "rollout",
        "supervised",
        "value",
    ]
    for file in files:
        assert ruleshift.player(f"model:{file},nodes=8,search=tree", GAME).choose(GAME.start())


def test_supervised_stage_starts_an_alphazero_run(trained):
    start = trained.stages["supervised"].model
    training = ruleshift.train(GAME, start=start, games=4, threads=1)
    before, after = (load_model(path).tensors["move_rows"] for path in (start, training.model))
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.9


def test_playing_needs_no_pytorch(trained):
    code = (
        "import sys, ruleshift; game = ruleshift.load('connect-four');"
        "ruleshift.player(sys.argv[1], game).choose(game.start());"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, f"model:{trained.model},nodes=8"], check=True)


def test_bad_records_are_refused_and_leave_the_folder_free(few_records):
    with pytest.raises(InputError, match="needs --records"):
        alphago(None)
    with pytest.raises(RecordError, match="no such file"):
        alphago("missing.pgn")
    Path("chess.pgn").write_text("1. e4 e5 1-0")
    with pytest.raises(RecordError, match="no game of connect-four"):
        alphago("chess.pgn", out="run")
    census = alphago([few_records, "chess.pgn"], games=1, out="run").records
    assert (census.training + census.validation + census.held_out, census.left_out) == (3, 1)
    with pytest.raises(InputError, match="differs in its options"):
        alphago(few_records, games=1, out="run")


def test_bad_players_are_refused(trained):
    with pytest.raises(InputError, match="'lambda' should be less than or equal to 1"):
        ruleshift.player(f"model:{trained.model},lambda=2", GAME)
    with pytest.raises(InputError, match="no value network"):
        ruleshift.player(f"model:{trained.stages['rollout'].model},lambda=0", GAME)
    with pytest.raises(ModelError, match="another board"):
        ruleshift.player(f"model:{trained.model}", ruleshift.load("connect-four", width=6))


def test_go_learns_from_professional_games():
    records = oracle_path("collections/go-9x9-pro.tar.gz")
    training = ruleshift.train("go-9x9", method="alphago", records=records, games=40)
    assert min(training.stages[name].accuracy.value for name in ("rollout", "local")) > 0.3
    result = ruleshift.match("go-9x9", f"model:{training.model},nodes=4", "random", games=2)
    assert result.wins == 2
