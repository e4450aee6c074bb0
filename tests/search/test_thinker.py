"""The search that runs beside its caller."""

import threading

import pytest

import ruleshift
from ruleshift import Limits, Thinker
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.search.frames import NODES

chess = pytest.importorskip("chess")

SEARCHES = ["model,search=alphabeta", "model,search=tree"]
MATE_IN_TWO = "k7/8/2K5/8/8/8/8/1R6 w - - 0 1"
MIDDLE = "r1bq1rk1/ppp2ppp/2np1n2/2b1p3/2B1P3/2PP1N2/PP3PPP/RNBQ1RK1 w - - 0 7"


@pytest.fixture(scope="module")
def game():
    return ruleshift.load("chess")


@pytest.fixture(autouse=True)
def only_bundled_models(tmp_path, monkeypatch):
    monkeypatch.setattr("ruleshift.runs.models.cache_folder", lambda: tmp_path)


def board_after(fen, line):
    board = chess.Board(fen)
    for move in line:
        board.push_uci(move)
    return board


@pytest.mark.parametrize("player", SEARCHES)
def test_rounds_end_where_one_whole_search_does(game, player):
    """The table is as large as the player's own, so the very same nodes are visited."""
    position, reports = game.position(MIDDLE), []
    plain = ruleshift.player(f"{player},nodes=10000", game).fresh(new_dice(0))
    whole = plain.think(position, new_stop_flag())
    thinker = Thinker(game, player, megabytes=1 if "alphabeta" in player else None)
    found = thinker.start(position, Limits(nodes=10_000), report=reports.append).wait()
    assert (found.nodes, found.value) == (10_000, whole.value)
    assert found.line == [game.spell_move(code) for code in whole.line]
    assert len(reports) > 4
    assert [each.nodes for each in reports] == sorted({each.nodes for each in reports})


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("player", SEARCHES)
def test_several_lines_are_legal_and_begin_differently(game, player, threads):
    thinker = Thinker(game, player, threads=threads, megabytes=16)
    found = thinker.start(game.position(MIDDLE), Limits(nodes=9000), lines=4).wait()
    best = found.moves[:4]
    assert len({each.move for each in best}) == 4
    assert [bool(each.line) for each in found.moves].count(True) == 4
    assert 3000 <= found.nodes <= 9001
    for each in best:
        assert each.line[0] == each.move
        assert -1 <= each.value <= 1
        board_after(MIDDLE, each.line)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("player", SEARCHES)
def test_a_proof_ends_the_search_with_the_whole_mate(game, player, threads):
    thinker = Thinker(game, player, threads=threads, megabytes=64)
    best = thinker.start(game.position(MATE_IN_TWO), Limits()).wait().moves[0]
    assert (best.value, best.proof_plies) == (1, len(best.line))
    assert board_after(MATE_IN_TWO, best.line).is_checkmate()


@pytest.mark.parametrize("player", SEARCHES)
def test_a_mate_in_one_leaves_the_other_lines_their_values(game, player):
    position = game.position("k7/8/1K6/8/8/8/8/7R w - - 0 1")
    found = Thinker(game, player).start(position, Limits(nodes=2000), lines=3).wait()
    assert (found.best, found.moves[0].proof_plies) == ("h1h8", 1)
    assert all(each.value is not None and each.line for each in found.moves[:3])


@pytest.mark.parametrize("player", [*SEARCHES, "random"])
def test_only_the_given_moves_are_chosen(game, player):
    position, allowed = game.position(MATE_IN_TWO), ["b1h1", "b1b7"]
    search = Thinker(game, player).start(position, Limits(nodes=500), moves=allowed, lines=5)
    assert {each.move for each in search.wait().moves} <= set(allowed)


@pytest.mark.parametrize("player", ["model,search=alphabeta", "model,search=tree", "montecarlo"])
def test_a_move_that_the_family_leaves_out_can_be_asked_for(player):
    game = ruleshift.load("connect-four")
    position = game.start()
    for move in "121212":  # Column 1 wins at once, and all but 2 lose at once.
        position = position.play(move)
    found = Thinker(game, player).start(position, Limits(nodes=300), moves=["7"]).wait()
    assert found.best == "7"
    assert found.value < 0


