"""Whether a pretrained trunk learns chess sooner from a few labelled games than a new one does."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.measure import Options, Row
from benchmarks.pretraining import DEPTH, WIDTHS, between, chess_games, pretrained
from ruleshift.kernel import Array
from ruleshift.learning.blueprint import first_network
from ruleshift.learning.learner import Adam
from ruleshift.learning.methods.alphago.pupils import Linear
from ruleshift.learning.steps import Padded
from ruleshift.learning.tensor_learner import losses_of
from ruleshift.nets.network import Network
from ruleshift.representations.positions import Positions
from ruleshift.representations.pretexts import PRETEXTS
from ruleshift.representations.samples import TEST, TRAINING, drawn, in_batches
from ruleshift.representations.scores import accuracy
from ruleshift.representations.trunks import has_bfloat16, quickly

GAMES, SEEDS, TESTED = 100, 3, 3000
BATCH, RATE, CHECKS = 64, 2e-3, (25, 100, 300)
CPU = torch.device("cpu")


class Lessons:
    """Positions, labelled with the move that was played and the game's result."""

    def __init__(self, samples: Positions) -> None:
        self.samples, self._describe = samples, Linear(samples.game).examples

    def batch(self, rows: Array) -> Padded:
        examples = self._describe(self.samples.games.rows(rows))
        first, counts = examples.first_move[:-1], np.diff(examples.first_move)
        moves = first[:, None] + np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        moves = moves.astype(np.int64)
        parts = examples.features, examples.values, counts.astype(np.int64)
        parts += examples.move_features[moves], examples.shares[moves]
        features, values, counts, move_features, shares = map(torch.tensor, parts)
        return Padded(None, features, values, counts, None, move_features, shares)


@torch.no_grad()
def _hits(network: Network, test: list[Padded]) -> Array:
    """Whether its first choice is the move that was played."""
    hits = []
    for batch in test:
        with quickly(CPU):
            _, notes = network.eval()(batch.features)
        choices = network.move_logits(notes.float(), batch.move_features).argmax(dim=1)
        hits.append(batch.shares.gather(1, choices[:, None])[:, 0].numpy() > 0)
    network.train()
    return np.concatenate(hits)


def _curve(
    lessons: Lessons, start: Path | None, games: int, seed: int, test: list[Padded]
) -> list[Array]:
    """The hits at each check. A seed gives every start the same games, batches and heads."""
    samples, random = lessons.samples, np.random.default_rng(seed)
    rows = samples.parts[TRAINING]
    owners = samples.groups(rows)
    rows = rows[np.isin(owners, drawn(np.unique(owners), games, random))]
    blueprint = first_network(samples.game, "resnet", WIDTHS[-1], DEPTH, start)
    network = blueprint.network(samples.game, seed)
    adam, curve = Adam(dict(network.named_parameters())), []
    for step in range(1, CHECKS[-1] + 1):
        network.zero_grad()
        batch = lessons.batch(drawn(rows, BATCH, random))
        losses_of(network, batch, has_bfloat16(CPU))[0].backward()
        adam.step(RATE)
        if step in CHECKS:
            curve.append(_hits(network, test))
    return curve


def move_prediction(options: Options) -> Iterator[Row]:
    torch.set_num_threads(1)
    samples = chess_games()
    lessons, rows = Lessons(samples), drawn(samples.parts[TEST], TESTED, np.random.default_rng(0))
    test, groups = [lessons.batch(part) for part in in_batches(rows, 256)], samples.groups(rows)
    seeds, scratch = range(options.seed, options.seed + SEEDS), None
    for task in (None, *PRETEXTS):
        start = task and Path(pretrained(samples, task, WIDTHS[-1], options).model)
        hits = np.array([_curve(lessons, start, options.games or GAMES, x, test) for x in seeds])
        scratch = hits if scratch is None else scratch
        for check, steps in enumerate(CHECKS):
            own = hits[:, check]
            note = f"seeds {', '.join(f'{100 * x:.1f}' for x in own.mean(axis=1))}"
            if task:
                gain = own.mean(axis=0) - scratch[:, check].mean(axis=0)
                note += f"; gain {between(accuracy(gain, groups, least=-1))}"
            yield Row(f"{task or 'new trunk'}, {steps} steps", 100 * own.mean(), "%", note=note)
