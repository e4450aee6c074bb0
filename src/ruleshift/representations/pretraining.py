"""The loop that trains a trunk on pretext tasks, and what it keeps in a run folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ruleshift.kernel import Array
from ruleshift.learning.learner import Adam
from ruleshift.learning.saving import CHECKPOINT_FILE, Every, Saver
from ruleshift.nets.file import MODEL_FILE, FileCard, damaged, read_model_file, write_model_file
from ruleshift.nets.residual import load_tensors
from ruleshift.nets.trunk import Trunk
from ruleshift.plots.svg import Panel, plot_curves
from ruleshift.progress import Progress, Reporter
from ruleshift.representations.pretexts import PRETEXTS, Quiz
from ruleshift.representations.results import Point, Pretraining, TaskScore
from ruleshift.representations.samples import TEST, TRAINING, VALIDATION, Samples, drawn
from ruleshift.representations.scores import accuracy
from ruleshift.representations.trunks import TrunkCard, quickly, seeded, settled
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder

CHART_FILE, RESULT_FILE = "curve.svg", "pretraining.json"
BATCH, RATE, WARM_UP_STEPS = 128, 5e-3, 20
POINTS = 10
"""Of the learning curve, in a run."""
SETTLING_BATCHES, CURVE_BATCHES, TEST_BATCHES = 2, 4, 32
REPORT_SECONDS = 0.2


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[str]
    width: int
    depth: int
    seed: int


class _Log(FileCard):
    kind: str = "pretraining checkpoint"
    seconds: float = 0.0
    steps: int = 0
    curve: list[Point] = []  # noqa: RUF012


class Student(nn.Module):
    """A trunk, and a head for each task."""

    def __init__(self, samples: Samples, plan: Plan) -> None:
        super().__init__()
        self.trunk = Trunk(len(samples.planes), plan.width, plan.depth)
        self.tasks = nn.ModuleDict({x: PRETEXTS[x](samples, plan.width) for x in plan.tasks})

    def forward(
        self, task: str, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz:
        device = next(self.parameters()).device

        def look(pictures: torch.Tensor) -> torch.Tensor:
            with quickly(device):
                return self.trunk(samples.in_cells(pictures).to(device)).float()

        return self.tasks[task](look, samples, rows, random)


class Pretrainer:
    """Goes on from the folder's checkpoint, if it has one."""

    def __init__(
        self, samples: Samples, plan: Plan, folder: RunFolder, clock: Clock, device: torch.device
    ) -> None:
        self.samples, self.plan, self.folder, self.clock = samples, plan, folder, clock
        self.device, self.log = device, _Log(rules=samples.rules.as_json())
        self.student = seeded(plan.seed, lambda: Student(samples, plan)).to(device)
        self._adam = Adam(dict(self.student.named_parameters()))
        self._state = nn.ModuleDict({"student": self.student})
        for kind, moments in self._adam.moments.items():
            for number, tensor in enumerate(moments.values()):
                self._state.register_buffer(f"{kind} {number}", tensor)
        if (folder.path / CHECKPOINT_FILE).exists():
            file = read_model_file(folder.path / CHECKPOINT_FILE)
            self.log = file.card(_Log)
            if not load_tensors(self._state, file.tensors):
                raise damaged(file.source)
            clock.charge(self.log.seconds)

    def train(self, steps: int | None, progress: Reporter) -> None:
        """Until the folder holds `steps`, or the clock runs out."""
        log, clock = self.log, self.clock

        def done() -> float:
            return max(log.steps / (steps or math.inf), clock.spent / (clock.budget or math.inf))

        reports, share = Every(REPORT_SECONDS, at_once=True), done()
        with Saver(self._save) as saver:
            while share < 1 or not log.steps:
                self._find_gradients()
                pace = min(1, (log.steps + 1) / WARM_UP_STEPS) * max(0, 1 - share)
                with saver.changing():
                    self._adam.step(RATE * pace)
                    log.steps += 1
                before, share = share, done()
                if int(POINTS * share) > int(POINTS * before):
                    scores = self._scores(VALIDATION, CURVE_BATCHES)
                    values = {task: score.accuracy.value for task, score in scores.items()}
                    log.curve.append(Point(steps=log.steps, accuracy=values))
                if reports.is_due():
                    left = clock.left if clock.budget else None
                    progress(Progress("pretraining", min(1, share), left, f"step {log.steps:,}"))
                saver.save_if_due()

    def finish(self) -> Pretraining:
        """Test the tasks, and write the trunk, the chart and the result."""
        samples, plan, log, path = self.samples, self.plan, self.log, self.folder.path
        whole = samples.inputs(drawn(samples.parts[TRAINING], 512, np.random.default_rng(0)))
        # The tasks show it tiles and altered copies; its later users show it whole samples.
        trunk = settled(self.student.trunk, lambda trunk: trunk(whole.to(self.device)))
        card = TrunkCard(rules=log.rules, planes=samples.planes, seed=plan.seed)
        write_model_file(path / MODEL_FILE, card, _arrays(nn.ModuleDict({"trunk": trunk})))
        panels = [
            Panel(task, "steps", {task: [(x.steps, 100 * x.accuracy[task]) for x in log.curve]})
            for task in plan.tasks
        ]
        plot_curves(path / CHART_FILE, f"{samples.name}: validation accuracy, %", panels)
        result = Pretraining(
            model=str(path / MODEL_FILE),
            chart=str(path / CHART_FILE),
            width=plan.width,
            depth=plan.depth,
            seconds=log.seconds,
            steps=log.steps,
            data=samples.census,
            tasks=self._scores(TEST, TEST_BATCHES),
            curve=log.curve,
        )
        self.folder.write_json(RESULT_FILE, result.model_dump())
        return result

    def _find_gradients(self) -> None:
        random = np.random.default_rng([self.plan.seed, self.log.steps])
        self.student.zero_grad()
        for task in self.plan.tasks:
            rows = drawn(self.samples.parts[TRAINING], BATCH, random)
            logits, answers = self.student(task, self.samples, rows, random)
            functional.cross_entropy(logits, torch.from_numpy(answers).to(self.device)).backward()

    def _scores(self, part: int, batches: int) -> dict[str, TaskScore]:
        return {task: self._score(task, part, batches) for task in self.plan.tasks}

    @torch.no_grad()
    def _score(self, task: str, part: int, batches: int) -> TaskScore:
        """The questions are the same whatever the seed."""
        samples, random = self.samples, np.random.default_rng(0)
        rows = drawn(samples.parts[TRAINING], SETTLING_BATCHES * BATCH, random)
        student = settled(self.student, lambda student: student(task, samples, rows, random))
        rows = drawn(samples.parts[part], batches * BATCH, random)
        hits, asked = [], []
        # Whole batches only, so that every question of exemplar has as many choices.
        for first in range(0, max(1, len(rows) - BATCH + 1), BATCH):
            logits, answers = student(task, samples, rows[first : first + BATCH], random)
            hits.append(logits.argmax(dim=1).cpu().numpy() == answers)
            asked.append(rows[first : first + len(answers)])
        share = accuracy(np.concatenate(hits), samples.groups(np.concatenate(asked)))
        return TaskScore(accuracy=share, chance=1 / logits.shape[1])

    def _save(self) -> None:
        self.log.seconds = self.clock.spent
        write_model_file(self.folder.path / CHECKPOINT_FILE, self.log, _arrays(self._state))


def _arrays(module: nn.Module) -> dict[str, Array]:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}
