"""`--device` in studies, tunings and matches, with the CPU taken for a GPU."""

import contextlib
import json
from pathlib import Path

import pytest
from mortal_workers import Mortal, pool_of
from pretend_gpu import gpu  # noqa: F401

import ruleshift
from ruleshift.arena.devices import GPU_UNUSED
from ruleshift.balance import plan

# ruff: noqa: F811


def lend_a_gpu(monkeypatch, command):
    cores = pool_of(Mortal())
    cores.gpus = pool_of(Mortal())
    monkeypatch.setattr(
        f"ruleshift.api.{command}.executor_for", lambda *_: contextlib.nullcontext(cores)
    )
    return cores.workers[0], cores.gpus.workers[0]


def test_a_study_trains_and_plays_shallow_games_on_a_workers_gpu(gpu, monkeypatch):
    monkeypatch.setattr(plan, "MIN_TRAINING_GAMES", 8)
    core, card = lend_a_gpu(monkeypatch, "study")
    parcels = {}

    def note(step):
        parcels[step.stage.split()[0]] = len(card.sizes), len(core.sizes)

    options = {"baseline": "none", "protocol": "paper", "nodes": [8, 1001], "games": 2}
    report = ruleshift.study("tic-tac-toe", device="cuda", out="a", progress=note, **options)
    assert [rung.games for rung in report.games[0].rungs] == [2, 2]
    assert json.loads(Path("a/players.json").read_text())["course"]["device"] == "cuda"
    (learning, idle), (shallow, deep) = parcels["Think"], parcels["Playing"]
    assert plan.MIN_MODELS < learning < shallow and idle == 1 < deep and gpu.launches
    with pytest.raises(ruleshift.InputError, match="trained on a GPU"):
        ruleshift.study(ruleshift.load("tic-tac-toe", width=4), baseline="a", protocol="paper")


@pytest.mark.parametrize("search", ["tree", "alphabeta"])
def test_a_match_uses_a_workers_gpu_or_says_why_not(gpu, monkeypatch, search):
    (_, card), steps = lend_a_gpu(monkeypatch, "match"), []
    players = [f"model,nodes=8,search={search}"] * 2
    ruleshift.match("connect-four", *players, games=2, device="cuda", progress=steps.append)
    assert bool(card.sizes) == bool(gpu.launches) == (search == "tree")
    assert (steps[0].stage == GPU_UNUSED) == (search == "alphabeta")


def test_a_game_in_python_is_refused_a_gpu_before_any_work(gpu):
    with pytest.raises(ruleshift.InputError, match="cannot run on a GPU"):
        ruleshift.study("mancala", device="cuda")
    assert not list(Path().iterdir())
