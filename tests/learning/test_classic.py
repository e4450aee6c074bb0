"""The methods lms and q."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from toy_games import graph_game

import ruleshift
from ruleshift.cli import run
from ruleshift.kernel import entry
from ruleshift.nets import evaluator
from ruleshift.nets.file import FileCard, read_model_file, write_model_file
from ruleshift.nets.linear import new_linear, weight_count, worth

lms = functools.partial(ruleshift.train, method="lms")
q = functools.partial(ruleshift.train, method="q")


def square(side, line):
    return ruleshift.load("mnk", width=side, height=side, line=line)


def counts_by_hand(board, line, own):
    """board: 0, 1 or 2 in each cell."""
    counts = np.zeros((2, line + 1))
    for (y, x), _ in np.ndenumerate(board):
        for dx, dy in [(1, 0), (0, 1), (1, 1), (-1, 1)]:
            cells = [(y + i * dy, x + i * dx) for i in range(line)]
            if cells[-1][0] < board.shape[0] and 0 <= cells[-1][1] < board.shape[1]:
                marks = [board[cell] for cell in cells]
                counts[0, marks.count(own)] += 3 - own not in marks
                counts[1, marks.count(3 - own)] += own not in marks
    return np.array([1, *counts[:, 1:].ravel()])


@entry
def worth_of(linear, game, state, seat):
    return worth(linear, game, state, seat)


@entry
def logits_of(linear, game, state, moves, logits):
    evaluator.move_logits(linear, game, state, moves, len(moves), logits)


@pytest.mark.parametrize(
    ("rules", "width", "height", "line", "swap"),
    [
        ("mnk", 3, 3, 3, False),
        ("mnk", 2, 5, 2, False),
        ("mnk", 4, 3, 3, True),
        ("connect-four", 7, 6, 4, False),
    ],
)
def test_the_value_is_a_weighted_count_of_open_lines(rules, width, height, line, swap):
    game = ruleshift.load(rules, width=width, height=height, line=line, swap=swap)
    random = np.random.default_rng(0)
    linear = new_linear(game, random.normal(size=weight_count(game)))
    for _ in range(6):
        position, swapped = game.start(), False
        while position.result is None:
            move = "swap" if "swap" in position.moves() else random.choice(position.moves())
            mover, logit = position.mover, np.empty(1, np.float32)
            code = np.array([position.code(move)], np.int32)
            logits_of(linear, game.referee, position.state, code, logit)
            position, swapped = position.play(move), swapped or move == "swap"
            board = game.family.contents(position.state).reshape(height, width)
            for seat in (0, 1):
                counts = counts_by_hand(board, line, 1 + (seat ^ swapped))
                found = worth_of(linear, game.referee, position.state, seat)
                assert found == pytest.approx(counts @ linear.weights)
                assert seat != mover or 100 * logit[0] == pytest.approx(found)


def test_one_game_moves_the_weights_by_the_lms_rule():
    # In "O X ." the only move completes a line of two.
    game = ruleshift.load("mnk", width=3, height=1, line=2)
    game = ruleshift.load(game, start=game.start().play("b1").play("a1").fen())
    result = lms(game, games=1, step=0.01)
    x = np.array([1, 0, 1, 0, 0])
    assert result.wins == 1
    assert list(result.weights.values()) == pytest.approx(0.5 + 0.01 * (100 - 0.5 * x.sum()) * x)


def test_targets_are_the_value_at_the_next_turn_and_the_result_at_the_end():
    nodes = {"a": (0, "b"), "b": (1, "c"), "c": (0, "d"), "d": (1, "lost"), "lost": -1}
    weights = read_model_file(lms(graph_game(nodes), games=1, step=0.1).model).tensors["weights"]
    # The weights: bias, a to d, lost, two for the pie rule, result. The opponent moves in b and d.
    expected, features = np.full(9, 0.5), -np.eye(9)
    b, d, final = features[0] + features[2], features[0] + features[4], features[8]
    for x, target in [(b, d @ expected), (d, -100), (final, -100)]:
        expected = expected + 0.1 * (target - x @ expected) * x
    assert weights == pytest.approx(expected)


def test_lms_beats_the_talks_figures_over_twenty_seeds():
    runs = [lms("tic-tac-toe", games=1000, seed=seed, opponent="random") for seed in range(20)]
    assert np.mean([each.wins for each in runs]) >= 850
    assert np.mean([each.losses for each in runs]) <= 50


@pytest.mark.parametrize(("side", "line"), [(4, 4), (5, 4), (5, 5)])
@pytest.mark.parametrize("optimizer", ["lms", "adam"])
def test_lms_clearly_beats_random_play_on_larger_boards(side, line, optimizer):
    model = lms(square(side, line), games=2000, optimizer=optimizer).model
    result = ruleshift.match(square(side, line), f"model:{model}", "random", games=400)
    assert result.score.low > 0.6


@pytest.mark.parametrize(
    ("side", "line", "opponent"),
    [(2, 2, "self"), (9, 5, "self"), (9, 5, "random"), (26, 2, "self"), (26, 5, "random")],
)
def test_the_default_step_does_not_diverge(side, line, opponent):
    result = lms(square(side, line), games=20_000 // side**2, opponent=opponent)
    assert max(map(abs, result.weights.values())) < 1000 and not result.diverged


def test_the_talks_step_runs_to_the_end_and_is_said_to_diverge():
    with pytest.warns(UserWarning, match="diverged: --step 0.4"):
        result = lms("tic-tac-toe", games=1000, step=0.4)
    assert result.diverged and result.games == 1000


def test_lms_learns_from_a_games_own_features():
    game = ruleshift.load("hex", width=5)
    result = lms(game, games=4000, opponent="self")
    assert ruleshift.match(game, f"model:{result.model}", "random").score.low > 0.7


@pytest.mark.parametrize("method", ["lms", "q"])
def test_a_second_turn_is_valued_for_the_same_seat(method):
    nodes = {"start": (0, "again", "other"), "again": (0, "won"), "other": (1, "lost")}
    game = graph_game(nodes | {"won": 1, "lost": -1})
    model = ruleshift.train(game, method=method, games=100).model
    best = ruleshift.analyse(game, player=f"model:{model}")
    assert best.best == "again" and best.value > 0.9


@pytest.mark.parametrize("method", ["lms", "q"])
def test_a_game_that_never_ends_is_no_draw(method):
    result = ruleshift.train(graph_game({"a": (0, "b"), "b": (1, "a")}), method=method, games=5)
    assert (result.unfinished, result.draws) == (5, 0)


def worst_result(player, seat, position):
    """Over every reply, and every move that the player holds to be best."""
    if position.result is not None:
        return -position.result if seat else position.result
    codes = position.codes
    if position.mover == seat:
        thought = player.think(position, np.zeros(1, np.uint8))
        codes = [each.code for each in thought.candidates if each.value == thought.value]
    return min(worst_result(player, seat, position.play_code(code)) for code in codes)


def test_q_never_loses_tic_tac_toe_over_every_line():
    game, result = ruleshift.load("tic-tac-toe"), q("tic-tac-toe", games=200_000)
    player = ruleshift.player(f"model:{result.model}", game)
    assert [worst_result(player, seat, game.start()) for seat in (0, 1)] == [0, 0]
    assert result.table_positions <= 4520  # The published count of unfinished positions.


def test_an_untrained_table_does_lose():
    game = ruleshift.load("tic-tac-toe")
    player = ruleshift.player(f"model:{q(game, games=1).model}", game)
    assert worst_result(player, 1, game.start().play("b2").play("a1").play("c1")) == -1


def test_a_table_past_its_size_is_refused_and_can_go_on_with_a_larger_one():
    with pytest.raises(ruleshift.InputError, match=r"passed 5,000 values.*--max-table"):
        q("connect-four", games=1000, max_table=5000, out="run")
    assert not list(Path("run").glob("[!.]*"))
    q("connect-four", games=5, out="run")
    with pytest.raises(ruleshift.InputError):
        q("connect-four", games=1000, max_table=5000, out="run")
    assert q("connect-four", games=5, out="run").games == 5
    assert q("connect-four", games=1000, out="run").results == q("connect-four", games=1000).results


@pytest.mark.parametrize(
    "options",
    [
        {"method": "lms"},
        {"method": "lms", "optimizer": "adam", "opponent": "self"},
        {"method": "q"},
    ],
)
def test_a_run_goes_on_as_if_it_had_not_been_stopped(options):
    def interrupt(progress):
        if progress.stage.startswith("learning") and progress.fraction > 0.6:
            raise KeyboardInterrupt

    train = functools.partial(ruleshift.train, "tic-tac-toe", **options)
    train(games=333, out="parts")
    with pytest.raises(KeyboardInterrupt):
        train(games=1500, out="parts", progress=interrupt)
    parts, whole = train(games=1500, out="parts"), train(games=1500, out="whole")
    assert (parts.results, parts.positions) == (whole.results, whole.positions)
    assert train(games=10, out="parts") == parts
    assert train(games=1500, seed=1).results != whole.results
    for name in {"weights", "values"} & set(read_model_file("parts").tensors):
        assert np.array_equal(*(read_model_file(run).tensors[name] for run in ("parts", "whole")))


def test_minutes_are_a_total_for_the_folder():
    first = lms("tic-tac-toe", minutes=0.005, out="run")
    assert first.seconds >= 0.3 and first.games > 0
    assert lms("tic-tac-toe", minutes=0.005, out="run") == first


@pytest.mark.parametrize("method", ["lms", "q"])
@pytest.mark.parametrize("search", ["tree", "alphabeta"])
def test_the_searches_use_the_model(method, search):
    game = ruleshift.load("connect-four", width=4, height=4, line=3)
    model = ruleshift.train(game, method=method, games=100_000).model
    text = f"model:{model},nodes=8,search={search}"
    # The first player wins this board, which eight nodes alone cannot see.
    assert max(each.value or 0 for each in ruleshift.analyse(game, player=text).moves) > 0.3
    assert ruleshift.match(game, text, "random").score.low > 0.75


def test_line_counts_fit_other_boards_and_a_table_does_not():
    linear, table = (train("tic-tac-toe", games=500).model for train in (lms, q))
    assert ruleshift.match(square(5, 3), f"model:{linear}", "random").score.low > 0.6
    for model, game in [(linear, square(5, 4)), (table, square(5, 3))]:
        with pytest.raises(ruleshift.ModelError, match="Train one for these rules"):
            ruleshift.player(f"model:{model}", game)


@pytest.mark.parametrize(
    ("method", "name", "change"),
    [
        ("lms", "weights", lambda weights: weights[1:]),
        ("q", "rows", lambda rows: rows + 10**6),
        ("q", "keys", lambda keys: keys[1:]),
    ],
)
def test_a_damaged_model_is_refused(method, name, change):
    file = read_model_file(ruleshift.train("tic-tac-toe", method=method, games=9).model)
    card = FileCard.model_validate_json(file.card_text, extra="allow")
    write_model_file(Path("bad"), card, file.tensors | {name: change(file.tensors[name])})
    with pytest.raises(ruleshift.ModelError, match="damaged"):
        ruleshift.player("model:bad", ruleshift.load("tic-tac-toe"))


def test_the_command_prints_the_weights_and_plots_the_results(capsys):
    command = ["train", "tic-tac-toe", "--method", "lms", "--games", "1001", "--opponent", "Random"]
    assert run([*command, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["wins"] + result["draws"] + result["losses"] == result["games"] == 1001
    assert result["self_play"]["nodes"] > result["positions"] > 5000
    words = {each.text for each in ElementTree.parse(result["plot"]).iter()}
    assert {"wins", "losses", "draws", "Win/draw ratio"} < words
    assert run(command) == 0
    assert f"{result['weights']['lines with 3 of theirs']:+.2f}" in capsys.readouterr().out


def test_training_and_playing_do_not_import_pytorch():
    code = (
        "import ruleshift, sys; model = ruleshift.train('mnk', method='lms', games=5).model; "
        "ruleshift.match('mnk', f'model:{model}', 'random', games=2); "
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
