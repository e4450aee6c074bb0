"""Views against the games' own text, and board.js in Chromium."""

import html
import json
import random
import re
import subprocess
from dataclasses import asdict, replace

import chess
import pytest
from chromium import FLAGS, needs_chromium
from jinja2.utils import htmlsafe_json_dumps

import ruleshift
from ruleshift import drawing

GAMES = [
    "chess", "crazyhouse", "capablanca", "go-9x9", "hex-7x7", "connect-four", "othello",
    "tic-tac-toe", "havannah", "mancala",
]  # fmt: skip
HEADLESS = ["chromium", *FLAGS, "--headless", "--no-sandbox", "--enable-logging=stderr"]


def random_line(game, plies, seed=0):
    dice, line = random.Random(seed), [game.start()]
    while line[-1].result is None and len(line) <= plies:
        line.append(line[-1].play_code(dice.choice(line[-1].codes)))
    return line


def view_of(line, marked=()):
    return drawing.game_view(line[0], [position.last_code for position in line[1:]], marked)


def played(game, moves):
    line = [game.start()]
    for move in moves.split():
        line.append(line[-1].play(move))
    return line


@pytest.mark.parametrize("name", GAMES)
def test_steps_rebuild_every_position(name):
    game = ruleshift.load(name)
    line, board = random_line(game, 150), drawing.board_view(game)
    view = view_of(line)
    cells, extra = list(view.start.cells), view.start.extra
    assert len(cells) == len(board.cells) == len(board.names) == len(set(board.cells))
    for position, (_, touched, changed, symbols, new) in zip(line[1:], view.steps, strict=True):
        for cell, symbol in zip(changed, symbols, strict=True):
            cells[cell] = symbol
        extra = extra if new is None else new
        assert ("".join(cells), extra) == tuple(asdict(drawing.position_view(position)).values())
        assert set(cells) <= {".", *board.pieces}
        assert set(touched) <= set(changed)
    if board.style != "text":
        assert len(json.dumps(view.steps, separators=(",", ":"))) < 45 * len(view.steps)


def test_chess_is_shown_as_python_chess_has_it():
    game = ruleshift.load("chess")
    board, line, reference = drawing.board_view(game), random_line(game, 200), chess.Board()
    for position, step in zip(line[1:], view_of(line).steps):
        move = chess.Move.from_uci(game.spell_move(position.last_code))
        assert step[0] == reference.san(move)
        assert board.names[step[1][0]] == chess.square_name(move.from_square)
        reference.push(move)
        shown = {
            board.names[cell]: (board.pieces[symbol].shape, board.pieces[symbol].side)
            for cell, symbol in enumerate(drawing.position_view(position).cells)
            if symbol != "."
        }
        assert shown == {
            chess.square_name(square): (chess.piece_name(piece.piece_type), int(not piece.color))
            for square, piece in reference.piece_map().items()
        }


def test_a_piece_with_other_moves_or_another_letter_is_drawn_by_its_letter():
    game = ruleshift.load("chess", pieces={"h": "N", "q": "RN"})
    shapes = {piece.letter: piece.shape for piece in drawing.board_view(game).pieces.values()}
    assert (shapes["N"], shapes["H"], shapes["Q"]) == ("knight", "letter", "letter")


def test_captured_pieces_appear_in_hand():
    game = ruleshift.load("crazyhouse")
    position, board = played(game, "e4 d5 exd5 a6")[-1], drawing.board_view(game)
    assert [board.pieces[s].name for s in drawing.position_view(position).extra] == ["White pawn"]
    assert drawing.move_view(position, position.code("P@e4")).cells == [board.names.index("e4")]


def test_a_dropped_stone_touches_the_cell_where_it_lands():
    game = ruleshift.load("connect-four")
    position = played(game, "4")[-1]
    [cell] = drawing.move_view(position, position.code("4")).cells
    assert drawing.board_view(game).cells[cell] == (3, 4)


def test_heat_adds_up_on_targets_and_skips_moves_with_no_cell():
    game = ruleshift.load("chess")
    f3 = drawing.board_view(game).names.index("f3")
    assert drawing.heat_view(game.start(), {"g1f3": 0.25, "f2f3": 0.5}) == [(f3, 0.75)]
    assert drawing.heat_view(ruleshift.load("go-9x9").start(), {"pass": 1.0}) == []


def test_the_winner_is_named_by_colour_after_a_swap():
    line = played(ruleshift.load("tic-tac-toe", swap=True), "a1 swap b1 a2 b2 a3")
    assert view_of(line).end == "X wins: line."


def page_of(figures, more=""):
    """figures: a BoardView and what to draw on it, for each."""
    data = "".join(
        f'<div><script type="application/json" id="b{index}">{htmlsafe_json_dumps(asdict(board))}'
        f'</script><script type="application/json" data-board="b{index}">'
        f"{htmlsafe_json_dumps(figure, default=asdict)}</script></div>"
        for index, (board, figure) in enumerate(figures)
    )
    return (
        '<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="'
        f"default-src 'none'; style-src 'unsafe-inline'; script-src '{drawing.script_hash()}' "
        f"'nonce-test'\"><style>{drawing.style()}</style>{data}"
        f'<script type="module">{drawing.script()}</script>'
        f'<script type="module" nonce="test">{more}</script>'
    )


USER = """
const first = document.querySelector(".rs-stepper"), seen = [];
const note = () => seen.push(first.querySelector(".rs-status").textContent);
const click = (name) => first.querySelector(`[aria-label="${name}"]`).click();
const press = (key) => first.dispatchEvent(new KeyboardEvent("keydown", { key }));
const corner = () => first.querySelector('[data-cell="0"]').parentNode.getAttribute("transform");
note(); press("Home"); note(); press("ArrowLeft"); press("ArrowRight"); note();
click("Next marked move"); note();
seen.push(first.querySelectorAll(".mark").length, corner());
click("Flip the board"); seen.push(corner());
const boards = [...document.querySelectorAll(".rs-board")];
const pieces = boards.map((board) => board.querySelectorAll(".piece").length);
document.title = JSON.stringify({ seen, pieces, tags: document.querySelectorAll("u").length });
"""


@needs_chromium
def test_a_page_draws_every_board_and_steps_through_a_game(tmp_path):
    game = ruleshift.load("chess")
    figures = [(drawing.board_view(game), {"game": view_of(played(game, "f3 e5 g4 Qh4"), [1])})]
    expected = [32]
    for name in GAMES:
        line = random_line(ruleshift.load(name), 70)
        board, last = drawing.board_view(line[0].game), drawing.position_view(line[-1])
        figures.append((board, {"game": view_of(line)}))
        expected.append(len(last.cells.replace(".", "")) + board.hands * len(set(last.extra)))
    markup = "</script><u>a & b</u>"
    named = replace(figures[0][0], names=[markup] * 64, labels=[(0, 8, markup)], hands=False)
    position = replace(drawing.position_view(game.start()), extra=markup)
    figures.append((named, {"position": position, "heat": [[20, 0.5]], "label": markup}))
    page = tmp_path / "boards.html"
    page.write_text(page_of(figures, USER), "utf-8")
    command = [*HEADLESS, f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    done = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=120)
    assert "CONSOLE" not in done.stderr
    found = json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout)[1]))
    assert found["seen"] == [
        "Move 4 of 4: Qh4# · Black wins: checkmate.", "The start", "Move 1 of 4: f3",
        "Move 2 of 4: e5 ◆", 1, "translate(0 7)", "translate(7 0)",
    ]  # fmt: skip
    assert found["pieces"] == [*expected, 32]
    assert found["tags"] == 0
