"""Fitting result = tanh(colour + turn + the pieces' weights . the lead in each).

The form and its squared error are those of "Assessing Game Balance with AlphaZero" (arXiv
2009.04374), with a term for colour added. Intervals come from resampling whole games.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array
from ruleshift.measures.intervals import TAIL
from ruleshift.measures.results import PieceValue, PieceValues

RESAMPLES = 400
AT_ONCE = 50
"""Resamples that are fitted together, which bounds the memory."""
MIN_GAMES = 20
"""With an imbalance in a piece. Resampling says little about fewer."""
MIN_UPSETS = 3
"""If the side with more of a piece always wins, no weight for it is too large."""
MIN_OWN_SHARE = 1e-3
"""Of a column's variation, the part that the other columns must fail to explain."""
RIDGE = 1e-3
"""Keeps the fit finite, with the force of a thousandth of a position."""
MAX_STEPS, MAX_STEP, SMALL_STEP = 50, 0.5, 1e-3
COLOUR, FIRST_KIND = 0, 2
"""Among the terms; the turn lies between them."""


class Evidence(NamedTuple):
    """R stretches of play with constant material, from G games."""

    games: Array
    """[R]: which game each is from."""
    leads: Array
    """[R, kinds]: colour 0's pieces less colour 1's."""
    plies: Array
    """[R, 2]: how many positions count, by the colour to move."""
    results: Array
    """[G], for colour 0."""


def fit_values(evidence: Evidence, names: dict[str, str], unit: int, seed: int) -> PieceValues:
    """names: of the kinds, by letter. unit: the kind that is worth 1."""
    rows, plies = _distinct_rows(evidence)
    tangled = _tangled(rows, plies.sum(axis=1))
    uneven, reasons = zip(
        *(_doubt(evidence, kind, tangled[FIRST_KIND + kind]) for kind in range(len(names)))
    )
    unit_name = list(names.values())[unit]
    if reasons[unit]:
        return PieceValues(f"The unit, the {unit_name}, cannot be measured. {reasons[unit]}")
    weights = _resampled_fits(rows, plies, evidence.results, seed)
    scale = weights[:, FIRST_KIND + unit]
    # With an uncertain sign, a ratio's interval has no ends.
    if scale[0] <= 0 or np.quantile(scale, TAIL / 5) <= 0:
        return PieceValues(
            f"An extra {unit_name} did not clearly help in these games, so there is no unit in "
            "which to give values."
        )
    values = [_estimate(column / scale) for column in weights.T]
    pieces = [
        PieceValue(letter, name, None if reason else value, reason, games)
        for (letter, name), value, reason, games in zip(
            names.items(), values[FIRST_KIND:], reasons, uneven
        )
    ]
    colour = None if tangled[COLOUR] else values[COLOUR]
    return PieceValues(None, len(evidence.results), unit_name, pieces, colour)


def _distinct_rows(evidence: Evidence) -> tuple[Array, sparse.csr_array]:
    """The U distinct inputs, and [U, G]: how many positions of each game have each."""
    stretch, turn = np.nonzero(evidence.plies)
    inputs = np.column_stack([np.ones_like(turn), 1 - 2 * turn, evidence.leads[stretch]])
    packed = np.ascontiguousarray(inputs, np.int16).view(f"V{2 * inputs.shape[1]}").ravel()
    _, firsts, places = np.unique(packed, return_index=True, return_inverse=True)
    entries = evidence.plies[stretch, turn].astype(float), (places, evidence.games[stretch])
    plies = sparse.csr_array(entries, shape=(len(firsts), len(evidence.results)))
    return inputs[firsts].astype(float), plies


def _tangled(rows: Array, weights: Array) -> list[bool]:
    """Whether each column all but follows from the others."""
    scaled, found = rows * np.sqrt(weights)[:, None], []
    for column in range(rows.shape[1]):
        own, others = scaled[:, column], np.delete(scaled, column, axis=1)
        rest = own - others @ np.linalg.lstsq(others, own)[0]
        found.append(bool(rest @ rest <= MIN_OWN_SHARE * (own @ own)))
    return found


def _doubt(evidence: Evidence, kind: int, tangled: bool) -> tuple[int, str | None]:
    """The games with an imbalance in a kind, and why they cannot give its value."""
    lead = np.sign(evidence.leads[:, kind]) * evidence.plies.any(axis=1)
    outcome = lead * evidence.results[evidence.games]
    games, upsets = (
        len(np.unique(evidence.games[where])) for where in (lead != 0, (lead != 0) & (outcome < 1))
    )
    if games == 0:
        return games, "Both sides always had the same number of it."
    if games < MIN_GAMES:
        return games, f"One side had more of it in only {games} of the games."
    if tangled:
        return games, "Its count went together with another piece's or with the colour."
    if upsets < MIN_UPSETS:
        return games, "The side with more of it almost always won, which sets no upper limit."
    return games, None


def _resampled_fits(rows: Array, plies: sparse.csr_array, results: Array, seed: int) -> Array:
    """[1 + RESAMPLES, terms]: the fit to the games themselves, then to each resample."""
    random, games = np.random.default_rng(seed), len(results)
    totals = plies.sum(axis=1)[None], (plies @ results)[None]
    fits = [_fit(rows, *totals, np.zeros(rows.shape[1]))]
    for _ in range(RESAMPLES // AT_ONCE):
        drawn = [
            np.bincount(random.integers(games, size=games), None, games) for _ in range(AT_ONCE)
        ]
        times = np.stack(drawn, axis=1).astype(float)
        fits.append(
            _fit(rows, (plies @ times).T, (plies @ (times * results[:, None])).T, fits[0][0])
        )
    return np.concatenate(fits)


def _fit(rows: Array, counts: Array, sums: Array, first: Array) -> Array:
    """Gauss-Newton on B samples at once. counts, sums: [B, U], of positions and of results."""
    terms = rows.shape[1]
    products = (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
    weights = np.tile(first, (len(counts), 1))
    for _ in range(MAX_STEPS):
        expected = np.tanh(weights @ rows.T)
        slope = 1 - expected * expected
        pull = ((sums - counts * expected) * slope) @ rows - RIDGE * weights
        curvature = ((counts * slope * slope) @ products).reshape(-1, terms, terms)
        step = np.linalg.solve(curvature + RIDGE * np.eye(terms), pull[:, :, None])[:, :, 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        weights += step * MAX_STEP / np.maximum(size, MAX_STEP)
        if size.max() < SMALL_STEP:
            break
    return weights


def _estimate(ratios: Array) -> Estimate:
    value, (low, high) = float(ratios[0]), np.quantile(ratios[1:], [TAIL, 1 - TAIL]).tolist()
    return Estimate(value=value, low=min(low, value), high=max(high, value))
