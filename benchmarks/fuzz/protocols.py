"""UCI and GTP. An input is all that a controller says; searches are cut to a few nodes."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import ruleshift
from benchmarks.fuzz.positions import BUSY
from benchmarks.fuzz.records import SGF
from benchmarks.fuzz.target import Target, choosing, chosen
from ruleshift.protocols import engine
from ruleshift.protocols.console import Command
from ruleshift.protocols.gtp import Gtp
from ruleshift.protocols.uci import Uci

MOST_LINES = 30
FEW = ruleshift.Limits(nodes=4)
UCI = [
    "uci\nisready\nucinewgame\nposition startpos moves e2e4 e7e5\ngo depth 2\nstop\nquit",
    f"position fen {BUSY} moves d5c6 e8g8\ngo wtime 900 btime 900 winc 1 binc 1 movestogo 3",
    "setoption name MultiPV value 3\ngo ponder movetime 5 searchmoves e2e4 Nf3\nponderhit",
    "setoption name UCI_Variant value crazyhouse\nposition startpos moves e4 d5 exd5\ngo infinite",
    "setoption name UCI_Chess960 value true\nsetoption name Hash value 2\nisready\ngo mate 1",
    "setoption name Threads value 2\nsetoption name Move Overhead value 0\njoho go nodes 3",
    "position startpos moves f2f3 e7e5 g2g4 d8h4\ngo\ndebug on\nregister later",
]
GTP = [
    "1 protocol_version\nname # who\nversion\nknown_command play\nlist_commands\n9 quit",
    "boardsize 3\nkomi 0.5\nplay b b2\ngenmove w\nundo\nshowboard\nfinal_score\nclear_board",
    "play B a1\nplay W swap-pieces\nplay w pass\nplay b pass\nreg_genmove black\nfinal_score",
    "rectangular_boardsize 2 3\ntime_settings 1 2 3\ntime_left b 1 1\ngenmove b\ngenmove b",
    "boardsize 7\nfixed_handicap 2\nfinal_status_list alive\nclear_board\nplace_free_handicap 5",
    "set_free_handicap a1 b2\nplay w a2\nundo\nundo\nloadsgf 0.sgf 3\nloadsgf 1.sgf\ngenmove w",
]


def uci() -> Target:
    offered = ruleshift.engine_rules("chess")

    def check(data: bytes, scratch: Path) -> None:
        setup = engine.Setup(offered, "alphabeta", 1, 0, "0")
        said, searches = _converse(Uci, setup, data.decode("utf-8", "replace"), scratch)
        for line in said:
            assert line.isprintable() and re.match("id|option|uciok|readyok|info|bestmove", line)
        assert sum(line.startswith("bestmove ") for line in said) == searches

    words = [*sorted(set(" ".join(UCI).split())), *offered, "\ngo ", "\nstop\n", "0000"]
    seeds = [text.encode() for text in UCI]
    return Target(check, (), seeds, [*words, *(f" {word} " for word in words)],
                  ["protocols", "api.thinker", "api.boards", "players.limits"], 600)  # fmt: skip


def gtp() -> Target:
    changes = {"go": {"width": 5}, "hex": {"width": 4, "swap": True}}
    offered = {name: ruleshift.engine_rules(name, **keys) for name, keys in changes.items()}

    def check(data: bytes, scratch: Path) -> None:
        name, _ = chosen(list(offered), data)
        text, setup = (
            data[1:].decode("utf-8", "replace"),
            engine.Setup(offered[name], "uct", 1, 0, "0"),
        )
        said, _ = _converse(Gtp, setup, text, scratch)
        for answer in "".join(f"{line}\n" for line in said).split("\n\n")[:-1]:
            assert re.match(r"[=?]\d* ", answer)

    words = [*sorted(set(" ".join(GTP).split())), "swap-sides", "resign", "t19", "dead"]
    seeds = [choosing(list(offered), name, text) for name in offered for text in GTP]
    return Target(check, (), seeds, [*words, *(f" {word} " for word in words)],
                  ["protocols", "api.thinker", "api.boards", "players.limits"], 400)  # fmt: skip


class _Console:
    is_deaf = False

    def __init__(self, text: str) -> None:
        self._lines, self.said = text.split("\n")[:MOST_LINES], []

    def __iter__(self) -> Iterator[Command]:
        return (Command(f"{line}\n", time.monotonic()) for line in self._lines)

    def send(self, *lines: str) -> None:
        self.said += lines

    def end(self) -> None:
        pass


def _converse(kind: Any, setup: engine.Setup, text: str, scratch: Path) -> tuple[list[str], int]:
    """What the engine says, and how many searches it was asked for."""
    console, faults, searches, load = _Console(text), [], [], ruleshift.Goban.load

    class Thinker(ruleshift.Thinker):
        def __init__(self, rules: Any, player: Any, *, threads: int, **_: Any) -> None:
            super().__init__(rules, player, threads=min(threads, 2), megabytes=1)

        def prepare(self) -> None:
            pass

        def start(self, position: Any, limits: Any, **options: Any) -> ruleshift.Search:
            search = super().start(position, limits & FEW, **options)
            searches.append(search)
            search.wait()
            return search

    def load_nearby(goban: ruleshift.Goban, path: str, moves: int | None) -> None:
        for number, game in enumerate(SGF):
            (scratch / f"{number}.sgf").write_text(game, "utf-8")
        load(goban, scratch / re.sub(r"[/\\:]|\.\.", "_", path), moves)

    with ExitStack() as patches:
        for name, stand_in in {
            "ruleshift.protocols.engine.Console": lambda: console,
            "ruleshift.protocols.gtp.Gtp.tell": lambda *_: None,
            "ruleshift.Thinker": Thinker,
            "ruleshift.api.boards.Goban.load": load_nearby,
            "gc.freeze": lambda: None,
            # An engine outlives its own bugs, and only prints them.
            "traceback.print_exception": faults.append,
            "threading.excepthook": lambda thread: faults.append(thread.exc_value),
        }.items():
            patches.enter_context(mock.patch(name, stand_in))
        running = kind(setup)
        running.run()
        running.loaded.wait()
    if faults:
        raise faults[0]
    return console.said, len(searches)
