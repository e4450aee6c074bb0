"""Positions of every family, and moves in every notation."""

from pathlib import Path

import ruleshift
from benchmarks.fuzz.playing import game_named, use_position, wander
from benchmarks.fuzz.target import Target, choosing, chosen

CHESS = ["chess", "chess960", "crazyhouse", "3check", "atomic", "antichess", "horde", "berolina",
         "torpedo", "racingkings", "capablanca", "extinction", "grasshopper", "huge",
         "pie"]  # fmt: skip
GAMES = [*CHESS, "small-go", "go-19x19", "small-hex", "othello", "connect-four", "tic-tac-toe",
         "mancala", "dots-and-boxes", "havannah"]  # fmt: skip
BUSY = "r3k2r/1P4p1/8/2pP4/8/1N3N2/1p4P1/RN2K2R w KQkq c6 0 9"
"""Castling, en passant, promotions, and three knights that reach one square."""


def fen() -> Target:
    def check(data: bytes, scratch: Path) -> None:
        name, text = chosen(GAMES, data)
        use_position(game_named(name).position(text))

    seeds = [choosing(GAMES, name, BUSY) for name in CHESS]
    for name in GAMES:
        line = wander(game_named(name).start(), 60)
        seeds += [choosing(GAMES, name, at.fen()) for at in [*line[::19], line[-1]]]
    words = "/ [ ] [QNnp] ~ + * - w b x o KQkq HAha e3 d6 e3e4 3+3 +1+0 K k P p Q q R r 8 ko= " \
        "passes=1 passes=2 opening may-swap swapped not-swapped"  # fmt: skip
    modules = ["games.chess.fen", "games.boards", "games.game", "games.custom.notation"]
    modules += [f"games.{family}.family" for family in ("go", "hex", "lines", "othello")]
    return Target(check, (ruleshift.PositionError,), seeds, words.split(), modules, 2500)


def san() -> Target:
    """An input is a line of moves, perhaps after a FEN and a semicolon."""

    def check(data: bytes, scratch: Path) -> None:
        name, text = chosen(GAMES, data)
        game, (start, _, moves) = game_named(name), text.rpartition(";")
        position = game.position(start) if start else game.start()
        for move in moves.split(" "):
            before, position = position, position.play(move)
            assert position.last_code in before.codes
            if name in CHESS and game.spell_move(position.last_code) != "swap":
                (written,) = game.family.spell_san_line(before.state, [position.last_code])
                assert before.code(written) == position.last_code
        use_position(position, plies=1)

    seeds = []
    for name in GAMES:
        game = game_named(name)
        moves = [game.spell_move(at.last_code) for at in wander(game.start(), 6)[1:]]
        seeds.append(choosing(GAMES, name, " ".join(moves)))
    for name in CHESS:
        game = game_named(name)
        for at in [each for each in wander(game.start(), 80)[20::20] if each.codes]:
            codes = [after.last_code for after in wander(at, 2)[1:]]
            words = game.family.spell_san_line(at.state, codes)
            seeds.append(choosing(GAMES, name, f"{at.fen()};{' '.join(words)}"))
    for moves in ("O-O 0-0-0", "dxc6e.p.", "bxa8=Q+", "b8(N)!?", "Nb3d2", "♘f3-d4", "N1d2 b2a1q"):
        seeds += [choosing(GAMES, name, f"{BUSY};{moves}") for name in CHESS[:3]]
    words = "O-O O-O-O 0-0 x - : = =Q =+N + # ! ? e.p. @ N@ P@e4 K Q R B N P C a b h l a1 h8 l10 " \
        "a0 e4 e9 ♔ ♟ -- Z0 pass swap ("  # fmt: skip
    refusals = ruleshift.IllegalMove, ruleshift.PositionError
    return Target(
        check, refusals, seeds, words.split(), ["games.chess.notation", "games.game"], 400
    )
