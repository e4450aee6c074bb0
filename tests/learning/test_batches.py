"""Batches against the CPU's own kernels, which play one game at a time."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from networks import random_model
from pretend_gpu import gpu  # noqa: F401

import ruleshift
from ruleshift.arena.pairs import play_pairs
from ruleshift.arena.together import seating
from ruleshift.compute.threads import Threads
from ruleshift.kernel.launch import Device
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning import recipe as recipes
from ruleshift.learning.batchplay import Hall, batch_play
from ruleshift.learning.checkpoint import load_checkpoint
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.learning.hardware import Hardware
from ruleshift.learning.learner import VALUE_WEIGHT, Adam, Learner, find_gradients
from ruleshift.learning.replay import new_examples
from ruleshift.learning.selfplay import joined, self_play
from ruleshift.learning.tensor_learner import TensorLearner, losses_of
from ruleshift.nets import devices
from ruleshift.nets.inputs import features_of
from ruleshift.nets.playing import Answerer
from ruleshift.nets.sparse_batches import LearningSparse
from ruleshift.players.gathering import gather
from ruleshift.players.model import ModelPlayer

# ruff: noqa: F811
GAME = ruleshift.load("connect-four", swap=True)
MODEL = random_model(GAME)
WEIGHTS = MODEL.weights_for(GAME)
RECIPE = recipes.recipe_for(GAME)
STYLE = RECIPE.style._replace(nodes=8)


def one_by_one(indices):
    return self_play(GAME, WEIGHTS, STYLE, 5, indices, new_stop_flag())


def lines(played):
    return [tuple(moves) for moves in np.split(played.moves, np.cumsum(played.plies)[:-1])]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_batch_plays_the_games_that_the_kernels_play(device, gpu):
    gpu.free = 250_000  # Room for a few desks, which must take one game after another.
    batch = batch_play(GAME, WEIGHTS, STYLE, 5, range(3, 15), new_stop_flag(), device=device)
    expected = one_by_one(range(3, 15))
    assert lines(batch.experience) == lines(expected.experience)
    assert batch.nodes == expected.nodes
    searched = expected.experience.samples[:, 0] >= 0
    assert np.array_equal(batch.experience.samples[searched], expected.experience.samples[searched])
    assert np.allclose(batch.experience.values, expected.experience.values, atol=1e-3)


def test_the_desks_follow_free_memory(gpu):
    def desks(free):
        gpu.free = free
        return Hall(Answerer(GAME, WEIGHTS, gpu), STYLE, 0, 10_000).desks

    assert 1 < desks(1 << 20) == desks(1 << 22) // 4
    with pytest.raises(ruleshift.InputError, match="too little for one search"):
        desks(1000)


@pytest.mark.parametrize("part", [Answerer, LearningSparse])
def test_a_gpu_that_runs_out_of_memory_says_what_to_do(gpu, monkeypatch, part):
    def refuse(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(part, "__call__", refuse)
    with pytest.raises(ruleshift.InputError, match=r"ran out of memory.*--device cpu"):
        ruleshift.train("tic-tac-toe", games=1, device="cuda")


def test_adam_moves_a_parameter_alike_however_it_lies_in_memory():
    gradients = torch.rand(3, 2, 4, 3, 3) - 0.5
    layouts = torch.contiguous_format, torch.channels_last
    weights = [torch.ones(2, 4, 3, 3).to(memory_format=layout) for layout in layouts]
    moments = []
    for tensor in weights:
        adam, tensor.grad = Adam({"w": tensor}), torch.empty_like(tensor)
        for gradient in gradients:
            tensor.grad.copy_(gradient)
            adam.step(0.1)
        moments.append(adam.moments["mean"]["w"])
    assert torch.allclose(*weights) and torch.allclose(*moments)


def test_games_that_go_on_between_calls_are_each_played_once():
    hall, parts, ended = Hall(Answerer(GAME, WEIGHTS, Device()), STYLE, 5, 5), [], 0
    while ended < 12:
        indices = range(ended, min(ended + 2, 12))
        hall.answerer.adopt(WEIGHTS)
        ahead = min(5, 12 - indices.stop)
        parts.append(hall.play(indices, STYLE.result_weight, new_stop_flag(), ahead).experience)
        ended += len(parts[-1].plies)
    assert len(parts) > 2
    assert sorted(lines(joined(parts))) == sorted(lines(one_by_one(range(12)).experience))


def test_a_stopped_batch_starts_no_game():
    played = batch_play(GAME, WEIGHTS, STYLE, 5, range(4), new_stop_flag() + 1).experience
    assert len(played.plies) == len(played.moves) == 0


def test_half_precision_gives_nearly_the_same_answers():
    features = torch.from_numpy(features_of(GAME, [GAME.start().play(x).state for x in "147"]))
    whole, half = (
        Answerer(GAME, WEIGHTS, Device(), kind)(features) for kind in (torch.float32, torch.float16)
    )
    for exact, rough in zip(whole, half, strict=True):
        assert torch.allclose(exact, rough, atol=0.01)
        assert not torch.equal(exact, rough)


def test_a_device_finds_the_gradients_that_the_kernels_find(monkeypatch):
    monkeypatch.setattr(GAME.family, "symmetries", 1)
    recipe = RECIPE.model_copy(update={"widths": MODEL.widths, "batch": 64, "capacity": 50})
    kernels, tensors = (
        Learner(GAME, recipe, 1, MODEL),
        TensorLearner(GAME, recipe, 1, MODEL, Device()),
    )
    ring, device_ring = kernels.new_replay(0), DeviceReplay(GAME, 50, Device())
    for indices in (range(1), range(1, 9)):  # The second wraps round the ring.
        ring.add(one_by_one(indices).experience)
        device_ring.add(one_by_one(indices).experience)
    assert ring.count == device_ring.count > 100
    ring.draw(50, np.random.default_rng(0), examples := new_examples(GAME, 64))
    expected = find_gradients(kernels.network, examples)
    loss, *found = losses_of(tensors.network, device_ring.draw(50, np.random.default_rng(0), 64))
    loss.backward()
    assert [x.item() for x in found] == pytest.approx(expected, rel=1e-4)
    for name in ("table", "move_table"):
        table, own = getattr(kernels.network, name), getattr(tensors.network, name).rows.grad
        count = len(table.parts)
        assert np.allclose(own[:count], table.gradient[:count], atol=1e-5 * VALUE_WEIGHT)
        assert own[:count].abs().max() > 1e-3


def test_a_match_on_a_gpu_has_the_games_of_the_cpu(gpu):
    players = ModelPlayer(GAME, MODEL, nodes=12), ModelPlayer(GAME, random_model(GAME, 1), nodes=1)

    def games(device):
        pairs = play_pairs(GAME, players, 7, seed=2, threads=1, device=device)
        return [(played.codes, played.result) for pair in pairs for played in pair]

    on_cpu = games("auto")
    assert not gpu.launches
    assert games("cuda") == on_cpu
    assert gpu.launches


def test_the_cpu_keeps_deep_searches_and_alpha_beta(gpu):
    def device(other, **options):
        players = [ModelPlayer(GAME, MODEL, **options), ruleshift.player(other, GAME)]
        return seating(players, Threads(1), "cuda", 100).device

    assert device("random", nodes=200) == "cuda"
    assert device("random", nodes=20_000) == device("random", ms=5) == "cpu"
    assert device("random", nodes=200, search="alphabeta") == device("uct", nodes=200) == "cpu"


@pytest.mark.parametrize(
    ("threads", "nodes", "games", "expected"),
    [
        (2, 800, 1000, "cuda"),
        (2, 800, 999, "cpu"),
        (2, 20, 10**6, "cpu"),  # The Python between moves would take longer than the searches.
        (16, 1000, 10**6, "cpu"),  # No more games than a full batch are ever side by side.
    ],
)
def test_auto_leaves_to_the_cores_what_they_finish_sooner(
    monkeypatch, threads, nodes, games, expected
):
    monkeypatch.setattr(devices, "gpu_at_hand", lambda: True)
    players = [ModelPlayer(GAME, MODEL, nodes=nodes)] * 2
    assert seating(players, Threads(threads), "auto", games).device == expected


def test_looking_for_a_card_that_is_not_there_does_not_import_pytorch():
    script = "import sys; from ruleshift.nets.devices import gpu_obstacle;"
    script += "gpu_obstacle(); print('torch' in sys.modules)"
    has_card = "nvidia-smi" not in (reason := devices.gpu_obstacle() or "") and "pip" not in reason
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{has_card}\n"


def test_a_failure_in_a_gathering_ends_its_other_games(gpu):
    player, ended = ModelPlayer(GAME, MODEL, nodes=2), []

    def job(moves, stop):
        try:
            for _ in range(moves):
                player.fresh(np.ones(1, np.uint64)).pick(GAME.start(), 0.0, stop)
            raise ZeroDivisionError
        finally:
            ended.append(moves)

    with pytest.raises(ZeroDivisionError):
        gather([lambda stop, n=n: job(n, stop) for n in (9, 2, 8)], "cuda", new_stop_flag())
    assert ended == [2, 9, 8]


def test_a_run_moves_between_devices(gpu, monkeypatch):
    whole = recipes.for_gpus
    small = {"batch": 64}
    monkeypatch.setattr(
        "ruleshift.learning.hardware.for_gpus", lambda *a: whole(*a).model_copy(update=small)
    )
    options = {"out": "run", "from_scratch": True, "threads": 1}
    assert ruleshift.train("tic-tac-toe", games=1500, device="cuda", **options).games == 1500
    log, launches = load_checkpoint(Path("run"))[0], gpu.launches
    assert log.recipe.in_tensors and log.steps and launches
    assert ruleshift.train("tic-tac-toe", games=2000, device="cpu", **options).games == 2000
    assert gpu.launches == launches
    result = ruleshift.match("tic-tac-toe", "model:run,nodes=1", "random", games=200, device="cpu")
    assert result.wins > 130 and result.losses < 15


def test_a_clusters_gpus_play_for_a_driver_that_has_none(gpu):
    cores = Threads(1)
    cores.gpus = Threads(2)
    hardware = Hardware(GAME, cores, "auto")
    recipe, short = hardware.recipe(600, None), hardware.recipe(10, None)
    assert isinstance(hardware.learner(recipe, 0, None), Learner)
    assert hardware.crew(short, 5).executor is cores
    crew = hardware.crew(recipe, 5)
    jobs = crew.jobs(WEIGHTS, STYLE, range(6), 0)
    played = joined([batch.experience for batch in crew.executor.run(jobs.values())])
    assert len(jobs) == gpu.launches == 2
    assert lines(played) == lines(one_by_one(range(6)).experience)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_one_error_and_leaves_no_folder():
    command = [sys.executable, "-m", "ruleshift", "train", "chess", "--device", "cuda"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.count("No GPU can be used") == 1 and "Traceback" not in done.stderr
    assert not Path("runs").exists()
