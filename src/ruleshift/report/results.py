"""The tables of who wins, and of how far that can be trusted."""

from collections.abc import Iterator

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.findings import Comparison, Finding, GameReport, Report, Rung
from ruleshift.balance.measures import LENGTHS, MeasureName
from ruleshift.balance.verdicts import edge
from ruleshift.balance.wording import OUTCOMES, in_units, signed, think_time, unit
from ruleshift.report.table import (
    CHANCE,
    CHANGE,
    COUNT,
    ELO,
    FINE,
    FINE_CHANGE,
    NUMBER,
    POINTS,
    ROUND_SHARE,
    SHARE,
    TEXT,
    Cell,
    Table,
)

TITLES: dict[MeasureName, str] = {
    "first_player_score": "First player's score",
    "draw_rate": "Draw rate",
    "length": "Length",
    "turns": "Turns",
}
FAIRNESS = {
    "fair": "Fair",
    "first": "Favours the first",
    "second": "Favours the second",
    "unsure": "Not settled",
}
TRENDS = {"holds": "Holds", "fades": "Fades", "flips": "Flips", "unsure": "Not settled"}
WINNERS = {1: "first", 0: "draw", -1: "second", None: "unfinished"}
GAME, GAMES, NODES = ("Game", TEXT), ("Games", COUNT), ("Think time", COUNT)
FIGURES = [(TITLES["first_player_score"], SHARE), ("Draw rate", SHARE), ("Length", NUMBER)]


def verdict_word(verdict: str, measure: MeasureName) -> str:
    higher, lower = ("Longer", "Shorter") if measure in LENGTHS else ("Higher", "Lower")
    return {"higher": higher, "lower": lower, "same": "About the same"}.get(verdict, "Not settled")


def gist(report: Report, variant: str) -> str:
    """What is settled about a variant, to stand beside its name where the rest is folded away."""
    found = report.comparisons_of(variant)
    settled = [
        f"{TITLES[each.measure]}: {verdict_word(each.verdict, each.measure).lower()}."
        for each in found
        if each.verdict != "unsure"
    ]
    return " ".join(settled) or "No difference is settled." * bool(found)


def result_tables(report: Report) -> Iterator[Table]:
    yield from _results(report)
    yield from _rankings(report)
    yield from _fairness(report)
    yield from _comparisons(report)
    yield from _players(report)


def _results(report: Report) -> Iterator[Table]:
    counts = ["First wins", "Draws", "Second wins", "Unfinished", "Distinct"]
    yield Table.of(
        "results",
        [GAME, NODES, GAMES, *((title, COUNT) for title in counts), *FIGURES, ("Turns", NUMBER)],
        (
            [game.name, r.nodes, r.games, r.first_wins, r.draws, r.second_wins, r.unfinished,
             r.distinct, *map(r.estimate, TITLES)]
            for game in report.games
            for r in game.rungs
        ),
    )  # fmt: skip
    yield Table.of(
        "endings",
        [GAME, NODES, ("Ending", TEXT), GAMES],
        (
            [game.name, rung.nodes, ending, count]
            for game in report.games
            for rung in game.rungs
            for ending, count in rung.endings.items()
        ),
    )
    yield Table.of(
        "set-openings",
        [("Opening", TEXT), GAME, NODES, GAMES, *FIGURES],
        (
            [each.moves, game.name, r.nodes or None, r.games, *_figures(r)]
            for number in range(len(report.games[0].set_openings))
            for game in report.games
            if (r := (each := game.set_openings[number]).results)
        ),
    )


def _figures(rung: Rung) -> list[Cell]:
    """With no finished game, the score and the draw rate are only stand-ins."""
    if not rung.finished:
        return [None, None, rung.length]
    return [rung.first_player_score, rung.draw_rate, rung.length]


def _rankings(report: Report) -> Iterator[Table]:
    games = [report.game(rank.name) for rank in report.ranking]
    yield Table.of(
        "ranking",
        [("Rank", COUNT), GAME, ("Decisive", SHARE), FIGURES[0], FIGURES[2],
         ("Opening entropy", NUMBER)],
        (
            [place, game.name, score and rank.decisive, score, length, game.diversity.entropy]
            for place, (rank, game) in enumerate(zip(report.ranking, games), 1)
            for score, _, length in [_figures(game.rung(report.headline_nodes))]
        ),
    )  # fmt: skip
    for name, field in (
        ("more-decisive", "more_decisive"),
        ("better-for-first", "better_for_first"),
    ):
        yield Table.of(
            name,
            [GAME, *((game.name, CHANCE) for game in games)],
            (
                [rank.name, *(getattr(rank, field).get(game.name) for game in games)]
                for rank in report.ranking
                if len(games) > 1
            ),
        )


