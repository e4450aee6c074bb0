import json
import shlex
from pathlib import Path

import pytest

import ruleshift
from ruleshift.cli import run

# On 3x3, two in a row is a forced win, and three a draw.
LINES = {"vary": {"line": [3, 2]}, "games": 100, "threads": 1}


def test_the_drawn_game_is_fairest_and_the_folder_holds_it():
    result = ruleshift.tune("tic-tac-toe", **LINES, out="run")
    assert (result.best, result.ties, result.confirmed) == ({"line": 3}, [], True)
    won, drawn = result.settings
    assert (won.first_player_score.value, won.fairness) == (1, "unfair")
    assert drawn.draw_rate.value > 0.9
    assert result.confirmation.games == len(list(ruleshift.read_games("run/confirmation.jsonl")))
    assert ruleshift.load("run/best.toml").rules.settings["line"] == 3
    assert json.loads(Path("run/tune.json").read_text())["best"] == {"line": 3}
    assert ruleshift.tune("tic-tac-toe", **LINES, out="run").settings == result.settings
    more = ruleshift.tune("tic-tac-toe", **LINES | {"games": 110}, out="run")
    assert more.confirmation.games == 110
    with pytest.raises(ruleshift.InputError, match="differs in its target"):
        ruleshift.tune("tic-tac-toe", **LINES, target="shortest", out="run")


def test_fresh_games_that_repeat_each_other_are_warned_of():
    """Each of the few ways to get two in a row on 2x2 comes up again and again."""
    tiny = {"width": 2, "height": 2, "line": 2}
    result = ruleshift.tune("mnk", changes=tiny, vary={"swap": [False, True]}, games=100, threads=1)
    assert f"only {result.confirmation.distinct} different game" in result.summary[-1]


def test_an_interrupted_search_goes_on_to_the_same_result():
    def interrupt(progress):
        if progress.stage == "Playing" and progress.fraction > 0.3:
            raise KeyboardInterrupt

    options = LINES | {"games": 20, "target": "Fewest draws"}
    with pytest.raises(KeyboardInterrupt):
        ruleshift.tune("tic-tac-toe", **options, out="cut", progress=interrupt)
    cut, whole = (ruleshift.tune("tic-tac-toe", **options, out=out) for out in ("cut", "whole"))
    assert cut.best == {"line": 2}
    assert (cut.confirmation, cut.summary) == (whole.confirmation, whole.summary)


def test_several_rules_of_which_none_is_fair(capsys):
    for name, width in (("narrow", 3), ("wide", 4)):
        Path(f"{name}.toml").write_text(f'parent = "tic-tac-toe"\nwidth = {width}\nline = 2')
    command = shlex.split("tune narrow.toml wide.toml --games 30 --threads 1")
    assert run(command) == 0
    out = capsys.readouterr().out
    assert "None of these settings is fair" in out
    assert "It ties with" in out
    assert run([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"]["rules"] in ("narrow", "wide")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "needs RULES"),
        ("go-9x9", "two or more different settings"),
        ("go-9x9 --vary komi=7,7.0", "two or more different settings"),
        ("go-9x9 --vary komi", "KEY=A,B"),
        ("go-9x9 --vary komy=1,2", "Did you mean 'komi'"),
        ("go-9x9 --vary komi=1,lots", "'komi' cannot be 'lots'"),
        ("go-9x9 --vary komi=1,nan", "'komi' cannot be nan"),
        ("go-9x9 --vary komi=9..1", "from low to high"),
        ("go-9x9 --vary komi=1..999", "1 to 200 values"),
        ("go-9x9 --vary komi=1..99 --vary width=5..9", "at most 200 settings"),
        ("mnk --vary width=3,4 --vary height=3,4 --vary line=2,3", "one or two keys"),
        ("go-9x9 --vary komi=1,2 --target fiar", "Did you mean 'fair'"),
        ("go-9x9 --vary komi=1,2 --nodes 0", "--nodes must be"),
        ("go-9x9 --vary komi=1,2 --minutes 0.01", "Give at least"),
        ("go-9x9 --vary komi=1,2 --minutes 0.01 --out .", "Give at least"),
        # A line of 4 fits every setting, though not the board that they start from.
        ("tic-tac-toe --set line=4 --vary width=4,5 --minutes 0.01", "Give at least"),
        ("tic-tac-toe --set line=4 --vary width=3,4", "does not fit on a 3x3 board"),
    ],
)
def test_bad_input_gets_one_line_and_no_folder(line, message, capsys):
    assert run(["tune", *shlex.split(line)]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert not Path("runs").exists()
