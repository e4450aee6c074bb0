"""probe: what a linear classifier can read off each layer of a frozen model."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path

from ruleshift.api.options import checked_options
from ruleshift.api.samples import Data, check_count, chosen_names, read_samples, torch_device
from ruleshift.errors import InputError, ModelError
from ruleshift.games.game import Game
from ruleshift.nets.file import FileCard, ModelFile, damaged, read_model_file
from ruleshift.nets.model import Model
from ruleshift.nets.own import read_own_net
from ruleshift.progress import Progress, Reporter, unasked
from ruleshift.representations.facts import FACTS
from ruleshift.representations.layers import readers_of
from ruleshift.representations.positions import Positions
from ruleshift.representations.probing import Exam, Untellable, draw, examine, set_exam
from ruleshift.representations.results import Probing
from ruleshift.representations.samples import Samples
from ruleshift.runs.folder import RunFolder, default_folder, read_stored
from ruleshift.runs.models import kept_model

RESULT_FILE, CHART_FILE = "probe.json", "probe.svg"
LABELS, MAX_LABELS = 5000, 200_000


def probe(
    model: str | Path,
    data: Data,
    *,
    fact: str | Sequence[str] | None = None,
    rules: str | Path | Game | None = None,
    labels: int = LABELS,
    mlp: bool = False,
    net: str | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    progress: Reporter | None = None,
) -> Probing:
    """Fit logistic regression on each layer, on the same network untrained, and on the raw input.

    model: a model file or a run folder; or "model", the one that is kept for the records' game.
    data: files of game records, or a folder with a folder of images for each class.
    fact: any of winner, material, check and win-in-one. By default, all that vary.
    labels: the most examples that a probe learns from.
    mlp: also fit a perceptron with one hidden layer.
    net: FILE.py:Class, for a model of a user's own module.
    """
    threads = checked_options(seed=seed, threads=threads, device=device)
    check_count("labels", labels, MAX_LABELS)
    named, report = chosen_names("fact", fact, FACTS), progress or unasked()
    own = read_own_net(net) if net else None
    file = None if model == "model" else read_model_file(str(model).removeprefix("model:"))
    report(Progress("preparing", 0.0, None, "the first run of a family compiles it"))
    size, channels = _image_shape(file)
    samples = read_samples(data, rules, size, channels, report)
    if named and not isinstance(samples, Positions):
        raise InputError("--fact is for game records. Images are probed for their class.")
    subject = file or _kept(samples)
    readers = readers_of(subject, own, samples, torch_device(device, threads))
    exams, skipped = _exams(samples, named, labels, seed)
    identity = {"model": _digest(subject), "net": own and own.digest, "data": samples.digest}
    settings = {**identity, "labels": labels, "mlp": mlp, "seed": seed}
    out = out or default_folder("probe", [samples], settings)
    with RunFolder(out, "probe", {"rules": samples.rules.as_json(), **settings}) as folder:
        chart = str(folder.path / CHART_FILE)
        result = Probing(model=subject.source, chart=chart, data=samples.census, skipped=skipped)
        path = folder.path / RESULT_FILE
        earlier = read_stored(path, Probing).targets if path.exists() else {}

        def tell(done: int, name: str, share: float, layer: str) -> None:
            report(Progress("probing", (done + share) / len(exams), None, f"{name}: {layer}"))

        for done, (name, exam) in enumerate(exams.items()):
            result.targets[name] = earlier.get(name) or examine(
                readers, samples, exam, mlp, seed, functools.partial(tell, done, name)
            )
            stored = result.model_copy(update={"targets": earlier | result.targets})
            folder.write_json(RESULT_FILE, stored.model_dump())
        draw(result, f"Probes on {samples.name}")
    return result


def _image_shape(file: ModelFile | None) -> tuple[int | None, int | None]:
    """The size and the channels of the images that a model learned, if it did."""
    if file is None or (rules := file.card(FileCard).rules).get("family") != "images":
        return None, None
    match rules.get("settings"):
        case {"size": int(size), "channels": int(channels)}:
            return size, channels
    raise damaged(file.source)


def _kept(samples: Samples) -> Model:
    if isinstance(samples, Positions) and (model := kept_model(samples.game)):
        return model
    raise ModelError(f"no model is kept for {samples.name}. Name a model file or a run folder.")


def _digest(model: ModelFile | Model) -> str:
    weights = b"".join(model.tensors[name].tobytes() for name in sorted(model.tensors))
    return hashlib.sha256(weights).hexdigest()[:12]


def _exams(
    samples: Samples, named: list[str], labels: int, seed: int
) -> tuple[dict[str, Exam], dict[str, str]]:
    """By target; and why the others are skipped. One that the user named is never skipped."""
    exams, skipped = {}, {}
    for name in named or samples.target_names:
        try:
            exams[name] = set_exam(samples, name, labels, seed)
        except Untellable as reason:
            skipped[name] = str(reason)
    if skipped and (named or not exams):
        name = next(iter(skipped))
        raise InputError(f"cannot probe for {name}: {skipped[name]}.")
    return exams, skipped
