import re
from pathlib import Path

import numpy as np
import pytest
import torch
from networks import random_model

import ruleshift
from ruleshift.arena.together import seating
from ruleshift.compute.threads import Threads
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel.launch import Device
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.alphazero import train_alphazero
from ruleshift.learning.batchplay import Hall
from ruleshift.learning.blueprint import Blueprint
from ruleshift.learning.checkpoint import load_checkpoint, load_shards
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.learning.selfplay import joined
from ruleshift.learning.tensor_learner import losses_of
from ruleshift.nets.file import FileCard, read_model_file, write_model_file
from ruleshift.nets.model import load_model
from ruleshift.nets.planes import Planes, planes_of
from ruleshift.nets.playing import Answerer
from ruleshift.nets.residual import load_residual
from ruleshift.nets.trunk import Trunk

GAME = ruleshift.load("tic-tac-toe")
SMALL = {"net": "resnet", "width": 16, "depth": 1}
DOCS = Path(__file__).parents[2] / "docs" / "networks.md"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet") / "run"
    ruleshift.train(GAME, games=700, out=folder, threads=1, **SMALL)
    return folder


def test_it_learns_to_beat_random_play_with_no_search(run):
    result = ruleshift.match(GAME, f"model:{run},nodes=1", "random", games=200)
    assert result.wins > 130 and result.losses < 15


def test_its_priors_are_those_of_the_module_alone(run):
    position = GAME.start().play("a1").play("b2")
    network = load_residual(read_model_file(run)).network(GAME).eval()
    with torch.no_grad():
        network.move_table.rows.zero_()
        policy, value = network.body(planes_of(GAME, [position.state]))
    file = read_model_file(run)
    file.tensors["move_table.rows"][:] = 0
    load_residual(file).save(Path("bare.safetensors"))
    analysis = ruleshift.analyse(GAME, player="model:bare.safetensors,nodes=1", position=position)
    cells = [GAME.family.board.cell(each.move) for each in analysis.moves]
    expected = policy[0, 0].flatten()[cells].softmax(0)
    assert [each.prior for each in analysis.moves] == pytest.approx(expected.tolist(), abs=0.01)
    assert analysis.value == pytest.approx(value.tanh().item(), abs=1e-4)


@pytest.mark.parametrize("limit", ["nodes=60", "ms=200"])
def test_its_search_takes_a_win(run, limit):
    analysis = ruleshift.analyse(GAME, player=f"model:{run},{limit}", moves="a1 a2 b1 b2")
    assert (analysis.best, analysis.value) == ("c1", 1)


def test_it_plays_and_trains_in_half_precision_as_on_a_gpu(run):
    model, replay = load_residual(read_model_file(run)), DeviceReplay(GAME, 500, Device())
    replay.add(joined(load_shards(run)))
    examples, network = replay.draw(500, np.random.default_rng(0), 16), model.network(GAME)
    whole, half = (Answerer(GAME, model, Device(), x) for x in (torch.float32, torch.float16))
    assert torch.allclose(whole(examples.features)[1], half(examples.features)[1], atol=0.05)
    exact, rough = (losses_of(network, examples, half)[0] for half in (False, True))
    rough.backward()
    assert exact.item() != rough.item() == pytest.approx(exact.item(), rel=0.02)


def test_a_match_repeats_on_any_number_of_threads(run):
    players = f"model:{run},nodes=8", "uct,nodes=20"
    for threads in (1, 3):
        ruleshift.match(GAME, *players, games=40, threads=threads, save=f"{threads}.jsonl")
    assert Path("1.jsonl").read_text() == Path("3.jsonl").read_text()


def test_stopping_and_going_on_equals_one_run():
    ruleshift.train(GAME, games=200, out="whole", threads=1, **SMALL)
    ruleshift.train(GAME, games=130, out="parts", threads=3, **SMALL)
    ruleshift.train(GAME, games=200, out="parts", threads=2, **SMALL)
    assert load_checkpoint(Path("parts"))[0].steps
    assert len({load_residual(read_model_file(out)).digest for out in ("whole", "parts")}) == 1


