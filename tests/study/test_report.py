"""The sentences, the page and the tables, from invented results."""

import csv
import math
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import ruleshift
from ruleshift.arena.estimate import Estimate
from ruleshift.balance.analysis import analyse
from ruleshift.balance.casting.variety import LEVELS
from ruleshift.balance.evidence import Evidence, Games
from ruleshift.balance.findings import (
    BestPlay,
    Gain,
    Learning,
    Match,
    Report,
    Review,
    Search,
    Stage,
)
from ruleshift.balance.inquiries.exhibits import exhibits
from ruleshift.balance.ledger import Entry
from ruleshift.balance.measures import Sample
from ruleshift.balance.plan import Request
from ruleshift.balance.study import Notes, Roster
from ruleshift.balance.subjects import subjects_of
from ruleshift.balance.words.caveats import caveats
from ruleshift.balance.words.summary import summary
from ruleshift.learning.summary import Point
from ruleshift.measures import first_moves, opening_tree
from ruleshift.measures.results import PieceValue, PieceValues
from ruleshift.plots.axes import Axis
from ruleshift.records import Record
from ruleshift.report import render, write_report
from ruleshift.report.marking import marked
from ruleshift.report.page import tables_of

EVEN = (400, 200, 400, 0)
FILE = "1/training/model.safetensors"
CURVE = [
    Point(seconds=n, games=n, value_loss=1 / n, policy_loss=2, mean_plies=n, draw_rate=0.0)
    for n in range(1, 200)
]
MODEL = Learning(model=FILE, digest="d", seconds=45, games=8, seed=0, positions=99, curve=CURVE)


def games(nodes, counts, plies=20, turns=None):
    results = [each for each, count in zip((1, 0, -1, None), counts) for _ in range(count)]
    lines = ([n] * (100 if result is None else plies + n % 5) for n, result in enumerate(results))
    entries = (
        Entry(0, codes, result, "line", turns or len(codes), n % 3)
        for n, (codes, result) in enumerate(zip(lines, results))
    )
    return Games(nodes, Sample.of(entries, 100, trained=True), "games")


def evidence(subject, ladder, plies):
    settings = {"digest": "", "rules": None, "root": "1", "max_moves": 100, "opening_plies": 4}
    roster, notes = Roster(name=subject.name, models=[MODEL] * 3, **settings), Notes()
    start = subject.game.start()
    records = [Record(start, start.codes[:1], 1)]
    notes.review = Review(first_moves=first_moves(subject.game, records))
    notes.review.exhibits = exhibits(subject.game, notes.best_play, notes.review, records)
    return Evidence(roster, notes, {n: games(n, counts, plies) for n, counts in ladder.items()})


