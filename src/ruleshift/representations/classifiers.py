"""The two probes: logistic regression, and a perceptron with one hidden layer."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.sparse import csr_array
from torch import nn
from torch.nn import functional

from ruleshift.kernel import Array
from ruleshift.learning.learner import Adam
from ruleshift.representations.scores import class_weights
from ruleshift.representations.trunks import seeded

PENALTIES = 1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5
MOST_ITERATIONS = 100
CURVATURE = 0.05
"""A typical p(1 - p). It sets only how fast the fit converges."""
MOST_WHITENED = 2048
"""Features. Whitening more costs more than the iterations that it saves."""
HIDDEN, MLP_RATE, MLP_BATCH, MLP_ROUNDS, ROUND_STEPS = 128, 3e-3, 256, 20, 25


class SparseFeatures(NamedTuple):
    """Standardised features, kept as counts that are mostly zero: counts * scale + shift."""

    counts: csr_array
    scale: torch.Tensor
    shift: torch.Tensor

    @property
    def shape(self) -> tuple[int, int]:
        return self.counts.shape


class Examples(NamedTuple):
    features: torch.Tensor | SparseFeatures
    answers: Array

    def logits(self, weights: torch.Tensor) -> torch.Tensor:
        """[classes, N], from weights [classes, features]."""
        if isinstance(self.features, torch.Tensor):
            return weights @ self.features.T
        counts, scale, shift = self.features
        return torch.from_numpy(counts @ (weights * scale).T.numpy()).T + (weights @ shift)[:, None]

    def slope(self, errors: torch.Tensor) -> torch.Tensor:
        """The backward pass of `logits`."""
        if isinstance(self.features, torch.Tensor):
            return errors @ self.features
        counts, scale, shift = self.features
        return torch.from_numpy(errors.numpy() @ counts) * scale + errors.sum(1)[:, None] * shift

    def dense(self) -> torch.Tensor:
        if isinstance(self.features, torch.Tensor):
            return self.features
        counts, scale, shift = self.features
        return torch.from_numpy(counts.toarray()).mul_(scale).add_(shift)

    def balanced_accuracy(self, guesses: torch.Tensor) -> float:
        hits = guesses.numpy() == self.answers
        return float(np.average(hits, weights=class_weights(self.answers)))


class Fit(NamedTuple):
    guess: Callable[[Examples], torch.Tensor]
    """Each example's class."""
    validation: float


def standardised(parts: list[torch.Tensor]) -> list[torch.Tensor] | list[SparseFeatures]:
    """Centre and scale by the first part, and add a constant feature in place of those that are."""
    if parts[0].is_sparse:
        return _standardised_counts(parts)
    mean, variance = (first := parts[0].float()).mean(dim=0), first.var(dim=0)
    varies, scale = _scales(variance)
    scaled = [torch.ones(len(part), len(scale) + 1) for part in parts]
    for part, out in zip(parts, scaled):
        out[:, :-1].copy_(part[:, varies]).sub_(mean[varies]).mul_(scale)
    return scaled


