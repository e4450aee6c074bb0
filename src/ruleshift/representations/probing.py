"""Probes of every layer for one target, beside the baselines, and their chart."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ruleshift.errors import InputError
from ruleshift.kernel import Array
from ruleshift.plots.svg import Interval, plot_intervals
from ruleshift.representations.classifiers import Examples, Fit, fit_linear, fit_mlp, standardised
from ruleshift.representations.layers import Reader, Readers
from ruleshift.representations.results import Finding, Probing, Reading
from ruleshift.representations.samples import TEST, VALIDATION, Samples, drawn, in_batches
from ruleshift.representations.scores import accuracy, class_weights

FEWEST = 3, 1, 2
"""Examples of a class, in each part."""
MOST_VALIDATED = 2000
MOST_NUMBERS = 500_000_000
BATCH = 256


class Untellable(InputError):
    """A target that the samples have no two classes of."""


class Exam(NamedTuple):
    classes: list[str]
    rare_classes: list[str]
    rows: list[Array]
    """By part."""
    answers: list[Array]


def set_exam(samples: Samples, name: str, labels: int, seed: int) -> Exam:
    """Draw each part's examples, as many of one class as of another while they last."""
    target, random = samples.target(name), np.random.default_rng(seed)
    parts = samples.part_of[target.rows]
    counts = np.zeros((len(target.classes), 3), int)
    np.add.at(counts, (target.answers, parts), 1)
    kept, met = (counts >= FEWEST).all(axis=1), counts.any(axis=1)
    names = np.array(target.classes)
    if kept.sum() < 2:
        raise Untellable(_why_not(samples, names[met].tolist()))
    if labels < kept.sum():
        raise InputError(f"--labels must be at least {kept.sum()}, the number of classes.")
    exam = Exam(names[kept].tolist(), names[met & ~kept].tolist(), [], [])
    for part, most in enumerate((labels, MOST_VALIDATED, samples.most_tested)):
        rows, answers = target.rows[parts == part], target.answers[parts == part]
        each = max(1, most // len(exam.classes))
        # A generator for each draw keeps the test the same whatever `labels` is.
        chosen = [
            drawn(rows[answers == answer], each, random.spawn(1)[0])
            for answer in np.flatnonzero(kept)
        ]
        exam.rows.append(np.concatenate(chosen))
        exam.answers.append(np.repeat(np.arange(len(chosen)), list(map(len, chosen))))
    return exam


def _why_not(samples: Samples, met: list[str]) -> str:
    unit = samples.census.unit
    if len(met) > 1:
        return f"fewer than two classes occur in all three parts; it takes more {unit}s"
    if unit == "image":
        return "the images are all in one folder; put those of each class in a folder of their own"
    return f"it is '{met[0]}' in every position" if met else "no game has a result"


def _layers(read: Reader, exam: Exam) -> Iterator[tuple[str, int, list[Examples]]]:
    """Each layer's name, its number of features, and its examples by part."""
    with torch.no_grad():
        numbers = sum(x.shape[1] for x in read(exam.rows[0][:2]).values())
        if numbers * sum(map(len, exam.rows)) > MOST_NUMBERS:
            raise InputError("these layers would take more than 2 GB. Use fewer --labels.")
        parts = [[read(batch) for batch in in_batches(rows, BATCH)] for rows in exam.rows]
    for name in list(parts[0][0]):
        features = [torch.cat([batch.pop(name) for batch in part]) for part in parts]
        yield name, features[0].shape[1], list(map(Examples, standardised(features), exam.answers))


def examine(
    readers: Readers,
    samples: Samples,
    exam: Exam,
    mlp: bool,
    seed: int,
    report: Callable[[float, str], None],
) -> Finding:
    """The test part decides nothing: penalties and layers are chosen in validation."""
    groups, weights = samples.groups(exam.rows[TEST]), class_weights(exam.answers[TEST])

    @torch.no_grad()
    def hits_of(fit: Fit, test: Examples) -> Array:
        return (fit.guess(test).numpy() == test.answers).astype(float)

    readings, best, hits = [], dict[str, Reading](), dict[str, Array]()
    for done, (network, read) in enumerate(readers._asdict().items()):
        for layer, size, parts in _layers(read, exam):
            report(done / len(readers), f"{network}, {layer}")
            lesson = parts[0], parts[VALIDATION], len(exam.classes)
            fit = fit_linear(*lesson)
            right = hits_of(fit, parts[TEST])
            reading = Reading(
                network=network,  # type: ignore[arg-type]
                layer=layer,
                features=size,
                validation=fit.validation,
                accuracy=accuracy(right, groups, weights),
            )
            if mlp:
                right_by_mlp = hits_of(fit_mlp(*lesson, seed), parts[TEST])
                reading.mlp = accuracy(right_by_mlp, groups, weights)
            readings.append(reading)
            if network not in best or fit.validation > best[network].validation:
                best[network], hits[network] = reading, right
    training, validation, test = map(len, exam.rows)
    return Finding(
        classes=exam.classes,
        rare_classes=exam.rare_classes,
        chance=1 / len(exam.classes),
        examples=(training, validation, test),
        layers=readings,
        over_untrained=accuracy(hits["model"] - hits["untrained"], groups, weights, -1),
        over_input=accuracy(hits["model"] - hits["input"], groups, weights, -1),
        **best,
    )


def draw(result: Probing, title: str) -> None:
    rows = []
    for target, finding in result.targets.items():
        for reading in finding.layers:
            name = f"{target}: {reading.network}, {reading.layer}"
            for label, score in ((name, reading.accuracy), (f"{name} (MLP)", reading.mlp)):
                if score:
                    ends = score.value, score.low, score.high
                    rows.append(Interval(label, *(100 * (x - finding.chance) for x in ends)))
    label = "test accuracy above chance, in points, with 95% intervals"
    plot_intervals(Path(result.chart), title, label, rows)
