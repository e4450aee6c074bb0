"""Published and independently computed move counts and endings."""

import functools

import pytest
from oracles import oracle_lines, oracle_path

import ruleshift

RESULTS = {None: "*", 1: "1-0", 0: "1/2-1/2", -1: "0-1"}


@functools.cache
def game_of(variant, is_ini):
    return ruleshift.load(f"{oracle_path('chess/variants.ini')}:{variant}" if is_ini else variant)


def position_of(line):
    return game_of(line["variant"], line.get("ini")).position(line["fen"])


@pytest.mark.parametrize("name", ["perft_alphazero", "perft_other"])
def test_moves_and_perft(name):
    for line in oracle_lines(f"chess/{name}.jsonl"):
        position = position_of(line)
        assert sorted(position.moves()) == line["moves"], line
        assert position.perft(line["depth"]) == line["nodes"], line


def test_the_papers_variants_are_the_same_from_variants_ini():
    for line in oracle_lines("chess/perft_alphazero.jsonl"):
        if line["variant"] not in ("chess", "self-capture", "no-castling-10"):
            assert position_of(line | {"ini": True}).perft(line["depth"]) == line["nodes"], line


def test_start_positions():
    for line in oracle_lines("chess/perft_other.jsonl"):
        if line["tag"] == "start" and line["variant"] != "chess960":
            assert game_of(line["variant"], line.get("ini")).start().fen() == line["fen"]


def test_endings():
    for line in oracle_lines("chess/endings.jsonl"):
        position = functools.reduce(ruleshift.Position.play, line["moves"], position_of(line))
        assert RESULTS[position.result] == line["result"], line


def test_the_well_known_perft_of_chess():
    assert ruleshift.load("chess").start().perft(5) == 4_865_609
