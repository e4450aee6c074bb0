"""Training, a match and the benchmark on a GPU, each as small as it can be."""

import pytest

import ruleshift
from benchmarks import gpu as benchmark
from benchmarks.measure import Options
from ruleshift.kernel.launch import Device
from ruleshift.nets import devices


@pytest.fixture
def opened(gpu, monkeypatch):
    monkeypatch.setattr(devices, "_opened", {"cuda": gpu, "cpu": Device()}.get)


def test_a_model_from_the_gpu_plays_on_both_devices(opened):
    options = {"out": "run", "from_scratch": True, "threads": 1}
    assert ruleshift.train("connect-four", games=8, device="cuda", **options).games == 8
    for device in ("cuda", "cpu"):
        players = "model:run,nodes=100,search=tree", "random"
        assert ruleshift.match("connect-four", *players, games=8, device=device).wins >= 6


def test_the_benchmark_measures_self_play_and_the_network_alone(gpu, monkeypatch):
    monkeypatch.setattr(benchmark, "RESIDUAL", (8, 1))
    monkeypatch.setattr(benchmark, "SIMULATIONS", 4)
    monkeypatch.setattr(benchmark, "SPARSE", {"connect-four": (2, (16,))})
    given = dict.fromkeys(Options.__annotations__) | {"games": 4, "seconds": 0.25}
    sparse, residual = benchmark.against_targets(Options(**given))
    assert sparse.details["games"] == residual.details["games"] == 4
    assert sparse.details["network"] > 0 and residual.peer_value > 0
    assert ("MISSED" in residual.note) == (residual.ratio < 0.85)