def test_games_that_a_deadline_cuts_short_teach_but_do_not_count(monkeypatch):
    def stop_at_the_first_end(hall):
        ended = collect(hall)
        stop[0] |= len(ended[0]) > 0
        return ended

    collect, play, stop = Hall._collect, Hall.play, new_stop_flag()
    monkeypatch.setattr(Hall, "_collect", stop_at_the_first_end)
    monkeypatch.setattr(
        Hall, "play", lambda hall, games, weight, _, page: play(hall, games, weight, stop)
    )
    training = train_alphazero(GAME, Path(), games=20, seed=0, threads=1, start=Blueprint((8, 1)))
    played = joined(load_shards(Path()))
    assert 0 < training.games == np.count_nonzero(played.results != ONGOING) < len(played.plies)
    assert training.positions == played.positions


def test_auto_keeps_a_deep_rival_on_all_the_cores(run, monkeypatch):
    def device(rival, threads):
        players = [ruleshift.player(text, GAME) for text in (f"model:{run},nodes=800", rival)]
        return seating(players, Threads(threads), "auto", 100).device

    monkeypatch.setattr("ruleshift.nets.devices.gpu_at_hand", lambda: True)
    assert device("random", 4) == device("uct,nodes=50", 4) == device("uct,ms=99", 1) == "cuda"
    assert device("uct,nodes=50000", 4) == device("uct,ms=99", 4) == "cpu"


def test_exported_positions_are_those_of_the_games(run):
    ruleshift.train(GAME, games=700, out=run, export="positions.npz", **SMALL)
    data = dict(np.load("positions.npz"))
    count, first = len(data["values"]), data["first_move"]
    assert data["planes"].shape == (count, len(data["plane_names"]), 3, 3) and count > 1000
    assert np.allclose(np.add.reduceat(data["policy"], first[:-1]), 1)
    assert len(data["games"]) == count and len(set(data["games"])) > 100
    stones = data["planes"][:, [name.endswith(("25", "26")) for name in data["plane_names"]]]
    owners = np.repeat(np.arange(count), np.diff(first))
    cells = [GAME.family.board.cell(name) for name in data["move_names"][data["moves"]]]
    assert data["move_places"][:, 0].tolist() == cells
    assert stones.any() and not stones.sum(axis=1).reshape(count, 9)[owners, cells].any()


def test_a_run_too_short_for_a_generation_exports_all_its_positions():
    training = ruleshift.train(GAME, games=9, export="positions.npz")
    assert len(np.load("positions.npz")["values"]) == training.positions > 0


def test_a_run_starts_from_a_model_of_either_kind(run):
    again = ruleshift.train(GAME, games=1, out="again", start=run)
    assert again.started_from == "tic-tac-toe"
    before, after = (read_model_file(x).tensors["body.heads.weight"] for x in (run, "again"))
    assert np.allclose(before, after, atol=0.01)
    random_model(GAME).save(Path("sparse.safetensors"))
    ruleshift.train(GAME, games=1, out="sparse", start="sparse.safetensors")
    before, after = (x.tensors["rows"] for x in (random_model(GAME), load_model("sparse")))
    assert np.allclose(before, after, atol=0.02)


def write_trunk(planes):
    tensors = {f"trunk.{k}": x.numpy() for k, x in Trunk(planes, 8, 2).state_dict().items()}
    card = FileCard(kind="trunk", rules=GAME.rules.as_json())
    write_model_file(Path("trunk.safetensors"), card, tensors)
    return tensors


def test_a_run_starts_from_a_bare_trunk():
    name, tensors = "trunk.blocks.1.second.convolution.weight", write_trunk(len(Planes(GAME).names))
    ruleshift.train(GAME, games=1, out="run", net="resnet", start="trunk.safetensors")
    assert np.allclose(read_model_file("run").tensors[f"body.{name}"], tensors[name], atol=0.01)


