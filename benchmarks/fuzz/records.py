"""Game records: PGN, SGF and JSON Lines."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import ruleshift
from benchmarks.fuzz.playing import game_named, use_position, wander, without_programs
from benchmarks.fuzz.positions import BUSY
from benchmarks.fuzz.target import Target

PGN = [
    '[Event "A \\"b\\""]\n[White "é"]\n[Result "1-0"]\n\n1. e4 $1 {good} e5 (1... c5 (1... e6)) '
    "2. Qh5!? Nc6 ; why\n3. Bc4 Nf6 4. Qxf7# 1-0\n\n% escape\n1.d4 -- 2.c4 Z0 += *\n",
    f'[SetUp "1"]\r\n[FEN "{BUSY}"]\r\n\r\n9. dxc6 e.p. 0-0 10. bxa8=Q ½-½\r\n',
    '[Variant "Three-check"]\n[Event "x"y"]\n\n1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4',
]
SGF = [
    "(;GM[1]FF[4]CA[gb2312]SZ[5]KM[0,5]HA[2]AB[aa:ab][dd]PL[W]PB[a\\]b]RE[W+R]"
    ";W[cc]C[x](;B[tt];W[];B[bb];B[cb]AE[aa]AW[ee])(;B[bb]))\n(;SiZe[3:4];B[ab];W[aa];B[ba])",
    "(;GM[11]SZ[4];B[a1];W[swap-pieces];B[b2];W[resign])(;GM[11]SZ[3];B[aa];W[swap-sides])",
    "(;SZ[3];B[ba];W[cc];B[ab];W[aa])",
]
JSON_LINES = [
    '{"game":"chess","moves":["e4","0000","d4"],"jumps":{"2":"' + BUSY + '"},"tags":{"a":"b"}}',
    '{"game":{"name":"w","parent":"connect-four","changes":{"width":9}},"moves":["9"],"result":1}',
    '{"game":{"name":"g","family":"go","changes":{"width":3,"komi":1.5}},"moves":["b2","pass"]}',
]


def pgn() -> Target:
    games = ["chess", "chess960", "crazyhouse", "atomic", "antichess", "capablanca", "huge", "pie"]
    words = '[ ] { } ( ) " ; % $1 1. 1... ... -- 0000 {[%swap]} 1-0 0-1 1/2-1/2 * O-O e4 Nf3 =Q ' \
        "N@e4 FEN Variant Result Event RuleshiftRules Horde FRC true null"  # fmt: skip
    return _target(".pgn", PGN, games, [*words.split(), "\n\n"])


def sgf() -> Target:
    words = "( ) (; ; [ ] B W AB AW AE PL[W] SZ KM GM CA RE XRULES XSTART XTAG XSWAP[] ;B[aa] " \
        ";W[bb] ;B[] tt swap swap-pieces resign utf-16 idna unicode_escape utf-7 :"  # fmt: skip
    return _target(".sgf", SGF, ["small-go", "small-hex"], words.split())


def jsonl() -> Target:
    words = '{ } [ ] , : null true "0000" "swap" "pass" "start" "jumps" "swap":true, \\ud800'
    games = ["pie", "small-go", "small-hex", "othello", "connect-four", "tic-tac-toe"]
    return _target(".jsonl", JSON_LINES, games, words.split())


def _target(suffix: str, texts: list[str], games: list[str], words: Sequence[str]) -> Target:
    def check(data: bytes, scratch: Path) -> None:
        (path := scratch / f"games{suffix}").write_bytes(data)
        broken: list[ruleshift.RecordError] = []
        with without_programs():
            records = list(ruleshift.read_games(path, on_broken=broken.append))
        for record in records[:3]:
            _use_record(record, scratch / f"again{suffix}")
        if broken:
            raise broken[0]

    seeds = [text.encode() for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"seed{suffix}")
        for name in games:
            line = wander(game_named(name).start(), 40)
            for part in (line[:7], line[-5:]):
                start, codes = part[0].game.position(part[0]), [at.last_code for at in part[1:]]
                ruleshift.write_games(path, [ruleshift.Record(start, codes, 0, {"Round": "1"})])
                seeds.append(path.read_bytes())
    modules = ["records", "games.chess.notation"]
    return Target(check, (ruleshift.RecordError,), seeds, words, modules, 3000)


def _use_record(record: ruleshift.Record, path: Path) -> None:
    """Its moves must play, and it must read back the same once written."""
    try:
        position = record.start
        for move in record.moves:
            position = position.play(move)
        use_position(position.game.position(position), plies=0)
        ruleshift.write_games(path, [record])
        broken: list[ruleshift.RecordError] = []
        again = list(ruleshift.read_games(path, on_broken=broken.append))
    except ruleshift.InputError as error:
        raise AssertionError(f"a record that was read cannot be used: {error}") from error
    assert not broken, broken
    assert [_facts(each) for each in again] == [_facts(record)]


def _facts(record: ruleshift.Record) -> tuple[object, ...]:
    *_, end = record.positions()
    return record.game.rules.digest, record.start.fen(), record.moves, record.result, end.fen()
