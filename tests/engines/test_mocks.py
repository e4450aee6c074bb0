"""Outside engines, played by a mock that can be told to misbehave."""

import gc

import pytest

import ruleshift
from ruleshift import InputError
from ruleshift.cli import run
from ruleshift.players import EngineError

RULES = {"uci": "chess", "gtp": "hex-7x7"}


@pytest.mark.parametrize("protocol", RULES)
@pytest.mark.parametrize(
    ("behaviour", "report"),
    [
        ("crash", "crashed after .* status 3, saying 'out of cheese'"),
        ("hang", "hung: it did not answer '(go|genmove)"),
        ("chatter", "hung"),
        ("mute", "hung: it did not answer '(uci|list_commands)"),
        ("illegal", "played an illegal move, '(e2e5|Z99)'"),
    ],
)
def test_a_failure_is_reported_and_the_engine_is_gone(mock, protocol, behaviour, report):
    patience = ",timeout=2" if "hung" in report else ""
    with pytest.raises(EngineError, match=report):
        ruleshift.match(RULES[protocol], mock.text(protocol, behaviour) + patience, "random")
    assert mock.started() and not mock.running()


@pytest.mark.parametrize("command", ["match", "analyse"])
def test_a_crash_is_one_line_and_exit_status_1(mock, capsys, command):
    engine = mock.text("uci", "crash")
    rest = [engine, "random"] if command == "match" else ["--player", engine]
    assert run([command, "chess", *rest, "--json"]) == 1
    out, err = capsys.readouterr()
    assert not out and "crashed" in err and "Traceback" not in err


def test_an_interrupt_shuts_down_engines_that_are_thinking(mock):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ruleshift.match("hex-7x7", mock.text("gtp"), "random", threads=2, progress=interrupt)
    assert not mock.running()


def test_one_process_for_each_thread_serves_every_game(mock):
    result = ruleshift.match("hex-7x7", mock.text("gtp"), "random", games=12, threads=2)
    assert result.wins + result.losses == 12
    assert len(mock.started()) <= 2
    assert mock.heard().count("clear_board") == 12
    assert not mock.running()


@pytest.mark.parametrize("protocol", RULES)
def test_two_engines_that_always_choose_alike_get_varied_games(mock, protocol):
    engine = mock.text(protocol)
    result = ruleshift.match(RULES[protocol], engine, engine, games=8, max_moves=50, threads=1)
    assert result.distinct == 4
    assert result.wins == result.losses


def test_a_resignation_is_a_loss_in_either_seat(mock):
    result = ruleshift.match("hex-7x7", mock.text("gtp", "resign"), "random", games=4, save="a.sgf")
    assert (result.wins, result.losses) == (0, 4)
    assert [record.result for record in ruleshift.read_games("a.sgf")] == [-1, 1, -1, 1]


def test_uci_gets_the_limits_the_options_and_the_whole_game(mock):
    game = ruleshift.load("chess")
    options = ",NODES=50,ms=20,depth=3,skill level=7,style=very wild,Book=C:\\My Books\\A.bin"
    with ruleshift.player(mock.text("uci") + options, game) as engine:
        assert engine.choose(game.start().play("e2e4").play("e7e5")) == "a2a3"
        assert engine.choose(game.position("4k3/8/8/8/8/8/8/4K2R b K - 0 1")) == "e8d7"
    assert {
        "setoption name Skill Level value 7",
        "setoption name Style value Very Wild",
        "setoption name Book value C:\\My Books\\A.bin",
        "position startpos moves e2e4 e7e5",
        "position fen 4k3/8/8/8/8/8/8/4K2R b K - 0 1",
        "go nodes 50 depth 3 movetime 20",
        "quit",
    } <= set(mock.heard())


def test_gtp_is_told_only_what_is_new(mock):
    game = ruleshift.load("hex", width=3)
    with ruleshift.player(mock.text("gtp") + ",Level=3", game) as engine:
        assert engine.choose(game.start()) == "a1"
        assert engine.choose(game.start().play("a1").play("a2")) == "a3"
        assert engine.choose(game.position("x2/3/3 o")) == "a2"
    assert mock.heard()[1:] == [
        *("boardsize 3", "level 3", "clear_board", "genmove b", "play w a2", "genmove b"),
        *("clear_board", "play b a1", "genmove w", "quit"),
    ]


def test_a_forgotten_player_shuts_its_engine_down(mock):
    game = ruleshift.load("hex-7x7")
    ruleshift.player(mock.text("gtp"), game).choose(game.start())
    gc.collect()
    assert not mock.running()


@pytest.mark.parametrize(
    ("protocol", "rules", "options", "reason"),
    [
        ("uci", "chess", ",Skil Level=3", "no option 'Skil Level'. Did you mean 'Skill Level'"),
        ("uci", "chess", ",node=3", "Did you mean 'nodes'"),
        ("uci", "chess", ",Skill Level=21", "from 0 to 20, not '21'"),
        ("uci", "chess", ",Style=Odd", "one of Calm, Very Wild"),
        ("uci", "chess", ",Book=a\nquit", "line breaks"),
        ("uci", "chess", ",nodes=0", "'nodes' should be"),
        ("uci", "chess", ",UCI_Chess960=true", "follows from the rules"),
        ("uci", "torpedo", "", "does not know the rules of torpedo"),
        ("uci", "chess960", "", "does not play Chess960"),
        ("uci", "connect-four", "", "not connect-four"),
        ("gtp", "chess", "", "Go and Hex, not chess"),
        ("gtp", "hex-7x7", ",levl=3", "Did you mean 'level'"),
        ("gtp", "hex-7x7", ",nodes=3", "cannot limit nodes"),
        ("gtp", "hex-7x7", ",ms=300", "whole seconds"),
        ("gtp", "go-9x9", ",komi=3", "follows from the rules"),
    ],
)
def test_what_an_engine_cannot_do_is_refused(mock, protocol, rules, options, reason):
    with pytest.raises(InputError, match=reason):
        ruleshift.player(mock.text(protocol) + options, ruleshift.load(rules))
    assert not mock.running()


@pytest.mark.parametrize("change", ["swap", "misere"])
def test_rules_that_no_protocol_has_are_refused(mock, change):
    with pytest.raises(InputError, match="cannot be told"):
        ruleshift.player(mock.text("gtp"), ruleshift.load("hex-7x7", **{change: True}))


@pytest.mark.parametrize("text", ["uci", "gtp:", "uci:no-such-engine", "uci:'open", "uci:."])
def test_a_missing_program_is_bad_input(text):
    with pytest.raises(InputError, match="program"):
        ruleshift.player(text, ruleshift.load("chess"))
