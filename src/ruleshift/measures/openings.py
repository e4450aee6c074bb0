"""How varied a game's openings are, and how far they lie from another game's.

The measures are those of "Assessing Game Balance with AlphaZero" (arXiv 2009.04374). A line's
entropy and divergence are summed over the whole policy at each of its positions, which has the
same mean as the sum over the moves that it played, and less noise.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from ruleshift.arena.estimate import Estimate
from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.measures import intervals
from ruleshift.measures.kinship import same_starts, why_unrelated
from ruleshift.measures.opinions import Policy
from ruleshift.measures.outcomes import outcomes_of, results_of
from ruleshift.measures.results import Divergence, FirstMove, FirstMoveGap, Openings
from ruleshift.records import Record

PLIES, LINES = 20, 300
BIN_NATS_PER_PLY = 0.1
MOST_STARTS = 32
"""Of a game's starts, those that the policy's first move is averaged over."""


class _Fork(NamedTuple):
    """A position that some of the sampled lines pass through."""

    ply: int
    position: Position
    probabilities: Array
    lines: Array
    picks: Array
    """For each of `lines`, the index of its move."""


class _Tree(NamedTuple):
    openings: Openings
    entropies: Array
    """Of each line."""


def opening_tree(
    game: Game,
    policy: Policy,
    *,
    plies: int = PLIES,
    lines: int = LINES,
    after: Sequence[str] = (),
    seed: int = 0,
) -> Openings:
    """Sample lines of `plies` moves that follow the moves `after`. Raises IllegalMove."""
    return _grow(game, policy, plies, lines, after, np.random.default_rng(seed)).openings


def compare_first_moves(
    game: Game,
    policy: Policy,
    one: str,
    other: str,
    *,
    plies: int = PLIES,
    lines: int = LINES,
    seed: int = 0,
) -> FirstMoveGap:
    """The openings after each of two first moves. Raises IllegalMove."""
    random = np.random.default_rng(seed)
    first, second = (_grow(game, policy, plies, lines, [move], random) for move in (one, other))
    gap = intervals.gap(first.entropies, second.entropies)
    return FirstMoveGap(first.openings, second.openings, gap)


def divergence(
    game: Game,
    policy: Policy,
    known: Game,
    known_policy: Policy,
    *,
    plies: int = PLIES,
    lines: int = LINES,
    seed: int = 0,
) -> Divergence:
    """How the lines of `game` look to a player of `known`. It is not symmetric."""
    if reason := why_unrelated(game, known):
        return Divergence(reason)
    if not same_starts(game, known):
        return Divergence(f"{game.name} and {known.name} start from different positions.")
    random = np.random.default_rng(seed)
    groups = _share_out(len(game.starts), lines, random)
    nats, log_ratio, extra = np.zeros(lines), np.zeros(lines), np.full((plies, lines), np.nan)
    # Each line's position under the known rules, until it leaves them.
    twins: list[Position | None] = [None] * lines
    for index, group in groups.items():
        _assign(twins, group, known.start(index))
    for fork in _walk({game.start(i): each for i, each in groups.items()}, policy, plies, random):
        if (twin := twins[fork.lines[0]]) is None:
            continue
        p, q = _aligned(fork, twin, known_policy)
        nats[fork.lines] += rel_entr(p, q).sum()
        if q.any():
            union = np.maximum(p, q)
            extra[fork.ply, fork.lines] = _candidates(union / union.sum()) - _candidates(q)
        with np.errstate(divide="ignore"):
            log_ratio[fork.lines] += np.log(q[fork.picks] / p[fork.picks])
        for pick in np.unique(fork.picks).tolist():
            after = twin.play(game.spell_move(fork.position.codes[pick])) if q[pick] else None
            _assign(twins, fork.lines[fork.picks == pick], after)
    return Divergence(
        plies=plies,
        lines=lines,
        nats=intervals.mean(nats, least=0.0) if np.isfinite(nats).all() else None,
        overlap=intervals.share(np.exp(np.minimum(log_ratio, 0))),
        foreign=intervals.share(np.isinf(log_ratio)),
        extra_candidates=_by_ply(extra, least=-math.inf),
    )


def first_moves(
    game: Game, records: Sequence[Record], policy: Policy | None = None
) -> list[FirstMove]:
    """Every first move that was played or that the policy allows, the most played first.

    There are none if no record has a move.
    """
    records = [record for record in records if record.codes]
    if not records:
        return []
    played = np.array([record.codes[0] for record in records])
    results = results_of(records) * [1 - 2 * record.start.mover for record in records]
    likely = _first_probabilities(game, policy) if policy else {}
    found = [
        FirstMove(
            move=game.spell_move(code),
            games=int((played == code).sum()),
            share=intervals.share(played == code),
            score=outcomes_of(results[played == code]).first_player_score,
            probability=likely.get(code, 0.0) if policy else None,
        )
        for code in sorted({*played.tolist(), *likely})
    ]
    return sorted(found, key=lambda each: (-each.games, -(each.probability or 0)))


def _first_probabilities(game: Game, policy: Policy) -> dict[int, float]:
    indices = range(0, len(game.starts), math.ceil(len(game.starts) / MOST_STARTS))
    found: defaultdict[int, float] = defaultdict(float)
    for start in map(game.start, indices):
        for code, probability in zip(start.codes, policy(start).tolist() if start.codes else []):
            found[code] += probability / len(indices)
    return found


def _grow(
    game: Game,
    policy: Policy,
    plies: int,
    lines: int,
    after: Sequence[str],
    random: np.random.Generator,
) -> _Tree:
    roots = _roots(game, after)
    groups = {roots[i]: each for i, each in _share_out(len(roots), lines, random).items()}
    entropy, surprise = np.full((plies, lines), np.nan), np.zeros(lines)
    paths = np.full((lines, 1 + plies), -1)
    for number, group in enumerate(groups.values()):
        paths[group, 0] = number
    for fork in _walk(groups, policy, plies, random):
        entropy[fork.ply, fork.lines] = entr(fork.probabilities).sum()
        surprise[fork.lines] -= np.log(fork.probabilities[fork.picks])
        paths[fork.lines, 1 + fork.ply] = fork.picks
    totals, width = np.nansum(entropy, axis=0), BIN_NATS_PER_PLY * plies
    openings = Openings(
        after=list(after),
        plies=plies,
        lines=lines,
        distinct=len(np.unique(paths, axis=0)),
        entropy=intervals.mean(totals, least=0.0),
        histogram=(np.bincount((surprise / width).astype(int)) / lines).tolist(),
        bin_nats=width,
        candidates=_by_ply(np.exp(entropy), least=1.0),
    )
    return _Tree(openings, totals)


def _roots(game: Game, after: Sequence[str]) -> list[Position]:
    """The position after the moves, from each start that allows them."""
    roots, refusals = [], []
    for index in range(len(game.starts)):
        try:
            roots.append(functools.reduce(Position.play, after, game.start(index)))
        except InputError as error:
            refusals.append(error)
    if not roots:
        raise refusals[0]
    return roots


def _share_out(starts: int, lines: int, random: np.random.Generator) -> dict[int, Array]:
    """The lines that go to each start."""
    if lines < 2:
        raise InputError(f"an interval needs at least 2 lines, not {lines}.")
    drawn = random.integers(starts, size=lines)
    return {index: np.flatnonzero(drawn == index) for index in np.unique(drawn).tolist()}


def _walk(
    roots: dict[Position, Array], policy: Policy, plies: int, random: np.random.Generator
) -> Iterator[_Fork]:
    """Sample all lines at once, parents first, asking the policy once for a shared position."""
    waiting = [(0, position, lines) for position, lines in roots.items() if plies > 0]
    while waiting:
        ply, position, lines = waiting.pop()
        if position.result is not None:
            continue
        probabilities = np.asarray(policy(position), float)
        ends = probabilities.cumsum()
        picks = ends.searchsorted(random.random(len(lines)) * ends[-1], side="right")
        yield _Fork(ply, position, probabilities, lines, picks)
        for pick in sorted(set(picks.tolist())) if ply + 1 < plies else ():
            after = position.play_code(position.codes[pick])
            waiting.append((ply + 1, after, lines[picks == pick]))


def _aligned(fork: _Fork, twin: Position, known_policy: Policy) -> tuple[Array, Array]:
    """Both policies over the fork's moves, then over those that only the twin has."""
    known = dict(zip(twin.moves(), known_policy(twin))) if twin.result is None else {}
    q = [known.pop(move, 0.0) for move in fork.position.moves()]
    return np.append(fork.probabilities, np.zeros(len(known))), np.array([*q, *known.values()])


def _assign(twins: list[Position | None], lines: Array, position: Position | None) -> None:
    for line in lines.tolist():
        twins[line] = position


def _candidates(probabilities: Array) -> float:
    return math.exp(entr(probabilities).sum())


def _by_ply(table: Array, least: float) -> list[Estimate]:
    """table: [plies, lines], with NaN once a line has ended."""
    rows = (row[~np.isnan(row)] for row in table)
    return [intervals.mean(row, least) for row in rows if len(row) > 1]
