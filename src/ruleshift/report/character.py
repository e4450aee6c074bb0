"""The tables of what a game is like: its new rules, its openings, its pieces, its drama."""

from collections.abc import Iterator

from ruleshift.balance.findings import GameReport, Report
from ruleshift.balance.wording import percent
from ruleshift.measures.results import Divergence, FirstMoveGap, Outcomes
from ruleshift.report.results import GAME, GAMES
from ruleshift.report.table import CHANGE, COUNT, FINE, FINE_SHARE, NUMBER, SHARE, TEXT, Cell, Table

LEAST_GAMES = 10
"""Of fewer, a score or a draw rate would only catch the eye."""
USES = {
    "used": "Any of these",
    "added": "New moves",
    "altered": "Altered moves",
    "endings": "Other endings",
    "withheld": "Moves taken away",
}


def character_tables(report: Report) -> Iterator[Table]:
    yield Table.of(
        "new-rules",
        [GAME, ("What happened", TEXT), ("In games", SHARE), ("Of moves", FINE_SHARE),
         ("First's score in those", SHARE), ("First's score in others", SHARE),
         ("Draws in those", SHARE), ("Draws in others", SHARE)],
        (row for game in report.games for row in _uses(game)),
    )  # fmt: skip
    yield from _openings(report)
    yield from _first_moves(report)
    yield Table.of(
        "piece-values",
        [GAME, ("Piece", TEXT), ("Name", TEXT), ("Value", FINE), ("Unit", TEXT), ("Note", TEXT)],
        (
            [game.name, piece.letter, piece.name, piece.value, game.material.unit, piece.reason]
            for game in report.games
            if game.material
            for piece in game.material.pieces
        ),
    )
    yield Table.of(
        "drama",
        [GAME, ("Lead changes a game", FINE), ("Games with one", SHARE), ("Legal moves", NUMBER),
         ("Good moves", NUMBER), ("Only one good move", SHARE)],
        (
            [game.name, leads.per_game, leads.game_share, choices.legal, choices.good,
             choices.only_move]
            for game in report.games
            if (leads := game.lead_changes) and (choices := game.choices)
            if leads.per_game or choices.legal
        ),
    )  # fmt: skip


def _uses(game: GameReport) -> Iterator[list[Cell]]:
    """The kinds that arose, and all of them together unless that would repeat one."""
    uses = {kind: use for kind in USES if (use := getattr(game.rule_use, kind, None))}
    seen = [kind for kind in ("added", "altered", "endings") if kind in uses and uses[kind].games]
    mixed = any(seen) and uses["used"].games > max(uses[kind].games for kind in seen)
    withheld = ["withheld"] if "withheld" in uses and uses["withheld"].games else []
    for kind in [*seen, *["used"] * mixed, *withheld] or ["used"] * bool(uses):
        use = uses[kind]
        scores, draws = zip(*map(_results, (use.outcomes, use.other_outcomes)))
        yield [
            game.name,
            USES[kind] if use.games else "Any difference",
            use.game_share,
            use.move_share,
            *scores,
            *draws,
        ]


def _results(games: Outcomes) -> tuple[Cell, Cell]:
    enough = games.first_wins + games.draws + games.second_wins >= LEAST_GAMES
    return (games.first_player_score, games.draw_rate) if enough else (None, None)


def _openings(report: Report) -> Iterator[Table]:
    stages = max(len(game.diversity.checkpoints) for game in report.games)
    titles = ["Early in training", "Halfway"][2 - stages :]
    yield Table.of(
        "entropy",
        [GAME, ("Moves", COUNT), *((title, NUMBER) for title in titles), ("Bare network", NUMBER),
         ("After search", NUMBER), ("Still falling", TEXT)],
        (
            [game.name, tree.plies, *[None] * (stages - len(own.checkpoints)), *own.checkpoints,
             own.entropy, own.search.entropy if own.search else None,
             "Yes, fast" if own.is_still_falling else None]
            for game in report.games
            if (tree := (own := game.diversity).network or own.search)
        ),
    )  # fmt: skip
    yield Table.of(
        "candidates",
        [GAME, ("Policy", TEXT), ("Ply", COUNT), ("Candidate moves", FINE)],
        (
            [game.name, name, ply, each]
            for game in report.games
            for name, tree in (
                ("network", game.diversity.network),
                ("search", game.diversity.search),
            )
            if tree
            for ply, each in enumerate(tree.candidates, 1)
        ),
    )
    yield Table.of(
        "divergence",
        [("Lines of", TEXT), ("For a player of", TEXT), ("Divergence", NUMBER),
         ("Trees shared", SHARE), ("Lines with a foreign move", SHARE),
         ("Extra candidates a move", FINE)],
        (
            [*names, *_divergence(found)]
            for game in report.games
            for names, found in (
                ((f"{game.name}, another model", game.name), game.diversity.divergence_within),
                ((game.name, game.baseline), game.diversity.divergence),
                ((game.baseline, game.name), game.diversity.divergence_back),
            )
            if found and not found.reason
        ),
    )  # fmt: skip


def _divergence(found: Divergence) -> list[Cell]:
    extra = [each.value for each in found.extra_candidates]
    mean = sum(extra) / len(extra) if extra else None
    return [found.nats or "infinite", found.overlap, found.foreign, mean]


def _liking(game: GameReport, gap: FirstMoveGap) -> str:
    """How likely the bare network is to play each of the two."""
    chances = {each.move: each.probability or 0.0 for each in game.first_moves}
    return " and ".join(percent(chances.get(each.after[0], 0.0)) for each in (gap.one, gap.other))


def _first_moves(report: Report) -> Iterator[Table]:
    yield Table.of(
        "first-moves",
        [GAME, ("Move", TEXT), GAMES, ("Share", SHARE), ("Score", SHARE), ("Instinct", SHARE)],
        (
            [game.name, each.move, each.games, each.share, each.score, each.probability]
            for game in report.games
            for each in game.first_moves
        ),
    )
    yield Table.of(
        "two-first-moves",
        [GAME, ("Moves", TEXT), ("The model's liking", TEXT), ("Entropy after the one", NUMBER),
         ("After the other", NUMBER), ("Difference", CHANGE)],
        (
            [game.name, " and ".join(game.called(each.after[0]) for each in (gap.one, gap.other)),
             _liking(game, gap), gap.one.entropy, gap.other.entropy, gap.difference]
            for game in report.games
            if (gap := game.diversity.first_move_gap)
        ),
    )  # fmt: skip
