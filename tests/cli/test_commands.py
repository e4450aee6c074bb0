import json
import re
import tomllib
from pathlib import Path

import pytest

import ruleshift
from ruleshift.cli.options import read_changes
from ruleshift.rules import bundled_names
from ruleshift.rules.reader import BUNDLED

INI = "[slow:chess]\ndoubleStep = false\n\n[walls:chess]\nwallingRule = duck\n"


def test_perft(cli):
    assert cli("perft chess 3").out == "8902\n"
    assert cli("perft connect-four 2 --set width=5 --json").json["nodes"] == 25
    for moves in ("e2e4 e7e5", "'1. e4 e5'", "e2e4,e7e5", "e4 --moves e5"):
        assert cli(f"perft chess 1 --moves {moves}").out == "29\n"
    assert cli("perft chess 1 --position '4k3/8/8/8/8/8/8/4K2R w K - 0 1'").out == "15\n"


def test_set_reads_toml_values_and_bare_text():
    given = ["a=1", "a = 2.5", "b=True", "c=8/8 w", 'd="7"', "e.f=[1]", "e.g.h=x=y", "i=2020-01-01"]
    assert read_changes(given) == {
        "a": 2.5, "b": True, "c": "8/8 w", "d": "7", "e": {"f": [1], "g": {"h": "x=y"}},
        "i": "2020-01-01",
    }  # fmt: skip


def test_rules_lists_every_bundled_game(cli):
    games = {game["name"]: game for game in cli("rules --json").json["games"]}
    assert sorted(games) == bundled_names()
    assert games["torpedo"]["parent"] == "chess"
    assert {line.split(" ")[0] for line in cli("rules").out.splitlines()} >= set(games)


def test_rules_shows_a_variant_beside_its_parent(cli):
    Path("narrow.toml").write_text('parent = "connect-four"\nwidth = 5')
    (difference,) = cli("rules narrow.toml --json").json["differences"]
    assert ("7" in difference["parent"], "5" in difference["variant"]) == (True, True)
    text = cli("rules narrow.toml").out
    assert text.startswith("narrow, a variant of connect-four\n")
    assert f"was:  {difference['parent']}\n" in text
    assert "5 legal moves at the start." in text


def test_rules_lists_the_sections_of_an_ini_file(cli):
    Path("v.ini").write_text(INI)
    slow, walls = cli("rules v.ini --json").json["sections"]
    assert (slow["loads"], walls["loads"], "wallingRule" in walls["reason"]) == (True, False, True)
    assert "1 of 2 sections load" in cli("rules v.ini").out


def test_rules_checks_a_game_written_in_python(cli):
    assert "random" in cli("rules mancala --json").json["check"]


@pytest.mark.parametrize("rules", [*bundled_names(), "v.ini:slow", "child.toml", "mine.py"])
def test_the_printed_toml_is_the_same_game(rules, tmp_path):
    Path("v.ini").write_text(INI)
    Path("base.toml").write_text('parent = "torpedo"\nswap = true')
    Path("child.toml").write_text('parent = "base.toml"\nmisere = true')
    Path("mine.py").write_text((BUNDLED / "mancala.py").read_text() + "\n# My own copy.\n")
    copy = tmp_path / "elsewhere" / "copy.toml"
    copy.parent.mkdir()
    copy.write_text(ruleshift.rules_toml(rules), "utf-8")
    game = ruleshift.load(rules)
    assert ruleshift.load(copy).rules.digest == game.rules.digest
    copy.write_text(re.sub(r"(?m)^# ", "", copy.read_text("utf-8")), "utf-8")
    assert ruleshift.load(copy).describe() == game.describe()


def test_toml_for_a_folder_moves_with_its_python_parent():
    Path("project/run").mkdir(parents=True)
    Path("project/mine.py").write_text((BUNDLED / "mancala.py").read_text() + "\n# My own copy.\n")
    game = ruleshift.load("project/mine.py", swap=True)
    Path("project/run/best.toml").write_text(ruleshift.rules_toml(game, folder="project/run"))
    Path("project").rename("moved")
    assert ruleshift.load("moved/run/best.toml").rules.digest == game.rules.digest


def test_the_printed_toml_holds_what_set_changed(cli):
    printed = tomllib.loads(cli("rules connect-four --set width=5 --toml").out)
    assert printed == {"parent": "connect-four", "width": 5, "height": 6, "line": 4}


def test_match_saves_the_games_that_it_counts(cli):
    outcome = cli("match tic-tac-toe random random --games 30 --save g.jsonl.gz --json")
    results = [record.result for record in ruleshift.read_games("g.jsonl.gz")]
    assert (len(results), results.count(0)) == (30, outcome.json["draws"])
    capped = cli("match chess random random --games 30 --max-moves 3").out
    assert "0 wins, 0 draws, 0 losses, 30 unfinished" in capped
    assert "Elo" not in capped


def test_match_reports_a_sequential_test(cli):
    assert "Elo: accepts -10 " in cli("match tic-tac-toe random random --sprt -10,400").out


def test_train_then_match_and_analyse(cli):
    training = cli("train tic-tac-toe --games 100 --out run --json")
    assert training.json["games"] == 100
    assert Path(training.json["model"]).is_file()
    assert training.err
    assert "Model: " in cli("train tic-tac-toe --games 100 --out run").out
    assert "Elo +" in cli("match tic-tac-toe model:run random --games 20").out
    text = cli("analyse tic-tac-toe --player model:run --moves a1 a2 b1 b2").out
    assert "Best move: c1" in text
    assert "Value: +1.00" in text
    over = cli("analyse tic-tac-toe --moves a1 a2 b1 b2 c1").out
    assert over.endswith("the first player has won.\n")


def test_study_prints_its_report(cli):
    line = "study tic-tac-toe --set misere=true --nodes 2,8 --games 10 --out run"
    report = cli(f"{line} --json").json
    assert report == json.loads(Path("run/report.json").read_text("utf-8"))
    assert [rung["nodes"] for rung in report["games"][0]["rungs"]] == [2, 8]
    assert cli(line).out.endswith(f"Report: {Path('run/report.html')}\n")
