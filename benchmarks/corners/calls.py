"""The Python API in a warm process. A floor is the same work in compiled code."""

import functools
import itertools
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ruleshift
from benchmarks.corners.inputs import (
    SAMPLE_SECONDS,
    Board,
    Corner,
    ply_seconds,
    positions_of,
    random_game,
)
from benchmarks.measure import rate, seconds_of
from ruleshift.api.playroom import forms
from ruleshift.records import suffix_for

UNNOTICED = 0.01
"""The floor of a call that a program makes once."""
NODES = 100
DISTINCT_RECORDS = 50


def _seconds(call: Callable[[], object]) -> float:
    return 1 / rate(lambda: len([call()]), SAMPLE_SECONDS)


def _each(what: str, call: Callable[[Any], object], floor: float, arguments: list) -> Corner:
    """The mean cost of one call."""
    return Corner(what, _seconds(lambda: deque(map(call, arguments), 0)) / len(arguments), floor)


def _once(what: str, call: Callable[[], object]) -> Corner:
    return Corner(what, _seconds(call), UNNOTICED)


def on_lists() -> Iterator[Corner]:
    ini = Path(ruleshift.__file__).parent / "rules" / "ini" / "parents.ini"
    yield _once("list_games", ruleshift.list_games)
    yield _once("engine_rules", lambda: ruleshift.engine_rules("chess"))
    with warnings.catch_warnings(action="ignore"):  # Its sections have the engine's own names.
        sections = len(ruleshift.list_sections(ini).sections)
        whole = _seconds(lambda: ruleshift.list_sections(ini))
    yield Corner("list_sections, a section", whole / sections, UNNOTICED)


def _python_ply(record: ruleshift.Record) -> float:
    """A ply in compiled code, and a Python list of the legal moves."""
    codes = [np.array(position.codes, np.int32) for position in record.positions()]
    return ply_seconds(record) + _each("", np.ndarray.tolist, 0, codes).seconds


def on_positions(name: str, record: ruleshift.Record) -> Iterator[Corner]:
    """The floor of a text adds taking its characters apart, and joining them."""
    game, positions = record.game, positions_of(record)
    floor = _python_ply(record)
    kind, texts = ruleshift.Position, [position.fen() for position in positions]
    moves, random = record.moves, ruleshift.player("random", game)
    for what, whole_game in (
        ("Position.play", lambda: functools.reduce(kind.play, moves, game.start())),
        ("Record.positions", lambda: deque(record.positions(), 0)),
    ):
        yield Corner(f"{what}, {name}", _seconds(whole_game) / len(moves), floor)
    yield _each(f"Position.moves, {name}", kind.moves, floor, positions)
    yield _each(f"random's choose, {name}", random.choose, floor, positions)
    for what, call, given, written in (
        ("Position.fen", kind.fen, positions, texts),
        ("Position.draw", kind.draw, positions, list(map(kind.draw, positions))),
        ("Game.position", game.position, texts, texts),
    ):
        characters = _each("", lambda text: "".join(list(text)), 0, written).seconds
        yield _each(f"{what}, {name}", call, floor + characters, given)


def on_board(board: Board) -> Iterator[Corner]:
    name, game, some = board.name, board.game, board.positions[:: len(board.positions) // 20 + 1]
    yield from on_positions(name, board.record)
    for call in (
        ruleshift.load,
        ruleshift.rules_toml,
    ):
        yield _once(f"{call.__name__}, {name}", lambda call=call: call(board.rules))
    yield _once(f"play_on, {name}", lambda: ruleshift.play_on(some[-1]))
    yield _once(f"Game.describe, {name}", game.describe)
    yield _once(f"player of a model, {name}", lambda: ruleshift.player(board.model, game))
    for text in (board.model, "uct", "montecarlo", "alphabeta"):
        player, kind = ruleshift.player(f"{text},nodes={NODES}", game), text.partition(":")[0]
        yield _each(f"{kind}'s choose, {name}", player.choose, NODES * board.node(text), some)
    yield from _analyses(board, some[len(some) // 2])
    yield from _matches(board)
    yield from _playroom(board)
    if game.rules.family == "go":
        yield _once(f"Goban, a whole game, {name}", lambda: _on_goban(board.record))


def _analyses(board: Board, position: ruleshift.Position) -> Iterator[Corner]:
    name, game = board.name, board.game
    player = ruleshift.player(f"{board.model},nodes=800", game)
    floor = 800 * board.node(board.model)

    def analyse(at: ruleshift.Position) -> object:
        return ruleshift.analyse(game, player=player, position=at)

    yield _each(f"analyse, {name}", analyse, floor, [position])
    with ruleshift.Thinker(game, player) as thinker:
        yield _each(
            f"Thinker.start, {name}", lambda at: thinker.start(at).wait(), floor, [position]
        )


def _matches(board: Board) -> Iterator[Corner]:
    saved, game = board.folder / "calls.jsonl", board.game
    for kind, text, games, move in (
        ("random", "random", 40, _python_ply(board.record)),
        ("a model", f"{board.model},nodes={NODES}", 2, NODES * board.node(board.model)),
    ):
        player = ruleshift.player(text, game)
        match = functools.partial(ruleshift.match, game, player, player, games=games, threads=1)
        match(save=saved)
        plies = sum(len(record.codes) for record in ruleshift.read_games(saved, game))
        seconds = seconds_of(match)
        yield Corner(f"match of {kind}, a ply, {board.name}", seconds / plies, move)


def _playroom(board: Board) -> Iterator[Corner]:
    with ruleshift.Playroom(board.game) as room:
        rules = forms.Source(key=room.contents().first)
        line = forms.Line(
            rules=rules, start=board.game.start().fen(), moves=board.record.moves[:-1]
        )
        yield _once(f"Playroom.setup, {board.name}", lambda: room.setup(rules))
        yield _once(f"Playroom.scene, {board.name}", lambda: room.scene(line))


def _on_goban(record: ruleshift.Record) -> None:
    goban = ruleshift.Goban(record.game)
    for ply, move in enumerate(record.moves):
        goban.play(ply % 2, move)


def on_records(game: ruleshift.Game, count: int, plies: int, folder: Path) -> Iterator[Corner]:
    """The floor of both reading and writing is to check every move in compiled code."""
    some = [random_game(game, plies, seed) for seed in range(min(count, DISTINCT_RECORDS))]
    records = list(itertools.islice(itertools.cycle(some), count))
    floor = sum(len(record.codes) for record in records) * ply_seconds(some[0])
    for suffix in dict.fromkeys([suffix_for(game), ".jsonl"]):
        path = folder / f"{game.name}-{count}{suffix}"
        what = f"{count:,} games of {game.name}, {plies:,} plies, {suffix}"
        ruleshift.write_games(path, some[:1])
        deque(ruleshift.read_games(path), 0)
        written = seconds_of(lambda path=path: ruleshift.write_games(path, records))
        yield Corner(f"write_games, {what}", written, floor)
        read = seconds_of(lambda path=path: deque(ruleshift.read_games(path), 0))
        yield Corner(f"read_games, {what}", read, floor)
