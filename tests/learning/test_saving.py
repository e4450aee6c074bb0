"""A run that is killed in the middle of a long step goes on from within that step."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ruleshift
from ruleshift.learning import draft, hardware, saving
from ruleshift.learning.batchplay import Hall
from ruleshift.learning.checkpoint import load_shards
from ruleshift.learning.learner import AnyLearner
from ruleshift.learning.methods.alphago import fitting
from ruleshift.learning.random_search.matches import Matches
from ruleshift.learning.saving import Saver, read_arrays
from ruleshift.learning.selfplay import joined
from ruleshift.nets.file import read_model_file
from ruleshift.records import Record

GAME = ruleshift.load("connect-four")


def train(out, **options):
    return ruleshift.train(GAME, out=out, threads=1, from_scratch=True, **options)


def kills(monkeypatch, **options):
    """Train while saving at every chance. Returns the result, and the folder after each save."""
    copies, save = [], Saver.save

    def save_and_copy(saver):
        with saver._turn:
            save(saver)
            copies.append(shutil.copytree("whole", Path(f"killed-{len(copies)}")))

    with monkeypatch.context() as patch:
        patch.setattr(saving, "CHECKPOINT_SECONDS", 0)
        patch.setattr(draft, "NOTE_SECONDS", 0)
        patch.setattr(Saver, "save", save_and_copy)
        return train("whole", **options), copies


def calls(monkeypatch, owner, name):
    made, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: made.append(a) or original(*a, **k))
    return made


def same_model(first, second):
    first, second = (read_model_file(x).tensors for x in (first, second))
    return all(np.array_equal(first[name], second[name]) for name in first)


def drafts(folders, title):
    """Those whose draft has such a page."""
    paths = [path for folder in folders if (path := folder / draft.DRAFT_FILE).exists()]
    return [x.parent for x in paths if any(name.startswith(title) for name in read_arrays(x)[0])]


def test_alphazero_goes_on_within_a_generation_and_within_its_cooling(monkeypatch):
    whole, folders = kills(monkeypatch, games=150)
    assert not Path("whole", draft.DRAFT_FILE).exists()
    steps, jobs = (
        calls(monkeypatch, AnyLearner, "update"),
        calls(monkeypatch, hardware, "self_play"),
    )
    for folder in (drafts(folders, "played")[4], drafts(folders, "cooling")[-1]):
        steps.clear(), jobs.clear()
        resumed = train(folder, games=150)
        assert (resumed.games, resumed.self_play.nodes) == (150, whole.self_play.nodes)
        assert same_model(folder, "whole")
    assert (len(steps), len(jobs)) == (2, 1)  # One of each warms up.


def test_a_residual_network_goes_on_with_its_games_under_way(monkeypatch):
    options = {"games": 4, "net": "resnet", "width": 4, "depth": 1}
    offers = iter(range(10**6))
    offer = draft.Page.offer
    monkeypatch.setattr(draft.Page, "offer", lambda *a: next(offers) % 150 or offer(*a))
    folder = drafts(kills(monkeypatch, **options)[1], "playing")[2]
    page = read_arrays(folder / draft.DRAFT_FILE)[0]
    taken = calls(monkeypatch, Hall, "_take_up")
    assert train(folder, **options).games == 4 and taken
    played = joined(load_shards(folder))
    lines = np.split(played.moves, np.cumsum(played.plies)[:-1])
    for line, result, earlier in zip(lines, played.results, page["playing 0 to 4/moves"]):
        assert line[:7].tolist() == earlier[:7].tolist()
        assert list(Record(GAME.start(), line.tolist(), None).positions())[-1].result == result


def test_random_search_plays_no_episode_twice(monkeypatch):
    options = {"method": "ars", "variant": "v2", "directions": 3, "games": 1}
    monkeypatch.setattr("ruleshift.learning.random_search.run.JOB_SECONDS", 1e-9)
    monkeypatch.setattr("ruleshift.learning.random_search.run.FULL_TEST", 4)
    whole, folders = kills(monkeypatch, **options)
    episodes = calls(monkeypatch, Matches, "episode")
    for played in (1, 5, 10):  # In the first test, the update, and the last test.
        episodes.clear()
        resumed = train(folders[played - 1], **options)
        assert len(episodes) == 1 + (2 + 6 + 4) - played  # One warms up.
        for name in ("games", "steps", "test_steps", "mean_return"):
            assert getattr(resumed, name) == getattr(whole, name)
        assert same_model(resumed.model, "whole")


def test_alphago_goes_on_within_each_stage(monkeypatch):
    ruleshift.match(GAME, "random", "random", games=3, save="few.jsonl")
    options = {"method": "alphago", "records": "few.jsonl", "games": 40}
    monkeypatch.setattr(fitting, "LEAST_ROUND", 3 * fitting.BATCH)
    whole, folders = kills(monkeypatch, **options)
    stages = [json.loads((x / "training.json").read_text())["stages"] for x in folders]
    halfway = next(x for x, y in zip(folders, stages) if y["supervised"]["positions"])
    played = next(x for x, y in zip(folders, stages) if y["reinforced"]["games"])
    # As if the kill had come between the checkpoint and the log.
    shutil.copy(folders[folders.index(played) - 1] / "training.json", played)
    for folder in (halfway, played):
        resumed = train(folder, **options)
        assert resumed.games == 40 and not (folder / saving.CHECKPOINT_FILE).exists()
        assert resumed.stages["supervised"].positions == whole.stages["supervised"].positions
    assert same_model(played, "whole")


def test_changes_that_are_cut_short_are_not_saved():
    saves = []
    with pytest.raises(KeyboardInterrupt), Saver(lambda: saves.append("whole")):
        raise KeyboardInterrupt
    saver = Saver(lambda: saves.append("torn"))
    with pytest.raises(KeyboardInterrupt), saver, saver.changing():
        raise KeyboardInterrupt
    assert saves == ["whole"]


def truncate(content):
    return content[: len(content) // 2]


def flip_a_bit(content):
    return content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]


def renumber(content):
    for old in (rb"\"format\":2", b'"format":"1"', b'"format": 1'):
        content = content.replace(old, old.replace(b"1", b"9").replace(b"2", b"9"))
    return content


@pytest.mark.parametrize("method", ["alphazero", "lms", "q", "ars"])
def test_every_file_that_is_damaged_or_newer_is_named(method):
    options = {"method": method, "games": 120}
    train("run", **options)
    files = [*Path("run").rglob("*.safetensors"), *Path("run").glob("training.json")]
    for file in sorted(files)[:3] + sorted(files)[-1:]:
        sound, more = file.read_bytes(), 0 if file.stem == "model" else 10_000
        for harm, words in [(truncate, "damaged"), (flip_a_bit, "damaged"), (renumber, "newer")]:
            if (harm, file.suffix) != (flip_a_bit, ".json"):
                file.write_bytes(harm(sound))
                with pytest.raises(ruleshift.InputError, match=f"{file.name}: .*{words}"):
                    train("run", **options | {"games": 120 + more})
        file.write_bytes(sound)
