"""The two probes: logistic regression, and a perceptron with one hidden layer."""

import copy
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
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


class Examples(NamedTuple):
    features: torch.Tensor
    answers: Array

    def balanced_accuracy(self, logits: torch.Tensor) -> float:
        hits = logits.argmax(dim=1).numpy() == self.answers
        return float(np.average(hits, weights=class_weights(self.answers)))


class Fit(NamedTuple):
    classifier: nn.Module
    validation: float


def standardised(parts: list[torch.Tensor]) -> list[torch.Tensor]:
    """Centre and scale by the first part, and add a constant feature in place of those that are.

    The mean variance is added to each feature's own, so that a rare one is not blown up.
    """
    mean, variance = (first := parts[0].float()).mean(dim=0), first.var(dim=0)
    varies = variance > 1e-12
    mean, variance = mean[varies], variance[varies]
    scale = ((variance + variance.mean()) / 2).rsqrt()
    scaled = [torch.ones(len(part), len(mean) + 1) for part in parts]
    for part, out in zip(parts, scaled):
        out[:, :-1].copy_(part[:, varies]).sub_(mean).mul_(scale)
    return scaled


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
    features, shares = training.features, class_weights(training.answers)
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
        logs = (weights @ features.T).log_softmax(dim=0)
        loss = penalty / 2 * weights.square().sum() - (wanted * logs).sum(dtype=torch.float64)
        slope = (logs.exp_() * shares_of - wanted) @ features + penalty * weights
        if root is not None:
            slope = torch.linalg.solve_triangular(root.T, slope, upper=True, left=False)
        return loss.item(), slope.double().flatten().numpy()

    options = {"maxiter": MOST_ITERATIONS, "ftol": 1e-5}
    found = minimize(loss_at, np.zeros(start.numel()), jac=True, method="L-BFGS-B", options=options)
    return weights_at(found.x)


@torch.no_grad()
def fit_linear(training: Examples, validation: Examples, classes: int) -> Fit:
    """Lower the penalty until two in a row have done no better in validation."""
    features, size = training.features, training.features.shape[1]
    moments = features.T @ features / len(features) if size <= MOST_WHITENED else None
    weights, tried = torch.zeros(classes, size), list[tuple[float, torch.Tensor]]()
    for penalty in PENALTIES:
        weights = regression(training, penalty, weights, moments)
        tried.append((validation.balanced_accuracy(validation.features @ weights.T), weights))
        best = int(np.argmax([score for score, _ in tried]))
        if best + 2 < len(tried):
            break
    classifier = seeded(0, lambda: nn.Linear(size, classes, bias=False))
    classifier.weight.copy_(tried[best][1])
    return Fit(classifier, tried[best][0])


def fit_mlp(training: Examples, validation: Examples, classes: int, seed: int) -> Fit:
    """Keep the weights of the round that did best in validation."""
    features, answers = training.features, torch.from_numpy(training.answers)
    network = seeded(
        seed,
        lambda: nn.Sequential(
            nn.Linear(features.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes)
        ),
    )
    adam, random = Adam(dict(network.named_parameters())), np.random.default_rng(seed)
    best = Fit(network, -1.0)
    for done in range(MLP_ROUNDS):
        for rows in torch.from_numpy(random.integers(len(answers), size=(ROUND_STEPS, MLP_BATCH))):
            network.zero_grad()
            _loss(network(features[rows]), answers[rows]).backward()
            adam.step(MLP_RATE * (1 - done / MLP_ROUNDS))
        with torch.no_grad():
            score = validation.balanced_accuracy(network(validation.features))
        if score > best.validation:
            best = Fit(copy.deepcopy(network), score)
    return best