def test_options_that_cannot_work_leave_no_folder(run):
    write_trunk(3)
    random_model(GAME).save(Path("sparse.safetensors"))
    for options, reason in [
        ({"net": "resnett"}, "Did you mean 'resnet'"),
        ({"net": "missing.py:Net"}, "cannot read it"),
        ({"net": "mine.py"}, "FILE.py:Class"),
        ({"width": 8}, "Use --net resnet"),
        ({"net": "resnet", "width": 10**6}, "up to 1,024"),
        ({"net": "resnet", "width": 1000, "depth": 80}, "over 100,000,000 weights"),
        ({"start": "nothing"}, "no model here"),
        ({"start": run, "width": 64}, "has width 16"),
        ({"start": run, "net": "sparse"}, "needs a sparse network"),
        ({"start": run, "from_scratch": True}, "contradict"),
        ({"start": "sparse.safetensors", "net": "resnet"}, "cannot start from a sparse"),
        ({"start": "trunk.safetensors"}, "does not fit"),
        ({"export": "positions.csv"}, "ends in .npz"),
        ({"device": "tpu"}, "auto, cpu or cuda"),
    ]:
        with pytest.raises(ruleshift.InputError, match=reason):
            ruleshift.train(GAME, games=1, out="out", **options)
    for start in (run, "sparse.safetensors"):
        with pytest.raises(ruleshift.ModelError, match="another board"):
            ruleshift.train("connect-four", games=1, out="out", start=start)
    assert not Path("out").exists()


def documented_module():
    return next(
        x for x in re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.S) if "class" in x
    )


def test_a_module_of_ones_own_runs_only_where_it_is_named():
    text = f"{documented_module()}\nopen('ran', 'w').close()\n"
    Path("mine.py").write_text(text, "utf-8-sig", newline="\r\n")
    ruleshift.train(GAME, games=60, out="run", net="mine.py:Net")
    Path("ran").unlink()
    Path("mine.py").write_text(f"{text}# Another text, so that this process has not run it.\n")
    for load in (
        lambda: ruleshift.player("model:run", GAME),
        lambda: ruleshift.train(GAME, games=1, start="run"),
    ):
        with pytest.raises(ruleshift.ModelError, match=r"FILE\.py:Net"):
            load()
    assert not Path("ran").exists()
    assert ruleshift.match(GAME, "model:run,net=mine.py:Net,nodes=50", "random", games=8).wins > 4
    assert Path("ran").exists()
    Path("blind.py").write_text(text.replace("self.body(x)", "self.body(0 * x)"))
    twins = (ruleshift.player(f"model:run,net={x}.py:Net", GAME) for x in ("mine", "blind"))
    assert len({each.digest for each in twins}) == 2  # Or one would answer for both in a match.
    Path("mine.py").write_text(text.replace("64", "48"))
    with pytest.raises(ruleshift.ModelError, match="do not fit Net"):
        ruleshift.player("model:run,net=mine.py:Net", GAME)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("class Net", "class Nett", "no class 'Net'. Did you mean 'Nett'"),
        ("class Net(nn.Module)", "class Net", "subclass of torch.nn.Module"),
        ("import nn", "import nn nn", "SyntaxError"),
        ("super().__init__()", "1 / 0", r"mine.py, line \d+: ZeroDivisionError"),
        ("(64, outputs,", "(64, 2,", r"a policy \[2, 32, 3, 3\] and a value \[2\], not \[2, 2, 3"),
    ],
)
def test_a_fault_in_the_module_is_named(old, new, reason):
    Path("mine.py").write_text(documented_module().replace(old, new))
    with pytest.raises(ruleshift.InputError, match=reason):
        ruleshift.train(GAME, games=1, out="out", net="mine.py:Net")
    assert not Path("out").exists()
