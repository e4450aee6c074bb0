"""The tables of docs/pretraining.md: each pretext task at two widths, with its probes."""

import gzip
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ruleshift
from benchmarks.measure import Options, Row, Skipped
from ruleshift.api.samples import read_samples
from ruleshift.arena.estimate import Estimate
from ruleshift.representations.pretexts import PRETEXTS
from ruleshift.representations.results import Pretraining
from ruleshift.representations.samples import Samples

FASHION = Path("/usr/share/datasets/fashion-mnist")
CHESS = Path(__file__).parents[2] / "shared" / "oracles" / "collections" / "Carlsen.pgn.gz"
WIDTHS, DEPTH, STEPS = (16, 64), 2, 800
TRAINING_IMAGES = 20_000
LABELS = 3000


def write_fashion(folder: Path) -> None:
    """Fashion-MNIST's first training images and its whole test set, as PNG files by class."""
    from PIL import Image

    for part, prefix in (("train", "train"), ("test", "t10k")):
        pixels, labels = (
            np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)
            for name, header in (
                (f"{prefix}-images-idx3-ubyte.gz", 16),
                (f"{prefix}-labels-idx1-ubyte.gz", 8),
            )
        )
        for label in np.unique(labels):
            (folder / part / str(label)).mkdir(parents=True)
        for index, (image, label) in enumerate(
            zip(pixels.reshape(-1, 28, 28), labels[:TRAINING_IMAGES])
        ):
            Image.fromarray(image).save(folder / part / str(label) / f"{index}.png")


def chess_games() -> Samples:
    if not CHESS.exists():
        raise Skipped(f"it reads {CHESS}")
    return read_samples(CHESS)


def pretrained(samples: Samples, task: str, width: int, options: Options) -> Pretraining:
    """Kept under runs/, so that the parts share their trunks."""
    steps = STEPS * (10 if options.full else 1)
    return ruleshift.pretrain(
        samples, task=task, width=width, depth=DEPTH, steps=steps, seed=options.seed, threads=1
    )


def between(score: Estimate) -> str:
    return f"{100 * score.value:.1f} ({100 * score.low:.1f} to {100 * score.high:.1f})"


def _table(samples: Samples, options: Options) -> Iterator[Row]:
    for width in WIDTHS:
        for task in PRETEXTS:
            began = time.process_time()
            run = pretrained(samples, task, width, options)
            trained = time.process_time()
            probing = ruleshift.probe(
                run.model, samples, labels=LABELS, seed=options.seed, threads=1
            )
            score, seconds = run.tasks[task], (trained - began, time.process_time() - trained)
            yield Row(
                f"{task}, width {width}",
                100 * score.accuracy.value,
                "% on the task",
                note=f"chance {score.chance:.1%}; {seconds[0]:.0f} + {seconds[1]:.0f} CPU-seconds",
                details={"pretraining": run.model_dump(), "probing": probing.model_dump()},
            )
            for name, found in probing.targets.items():
                notes = [
                    f"{found.model.layer}: {between(found.model.accuracy)}",
                    f"untrained {between(found.untrained.accuracy)}",
                    f"gain {between(found.over_untrained)}",
                    f"input {between(found.input.accuracy)}",
                ]
                yield Row(f"  {name}", 100 * found.model.accuracy.value, "%", note="; ".join(notes))


def images(options: Options) -> Iterator[Row]:
    if not FASHION.is_dir():
        raise Skipped("it reads Debian's dataset-fashion-mnist")
    with tempfile.TemporaryDirectory() as scratch:
        write_fashion(folder := Path(scratch) / "fashion-mnist")
        samples = read_samples(folder)
    yield from _table(samples, options)


def chess(options: Options) -> Iterator[Row]:
    yield from _table(chess_games(), options)
