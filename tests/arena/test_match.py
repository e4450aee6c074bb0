import functools
import itertools

import pytest

import ruleshift
from ruleshift.arena import choice
from ruleshift.arena.games import play_games
from ruleshift.arena.together import growing_sizes
from ruleshift.runs.models import kept_model


class Perfect(ruleshift.Player):
    """Solves tic-tac-toe by itself, and gives no values."""

    def pick(self, position, variety, stop):
        sign = -1 if position.mover else 1
        return max(position.codes, key=lambda c: sign * solve(position.play_code(c).fen()))


class FirstMove(ruleshift.Player):
    def pick(self, position, variety, stop):
        return position.codes[0]


tic_tac_toe = functools.cache(lambda: ruleshift.load("tic-tac-toe"))


@functools.cache
def solve(fen):
    position = tic_tac_toe().position(fen)
    values = [solve(position.play_code(code).fen()) for code in position.codes]
    return (min if position.mover else max)(values, default=position.result)


def saved(rules, *players, **options):
    result = ruleshift.match(rules, *players, save="games.jsonl", **options)
    return result, [record.moves for record in ruleshift.read_games("games.jsonl")]


@pytest.mark.parametrize("opponent", ["random", "uct,nodes=20", "alphabeta,depth=2", "alphabeta"])
@pytest.mark.parametrize("own_player", [False, True])
def test_no_opening_makes_a_perfect_player_lose(opponent, own_player):
    perfect = Perfect(tic_tac_toe(), "perfect") if own_player else "alphabeta"
    result = ruleshift.match("tic-tac-toe", perfect, opponent, games=100)
    assert result.losses == 0 and result.distinct > 10


def test_no_opening_throws_away_a_won_start():
    result = ruleshift.match(ruleshift.load("mnk", width=4, height=3, line=3), *["alphabeta"] * 2)
    assert result.pairs == [0, 0, 50, 0, 0] and result.draws == 0


def test_a_strong_player_can_win_every_game_against_random():
    assert ruleshift.match("connect-four", "uct,nodes=2000", "random").wins >= 99


def test_each_opening_is_played_twice():
    result, games = saved("connect-four", "alphabeta,depth=4", "alphabeta,depth=2", games=41)
    assert result.wins + result.draws + result.losses == len(games) == 41
    assert all(one[:4] == other[:4] for one, other in zip(games[::2], games[1::2]))
    assert len({tuple(moves[:4]) for moves in games}) >= 18


def test_games_depend_on_the_seed_and_not_on_the_threads():
    play = functools.partial(saved, "connect-four", "uct,nodes=50", "uct,nodes=20", games=10)
    assert play(threads=1) == play(threads=3) != play(seed=1)


def test_capped_games_are_unfinished_and_never_draws():
    result = ruleshift.match("chess", "random", "random", games=100, max_moves=3)
    assert (result.unfinished, result.draws) == (100, 0)
    assert (result.score.low, result.score.high) == (0, 1)


def test_the_cap_counts_the_opening():
    _, games = saved("connect-four", "uct,nodes=20", "uct,nodes=20", games=4, max_moves=3)
    assert [len(moves) for moves in games] == [3] * 4


def test_players_that_only_replay_one_game_are_one_sample():
    game = ruleshift.load("mnk", width=2, height=1, line=2)
    result = ruleshift.match(game, FirstMove(game, "a"), FirstMove(game, "b"), games=200)
    assert result.distinct == 1
    assert result.score.low < 0.15 and result.score.high > 0.85


@pytest.mark.parametrize(("order", "accepted"), [(1, "H1"), (-1, "H0")])
def test_a_sequential_test_ends_the_match(order, accepted):
    players = ["uct,nodes=200", "uct,nodes=10"][::order]
    result = ruleshift.match("connect-four", *players, sprt="0,50")
    assert result.sprt.accepted == accepted
    assert sum(result.pairs) < 60


def test_a_sequential_test_that_runs_out_of_games_has_no_verdict():
    result = ruleshift.match("connect-four", "random", "random", sprt=(0, 5), games=20)
    assert result.sprt.accepted is None and sum(result.pairs) == 10


def test_a_deadline_leaves_whole_pairs():
    result = ruleshift.match("connect-four", "random", "random", games=1000, minutes=1e-9)
    assert result.wins + result.draws + result.losses == 2


def test_unpaired_games_come_in_the_order_asked_for():
    game = ruleshift.load("connect-four")
    player = ruleshift.player("random", game)
    games = list(play_games(game, (player, player), [5, 2, 9], seed=0, threads=2))
    assert [played.index for played in games] == [5, 2, 9]
    assert len({tuple(played.codes) for played in games}) == 3


def test_batches_waste_at_most_a_quarter_when_the_caller_may_stop():
    sizes = list(itertools.islice(growing_sizes(128, 4096, 1, None), 30))
    assert sizes[0] == 128 and sizes[-1] == 4096
    assert all(size <= max(128, sum(sizes[:n]) / 4) for n, size in enumerate(sizes))


def test_batches_end_near_the_deadline(monkeypatch):
    played = 0
    monkeypatch.setattr("time.monotonic", lambda: played / 100)
    for size in growing_sizes(128, 4096, 1, deadline=60.0):
        if played >= 6000:
            break
        played += size
    assert played <= 6000 + 128


def test_a_saved_file_that_was_there_is_kept(tmp_path):
    (tmp_path / "games.jsonl").write_text("notes")
    ruleshift.match("connect-four", "random", "random", games=2, save=tmp_path / "games.jsonl")
    assert len(list(ruleshift.read_games(tmp_path / "games.jsonl"))) == 2
    assert (tmp_path / "old-1-games.jsonl").read_text() == "notes"


def test_a_spelling_may_mean_another_move_later():
    game = ruleshift.load("chess")
    for _ in range(2):
        castled = game.position("k7/8/8/8/8/8/8/4K2R w K - 0 1").play("e1g1")
        slid = game.position("k7/8/8/8/8/8/7K/4R3 w - - 0 1").play("e1g1")
        assert castled.fen().startswith("k7/8/8/8/8/8/8/5RK1")
        assert slid.fen().startswith("k7/8/8/8/8/8/7K/6R1")
        with pytest.raises(ruleshift.IllegalMove):
            game.start().play("e1g1")


@pytest.mark.parametrize(("move_seconds", "nodes"), [(1e-6, 300), (10.0, 16)])
def test_a_slow_game_chooses_its_search_with_fewer_nodes(monkeypatch, move_seconds, nodes):
    game, seen = ruleshift.load("connect-four"), []
    monkeypatch.setattr(choice, "_move_seconds", lambda *_: [move_seconds] * 2)
    monkeypatch.setattr(choice, "play_games", lambda _, two, *__, **___: seen.extend(two) or [])
    choice.choose_search(game, kept_model(game), seconds=1, seed=0, threads=1)
    assert [player.nodes for player in seen] == [nodes, nodes]