def test_priors_are_the_bare_network_under_either_search(game):
    bare = ruleshift.analyse(game, player="model,nodes=1", position=MIDDLE)
    for player in SEARCHES:
        search = Thinker(game, player).start(game.position(MIDDLE), Limits(nodes=300), priors=True)
        priors = {each.move: each.prior for each in search.wait().moves}
        assert priors == {each.move: each.prior for each in bare.moves}
    assert len(priors) == chess.Board(MIDDLE).legal_moves.count()


@pytest.mark.parametrize("player", SEARCHES)
def test_an_endless_search_ends_by_a_new_limit_a_stop_or_the_next_search(game, player):
    thinker, position = Thinker(game, player), game.position(MIDDLE)
    for end in (
        lambda search: search.limit(Limits(seconds=0.01)),
        lambda search: search.stop(),
        lambda _: thinker.start(position, Limits(nodes=10)).wait(),
    ):
        reported = threading.Event()
        search = thinker.start(position, Limits(), report=lambda _, event=reported: event.set())
        reported.wait()
        assert not search.done
        end(search)
        assert search.wait().best in position.moves()


def test_further_threads_fill_the_table_that_the_first_reads(game):
    thinker = Thinker(game, "model,search=alphabeta", threads=2, megabytes=8)
    found = thinker.start(game.position(MIDDLE), Limits(depth=9)).wait()
    main, helper = (searcher.work for searcher in thinker._rounds._searchers)
    assert main.table is helper.table
    assert main.table.nbytes == 8 << 20
    assert helper.counts[NODES] > 0
    assert found.depth == 9


def test_a_full_tree_ends_the_search(game):
    found = Thinker(game, "model,search=tree", megabytes=1).start(game.start(), Limits()).wait()
    assert 500 < found.nodes < 2000


def test_a_new_game_repeats_the_first_search(game):
    thinker, found = Thinker(game, "model,search=alphabeta", megabytes=1), []
    for _ in range(2):
        found.append(thinker.start(game.position(MIDDLE), Limits(depth=6)).wait())
        thinker.new_game()
    assert found[0] == found[1]


@pytest.mark.parametrize("player", SEARCHES)
def test_play_goes_on_past_a_draw_that_nobody_claimed(game, player):
    fen = "k7/8/8/8/8/8/8/KQ6 w - - 120 90"
    assert game.position(fen).result == 0
    position = ruleshift.play_on(game.position(fen))
    found = Thinker(game, player).start(position, Limits(nodes=100), priors=True).wait()
    assert {each.move for each in found.moves} == {m.uci() for m in chess.Board(fen).legal_moves}
    assert ruleshift.play_on(game.position("k7/8/1Q6/8/8/8/8/K7 b - - 0 1")).result == 0


@pytest.mark.parametrize(
    ("rules", "changes", "plays", "says"),
    [
        ("chess", {}, "ModelPlayer", "The model of chess"),
        ("chess", {"stalemate": "loss"}, "ModelPlayer", "that of chess"),
        ("knightmate", {}, "ModelPlayer", "that of chess"),
        ("antichess", {}, "AlphaBetaPlayer", "no model for antichess"),
        ("hex", {"width": 3}, "UctPlayer", "uct plays"),
    ],
)
def test_the_usual_player_is_the_nearest_model_or_needs_none(rules, changes, plays, says):
    thinker = Thinker(ruleshift.load(rules, **changes), "model,nodes=5,search=tree")
    assert (type(thinker.player).__name__, thinker.level.nodes) == (plays, 5)
    assert says in thinker.note


@pytest.mark.parametrize("increment", [0, 0.01, 30])
@pytest.mark.parametrize("period", [None, 1, 40])
@pytest.mark.parametrize("clock", [0.2, 1, 600])
def test_a_clock_outlasts_a_game_in_which_every_move_takes_its_most(game, clock, period, increment):
    position, left = game.start(), clock
    for move in range(400 if increment else 40):
        to_go = period and period - move % period
        limits = Limits.on_clock(position, left, increment, to_go)
        assert 0 <= limits.enough <= limits.seconds
        left -= limits.seconds + 0.002
        assert left > 0
        left += increment + (clock if to_go == 1 else 0)


@pytest.mark.parametrize("bad", [{"nodes": 0}, {"depth": 1.5}, {"seconds": float("nan")}])
def test_a_bad_limit_is_named(bad):
    with pytest.raises(ruleshift.InputError, match=next(iter(bad))):
        Limits(**bad)
