"""The sentences and the page, from invented results."""

import math
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import ruleshift
from ruleshift.balance.analysis import Evidence, analyse
from ruleshift.balance.findings import Learning, Match, Report, Search
from ruleshift.balance.ledger import Entry
from ruleshift.balance.measures import Sample
from ruleshift.balance.subjects import subjects_of
from ruleshift.balance.summary import summary
from ruleshift.balance.variety import LEVELS
from ruleshift.learning.summary import Point
from ruleshift.report import render
from ruleshift.report.charts import Axis, marked

EVEN = (400, 200, 400, 0)


def sample(counts, plies):
    results = [each for each, count in zip((1, 0, -1, None), counts) for _ in range(count)]
    games = (
        Entry(0, [n] * (100 if result is None else plies + n % 5), result, "line")
        for n, result in enumerate(results)
    )
    return Sample.of(games, 100)


def invented(*ladders, name="narrow", plies=20):
    """A report on connect-four and variants. ladders: nodes -> wins, draws, losses, unfinished."""
    variants = [
        ruleshift.load("connect-four", name=name + "er" * n, width=6 - n)
        for n in range(len(ladders) - 1)
    ]
    subjects = subjects_of(variants or [ruleshift.load("connect-four")], "parent")
    curve = [
        Point(seconds=n, games=n, value_loss=1 / n, policy_loss=2, mean_plies=n, draw_rate=0.0)
        for n in range(1, 200)
    ]
    learning = Learning(model="m", digest="d", seconds=45, games=9, positions=99, curve=curve)
    evidence = {
        subject: Evidence(
            learning,
            4,
            {n: sample(counts, plies if subject.baseline else 20) for n, counts in ladder.items()},
            dict.fromkeys(ladder, "games"),
        )
        for subject, ladder in zip(subjects, ladders)
    }
    match = Match(game="connect-four", games=40, alphabeta_score=0.3)
    return analyse(evidence, Search(name="tree", matches=[match], variety=LEVELS[1]), 0, 60)


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.links, self.text = set(), set(), ""
        self.feed(render(report))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for key, value in attributes if key in ("href", "src")}

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""


@pytest.mark.parametrize(
    ("baseline", "variant", "headline"),
    [
        ((900, 400, 400), (900, 400, 399), 20),
        ((400,) * 3, (400,) * 3, 30),
        ((9, 400, 9), (9,) * 3, 10),
    ],
)
def test_the_headline_is_the_deepest_rung_with_400_of_each(baseline, variant, headline):
    ladders = [
        {nodes: (count, 0, 0, 0) for nodes, count in zip((10, 20, 30), counts)}
        for counts in (baseline, variant)
    ]
    report = invented(*ladders)
    assert report.headline_nodes == headline
    assert [each.nodes for each in report.comparisons] == [headline] * 3


def test_the_summary_says_which_way_each_measure_moved():
    report = invented({10: EVEN}, {10: (600, 100, 300, 0)}, plies=14)
    assert {each.measure: each.verdict for each in report.comparisons} == {
        "first_player_score": "higher",
        "draw_rate": "lower",
        "length": "lower",
    }
    assert report.comparisons[0].difference.value == pytest.approx(0.15)
    assert report.summary[:3] == [
        "The first player does better in narrow: a score of 65%, against 50% in connect-four.",
        "Draws are rarer in narrow: 10% of games, against 20% in connect-four.",
        "Games are shorter in narrow: 16 moves by both sides together, against 22 in connect-four.",
    ]
    [change] = report.game("narrow").changes
    assert "7" in change.baseline and "7" not in change.variant


def test_games_without_draws_say_so_plainly():
    report = invented({10: (60, 0, 40, 0)}, {10: (50, 0, 50, 0)})
    assert "No game was drawn, in narrow or in connect-four." in report.summary


def test_repeated_games_are_warned_of_at_the_top():
    report = invented({10: EVEN})
    report.games[0].rungs[0].distinct = 2
    assert "only 2 different games of connect-four" in " ".join(summary(report))


def test_a_finding_that_flips_with_think_time_is_pointed_out():
    report = invented({10: EVEN, 40: EVEN}, {10: (600, 200, 200, 0), 40: (200, 200, 600, 0)})
    assert any("look at 10 positions a move, but smaller at 40" in each for each in report.summary)


def test_several_variants_get_a_sentence_each():
    report = invented({10: EVEN}, {10: (300, 400, 300, 0)}, {10: EVEN})
    assert len(report.comparisons) == 6
    assert report.summary[0].startswith("Compared with connect-four, narrow has more draws (40%")
    assert report.summary[1].startswith("Compared with connect-four, narrower shows no clear")


def test_games_that_never_finish_support_no_claim():
    report = invented({10: (0, 0, 0, 50)}, {10: (0, 0, 0, 50)})
    assert {each.verdict for each in report.comparisons} == {"unsure"}
    assert "%" not in " ".join(report.summary)
    assert "unknown" in Page(report).text


@pytest.mark.parametrize(
    "ladders",
    [
        [{1: (1, 0, 0, 0)}],
        [{10: EVEN, 40: (0, 0, 0, 0)}] * 2,
        [{10: (0, 0, 0, 9)}, {10: (0, 9, 0, 0)}],
        [{10: EVEN, 40: (3, 2, 1, 1)}] * 3,
    ],
)
def test_the_page_stands_alone_and_comes_from_the_json(ladders):
    report = invented(*ladders)
    assert render(Report.model_validate_json(report.model_dump_json())) == render(report)
    page = Page(report)
    assert page.links == {"data:,", "#trust"} and "script" not in page.tags
    assert all(sentence in page.text for sentence in report.summary)
    assert not {"nan", "inf", "None"} & set(page.text.replace("%", " ").split())


def test_names_stay_text():
    name = '</title><script>alert("{x}")</script> & {{ 7*7 }}'
    page = Page(invented({10: EVEN}, {10: EVEN}, name=name))
    assert "script" not in page.tags
    assert f"{name} compared with connect-four" in page.text


@pytest.mark.parametrize("values", [[0], [5, 5], [-7.3, 7.3], [0.613, 0.618], [0, 4321, math.nan]])
def test_an_axis_holds_its_values_between_a_few_ticks(values):
    axis = Axis.over(values)
    assert 2 <= len(axis.ticks) <= 5
    assert all(0 <= axis.at(value) <= 100 for value in values if not math.isnan(value))


def test_only_the_words_that_changed_are_marked():
    runs = marked("Two steps from any rank at all.", "Two steps from the second rank.")
    assert "".join(run for run, _ in runs) == "Two steps from any rank at all."
    assert [run.strip() for run, new in runs if new] == ["any", "at all"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_a_phone(tmp_path):
    name = "a-variant-whose-name-goes-on-and-on-and-on" * 2
    report = invented(*[{10: EVEN, 1_000_000: (3, 2, 1, 1)}] * 3, name=name)
    (tmp_path / "report.html").write_text(render(report), "utf-8")
    (tmp_path / "phone.html").write_text(
        '<iframe src="report.html" width="360" onload="const all = contentDocument.documentElement;'
        'document.title = `${all.scrollWidth - all.clientWidth} too wide`"></iframe>'
    )
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --allow-file-access-from-files"
    )
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, (tmp_path / "phone.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    assert "<title>0 too wide</title>" in shown.stdout
