"""Fairy-Stockfish's opinion of whole games. It runs in a process of its own, since it can crash."""

import json
import random
import subprocess
import sys

import pytest


def random_game(game, seed, plies):
    """The positions of a game of random moves, and the moves."""
    dice, positions, moves = random.Random(seed), [game.start()], []
    while positions[-1].result is None and len(moves) < plies:
        moves.append(dice.choice(sorted(positions[-1].moves())))
        positions.append(positions[-1].play(moves[-1]))
    return positions, moves


def disagreements(ini_text, games, seeds, plies):
    """games: the engine's name for each Game. Returns the first difference in each game played."""
    pytest.importorskip("pyffish")
    played = [
        (name, *random_game(game, f"{name} {seed}", plies))
        for name, game in games.items()
        for seed in seeds
    ]
    jobs = [(name, positions[0].fen(), moves) for name, positions, moves in played]
    process = subprocess.run(
        [sys.executable, __file__],
        input=json.dumps([ini_text, jobs]),
        capture_output=True,
        text=True,
        check=False,
    )
    answers = [json.loads(line) for line in process.stdout.splitlines()]
    assert len(answers) == len(jobs), f"the engine failed on {jobs[len(answers)]}"
    found = (_first_difference(*game, answer) for game, answer in zip(played, answers))
    return [difference for difference in found if difference]


def _first_difference(name, positions, moves, answer):
    for ply, (position, (legal, value, is_dead)) in enumerate(zip(positions, answer)):
        theirs = value if value is None or position.mover == 0 else -value
        # A draw by material is ours to call only if the engine agrees. The reverse does not hold:
        # its rule also stops games that can still be won, such as those without kings.
        if position.ending() == "insufficient material" and is_dead:
            theirs = 0
        if position.result != theirs:
            return name, position.fen(), moves[:ply][-3:], position.ending(), theirs
        if theirs is None and sorted(position.moves()) != legal:
            return name, position.fen(), moves[:ply][-3:], set(position.moves()) ^ set(legal)
    return None


def _opinions(name, fen, moves):
    """For each position: the legal moves, the value for the mover, and whether it is dead."""
    import pyffish

    for ply in range(len(moves) + 1):
        position = name, fen, moves[:ply]
        legal = sorted(pyffish.legal_moves(*position))
        if legal:
            is_over, value = pyffish.is_optional_game_end(*position)
        else:
            is_over, value = True, pyffish.game_result(*position)
        is_dead = ply == len(moves) and all(pyffish.has_insufficient_material(*position))
        yield legal, (value > 0) - (value < 0) if is_over else None, is_dead
        if ply < len(moves) and moves[ply] not in legal:
            return


if __name__ == "__main__":
    import pyffish

    text, requests = json.load(sys.stdin)
    pyffish.load_variant_config(text)
    for request in requests:
        print(json.dumps(list(_opinions(*request))), flush=True)
