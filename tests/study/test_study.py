"""Whole studies of tiny games."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ruleshift
from ruleshift.balance import playing
from ruleshift.balance.findings import Report
from ruleshift.balance.wording import percent

FIXED = {"nodes": [30, 8], "games": 40, "seed": 3}


def variant():
    return ruleshift.load("tic-tac-toe", name="wide", width=4)


def games_in(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.glob("*/games-*")}


def interrupt_at(stage, call):
    """A reporter that presses Ctrl-C when a stage reports for the `call`th time."""
    calls = []

    def report(progress):
        calls.append(progress.stage)
        if calls.count(stage) == call:
            raise KeyboardInterrupt

    return report


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return ruleshift.study(variant(), out=tmp_path_factory.mktemp("study"), threads=1, **FIXED)


@pytest.fixture
def copy(finished, tmp_path):
    return Path(shutil.copytree(finished.page.parent, tmp_path / "copy"))


def test_the_report_counts_the_games_on_record(finished):
    folder = finished.page.parent
    stored = json.loads((folder / "report.json").read_text())
    assert stored == finished.model_dump(mode="json")
    assert str(folder) not in json.dumps(stored) + finished.page.read_text("utf-8")
    assert [(game["name"], game["parent"]) for game in stored["games"]] == [
        ("tic-tac-toe", "mnk"),
        ("wide", "tic-tac-toe"),
    ]
    for game, found in zip((ruleshift.load("tic-tac-toe"), variant()), finished.games):
        assert [rung.nodes for rung in found.rungs] == [8, 30]
        for rung in found.rungs:
            records = list(ruleshift.read_games(folder / rung.records, game))
            results = [replayed(record).result for record in records]
            assert [rung.first_wins, rung.draws, rung.second_wins, rung.games] == [
                *map(results.count, (1, 0, -1)),
                40,
            ]
            assert rung.distinct == len({tuple(record.moves) for record in records}) > 1
            assert rung.length.value == pytest.approx(sum(len(r.moves) for r in records) / 40)


def replayed(record):
    position = record.game.start()
    for move in record.moves:
        position = position.play(move)
    return position


def test_a_wider_board_turns_the_draw_into_a_win(copy):
    """Three in a row is a draw on 3x3, and a win for the first player on 4x3."""
    report = ruleshift.study(variant(), out=copy, seed=3, nodes=2000, games=60)
    assert {each.measure: each.verdict for each in report.comparisons} == {
        "first_player_score": "higher",
        "draw_rate": "lower",
        "length": "lower",
    }
    assert report.game("tic-tac-toe").draw_rate.value > 0.9
    assert report.game("wide").first_player_score.value > 0.9


def test_each_game_has_three_models_that_share_its_games(finished):
    models = [model for game in finished.games for model in game.models]
    assert len({model.digest for model in models}) == len({model.seed for model in models}) == 6
    for game in finished.games:
        assert [own.games for own in game.rungs[0].by_model] == [14, 13, 13]
        assert [round(each.share, 2) for each in game.strength.checkpoints] == [0.12, 0.5]
        assert game.strength.doubling.games and game.second_setting.games == 14
        assert len(game.diversity.checkpoints) == 2 and game.diversity.search
    within = finished.games[0].diversity.divergence_within
    assert within.nats.low > 0 and within.foreign.value == 0


def test_a_small_game_is_solved_and_the_summary_leads_with_that(finished):
    assert [(g.best_play.value, g.best_play.proven) for g in finished.games] == [
        (0, True),
        (1, True),
    ]
    assert finished.summary[0].startswith(
        "It is proved that with best play wide is a win for the first"
    )
    assert len(finished.summary) == 6
    assert [flaw.kind for flaw in finished.game("wide").flaws][:1] == ["short_win"]


def test_the_headline_is_the_deepest_rung_with_400_games_of_each(copy):
    assert ruleshift.study(variant(), out=copy, **{**FIXED, "games": 400}).headline_nodes == 30
    assert ruleshift.study(variant(), out=copy, **{**FIXED, "games": 399}).headline_nodes == 8


def test_set_openings_are_played_where_they_are_legal(copy):
    report = ruleshift.study(variant(), out=copy, opening=["1. B2, a1", "d1", "a1"], **FIXED)
    square, wide = report.games
    assert [each.reason for each in square.set_openings] == [
        None,
        "It is not legal in tic-tac-toe.",
        None,
    ]
    records = list(ruleshift.read_games(copy / wide.set_openings[0].results.records))
    assert [record.moves[:2] for record in records] == [["b2", "a1"]] * 20
    assert list(report.comparisons[0].set_openings) == ["B2 a1", "a1"]
    gap = wide.diversity.first_move_gap
    assert (gap.one.after, gap.other.after) == (["d1"], ["a1"])
    liking = {each.move: percent(each.probability) for each in wide.first_moves}
    assert f"d1 and a1,{liking['d1']} and {liking['a1']}," in (
        copy / "tables" / "two-first-moves.csv"
    ).read_text("utf-8")


def test_two_spellings_of_one_opening_are_played_once(copy):
    report = ruleshift.study(variant(), out=copy, opening=["b2", "B2"], **FIXED)
    for game in report.games:
        one, other = (each.results for each in game.set_openings)
        assert one == other
        rounds = [record.tags["Round"] for record in ruleshift.read_games(copy / one.records)]
        assert rounds == [str(number) for number in range(1, 21)]


def test_players_with_favourite_lines_are_made_to_vary():
    report = ruleshift.study("connect-four", nodes=[100], games=60)
    assert report.games[0].rungs[0].distinct > 45
    assert any("share an ancestor" in caveat for caveat in report.caveats)


def test_threads_and_interruptions_change_no_game(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(playing, "SAVE_SECONDS", 0)
    options = {"out": tmp_path / "again", "threads": 3, **FIXED}
    for stage, call in (("Learning wide", 2), ("Varying the openings", 1), ("Playing", 55)):
        with pytest.raises(KeyboardInterrupt):
            ruleshift.study(variant(), progress=interrupt_at(stage, call), **options)
    steps = []
    report = ruleshift.study(variant(), progress=steps.append, **options)
    stored = sum(path.read_text().count("]\n") for path in options["out"].rglob("journal/*"))
    assert sum(step.stage == "Playing" for step in steps) == stored - 55
    assert games_in(report.page.parent) == games_in(finished.page.parent)
    assert report.comparisons[0].ladder == finished.comparisons[0].ladder
    for field in ("rungs", "strength", "diversity", "best_play", "exhibits", "choices"):
        assert getattr(report.games[1], field) == getattr(finished.games[1], field)


def test_a_finished_study_only_rebuilds_its_report(finished, copy):
    (copy / "report.html").unlink()
    steps = []
    report = ruleshift.study(variant(), out=copy, progress=steps.append, **FIXED)
    assert [step.fraction for step in steps] == [None]
    assert report.model_dump() == finished.model_dump()
    assert report.page.read_bytes() == finished.page.read_bytes()


def test_more_games_come_after_the_earlier_ones_without_pytorch(finished, copy):
    script = (
        "import sys, ruleshift; game = ruleshift.load('tic-tac-toe', name='wide', width=4);"
        "ruleshift.study(game, out='copy', seed=3, games=50); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    for name, earlier in games_in(finished.page.parent).items():
        assert games_in(copy)[name].startswith(earlier)
    report = Report.model_validate_json((copy / "report.json").read_text("utf-8"))
    assert {rung.games for game in report.games for rung in game.rungs} == {50}


def test_games_are_never_pooled_with_those_of_another_model(finished, copy):
    model = copy / finished.games[0].learning.model
    other = ruleshift.train("tic-tac-toe", games=20, out="other")
    shutil.copy(other.model, model)
    with pytest.raises(ruleshift.ModelError, match="not the model that played"):
        ruleshift.study(variant(), out=copy, **{**FIXED, "games": 41})
    assert games_in(copy) == games_in(finished.page.parent)


@pytest.mark.parametrize(
    "change",
    [{"seed": 4}, {"max_moves": 5}, {"baseline": "none"}, {"player": "uct"}, {"protocol": "paper"}],
)
def test_another_study_cannot_take_over_the_folder(copy, change):
    with pytest.raises(ruleshift.InputError, match="differs in its"):
        ruleshift.study(variant(), out=copy, **{**FIXED, **change})


def test_the_move_cap_leaves_games_unfinished_and_never_drawn():
    report = ruleshift.study(variant(), nodes=[5], games=100, max_moves=3)
    assert report.page.parent.parent == Path("runs")
    for game in report.games:
        assert [(rung.unfinished, rung.draws) for rung in game.rungs] == [(100, 0)]
    assert {each.verdict for each in report.comparisons} == {"unsure"}
    assert all(each.needs_higher_cap for each in report.comparisons)


def test_a_budget_gives_three_think_times_and_a_larger_one_adds_models_and_games():
    steps = []
    first = ruleshift.study("tic-tac-toe", minutes=0.05, out="timed", progress=steps.append)
    assert steps[0].stage.startswith("Plan: learn tic-tac-toe, 3 times over")
    assert not first.comparisons and len(first.games[0].rungs) == 3
    assert all(rung.games for rung in first.games[0].rungs)
    assert ruleshift.study("tic-tac-toe", minutes=0.05, out="timed") == first
    earlier = games_in(Path("timed"))
    second = ruleshift.study("tic-tac-toe", minutes=first.seconds / 60 + 0.07, out="timed")
    assert second.games[0].models[:3] == first.games[0].models != second.games[0].models
    assert games_in(Path("timed")).keys() == earlier.keys()
    assert games_in(Path("timed")) != earlier
    assert all(games_in(Path("timed"))[name].startswith(text) for name, text in earlier.items())


@pytest.mark.parametrize("options", [{}, {"nodes": [10_000_000]}])
def test_too_few_minutes_are_refused_with_a_number_that_will_do(options):
    with pytest.raises(ruleshift.InputError, match="too few") as refusal:
        ruleshift.study("gomoku", minutes=0.01, **options)
    assert not Path("runs").exists()
    needed = float(re.search(r"needs --minutes ([\d.]+)", str(refusal.value))[1])
    with pytest.raises(KeyboardInterrupt):
        ruleshift.study(
            "gomoku", minutes=needed, progress=interrupt_at("Getting ready", 1), **options
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": []}, "1 to 12 think times"),
        ({"nodes": [0]}, "whole numbers"),
        ({"nodes": "10,20"}, "whole numbers"),
        ({"games": 10**6}, "at most 100,000"),
        ({"minutes": -1}, "above 0"),
        ({"opening": "b2 b2"}, "--opening 'b2 b2'.*not a legal move"),
        ({"opening": [" "]}, "one or more moves"),
        ({"player": "utc"}, "Did you mean 'uct'"),
        ({"player": "random", "nodes": 5}, "unknown option 'nodes'"),
        ({"player": "uct", "protocol": "paper"}, "cannot take --player"),
        ({"protocol": "papers"}, "ruleshift or paper"),
        ({"baseline": "conect-four"}, "Did you mean 'connect-four'"),
    ],
)
def test_bad_options_are_named_before_any_work(options, message):
    with pytest.raises(ruleshift.InputError, match=message):
        ruleshift.study("tic-tac-toe", **options)
    assert not Path("runs").exists()


def test_an_earlier_study_lends_its_models_and_games(finished, copy):
    steps, tall = [], ruleshift.load("tic-tac-toe", name="tall", height=4)
    report = ruleshift.study(tall, baseline=copy, games=40, out="next", progress=steps.append)
    baseline, new = report.games
    assert (baseline.reused, new.reused, new.baseline) == (True, False, "tic-tac-toe")
    assert (baseline.models, baseline.rungs) == (finished.games[0].models, finished.games[0].rungs)
    assert [model.games for model in new.models] == [model.games for model in baseline.models]
    work = [step for step in steps if step.stage.startswith(("Learning", "Playing", "Solving"))]
    assert work and all("tall" in step.stage + step.detail for step in work)
    assert games_in(copy) == games_in(finished.page.parent)


def test_an_earlier_study_is_not_mixed_with_other_settings(copy):
    for options in ({"player": "uct"}, {"protocol": "paper"}, {"max_moves": 5}):
        with pytest.raises(ruleshift.InputError, match="that study was made with"):
            ruleshift.study(variant(), baseline=copy, **options)
    with pytest.raises(ruleshift.InputError, match="too few to train tall"):
        ruleshift.study(
            ruleshift.load(variant(), name="tall", height=4), baseline=copy, minutes=0.001
        )
    assert not Path("runs").exists()
