"""How long a person waits for the board in a browser. By the wall clock, on an idle machine."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

import ruleshift
from benchmarks.engines import installed
from benchmarks.measure import Options, Row
from ruleshift import drawing

GAMES = ["torpedo", "go-19x19", "hex-11x11", "connect-four"]
FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
PATIENCE_MS = 300_000
# From the release of the button until the frame that shows the move has been drawn.
STOPWATCH = """() => {
    addEventListener("pointerup", (event) => (window.released = event.timeStamp), true);
    const stop = () => window.report?.(performance.now() - released);
    const watcher = new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)));
    watcher.observe(document.getElementById("move-list"), { childList: true });
}"""
ARM = "() => { window.shown = new Promise((done) => (window.report = done)); }"
CENTRES = """() => [...document.querySelectorAll("#board [data-cell]")].map((cell) => {
    const { x, y, width, height } = cell.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
})"""


@contextmanager
def _opened(browser: Browser, rules: str) -> Iterator[tuple[Page, float]]:
    """The page of a new `ruleshift play`, and the seconds until it took moves."""
    command = [sys.executable, "-m", "ruleshift", "play", rules, "--port=0", "--no-browser"]
    began = time.perf_counter()
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with browser.new_page() as page:
                page.set_default_timeout(PATIENCE_MS)
                page.goto(url)
                page.wait_for_function("() => document.querySelector('#board svg')")
                yield page, time.perf_counter() - began
        finally:
            server.terminate()


def _move_times(page: Page, game: ruleshift.Game, plies: int, seed: int) -> list[float]:
    """Click through a random game, leaving out the moves that need a further choice."""
    dice, position, times = random.Random(seed), game.start(), []
    centres, analysing = page.evaluate(CENTRES), page.is_checked("#analysing")
    while len(times) < plies and position.result is None:
        cells = {code: tuple(drawing.move_view(position, code).cells) for code in position.codes}
        alike = Counter(cells.values())
        if not (plain := [code for code, each in cells.items() if each and alike[each] == 1]):
            break
        code = dice.choice(plain)
        if analysing:
            page.wait_for_selector("#insight:not([inert]) .best")
        page.evaluate(ARM)
        for cell in cells[code]:
            page.mouse.click(*centres[cell])
        times.append(page.evaluate("() => shown"))
        position = position.play_code(code)
    assert page.input_value("#fen") == position.fen()
    return times


def _rows(browser: Browser, name: str, options: Options) -> Iterator[Row]:
    game, starts = ruleshift.load(name), []
    with _opened(browser, name) as (page, _):  # This one fills the cache.
        page.check("#analysing")
        page.wait_for_selector(".best")
    for analysing in (False, True):
        with _opened(browser, name) as (page, seconds):
            starts.append(seconds)
            page.select_option("#player-1", "human")
            page.set_checked("#analysing", analysing)
            page.evaluate(STOPWATCH)
            times = _move_times(page, game, 200 if options.full else 40, options.seed)
        what = f"{name}, a move" + analysing * ", analysing"
        note = f"the median of {len(times)}; the slowest {max(times):.0f}"
        yield Row(what, statistics.median(times), "ms", note=note, details={"ms": times})
    yield Row(f"{name}, until playable", max(starts), "s", note="the slower of two starts")


def waits(options: Options) -> Iterator[Row]:
    program = shutil.which(installed("chromium"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        for name in [options.rules] if options.rules else GAMES:
            yield from _rows(browser, name, options)
