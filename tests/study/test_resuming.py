"""A study's long stages go on from within themselves."""

import json
from pathlib import Path

import numpy as np
import pytest

import ruleshift
from ruleshift import solving
from ruleshift.balance import scratch
from ruleshift.balance.inquiries import best_play
from ruleshift.balance.scratch import Scratch
from ruleshift.solving import keeping

GAME = ruleshift.load("connect-four", width=6, height=5)
"""A draw, by Tromp's table."""
FILE = Path("proof.safetensors")


@pytest.fixture
def half_proved(monkeypatch):
    """Leaves FILE after two thirds of a proof's nodes, and returns those of the whole."""
    whole = solving.prove(GAME, nodes=10**7).nodes
    monkeypatch.setattr(keeping, "CHECKPOINT_SECONDS", 0)
    keeper, sketch = keeping.Keeper(FILE), solving.best.sketch_of(GAME)
    prover = solving.prover.Prover(sketch, GAME.start(), 10**7, keeper=keeper)
    with prover.within(whole * 2 // 3):
        solving.best.settle(prover, GAME.start())
    monkeypatch.setattr(keeping, "CHECKPOINT_SECONDS", np.inf)
    return whole


def test_a_proof_goes_on_from_its_file(half_proved):
    proof = solving.prove(GAME, nodes=10**7, keep_in=FILE)
    assert proof.value == 0
    # The nodes before the stop count too, so starting again would make it five thirds.
    assert proof.nodes != half_proved and proof.nodes < 1.3 * half_proved


def test_a_file_in_any_doubt_is_not_used(half_proved, monkeypatch):
    sound = FILE.read_bytes()
    for content in (sound[:-50], sound[:-50] + bytes([sound[-50] ^ 1]) + sound[-49:]):
        FILE.write_bytes(content)
        assert solving.prove(GAME, nodes=10**7, keep_in=FILE).nodes == half_proved
    FILE.write_bytes(sound.replace(b'"format":"1"', b'"format":"9"'))
    with pytest.raises(ruleshift.InputError, match="a newer ruleshift"):
        solving.prove(GAME, nodes=10**7, keep_in=FILE)
    FILE.write_bytes(sound)
    monkeypatch.setattr(keeping, "exact_version", lambda: "other code")
    assert solving.prove(GAME, nodes=10**7, keep_in=FILE).nodes == half_proved


def test_only_the_costliest_answers_are_kept(monkeypatch):
    monkeypatch.setattr(keeping, "MOST_ENTRIES", 3)
    works = np.array([0, 5, 9, 2, 9, 5, 0, 7])
    assert keeping._costliest(-77 << 8 | works << 1).tolist() == [2, 4, 7]


def test_deep_games_go_on_from_their_last_move(monkeypatch):
    monkeypatch.setattr(scratch, "SAVE_SECONDS", 0)
    monkeypatch.setattr(best_play, "try_proofs", lambda *_: None)
    openings, play_game, stages = [], best_play.play_game, []

    def noting(*arguments, opening, **options):
        openings.append(opening)
        return play_game(*arguments, opening=opening, **options)

    def stop_after_five_moves(progress):
        stages.append(progress.stage)
        if stages.count("Playing deeply") == 6:
            raise KeyboardInterrupt

    monkeypatch.setattr(best_play, "play_game", noting)
    options = {"player": "uct", "minutes": 5, "out": "run", "threads": 1, "baseline": "none"}
    for _ in range(2):
        stages.clear()
        with pytest.raises(KeyboardInterrupt):
            ruleshift.study(GAME, progress=stop_after_five_moves, **options)
    (path,) = Path("run").glob("*/scratch/deep.jsonl")
    moves = [json.loads(line)[-1] for line in path.read_text().splitlines()[1:]]
    assert openings[-1] == moves[:5] and len(moves) == 10


def test_scratch_drops_a_torn_line_and_the_rows_of_other_work(monkeypatch):
    monkeypatch.setattr(scratch, "SAVE_SECONDS", 0)
    path = Path("scratch.jsonl")
    first = Scratch(path, "this")
    first.add(1, [2]), first.add(3, [4])
    path.write_bytes(path.read_bytes()[:-1] + bytes(9))
    Scratch(path, "this").add(5, [6])
    assert Scratch(path, "this").earlier == [[1, [2]], [5, [6]]]
    assert Scratch(path, "that").recall("answer", lambda: 7) == 7
    assert Scratch(path, "that").recall("answer", lambda: 8) == 7
    path.write_bytes(path.read_bytes().replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(ruleshift.InputError, match="a newer ruleshift"):
        Scratch(path, "that")