def _fairness(report: Report) -> Iterator[Table]:
    yield Table.of(
        "fairness",
        [GAME, FIGURES[0], ("Verdict", TEXT), ("Trend", TEXT), ("Minutes to settle", COUNT)],
        (
            [g.name, g.first_player_score, g.fairness.verdict, g.fairness.trend,
             g.fairness.minutes_to_settle]
            for g in report.games
        ),
    )  # fmt: skip
    yield Table.of(
        "armies",
        [GAME, ("White's army", POINTS), ("The first move", POINTS), ("The armies", TEXT)],
        (
            [game.name, armies.army, armies.first_move, _armies_word(armies.verdict)]
            for game in report.games
            if (armies := game.fairness.armies)
        ),
    )
    yield Table.of(
        "fairest-openings",
        [GAME, ("First move", TEXT), ("Value", FINE_CHANGE), ("Played in", SHARE)],
        (
            [game.name, each.move, each.value, played.get(each.move, 0.0)]
            for game in report.games
            for played in [{first.move: first.share.value for first in game.first_moves}]
            for each in game.fairest_openings
        ),
    )
    yield Table.of(
        "best-play",
        [GAME, ("With best play", TEXT), ("Who won the deepest games", TEXT),
         ("Their think time", COUNT), ("Others that ended so", ROUND_SHARE)],
        map(_best, report.games),
    )  # fmt: skip


def _armies_word(verdict: str) -> str:
    words = {"fair": "Even", "first": "White's is stronger", "second": "Black's is stronger"}
    return words.get(verdict, "Not settled")


def _best(game: GameReport) -> list[Cell]:
    best = game.best_play
    if best.proven:
        return [game.name, f"Proved: a {OUTCOMES[best.value]}", None, None, None]
    result = f"Not proved; perhaps a {OUTCOMES[best.value]}"
    result = result if game.hints_at_best_play else "Unknown"
    winners = ", ".join(WINNERS[each] for each in best.results)
    return [game.name, result, winners or None, best.nodes, game.backing]


def _comparisons(report: Report) -> Iterator[Table]:
    yield Table.of(
        "comparisons",
        [("Variant", TEXT), ("Baseline", TEXT), ("Measure", TEXT), ("Games", TEXT), NODES,
         ("Difference", FINE), ("Verdict", TEXT), ("Probability that it is higher", SHARE)],
        (
            [each.variant, each.baseline, each.measure, which, found.nodes, found.difference,
             found.verdict, found.chance_higher]
            for each in report.comparisons
            for which, found in (
                *(("ladder", rung) for rung in each.ladder),
                ("second setting", each.second_setting),
                *((f"after {moves}", found) for moves, found in each.set_openings.items()),
            )
            if found
        ),
    )  # fmt: skip
    ladder = [rung.nodes for rung in report.games[0].rungs]
    yield Table.of(
        "trends",
        [GAME, ("Finding", TEXT), *((f"At {n:,}", CHANGE) for n in ladder), ("Trend", TEXT)],
        _trends(report) if len(ladder) > 1 else [],
    )
    yield Table.of(
        "second-setting",
        [("Variant", TEXT), ("Measure", TEXT), ("Headline", TEXT), ("Second setting", TEXT)],
        (
            [each.variant, TITLES[each.measure], *(_brief(f, each) for f in (each, second))]
            for each in report.comparisons
            if (second := each.second_setting)
        ),
    )
    yield Table.of(
        "second-setting-results",
        [GAME, NODES, GAMES, *FIGURES],
        (
            [game.name, rung.nodes or None, rung.games, *_figures(rung)]
            for game in report.games
            if (rung := game.second_setting)
        ),
    )


def _trends(report: Report) -> Iterator[list[Cell]]:
    """In points, moves or turns. A game that is not compared has its edge over an even score."""
    for each in report.comparisons:
        changes = [_scaled(found.difference, each.measure) for found in each.ladder]
        title = f"{TITLES[each.measure]}, {unit(each.measure)}"
        yield [each.variant, title, *changes, TRENDS[each.trend]]
    for game in report.games:
        if not game.baseline:
            edges = [_scaled(edge(rung.first_player_score), "draw_rate") for rung in game.rungs]
            yield [game.name, "First player's edge, points", *edges, TRENDS[game.fairness.trend]]


def _scaled(estimate: Estimate, measure: MeasureName) -> Estimate:
    return Estimate(**{end: in_units(value, measure) for end, value in estimate})


def _brief(found: Finding, headline: Comparison) -> str:
    measure = headline.measure
    change = f"{signed(found.difference.value, measure)} {unit(measure)}"
    change += f" at {think_time(found.nodes)}" if found.nodes != headline.nodes else ""
    return f"{change}: {verdict_word(found.verdict, measure).lower()}"


def _players(report: Report) -> Iterator[Table]:
    stages = max(len(game.strength.checkpoints) for game in report.games)
    titles = ["Over its early self", "Over its halfway self"][2 - stages :]
    yield Table.of(
        "strength",
        [
            GAME,
            *((t, ELO) for t in titles),
            ("Over half the nodes", ELO),
            ("Still improving", TEXT),
        ],
        (
            [
                game.name,
                *[None] * (stages - len(game.strength.checkpoints)),
                *(each.gain.elo if each.gain else None for each in game.strength.checkpoints),
                game.strength.doubling.elo if game.strength.doubling else None,
                ("Yes, fast" if game.strength.still_improving else "Not seen") if stages else None,
            ]
            for game in report.games
            if game.strength.checkpoints or game.strength.doubling
        ),
    )
    yield Table.of(
        "models",
        [GAME, ("Model", COUNT), ("Practice games", COUNT), GAMES, *FIGURES],
        (
            [game.name, number, model.games, own.games, own.first_player_score, own.draw_rate,
             own.length]
            for game in report.games
            for number, (model, own) in enumerate(
                zip(game.models, game.rung(report.headline_nodes).by_model), 1
            )
        ),
    )  # fmt: skip
