"""A seeded glimpse of what `python -m benchmarks.fuzz` does for minutes."""

import random

import pytest

import ruleshift
from benchmarks import fuzz


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", fuzz.HOMES)
def test_garbled_text_is_refused_or_can_be_used(name, tmp_path):
    target, dice = fuzz.target(name), random.Random(0)
    seeds = dice.choices(target.seeds, k=60)
    assert any(target.accepts(seed, tmp_path) for seed in seeds)
    for seed in seeds:
        target.accepts(target.mutate(seed, dice), tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("uct,\udcdenodes=1", "bytes that are not text"),
        ("runs/x/model.safetensors", "write model:PATH"),
    ],
    ids=["half a character", "a bare path"],
)
def test_an_odd_player_is_refused_with_its_reason(text, message):
    with pytest.raises(ruleshift.InputError, match=message):
        ruleshift.player(text, ruleshift.load("tic-tac-toe"))


def test_a_name_too_long_for_the_system_is_no_file():
    name = "x" * 5000
    with pytest.raises(ruleshift.RecordError, match="no such file"):
        ruleshift.read_games(f"{name}.pgn")
    with pytest.raises(ruleshift.ModelError, match="no model here"):
        ruleshift.player(f"model:{name}", ruleshift.load("tic-tac-toe"))
