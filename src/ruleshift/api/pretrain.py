"""pretrain: train a residual trunk without labels."""

from collections.abc import Sequence
from pathlib import Path

from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.api.samples import Data, check_count, chosen_names, read_samples, torch_device
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.learning.blueprint import DEPTH, WIDTH, check_size
from ruleshift.nets.trunk import MAX_DEPTH, MAX_WIDTH
from ruleshift.progress import Progress, Reporter, unasked
from ruleshift.representations.positions import Positions
from ruleshift.representations.pretexts import PRETEXTS
from ruleshift.representations.pretraining import Plan, Pretrainer
from ruleshift.representations.results import Pretraining
from ruleshift.representations.samples import Samples
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, default_folder

MAX_STEPS = 1_000_000_000


def pretrain(
    data: Data,
    *,
    task: str | Sequence[str] | None = None,
    rules: str | Path | Game | None = None,
    width: int = WIDTH,
    depth: int = DEPTH,
    size: int | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    progress: Reporter | None = None,
) -> Pretraining:
    """Train for `minutes` (10 by default) or `steps`, counting what `out` already holds.

    data: files of game records, or a folder of images.
    task: any of rotation, exemplar, patch and jigsaw. By default, all that can work.
    rules: read the records under these, whatever they say.
    size: the side, in pixels, to which images are scaled.
    """
    threads = checked_options(minutes=minutes, seed=seed, threads=threads, device=device)
    check_count("width", width, MAX_WIDTH)
    check_count("depth", depth, MAX_DEPTH)
    check_size(width, depth)
    check_count("steps", steps, MAX_STEPS)
    named, report = chosen_names("task", task, PRETEXTS), progress or unasked()
    clock = Clock(None if steps and not minutes else 60 * (minutes or DEFAULT_MINUTES))
    with clock.starting_up():
        report(Progress("preparing", 0.0, None, "the first run of a family compiles it"))
        samples = read_samples(data, rules, size, progress=report)
        if size is not None and isinstance(samples, Positions):
            raise InputError("--size scales images. Leave it out for game records.")
        plan = Plan(_workable(named, samples, report), width, depth, seed)
    identity = {"rules": samples.rules.as_json(), "data": samples.digest, **vars(plan)}
    # Fixed work must repeat exactly, so by default it takes over no other run.
    settings = samples.digest, plan, None if clock.budget else steps
    out = out or default_folder("pretrain", [samples], *settings)
    with RunFolder(out, "pretrain", identity) as folder:
        pretrainer = Pretrainer(samples, plan, folder, clock, torch_device(device, threads))
        pretrainer.train(steps, report)
        return pretrainer.finish()


def _workable(named: list[str], samples: Samples, report: Reporter) -> list[str]:
    obstacles = {name: PRETEXTS[name].obstacle(samples) for name in named or PRETEXTS}
    tasks = [name for name, obstacle in obstacles.items() if not obstacle]
    if not (named or tasks):
        raise InputError(f"no task can work, not even exemplar: {obstacles['exemplar']}.")
    for name, obstacle in obstacles.items():
        if obstacle and named:
            raise InputError(f"the task {name} cannot work: {obstacle}.")
        if obstacle:
            report(Progress(f"The task {name} is left out: {obstacle}."))
    return tasks
