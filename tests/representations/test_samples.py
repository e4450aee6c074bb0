import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ruleshift
from ruleshift.api.samples import read_samples
from ruleshift.representations.facts import facts_of
from ruleshift.representations.samples import TEST, TRAINING, VALIDATION


def test_rows_and_facts_are_those_of_the_records(records):
    path = records("connect-four")
    samples = read_samples(path)
    positions = [
        (position, record.result)
        for record in ruleshift.read_games(path)
        for position in list(record.positions())[:-1]
    ]
    states = samples.states(np.arange(len(positions)))
    assert np.array_equal(states, [position.state for position, _ in positions])
    signs = [1 - 2 * position.mover for position, _ in positions]
    winners = [1 + sign * result for sign, (_, result) in zip(signs, positions)]
    wins = [
        any(position.play(move).result == sign for move in position.moves())
        for sign, (position, _) in zip(signs, positions)
    ]
    assert samples.target("winner").answers.tolist() == winners
    assert samples.target("win-in-one").answers.tolist() == wins
    assert 0 < sum(wins) < len(wins)


@pytest.mark.parametrize(
    ("fen", "material", "check", "win"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 2, 0, 1),
        ("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1", 2, 0, 1),
        ("4k3/8/8/8/8/8/4r3/4K3 w - - 0 1", 0, 1, 0),
        ("1n2k3/p7/8/8/8/8/P7/2B1K3 w - - 0 1", 1, 0, 0),
        ("4k3/p7/8/8/8/8/PP6/4K3 b - - 0 1", 0, 0, 0),
        ("7k/8/6P1/5K2/8/8/8/8 w - - 0 1", 2, 0, 0),
    ],
)
def test_chess_facts_are_for_the_mover(fen, material, check, win):
    game = ruleshift.load("chess")
    facts = facts_of(game, game.position(fen).state[None])
    assert [facts[name][0] for name in facts] == [material, check, win]


def test_a_game_and_its_copies_stay_in_one_part(records):
    once, twice = (read_samples([records("connect-four")] * copies) for copies in (1, 2))
    assert np.array_equal(twice.part_of, np.tile(once.part_of, 2))
    games = [set(once.groups(rows)) for rows in once.parts]
    assert sum(map(len, games)) == len(set.union(*games)) == 150
    assert len(games[TRAINING]) > len(games[TEST]) > len(games[VALIDATION])


def test_games_of_other_rules_and_broken_ones_are_counted(records):
    Path("odd.jsonl").write_text("{not a game\n")
    samples = read_samples([records("connect-four"), records("tic-tac-toe"), "odd.jsonl"])
    assert samples.census.left_out == 151
    assert "tic-tac-toe, not connect-four" in samples.census.first_fault


def test_images_as_people_save_them(pictures):
    folder = Path(shutil.copytree(pictures, "photos"))
    (folder / "z").mkdir()
    tall = np.zeros((40, 20), np.uint8)
    tall[:20] = 255
    sideways = Image.Exif()
    sideways[0x0112] = 3  # It is to be shown after a half turn.
    Image.fromarray(tall).save(folder / "z" / "1 turned.JPG", "JPEG", exif=sideways)
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save(folder / "z" / "2 clear.png")
    Image.fromarray(np.full((16, 16), 0x4000, np.uint16)).save(folder / "z" / "3 deep.png")
    Image.new("RGB", (16, 16), "red").convert("P").save(folder / "z" / "4 red.gif")
    for name in ("5 broken.png", "._1 turned.JPG", "notes.txt"):
        (folder / "z" / name).write_text("no image")
    samples = read_samples(folder)
    assert (samples.census.left_out, len(samples.part_of), samples.shape) == (1, 304, (16, 16))
    turned, clear, deep, red = (samples.pictures(np.arange(300, 304)) + 0.5).numpy()
    assert turned[:, 0].max() < 0.1 and turned[:, -1].min() > 0.9
    assert np.allclose(clear, 1) and np.allclose(deep, 0.25, atol=0.01)
    assert red[:, 0, 0].tolist() == [1, 0, 0]


def test_a_test_folder_is_the_test_part(pictures):
    shutil.copytree(pictures, "set/train")
    shutil.copytree(pictures / "down", "set/Test/down")
    samples = read_samples("set")
    assert samples.census.test == 150 and samples.census.validation > 0
    target = samples.target("class")
    assert target.classes == ["across", "down"]
    assert set(target.answers[samples.parts[TEST]]) == {1}
