"""Rule use, against python-chess and against games whose every move is known."""

import chess
import pydantic
import pytest

import ruleshift
from ruleshift import measures
from ruleshift.measures.results import Example, RuleUse
from ruleshift.records import Record

CHESS = ruleshift.load("chess")


def allowed_in_chess(position):
    """python-chess drops an en passant square that no ordinary double step can explain."""
    fields = position.fen().split()
    fields[0] = fields[0].partition("[")[0].replace("~", "")
    if position.previous and fields[3] != "-":
        origin = position.game.spell_move(position.last_code)[1]
        fields[3] = fields[3] if origin in "27" else "-"
    return {move.uci() for move in chess.Board(" ".join(fields)).legal_moves}


@pytest.mark.parametrize(
    "name", ["torpedo", "semi-torpedo", "pawn-back", "pawn-sideways", "self-capture", "crazyhouse"]
)
def test_added_moves_are_those_that_python_chess_refuses(name, random_games):
    game = ruleshift.load(name)
    records = random_games(game, 8, plies=160)
    counts = []
    for record in records:
        line = list(record.positions())
        refused = [move not in allowed_in_chess(at) for at, move in zip(line, record.moves)]
        counts.append(sum(refused))
        for position in line[::7]:
            expected = set(position.moves()) - allowed_in_chess(position)
            assert set(measures.forbidden_moves(position, CHESS)) == expected
    use = measures.rule_use(game, CHESS, records)
    plies = sum(len(record.codes) for record in records)
    assert use.added.games == sum(map(bool, counts)) > 0
    assert use.added.move_share.value == pytest.approx(sum(counts) / plies)
    assert use.withheld.games == 0
    assert use.same_start


def test_an_unchanged_game_never_parts_from_its_parent(random_games):
    for name in ("chess", "chess960", "crazyhouse", "tic-tac-toe"):
        game = ruleshift.load(name)
        use = measures.rule_use(game, ruleshift.load(name), random_games(game, 10))
        assert use.used.games == use.withheld.games == 0, name
        assert use.used.example is None
        assert use.used.move_share.low == 0 < use.used.move_share.high


def test_games_with_the_rule_are_told_from_those_without(record_of):
    game = ruleshift.load("torpedo")
    records = [
        record_of(game.start(), "f3 e5 g4 Qh4"),
        record_of(game.start(), "a3 e5 a5 h6 f3 h4 g4 Qg5"),
        record_of(game.start(), "e3 f6 e5 g5 Qh5"),
    ]
    use = measures.rule_use(game, CHESS, records)
    assert use.added.move_share.value == pytest.approx(3 / 17)
    assert use.added.example == Example(2, 2)
    assert (use.used.outcomes.first_wins, use.used.outcomes.unfinished) == (1, 1)
    assert use.used.other_outcomes.second_wins == 1
    assert use.endings.games == use.altered.games == 0
    adapter = pydantic.TypeAdapter(RuleUse)
    assert adapter.validate_json(adapter.dump_json(use)) == use


def test_a_stalemate_that_wins_is_an_ending_scored_otherwise(record_of):
    game = ruleshift.load("stalemate-win")
    start = game.position("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1")
    use = measures.rule_use(game, CHESS, [record_of(start, "Qg6"), record_of(start, "Qg7")])
    assert (use.endings.games, use.added.games) == (1, 0)
    assert use.endings.example == Example(0, 1)


def test_a_rule_that_only_takes_moves_away_is_seen_too(record_of):
    game = ruleshift.load("no-castling")
    lines = ["Nf3 Nf6 g3 g6 Bg2 a6 a3", "Nf3 Nf6 Rg1 a6 Rh1 a5 g3 a4 Bg2 b6 a3"]
    use = measures.rule_use(game, CHESS, [record_of(game.start(), line) for line in lines])
    assert (use.used.games, use.withheld.games) == (0, 1)
    assert use.withheld.example == Example(0, 6)


