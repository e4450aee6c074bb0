"""What `pretrain` and `probe` share: their DATA, their lists of names, and where they compute."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import torch

from ruleshift.errors import InputError, suggestion
from ruleshift.extras import require
from ruleshift.games.game import Game, load
from ruleshift.nets.devices import gpu_at_hand
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.representations.positions import Positions
from ruleshift.representations.samples import Samples

Data: TypeAlias = str | Path | Sequence[str | Path] | Samples


def read_samples(
    data: Data,
    rules: str | Path | Game | None = None,
    size: int | None = None,
    channels: int | None = None,
    progress: Reporter = quiet,
) -> Samples:
    """The images in folders, or the positions in files of records. Raises InputError."""
    if isinstance(data, Samples):
        return data
    paths = [Path(x).expanduser() for x in ([data] if isinstance(data, str | Path) else data)]
    if not paths:
        raise InputError("name the DATA: files of game records, or a folder of images.")
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
    samples: Samples
    if not any(path.is_dir() for path in paths):
        samples = Positions(paths, None if rules is None else load(rules), progress)
    elif rules is not None or not all(path.is_dir() for path in paths):
        raise InputError("a folder is read as images, so it goes with neither records nor --rules.")
    else:
        require("PIL", "images", "a folder of images")
        from ruleshift.representations.images import Images

        samples = Images(paths, size, channels, progress)
    if (census := samples.census).left_out:
        progress(Progress(f"Left out: {census.left_out:,}. The first: {census.first_fault}"))
    return samples


def chosen_names(kind: str, given: str | Iterable[str] | None, known: Iterable[str]) -> list[str]:
    """Those that a list, or text with commas, names; in the order of `known`."""
    text = given if isinstance(given, str) else ",".join(given or ())
    names, known = text.lower().replace(",", " ").replace("_", "-").split(), list(known)
    for name in names:
        if name not in known:
            fix = suggestion(name, known) or f" The choices are: {', '.join(known)}."
            raise InputError(f"unknown {kind} '{name:.40}'.{fix}")
    return [name for name in known if name in names]


def check_count(name: str, value: int | None, most: int) -> None:
    if value is not None and not (isinstance(value, int) and 1 <= value <= most):
        raise InputError(f"--{name} must be a whole number from 1 to {most:,}, not {value}.")


def torch_device(device: str, threads: int) -> torch.device:
    torch.set_num_threads(threads)
    return torch.device("cuda" if device != "cpu" and gpu_at_hand() else "cpu")