def _scales(variance: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Which features vary, and their factors. The mean variance keeps a rare one's small."""
    varies = variance > 1e-12
    return varies, ((variance[varies] + variance[varies].mean()) / 2).rsqrt()


def _standardised_counts(parts: list[torch.Tensor]) -> list[SparseFeatures]:
    counts = [
        csr_array((x._values().numpy(), tuple(x._indices().numpy())), tuple(x.shape), np.float64)
        for x in parts
    ]
    size, mean = len(parts[0]), torch.from_numpy(counts[0].sum(0)) / len(parts[0])
    squares = torch.from_numpy(counts[0].power(2).sum(0))
    varies, scale = _scales((squares - size * mean**2) / (size - 1))
    shift = functional.pad(-mean[varies] * scale, (0, 1), value=1).float()
    kept = [each[:, varies.numpy()].astype(np.float32) for each in counts]
    for each in kept:
        each.resize(each.shape[0], len(shift))
    return [SparseFeatures(each, functional.pad(scale, (0, 1)).float(), shift) for each in kept]


def _loss(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """Every class counts alike."""
    sizes = answers.bincount(minlength=logits.shape[1]).clamp(min=1)
    return functional.cross_entropy(logits, answers, weight=1 / sizes)


@torch.no_grad()
def regression(
    training: Examples, penalty: float, start: torch.Tensor, moments: torch.Tensor | None = None
) -> torch.Tensor:
    """The weights [classes, features] that minimise the loss plus penalty / 2 times their squares.

    moments: the features' mean products. L-BFGS then works on whitened weights, in far fewer steps.
    """
    shares = class_weights(training.answers)
    shares_of = torch.from_numpy(shares / shares.sum()).float()
    wanted = functional.one_hot(torch.from_numpy(training.answers), len(start)).T * shares_of
    root = None
    if moments is not None:
        ridge = max(penalty, 1e-4) * torch.eye(len(moments))
        root = torch.linalg.cholesky(CURVATURE * moments + ridge)

    def weights_at(point: Array) -> torch.Tensor:
        change = torch.from_numpy(point).float().view(start.shape)
        if root is not None:
            change = torch.linalg.solve_triangular(root, change, upper=False, left=False)
        return start + change

    def loss_at(point: Array) -> tuple[float, Array]:
        weights = weights_at(point)
        logs = training.logits(weights).log_softmax(dim=0)
        loss = penalty / 2 * weights.square().sum() - (wanted * logs).sum(dtype=torch.float64)
        slope = training.slope(logs.exp_() * shares_of - wanted) + penalty * weights
        if root is not None:
            slope = torch.linalg.solve_triangular(root.T, slope, upper=True, left=False)
        return loss.item(), slope.double().flatten().numpy()

    options = {"maxiter": MOST_ITERATIONS, "ftol": 1e-5}
    found = minimize(loss_at, np.zeros(start.numel()), jac=True, method="L-BFGS-B", options=options)
    return weights_at(found.x)


@torch.no_grad()
def fit_linear(training: Examples, validation: Examples, classes: int) -> Fit:
    """Lower the penalty until two in a row have done no better in validation."""
    count, size = training.features.shape
    moments = None
    if size <= MOST_WHITENED:
        moments = (features := training.dense()).T @ features / count
    weights, tried = torch.zeros(classes, size), list[tuple[float, torch.Tensor]]()
    for penalty in PENALTIES:
        weights = regression(training, penalty, weights, moments)
        tried.append((validation.balanced_accuracy(validation.logits(weights).argmax(0)), weights))
        best = int(np.argmax([score for score, _ in tried]))
        if best + 2 < len(tried):
            break
    return Fit(lambda examples: examples.logits(tried[best][1]).argmax(0), tried[best][0])


def fit_mlp(training: Examples, validation: Examples, classes: int, seed: int) -> Fit:
    """Keep the weights of the round that did best in validation."""
    features, answers = training.dense(), torch.from_numpy(training.answers)
    network = seeded(
        seed,
        lambda: nn.Sequential(
            nn.Linear(features.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes)
        ),
    )
    adam, random = Adam(dict(network.named_parameters())), np.random.default_rng(seed)
    best, highest, checks = network, -1.0, validation.dense()
    for done in range(MLP_ROUNDS):
        for rows in torch.from_numpy(random.integers(len(answers), size=(ROUND_STEPS, MLP_BATCH))):
            network.zero_grad()
            _loss(network(features[rows]), answers[rows]).backward()
            adam.step(MLP_RATE * (1 - done / MLP_ROUNDS))
        with torch.no_grad():
            score = validation.balanced_accuracy(network(checks).argmax(1))
        if score > highest:
            best, highest = copy.deepcopy(network), score
    return Fit(lambda examples: best(examples.dense()).argmax(1), highest)
