from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import ruleshift
from ruleshift.api.samples import read_samples
from ruleshift.learning.blueprint import first_network
from ruleshift.nets.file import read_model_file
from ruleshift.representations import pretraining
from ruleshift.representations.pretexts import DIRECTIONS, PRETEXTS

SMALL = {"width": 8, "depth": 1, "threads": 1}


def test_every_task_learns_on_images(command, pictures):
    result = command(f"pretrain {pictures} --width 16 --depth 1 --steps 80 --threads 1 --json")
    assert list(result["tasks"]) == list(PRETEXTS)
    for score in result["tasks"].values():
        assert score["accuracy"]["low"] > score["chance"]
    assert result["curve"][-1]["steps"] == result["steps"] == 80
    assert len(ElementTree.parse(result["chart"]).findall(".//{*}polyline")) == 4


@pytest.mark.parametrize("shape", [(6, 7), *((n, n) for n in (4, 5, 8, 9, 19, 12, 16, 20, 28))])
@pytest.mark.parametrize("name", ["patch", "jigsaw"])
def test_the_answer_says_where_the_tiles_came_from(name, shape):
    class Coordinates:
        cell = 4 if shape[0] % 4 == 0 and shape[0] > 8 else 1

        def pictures(self, rows):
            return torch.from_numpy(np.indices(shape)).float().expand(len(rows), -1, -1, -1)

    samples, seen = Coordinates(), []
    samples.shape = shape
    task = PRETEXTS[name](samples, 2)
    look = lambda tiles: seen.append(tiles) or tiles  # noqa: E731
    _, answers = task(look, samples, np.arange(200), np.random.default_rng(0))
    corners = seen[0][:, :, 0, 0].numpy().reshape(200, -1, 2)
    if name == "patch":
        steps = corners[:, 1] - corners[:, 0]
        assert np.array_equal(np.sign(steps), DIRECTIONS[answers])
        assert (abs(steps) >= seen[0].shape[2:] * abs(DIRECTIONS[answers])).all()
    else:
        rows, columns = (corners.argsort(axis=1).argsort(axis=1) // task.side).transpose(2, 0, 1)
        assert np.array_equal(rows * task.side + columns, task.orders[answers])
        assert len(np.unique(task.orders, axis=0)) == len(task.orders)


def test_an_interrupted_run_ends_as_one_that_was_not(records, monkeypatch):
    samples = read_samples(records("connect-four"))
    whole = ruleshift.pretrain(samples, steps=6, out="whole", **SMALL)
    monkeypatch.setattr(pretraining, "REPORT_SECONDS", -1)

    def interrupt(progress):
        if progress.detail == "step 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ruleshift.pretrain(samples, steps=6, out="cut", progress=interrupt, **SMALL)
    told = []
    resumed = ruleshift.pretrain(samples, steps=6, out="cut", progress=told.append, **SMALL)
    assert [x.detail for x in told if x.stage == "pretraining"] == ["step 4", "step 5", "step 6"]
    assert Path(resumed.model).read_bytes() == Path(whole.model).read_bytes()
    assert (resumed.curve, resumed.tasks) == (whole.curve, whole.tasks)
    with pytest.raises(ruleshift.InputError, match="differs in its tasks"):
        ruleshift.pretrain(samples, task="patch", steps=6, out="cut", **SMALL)


def test_training_starts_from_the_trunk(records):
    run = ruleshift.pretrain(records("connect-four"), task="rotation", steps=2, out="t", **SMALL)
    game = ruleshift.load("connect-four")
    trunk = first_network(game, "resnet", None, None, Path("t")).network(game, 0).body.trunk
    stored = read_model_file(run.model).tensors
    assert all(
        np.all(stored[f"trunk.{name}"] == x.numpy()) for name, x in trunk.state_dict().items()
    )


def test_a_task_that_cannot_work_is_refused_with_the_reason(command, records):
    square, tiny = records("mnk-5-5-4"), records("tic-tac-toe")
    assert "looks the same turned" in command(f"pretrain {square} --task rotation", fails=True)
    assert "at least 4x4" in command(f"pretrain {tiny} --task exemplar,jigsaw", fails=True)
    assert not Path("runs").exists()
    assert list(command(f"pretrain {tiny} --steps 1 --threads 1 --json")["tasks"]) == ["exemplar"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "name the DATA"),
        ("nothing.pgn", "no such file"),
        (".", "no images here"),
        ("{games} --task rotate", "Did you mean 'rotation'"),
        ("{games} --width 0", "--width must be"),
        ("{games} --width 1024 --depth 80", "over 100,000,000 weights"),
        ("{games} --size 32", "--size scales images"),
        ("{games} --set width=6", "--rules"),
        ("{games} {images}", "neither records"),
        ("{images} --size 30", "multiple of 4"),
        ("{few}", "too few games"),
    ],
)
def test_bad_input(command, records, pictures, line, words):
    files = {"games": records("connect-four"), "few": records("connect-four", 5)}
    assert words in command("pretrain " + line.format(images=pictures, **files), fails=True)
