from pathlib import Path

import pytest

import ruleshift
from ruleshift.rules import read_rules


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def test_a_parent_is_found_beside_its_child():
    write("games/narrow.toml", 'parent = "connect-four"\nwidth = 5')
    game = ruleshift.load(write("games/short.toml", 'parent = "narrow.toml"\nheight = 4'))
    assert (game.name, game.rules.parent.name) == ("short", "narrow")
    assert game.start().moves() == list("12345")
    assert game.rules.digest == ruleshift.load("connect-four", width=5, height=4).rules.digest


def test_a_file_saved_on_windows_is_the_same_game():
    text = '\r\nname = "Café"\r\n  parent = " Connect-Four "\r\n\r\nwidth = 6 \r\n'
    game = ruleshift.load(write("Café.TOML", text, "utf-8-sig"))
    assert (game.name, len(game.start().moves())) == ("Café", 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'parent = "connect-four"\nwidht = 6',
            r"v.toml: unknown key 'widht'. Did you mean 'width'",
        ),
        ('parent = "conect-four"', r"v.toml: parent 'conect-four' .* Did you mean 'connect-four'"),
        ('parent = "v.toml"', r"v.toml: 'parent' makes a loop"),
        ('Parent = "chess"', r"v.toml: 'parent' is missing. 'Parent' is not a key"),
        ('parent = "connect-four"\nwidth = "six"', r"v.toml: 'width' cannot be 'six'"),
        ('parent = "connect-four"\nswap = True', r"v.toml: not valid TOML.*line 2"),
        ('parent = "connect-four"\nstart = "x"', r"v.toml: 'start'"),
        ("width = " + "9" * 5000, r"v.toml: not valid TOML"),
        (f'parent = "{"x" * 5000}.toml"', r"there is no file"),
        ("parent = 3", r"v.toml: 'parent' must be text"),
        ("a = " + "[" * 5000 + "]" * 5000, r"v.toml: values may nest at most"),
        ("a." * 400_000 + "a = 1", r"v.toml: values may nest at most"),
        ("[" + "'a' . " * 100_000 + "a]", r"v.toml: values may nest at most"),
        ("b = { c = 1, " + '"\\"".' * 100_000 + "a = 1 }", r"v.toml: values may nest at most"),
        ('parent = "a\\u0000.ini:b"', r"there is no such file"),
        ("#" * 1_000_001, r"v.toml: a rules file may hold at most"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_name_the_file_the_key_and_the_fix(text, message):
    with pytest.raises(ruleshift.RulesError, match=message) as raised:
        ruleshift.load(write("v.toml", text))
    assert "\n" not in str(raised.value)


def test_dots_in_text_and_comments_are_not_keys():
    text = f'# {"a." * 99}\nparent = "tic-tac-toe"\nname = "{"a." * 99}"'
    assert ruleshift.load(write("v.toml", text)).name == "a." * 99


def test_a_whole_number_is_the_same_rule_with_a_decimal_point():
    go = read_rules("go")
    seven, again, other = (go.changed({"komi": komi}).digest for komi in (7, 7.0, 7.5))
    assert seven == again != other == go.digest


def test_an_inherited_mistake_is_blamed_on_the_parent():
    write("base.toml", 'parent = "connect-four"\nlines = 3')
    with pytest.raises(ruleshift.RulesError, match=r"base.toml: unknown key 'lines'"):
        ruleshift.load(write("child.toml", 'parent = "base.toml"\nwidth = 5'))


def test_endless_ancestry_is_refused():
    for depth in range(40):
        write(f"{depth}.toml", f'parent = "{depth + 1}.toml"')
    with pytest.raises(ruleshift.RulesError, match="at most 32 files deep"):
        ruleshift.load("0.toml")


def test_side_lines_leave_each_other_alone():
    position = ruleshift.load("chess").start()
    for move in ["g1f3", "g8f6", "f3g1", "f6g8", "g1f3", "g8f6"]:
        position = position.play(move)
    repeating = position.play("f3g1")
    position.play("b1c3").play("b8c6").play("c3b1")
    assert repeating.play("f6g8").result == 0
    assert repeating.play("b8c6").result is None