def invented(*ladders, name="narrow", plies=20, change=lambda found: None):
    """A report on connect-four and variants. ladders: nodes -> wins, draws, losses, unfinished."""
    variants = [
        ruleshift.load("connect-four", name=name + "er" * n, width=6 - n % 3, height=6 - n // 3)
        for n in range(len(ladders) - 1)
    ]
    subjects = subjects_of(variants or [ruleshift.load("connect-four")], "parent")
    found = {
        subject: evidence(subject, ladder, plies if subject.baseline else 20)
        for subject, ladder in zip(subjects, ladders)
    }
    change(found[subjects[-1]])
    match = Match(game="connect-four", games=40, alphabeta_score=0.3)
    search = Search(name="tree", matches=[match], variety=LEVELS[1])
    return analyse(found, min(ladders[0]), search, Request(60, None, None, None, 0, 1), 60)


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.scripts, self.links, self.ids, self.text = [], set(), set(), ""
        self.feed(render(report))

    def handle_starttag(self, tag, attributes):
        self.scripts += [dict(attributes).get("type")] if tag == "script" else []
        self.links |= {value for key, value in attributes if key in ("href", "src")}
        self.ids |= {f"#{value}" for key, value in attributes if key == "id"}

    def handle_data(self, data):
        self.text += data if self.lasttag not in ("style", "script") else ""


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


def test_a_game_alone_says_what_is_wrong_with_it():
    assert "is fair, though most games are drawn" in invented({10: (10, 980, 10, 0)}).summary[0]
    assert "run ruleshift tune" in invented({10: (700, 0, 300, 0)}).summary[1]
    assert not {"though", "tune"} & set(" ".join(invented({10: EVEN}).summary).split())


def with_pieces(material, baseline="parent", **changes):
    changes = changes or {"pieces": {"c": "WAD"}, "back_rank": "RCBQKBNR"}
    game = ruleshift.load("chess", name="new", **changes)
    subjects = subjects_of([game], baseline)
    found = {subject: evidence(subject, {10: EVEN}, 20) for subject in subjects}
    found[subjects[-1]].notes.review.material = material
    search = Search(name="tree", matches=[], variety=LEVELS[1])
    return analyse(found, 10, search, Request(60, None, None, None, 0, 1), 60)


def valued(champion, reason=None):
    values = {"champion": champion, "queen": 9, "rook": 5, "bishop": 3.2, "knight": 3, "pawn": 1}
    pieces = [
        PieceValue(letter, name, v and Estimate(value=v, low=v - 1, high=v + 2), reason, 99)
        for letter, (name, v) in zip("CQRBNP", values.items())
    ]
    return PieceValues(None, 99, "pawn", pieces)


@pytest.mark.parametrize("baseline", ["parent", None])
def test_a_new_pieces_value_comes_first_beside_its_neighbours(baseline):
    report = with_pieces(valued(4.25001), baseline)
    assert report.summary[0] == (
        "For these players, the champion is worth 4.3 (probably 3.3 to 6.3), "
        "where the pawn is 1, the bishop 3.2 and the rook 5.0."
    )
    page = Page(report).text
    assert page.count("What the pieces are worth") == 1 and page.count("3.3 to 6.3") == 2
    assert page.index("What the pieces are worth") < page.index("Is it fair?")


def test_a_new_piece_without_a_value_says_why():
    first = with_pieces(valued(None, "It was rare.")).summary[0]
    assert first == "For these players, the champion cannot be valued (it was rare)."


@pytest.mark.parametrize("baseline", ["parent", None])
def test_a_failure_to_value_any_piece_is_told_only_where_one_is_new(baseline):
    def is_told(**changes):
        report = with_pieces(PieceValues("No game was finished."), baseline, **changes)
        return "The pieces of new cannot be valued. No game was finished." in report.summary

    assert is_told() and is_told(pieces={"n": "C"})
    assert not is_told(back_rank="RBNQKNBR")


def test_repeated_games_are_warned_of_at_the_top():
    report = invented({10: EVEN})
    report.games[0].rungs[0].distinct = 2
    assert "only 2 different games of connect-four" in " ".join(summary(report))


def test_a_finding_that_flips_with_think_time_is_pointed_out():
    report = invented({10: EVEN, 40: EVEN}, {10: (600, 200, 200, 0), 40: (200, 200, 600, 0)})
    assert report.comparisons[0].trend == "flips"
    assert report.summary[0].endswith("at another think time it is the other way round.")
    assert any("greater at 10 positions a move, but smaller at 40" in c for c in report.caveats)


def test_what_is_unsure_says_what_would_settle_it():
    score, *_ = invented({10: (40, 20, 40, 0)}, {10: (45, 20, 35, 0)}).comparisons
    assert (score.verdict, score.needs_higher_cap) == ("unsure", False)
    assert 5 < score.minutes_to_settle < 30
    report = invented({10: EVEN}, {10: (500, 200, 300, 400)})
    assert (report.comparisons[0].verdict, report.comparisons[0].needs_higher_cap) == (
        "unsure",
        True,
    )
    assert "raise --max-moves" in " ".join(report.summary)


def test_several_variants_are_ranked_and_grouped_by_their_verdicts():
    report = invented({10: EVEN}, {10: (300, 400, 300, 0)}, {10: (450, 100, 450, 0)})
    assert [(rank.name, rank.decisive.value) for rank in report.ranking] == [
        ("narrower", 0.9),
        ("connect-four", 0.8),
        ("narrow", 0.6),
    ]
    assert report.ranking[0].more_decisive["connect-four"] > 0.99
    assert report.ranking[0].better_for_first["narrow"] == pytest.approx(0.5)
    assert report.summary[1] == (
        "Compared with connect-four (20% drawn), draws are more common in narrow (40%); "
        "rarer in narrower (10%)."
    )


def test_many_variants_are_summed_up_with_like_figures_and_a_warning():
    report = invented({10: EVEN}, *[{10: (41, 21, 38, 0)}] * 3, {10: (700, 100, 200, 0)})
    assert report.summary[1].startswith("Compared with connect-four (20% drawn), draws are rarer")
    assert report.summary[4].endswith("narrowererer; fairness is still open in the other 3.")
    assert report.summary[5].endswith("one or two may be luck.")
    assert "narrowererer compared with connect-four First player's score: higher." in " ".join(
        Page(report).text.split()
    )


def test_among_several_variants_a_finding_that_fades_is_said_to():
    level, edge = {10: EVEN, 40: EVEN}, (600, 200, 200, 0)
    report = invented(level, {10: edge, 40: EVEN}, {10: edge, 40: edge})
    assert "narrow (70%, but it fades with think time) and narrower (70%)" in report.summary[1]


def test_an_armys_edge_is_told_from_the_first_moves():
    def reverse(found):
        found.reversed = games(10, (500, 200, 300, 0))

    armies = invented({10: (700, 200, 100, 0)}, change=reverse).games[0].fairness.armies
    assert (armies.army.value, armies.first_move.value) == pytest.approx((0.2, 0.1))
    assert armies.verdict == "first" and 0 < armies.first_move.low < 0.1


def test_turns_are_compared_where_a_turn_holds_several_moves():
    def shorten(found):
        found.ladder[10] = games(10, EVEN, turns=11)

    report = invented({10: EVEN}, {10: EVEN}, change=shorten)
    assert [each.verdict for each in report.comparisons[2:]] == ["same", "lower"]
    assert "Games take fewer turns in narrow: 11 by both" in " ".join(report.summary)


@pytest.mark.parametrize(("low", "fast"), [(20, True), (-20, False)])
def test_a_model_that_clearly_beats_its_halfway_self_is_said_to_be_improving(low, fast):
    def add_checkpoint(found):
        found.roster.checkpoints = [Stage(model=FILE, digest="e", seconds=20, games=4)]
        elo = {"value": 90, "low": low, "high": 180 - low}
        found.checkpoints = {0: Gain(nodes=10, games=100, elo=elo)}

    report = invented({10: EVEN}, change=add_checkpoint)
    assert report.games[0].strength.checkpoints[0].share == 0.5
    assert ("still improving fast" in report.summary[-1]) == fast


def test_games_that_never_finish_support_no_claim():
    report = invented({10: (0, 0, 0, 50)}, {10: (0, 0, 0, 50)})
    assert {each.verdict for each in report.comparisons} == {"unsure"}
    assert "%" not in " ".join(report.summary)
    assert "unknown" in Page(report).text


def test_a_game_that_never_finishes_is_not_ranked_as_the_most_decisive():
    report = invented({10: (0, 0, 0, 50)}, {10: EVEN}, {10: (300, 400, 300, 0)})
    assert [rank.name for rank in report.ranking] == ["narrow", "narrower", "connect-four"]
    assert tables_of(report)["ranking"].rows[-1][2:4] == [None, None]
    assert "connect-four (" not in " ".join(report.summary[1:])


@pytest.mark.parametrize(
    ("counts", "remedy"),
    [((42, 20, 38, 0), "in all should tell."), ((400, 200, 400, 300), "so raise --max-moves.")],
)
def test_open_fairness_says_what_would_settle_it(counts, remedy):
    [sentence] = [each for each in invented({10: counts}).summary if "itself is fair" in each]
    assert sentence.endswith(remedy)


@pytest.mark.parametrize(("wins", "hinted"), [(30, False), (80, True)])
def test_three_deep_games_alone_are_no_hint_of_best_play(wins, hinted):
    def agree(found):
        found.notes.best_play = BestPlay(value=1, nodes=9000, results=[1, 1, 1])

    report = invented({10: (900, 100, 0, 0), 40: (wins, 100 - wins, 0, 0)}, change=agree)
    assert report.games[0].best_play.value == 1
    [(_, verdict, *evidence)] = tables_of(report)["best-play"].rows
    assert evidence == ["first, first, first", 9000, wins / 100]
    assert verdict == ("Not proved; perhaps a win for the first player" if hinted else "Unknown")
    assert hinted or "best play" not in " ".join(report.summary)


@pytest.mark.parametrize(
    ("early", "halfway", "falling"), [(6, 4.5, True), (6, 3.9, False), (4.5, 4.4, False)]
)
def test_entropy_that_training_is_still_taking_away_is_marked(early, halfway, falling):
    def add_entropy(found):
        game, diversity = ruleshift.load("connect-four"), found.notes.diversity
        diversity.network = opening_tree(game, lambda _: np.full(7, 1 / 7), plies=2, lines=2)
        diversity.checkpoints = [
            Estimate(value=n, low=n - 0.1, high=n + 1) for n in (early, halfway)
        ]

    report = invented({10: EVEN}, change=add_entropy)
    assert report.games[0].diversity.network.entropy.value == pytest.approx(math.log(49))
    assert any("variety is confusion" in caveat for caveat in report.caveats) == falling


def test_a_change_with_think_time_that_rests_on_few_games_is_called_luck():
    few, many = ({10: EVEN, 40: (3 * n, n, n, 0)} for n in (1, 100))
    assert "the change in the first player's score may be luck" in " ".join(invented(few).summary)
    assert "luck" not in " ".join(invented(many).summary)


def test_a_ranking_of_like_games_is_called_luck():
    report = invented({10: EVEN}, {10: (405, 190, 405, 0)}, {10: (395, 210, 395, 0)})
    assert report.summary[0].endswith("though that order may be luck.")


def test_no_probability_is_shown_as_certain():
    page = render(invented({10: EVEN}, {10: (50, 900, 50, 0)}, {10: (500, 0, 500, 0)}))
    cells = page.split('aria-label="more decisive"')[1].split("</table>")[0]
    assert cells.count("&gt;99%") == cells.count("&lt;1%") == 3


def test_the_second_setting_is_compared_with_its_own_think_time():
    report = invented({10: EVEN, 40: EVEN}, {10: (600, 200, 200, 0), 40: (200, 200, 600, 0)})
    score = report.comparisons[0]
    score.second_setting = score.ladder[1]
    assert not any("openings decide" in caveat for caveat in caveats(report))
    assert "at 40 positions a move" in tables_of(report)["second-setting"].rows[0][-1]
    score.second_setting = score.ladder[1].model_copy(update={"nodes": 10})
    assert any("openings decide" in caveat for caveat in caveats(report))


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
    report = Report.model_validate_json(invented(*ladders).model_dump_json())
    page = Page(report)
    assert all(link.startswith("data:") or link in page.ids for link in page.links)
    assert len(report.summary) in (5, 6) or not report.games[0].rungs[0].finished
    assert all(sentence in page.text for sentence in report.summary)
    assert not {"nan", "inf", "None"} & set(page.text.replace("%", " ").split())


def test_names_stay_text():
    name = '</title></script><script>alert("{x}")</script> & {{ 7*7 }}'
    page = Page(invented({10: EVEN}, {10: EVEN}, name=name))
    assert page.scripts == Page(invented({10: EVEN}, {10: EVEN})).scripts
    assert f"{name} compared with connect-four" in page.text


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", 'a,"b"', "象棋"])
def test_tables_reach_a_spreadsheet_as_numbers_and_harmless_text(tmp_path, name):
    report = invented({10: EVEN}, {10: (300, 200, 500, 0)}, name=name)
    write_report(report, tmp_path)
    with (tmp_path / "tables" / "comparisons.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert row["Variant"] == ("'" + name if name[0] in "=+-@" else name)
    assert float(row["Difference"]) == pytest.approx(-0.1)
    assert float(row["Difference low"]) == pytest.approx(report.comparisons[0].difference.low, 1e-4)


@pytest.mark.parametrize("values", [[0], [5, 5], [-7.3, 7.3], [0.613, 0.618], [0, 4321, math.nan]])
def test_an_axis_holds_its_values_between_a_few_ticks(values):
    axis = Axis.over(values)
    assert 2 <= len(axis.ticks) <= 5
    assert all(0 <= axis.at(value) <= 100 for value in values if not math.isnan(value))


def test_only_the_words_that_changed_are_marked():
    runs = marked("Two steps from any rank at all.", "Two steps from the second rank.")
    assert "".join(run for run, _ in runs) == "Two steps from any rank at all."
    assert [run.strip() for run, new in runs if new] == ["any", "at all"]


def test_the_table_beside_the_papers_ranks_the_variants_and_names_a_disagreement(tmp_path):
    draws = {"chess": 600, "torpedo": 300, "semi-torpedo": 450, "no-castling": 750}
    subjects = subjects_of([ruleshift.load(name) for name in draws], "parent")
    found = {s: evidence(s, {9: (900 - draws[s.name], draws[s.name], 0, 0)}, 20) for s in subjects}
    search = Search(name="tree", matches=[], variety=LEVELS[0])
    write_report(analyse(found, 9, search, Request(60, None, None, None, 0, 1), 60), tmp_path)
    command = [sys.executable, "-m", "benchmarks.paper", tmp_path / "report.json"]
    table = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    # One exchange of neighbours among four gives Spearman's 0.8.
    assert "| 9 (headline) | 900 | 0.80 (0.80 to 0.80) |" in table
    assert "- no-castling is 16.7 points less decisive than chess here, beyond" in table


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_a_phone_and_steps_through_a_game_without_errors(tmp_path):
    name = "a-variant-whose-name-goes-on-and-on-and-on" * 2
    report = invented(*[{10: EVEN, 1_000_000: (3, 2, 1, 1)}] * 3, name=name)
    (tmp_path / "report.html").write_text(render(report), "utf-8")
    (tmp_path / "phone.html").write_text(
        '<iframe src="report.html" width="360" onload="const page = contentDocument;'
        "const all = page.documentElement, shown = page.querySelector('#games .exhibit');"
        "for (const fold of page.querySelectorAll('details')) fold.open = true;"
        "const before = shown.innerHTML; shown.querySelector('button').click();"
        "document.title = `${all.scrollWidth - all.clientWidth} too wide, "
        'moved: ${before != shown.innerHTML}`"></iframe>'
    )
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --allow-file-access-from-files "
        "--enable-logging=stderr"
    )
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, (tmp_path / "phone.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    assert "<title>0 too wide, moved: true</title>" in shown.stdout
    assert "CONSOLE" not in shown.stderr