def test_an_explosion_is_an_allowed_move_with_another_effect(record_of):
    game = ruleshift.load("atomic")
    use = measures.rule_use(game, CHESS, [record_of(game.start(), "e4 d5 exd5 a6 a3")])
    assert use.altered.move_share.value == pytest.approx(1 / 5)
    assert use.added.games == 0


def test_every_move_of_an_invented_piece_is_new(after, random_games):
    game = ruleshift.load("amazon")
    position = after(game.start(), "e4 e5")
    own = {move for move in position.moves() if move.startswith("d1")}
    assert set(measures.forbidden_moves(position, CHESS)) == own != set()
    assert not measures.rule_use(game, CHESS, random_games(game, 3)).same_start


@pytest.mark.parametrize("name", ["antichess", "horde", "extinction", "knightmate", "racingkings"])
def test_boards_that_the_parent_could_never_reach_are_followed(name, random_games):
    game = ruleshift.load(name)
    assert measures.rule_use(game, CHESS, random_games(game, 10)).used.games > 0


def test_a_longer_line_plays_on_where_the_parent_ends(random_games):
    parent = ruleshift.load("connect-four")
    game = ruleshift.load(parent, line=5)
    records, sooner = random_games(game, 40), 0
    for record in records:
        position = parent.start()
        for move in record.moves:
            position = position.play(move) if position.result is None else position
        sooner += (len(position.history), position.result) != (len(record.codes), record.result)
    use = measures.rule_use(game, parent, records)
    assert (use.endings.games, use.added.games) == (sooner, 0)


def test_a_swap_is_a_new_move_and_changes_no_ending(after, random_games):
    parent = ruleshift.load("tic-tac-toe")
    game = ruleshift.load(parent, swap=True)
    records = random_games(game, 100)
    use = measures.rule_use(game, parent, records)
    assert use.added.games == sum("swap" in record.moves for record in records) > 0
    assert use.endings.games == use.withheld.games == 0
    assert measures.forbidden_moves(after(game.start(), "b2"), parent) == ["swap"]
    assert measures.rule_use(parent, game, random_games(parent, 5)).withheld.games == 5


def test_a_designers_game_is_compared_with_its_other_settings(record_of):
    parent = ruleshift.load("mancala")
    game = ruleshift.load(parent, captures=False)
    # Pit 6 is emptied, and then pit 2's last seed falls into it.
    use = measures.rule_use(game, parent, [record_of(game.start(), "6 3 2")])
    assert use.altered.example == Example(0, 2)
    other = ruleshift.load(parent, pits=4)
    assert "different boards" in measures.rule_use(other, parent, []).reason


def test_other_boards_and_families_cannot_be_compared():
    parent = ruleshift.load("connect-four")
    narrow = ruleshift.load(parent, width=6, height=7)
    records = [Record(narrow.start(), [], None)]
    assert "different boards" in measures.rule_use(narrow, parent, records).reason
    assert "different kinds" in measures.rule_use(narrow, CHESS, records).reason
    assert measures.forbidden_moves(narrow.start(), parent) == []


def test_another_komi_matters_only_where_it_changes_the_winner(record_of):
    parent = ruleshift.load("go", width=3, komi=0.5)
    game = ruleshift.load(parent, komi=9.5)
    lines = ["pass pass", "B2 pass pass", "pass B2 pass pass"]
    use = measures.rule_use(game, parent, [record_of(game.start(), line) for line in lines])
    assert (use.endings.games, use.endings.example) == (1, Example(1, 3))


def test_play_goes_on_after_a_suicide_that_the_parent_forbids(record_of):
    parent = ruleshift.load("go", width=4, komi=0.5)
    game = ruleshift.load(parent, suicide=True)
    record = record_of(game.start(), "A1 A2 pass B2 pass C1 B1 A1 D4 pass pass")
    use = measures.rule_use(game, parent, [record])
    assert use.added.example == Example(0, 6)
    assert use.used.move_share.value == pytest.approx(1 / 11)
