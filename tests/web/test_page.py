"""The page in Chromium, used as a person uses it."""

import random
import shutil
from pathlib import Path

import chess
import pytest
from chromium import FLAGS, needs_chromium
from playwright.sync_api import expect, sync_playwright

import ruleshift

pytestmark = needs_chromium
PATIENCE = 300_000
"""In milliseconds. A cold cache compiles each family within one request."""
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def visit(browser, serve):
    """Open the page of some rules. It must raise no error, and ask only its own server."""
    contexts, faults = [], []

    def start(rules, friend=False, **device):
        address = serve(rules)
        context = browser.new_context(reduced_motion="reduce", **device)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: faults.append(message.text))
        context.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page = Page(context.new_page())
        page.goto(address)
        expect(page.status).to_contain_text("to move")
        if friend:
            page.select_option("#player-1", "human")
        return page

    yield start
    for context in contexts:
        context.close()
    assert not faults


class Page:
    def __init__(self, page):
        self.page, self.status = page, page.locator("#status")
        self.moves = page.locator("#move-list button")

    def __getattr__(self, name):
        return getattr(self.page, name)

    def point(self, cell):
        """The middle of the cell that is drawn with this name."""
        script = """name => {
            const titles = [...document.querySelectorAll("#board [data-cell] title")];
            const shape = titles.find((title) => title.textContent === name).parentNode;
            const { x, y, width, height } = shape.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
        return self.evaluate(script, cell)

    def click_on(self, *cells):
        for cell in cells:
            self.mouse.click(*self.point(cell))

    def drag(self, origin, target):
        self.mouse.move(*origin)
        self.mouse.down()
        self.mouse.move(*target, steps=2)
        self.mouse.up()

    def wait_for_moves(self, count):
        """Until there are so many, or the game is over. Returns whether it goes on."""
        script = """count => {
            const over = /wins|Draw/.test(document.getElementById("status").textContent);
            const played = document.querySelectorAll("#move-list button").length;
            return (over || played >= count) && [over];
        }"""
        return not self.wait_for_function(script, arg=count, polling=20).json_value()[0]

    def load(self, text):
        self.fill("#pasted", text)
        self.click("#load")
        expect(self.locator("#fen")).to_have_value(text)
        self.evaluate("scrollTo(0, 0)")

    def saved_game(self):
        with self.expect_download() as download:
            self.click("#save")
        download.value.save_as(name := download.value.suggested_filename)
        return next(iter(ruleshift.read_games(name)))

    def pieces(self):
        return self.locator("#board [data-piece]")


def test_a_whole_game_of_torpedo_against_the_model(visit):
    page, game, dice = visit("torpedo"), ruleshift.load("torpedo"), random.Random(0)
    page.select_option("#level-1", "5")
    page.click_on("a2", "a3")
    page.wait_for_moves(2)
    expect(page.locator("#legend")).to_have_text("A move that chess does not allow")
    page.click_on("a3")
    expect(page.locator("#board .hints .target")).to_have_count(1)
    expect(page.locator("#board .hints .added")).to_have_count(1)
    page.click_on("a5")
    played = 4
    while page.wait_for_moves(played):
        # The king walks up the board, so the game is short.
        position = game.position(page.input_value("#fen"))
        king = chess.square_name(chess.Board(position.fen()).king(chess.WHITE))
        moves = dice.sample(sorted(position.moves()), len(position.codes))
        move = max(moves, key=lambda m: (m[:2] == king) * int(m[3]) + (m[:2] == "e2") - len(m))
        page.drag(page.point(move[:2]), page.point(move[2:4]))
        played += 2
    expect(page.status).to_have_text("Black wins: checkmate.")
    assert chess.Board(page.input_value("#fen")).is_checkmate()
    record = page.saved_game()
    assert (record.game.name, record.moves[2], record.result) == ("torpedo", "a3a5", -1)


def test_a_whole_game_of_go_between_friends_on_a_phone(visit):
    page = visit("go-9x9", friend=True, **PHONE)
    walls = [f"{column}{row}" for row in range(1, 10) for column in "EF"]
    for count, point in enumerate([*walls, "A2", "A1", "B1"], 1):
        page.touchscreen.tap(*page.point(point))
        page.wait_for_moves(count)
    expect(page.pieces()).to_have_count(20)
    page.tap("#undo")
    expect(page.moves).to_have_count(20)
    assert page.locator("#board .piece.light").count() == 10
    page.touchscreen.tap(*page.point("B1"))
    for count in (21, 22):
        page.wait_for_moves(count)
        page.tap("#other-moves >> text=pass")
    # Five columns against four, less a komi of 7.5.
    expect(page.locator("#tally")).to_contain_text("Black has 1.5 more")
    expect(page.status).to_contain_text("Black wins")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert len(page.saved_game().moves) == 23


def test_a_whole_game_of_hex_from_the_second_seat(visit):
    page, game = visit("hex-7x7", friend=True), ruleshift.load("hex-7x7")
    page.select_option("#player-0", "uct")
    page.select_option("#level-0", "5")
    played = 1
    while page.wait_for_moves(played):
        page.click_on(min(game.position(page.input_value("#fen")).moves()))
        played += 2
    expect(page.status).to_contain_text("Black wins")
    record = page.saved_game()
    assert (record.result, len(record.moves)) == (1, page.pieces().count())


def test_a_whole_game_of_connect_four_by_keyboard_and_a_reload(visit):
    page = visit("connect-four", friend=True)
    page.focus("#board")
    for count in range(1, 8):
        page.keyboard.press("Enter")
        page.wait_for_moves(count)
        page.keyboard.press("ArrowRight" if count % 2 else "ArrowLeft")
    assert page.moves.all_inner_texts() == list("1212121")
    page.reload()
    expect(page.status).to_contain_text("wins")
    page.keyboard.press("ArrowLeft")
    expect(page.pieces()).to_have_count(6)
    page.fill("#typed", "9")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'9' is not a legal move")
    page.fill("#typed", "7")
    page.keyboard.press("Enter")
    expect(page.moves).to_have_text(list("1212127"))


def test_two_players_are_watched_and_paused(visit):
    page = visit("go-9x9", friend=True)
    for seat in "01":
        page.select_option(f"#player-{seat}", "random")
    page.wait_for_moves(2)
    page.get_by_role("button", name="Pause").click()
    expect(page.status).to_contain_text("to move")
    played = page.moves.count()
    page.get_by_role("button", name="Play on").click()
    expect(page.moves.nth(played)).to_be_attached()


def test_a_promotion_a_drop_a_flip_and_analysis(visit):
    page = visit("crazyhouse", friend=True)
    page.load("7k/1P6/8/8/8/8/8/K7[r] w - - 0 1")
    page.click_on("b7", "b8")
    expect(page.locator("#chooser button")).to_have_count(4)
    page.get_by_role("button", name="White knight").click()
    page.wait_for_moves(1)
    above = page.point("h8")[1] < page.point("a1")[1]
    page.keyboard.press("f")
    assert above
    assert page.point("h8")[1] > page.point("a1")[1]
    hand = page.locator("#board [data-hand]").bounding_box()
    page.drag([hand["x"] + hand["width"] / 2, hand["y"] + hand["height"] / 2], page.point("a8"))
    expect(page.moves).to_have_text(["b8=N", "R@a8+"])
    expect(page.locator("#board .last")).to_have_count(1)

    page.select_option("#games", "chess")
    expect(page.moves).to_have_count(0)
    page.load("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1")
    page.check("#analysing")
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", "0")
    for title in ("First instinct", "After searching"):
        expect(page.locator("figure", has_text=title).locator(".heat").first).to_be_visible()
    page.get_by_title("Play Ra1#").click()
    expect(page.status).to_have_text("Black wins: checkmate.")


def test_a_file_as_windows_saves_it_is_stepped_through_past_a_broken_game(visit):
    games = (f'[Event "x"]\r\n\r\n1. {move} *\r\n\r\n' for move in ("e4", "e5", "d4"))
    Path("games.pgn").write_bytes("".join(games).encode("utf-16"))
    page = visit("chess")
    page.set_input_files("#file", "games.pgn")
    expect(page.moves).to_have_text(["e4"])
    page.click("#next-record")
    expect(page.get_by_role("alert")).to_contain_text("Game 2: ")
    page.click("#next-record")
    expect(page.moves).to_have_text(["d4"])
    expect(page.locator("#next-record")).to_be_hidden()


def test_the_tap_that_promotes_does_not_also_choose_the_piece(visit):
    Path("early.toml").write_text('parent = "chess"\n[promotion]\nregion = "*5"')
    page = visit("early.toml", friend=True, **PHONE)
    page.load("7k/8/8/8/2P5/8/8/K7 w - - 0 1")
    for square in ("c4", "c5"):
        page.touchscreen.tap(*page.point(square))
    page.get_by_role("button", name="White rook").tap()
    expect(page.moves).to_have_text(["c5=R"])


def test_a_game_with_no_drawing_is_played_by_buttons(visit):
    page, start = visit("mancala", friend=True), ruleshift.load("mancala").start()
    expect(page.locator("#other-moves button")).to_have_text(start.moves())
    page.locator("#other-moves button").first.click()
    page.wait_for_moves(1)
    assert page.text_content("#board pre") == start.play(start.moves()[0]).draw()


def test_an_edit_ends_in_a_report(visit):
    page, name = visit("chess"), "<b>lose</b>"
    page.get_by_role("link", name="Edit the rules").click()
    expect(page.locator("#preview-name")).to_have_text("my-chess")
    page.select_option("#parents", "tic-tac-toe")
    expect(page.locator("#preview [data-cell]")).to_have_count(9)
    head = f'name = "{name}"\nparent = "tic-tac-toe"\n'
    page.fill("#toml", f"{head}widht = 4")
    expect(page.locator("#verdict")).to_contain_text("Did you mean 'width'?")
    expect(page.locator("#play-it")).to_be_disabled()
    page.fill("#toml", f"{head}width = 4")
    expect(page.locator("#preview [data-cell]")).to_have_count(12)
    expect(page.locator("#preview-name")).to_have_text(name)
    page.click("#play-it")
    expect(page.locator("#board [data-cell]")).to_have_count(12)
    expect(page.locator("#player-1")).to_have_value("uct")

    page.get_by_role("link", name="Edit the rules").click()
    page.fill("#minutes", "0.1")
    page.click("#start-study")
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the report").click()
    expect(opened.value.get_by_role("heading", level=1)).to_contain_text(name)
    expect(opened.value.locator(".rs-board svg").first).to_be_visible()
    assert opened.value.evaluate("origin") == "null"
    expect(page.locator("#player-1 :checked")).to_have_text("The study's model 1")

    (folder,) = Path("runs").iterdir()
    again = visit(folder)
    expect(again.get_by_role("link", name=f"Report: {name}")).to_be_visible()
    again.click_on("a1")
    expect(again.pieces()).to_have_count(2)
