"""A study of the nine variants beside the paper's, as Markdown: python -m benchmarks.paper REPORT.

The paper is "Assessing Game Balance with AlphaZero" (Tomašev, Paquet, Hassabis and Kramnik, arXiv
2009.04374). Its figures here are second-hand: the counts at one second a move and two rows of
piece values as quoted by the King Down Chess design notes, and the classical row of piece values
as quoted by chess24.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.findings import GameReport, Report

RESULTS = {
    "chess": (772, 8820, 409),
    "no-castling": (1110, 8441, 449),
    "no-castling-10": (604, 9002, 394),
    "pawn-one-square": (709, 8891, 400),
    "stalemate-win": (1000, 8606, 394),
    "torpedo": (2086, 7191, 723),
    "semi-torpedo": (1306, 8103, 591),
    "pawn-back": (532, 9160, 308),
    "pawn-sideways": (872, 8815, 313),
    "self-capture": (871, 8783, 346),
}
"""White's wins, draws and Black's wins."""
PIECES = "NBRQ"
PIECE_VALUES = {
    "chess": (3.05, 3.33, 5.63, 9.5),
    "no-castling": (2.97, 3.13, 5.02, 9.49),
    "torpedo": (2.25, 2.46, 3.58, 7.12),
}
RESAMPLES = 2000


def decisive(name: str) -> float:
    return 1 - RESULTS[name][1] / sum(RESULTS[name])


def white_score(name: str) -> float:
    wins, draws, _ = RESULTS[name]
    return (wins + draws / 2) / sum(RESULTS[name])


def rank_correlation(games: Sequence[GameReport], nodes: int) -> Estimate:
    """Spearman's, of decisiveness. The bootstrap draws our models, our games and the paper's."""
    random = np.random.default_rng(0)
    ours = np.stack([_resampled(game, nodes, random) for game in games], axis=1)
    sizes, shares = np.array([(sum(RESULTS[g.name]), decisive(g.name)) for g in games]).T
    theirs = random.binomial(sizes.astype(int), shares, (RESAMPLES, len(games))) / sizes
    found = [spearmanr(*pair).statistic for pair in zip(ours, theirs)]
    low, high = np.nanquantile(found, [0.025, 0.975])
    value = spearmanr([-game.rung(nodes).draw_rate.value for game in games], shares).statistic
    return Estimate(value=value, low=low, high=high)


def _resampled(game: GameReport, nodes: int, random: np.random.Generator) -> np.ndarray:
    rung = game.rung(nodes)
    parts = [(each.games, each.draw_rate) for each in rung.by_model]
    sizes, draws = np.array(parts or [(max(1, rung.games), rung.draw_rate.value)]).T
    chosen = random.integers(len(sizes), size=(RESAMPLES, len(sizes)))
    won = random.binomial(sizes[chosen].astype(int), 1 - draws[chosen])
    return won.sum(axis=1) / sizes[chosen].sum(axis=1)


def _table(*rows: Sequence[str]) -> str:
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])
    )


def _spelt(estimate: Estimate | None, factor: float = 1, digits: int = 1) -> str:
    if estimate is None:
        return "not measured"
    value, low, high = (f"{factor * end:.{digits}f}" for _, end in estimate)
    return f"{value} ({low} to {high})"


def _disagreements(report: Report) -> Iterator[str]:
    for found in report.comparisons:
        if found.measure == "draw_rate" and found.baseline == "chess" and found.variant in RESULTS:
            theirs, ours = decisive(found.variant) - decisive("chess"), -found.difference.value
            if theirs * ours < 0:
                how = "beyond" if found.verdict in ("higher", "lower") else "within"
                yield (
                    f"- {found.variant} is {100 * abs(ours):.1f} points "
                    f"{'more' if ours > 0 else 'less'} decisive than chess here, {how} the "
                    f"interval; in the paper it is {100 * abs(theirs):.1f} "
                    f"{'more' if theirs > 0 else 'less'}."
                )


def comparison(report: Report) -> str:
    games = [game for game in report.games if game.name in RESULTS]
    games.sort(key=lambda game: -decisive(game.name))
    ours = {rank.name: rank.decisive for rank in report.ranking}
    results = _table(
        ["Game", "Decisive, %", "Paper", "White's score, %", "Paper"],
        *(
            [g.name, _spelt(ours[g.name], 100), f"{100 * decisive(g.name):.1f}",
             _spelt(g.first_player_score, 100), f"{100 * white_score(g.name):.1f}"]
            for g in games
        ),
    )  # fmt: skip
    correlations = _table(
        ["Nodes a move", "Games of each", "Rank correlation of decisiveness"],
        *(
            [f"{rung.nodes:,}" + " (headline)" * (rung.nodes == report.headline_nodes),
             f"{min(game.rung(rung.nodes).games for game in games):,}",
             _spelt(rank_correlation(games, rung.nodes), digits=2)]
            for rung in games[0].rungs
        ),
    )  # fmt: skip
    pieces = _table(
        ["Game", *PIECES, "Paper"],
        *(
            [g.name, *(_spelt(g.piece_values.get(letter)) for letter in PIECES),
             ", ".join(map(str, PIECE_VALUES.get(g.name, ())))]
            for g in games
        ),
    )  # fmt: skip
    against = "\n".join(_disagreements(report)) or "Every variant is on the paper's side of chess."
    return "\n\n".join([results, correlations, pieces, against])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.paper", description=__doc__)
    parser.add_argument("report", type=Path, help="the study's report.json")
    try:
        report = Report.model_validate_json(parser.parse_args().report.read_bytes())
    except (OSError, ValueError):
        parser.error("that is not the report.json of a study.")
    if sum(game.name in RESULTS for game in report.games) < 3:
        parser.error(f"the study must hold at least three of {', '.join(RESULTS)}.")
    print(comparison(report))


if __name__ == "__main__":
    main()
