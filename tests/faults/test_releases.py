"""Models and run folders of earlier releases still open. `make_release.py` made them."""

import json
import zipfile
from pathlib import Path

import pytest
from faults.make_release import FAMILIES, GAME, conventions, run

import ruleshift
from ruleshift.balance.findings import Report

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.zip"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)


@pytest.fixture(autouse=True)
def unpacked(release, scratch_folder):
    with zipfile.ZipFile(release) as archive:
        archive.extractall()


def stored(name):
    return json.loads(Path(name).read_text("utf-8"))


def counts(rungs):
    return [(r.nodes, r.games, r.first_wins, r.draws, r.second_wins, r.distinct) for r in rungs]


@pytest.mark.parametrize("name", FAMILIES)
def test_hashes_inputs_and_move_numbers_are_as_the_files_assume(name):
    """A change here leaves users' runs refused, or misread. It needs a way to convert them."""
    then = stored("facts.json")["conventions"][name]
    assert conventions(name, then["moves"]) == then


def test_the_model_thinks_as_it_did_and_plays_well():
    then = stored("facts.json")["opinion"]
    now = ruleshift.analyse(GAME, player="model:train/model.safetensors,nodes=1", moves="b2 a1")
    assert now.value == pytest.approx(then["value"], abs=0.01)
    priors = {each["move"]: each["prior"] for each in then["moves"]}
    assert {each.move: each.prior for each in now.moves} == pytest.approx(priors, abs=0.01)
    assert max(priors.values()) > 1.5 * min(priors.values())
    result = ruleshift.match(GAME, "model:train,nodes=200", "random", games=40, threads=1)
    assert result.wins > 28 and result.losses < 3


def test_training_goes_on_from_its_checkpoint():
    then = stored("train/training.json")
    assert run("train").positions == then["positions"]
    more = run("train", games=1900)
    assert more.games == 1900 and more.positions > then["positions"]
    assert [point.model_dump() for point in more.curve[: len(then["curve"])]] == then["curve"]


def test_a_study_rebuilds_its_report_and_its_records_and_then_adds_games():
    then = Report.model_validate(stored("study/report.json")).games[0]
    records = {rung.records: moves_in(rung.records) for rung in then.rungs}
    for name in records:
        Path("study", name).unlink()
    now = run("study").games[0]
    assert counts(now.rungs) == counts(then.rungs) and now.rungs[0].games == 24
    assert (now.best_play.value, now.best_play.proven, now.models) == (0, True, then.models)
    assert [rung.games for rung in run("study", games=30).games[0].rungs] == [30, 30]
    for name, games in records.items():
        assert moves_in(name)[:24] == games and len(moves_in(name)) == 30


def moves_in(name):
    return [record.moves for record in ruleshift.read_games(Path("study", name))]


def test_a_study_opens_without_the_version_numbers_that_the_earliest_lacked():
    then, standing = stored("study/report.json"), stored("study/standing.json")
    for path in Path("study").glob("*/journal/*"):
        path.write_bytes(lines := path.read_bytes().partition(b"\n")[2])
        standing["marks"][path.parts[1]][path.stem]["journal_bytes"] = len(lines)
    del standing["format"]
    Path("study/standing.json").write_text(json.dumps(standing))
    assert counts(run("study").games[0].rungs) == counts(Report(**then).games[0].rungs)
    assert [rung.games for rung in run("study", games=26).games[0].rungs] == [26, 26]


def test_a_study_serves_as_a_baseline():
    then = Report.model_validate(stored("study/report.json")).games[0]
    wide = ruleshift.load(GAME, width=4)
    baseline, variant = ruleshift.study(wide, baseline="study", games=24, threads=1).games
    assert baseline.reused and counts(baseline.rungs) == counts(then.rungs)
    assert [model.games for model in variant.models] == [model.games for model in then.models]
    assert variant.best_play.value == 1


def test_a_stopped_tuning_goes_on_and_then_takes_more_games():
    models = {path: path.read_bytes() for path in Path("tune/models").iterdir()}
    assert stored("tune/standing.json")["done"] == 1
    result = run("tune")
    assert (result.best, result.confirmation.games) == ({"line": 3}, 20)
    assert run("tune", games=24).confirmation.games == 24
    assert {path: path.read_bytes() for path in models} == models
