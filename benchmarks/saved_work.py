"""What a run folder holds, read from its files, so that two moments or two runs can be compared."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import safetensors
import safetensors.numpy

from ruleshift.games.hooks import ONGOING
from ruleshift.learning.checkpoint import load_checkpoint, load_shard

Saved: TypeAlias = dict[tuple[str, Path, str], dict[int, object]]
"""By kind, place and heading: each saved game, or file of games, by its number."""
VARYING = re.compile(
    "seconds|minutes|budget|summary|caveats|longest_training|^(folder|model|chart)$"
)
"""The fields that differ between two runs of fixed work: times, paths, and sentences with them."""


def _whole_lines(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\n")[:-1]


def _marks(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each journal of a study, and how many of its games count."""
    path = folder / "standing.json"
    marks = json.loads(path.read_bytes()).get("marks", {}) if path.exists() else {}
    for subject, series in marks.items():
        for key, mark in series.items():
            yield folder / subject / "journal" / f"{key}.jsonl", sum(mark["by_model"].values())


def saved(folder: Path) -> Saved:
    found: Saved = {}
    for path, games in _marks(folder):
        lines = _whole_lines(path)[1:]
        found["journal", path, ""] = {number: lines[number] for number in range(games)}
    for path in folder.rglob("checkpoint.safetensors"):
        if path.with_name("replay").is_dir() and not _is_being_dropped(path.parent, folder):
            found["replay", path.parent, ""] = _replay(path.parent)
    for path in (*folder.glob("scratch.jsonl"), *folder.glob("*/scratch/*.jsonl")):
        heading, *rows = _whole_lines(path)
        found["scratch", path, heading.decode()] = dict(enumerate(rows))
    for path in folder.glob("*/scratch/proof.safetensors"):
        with safetensors.safe_open(path, "numpy") as stored:
            millions = int(stored.metadata()["nodes"]) // 10**6
        found["scratch", path, ""] = dict.fromkeys(range(millions))
    return found


def _is_being_dropped(training: Path, folder: Path) -> bool:
    """Whether a study or a tuning has taken this training's model, and needs its games no more."""
    players, name = folder / "players.json", training.relative_to(folder).as_posix()
    listed = players.exists() and f'"{name}/model.safetensors"' in players.read_text("utf-8")
    return listed or training.with_suffix(".safetensors").exists()


def _replay(folder: Path) -> dict[int, object]:
    """The files of games must follow each other, and hold as many as the checkpoint counts."""
    log, _ = load_checkpoint(folder) or ()
    shards = {first: load_shard(folder, first) for first in log.shards}
    ends = [first + shard.positions for first, shard in shards.items()]
    assert ends == [*log.shards, log.positions][1:], f"{folder}: the games overlap, or leave a gap"
    cap = log.recipe.style.max_plies  # A capped game counts; one that was stopped does not.
    games = sum(int(((x.results != ONGOING) | (x.plies == cap)).sum()) for x in shards.values())
    assert games == log.games or min(shards, default=0) > 0, f"{folder}: miscounted games"
    return {first: hashlib.sha256(shard.moves).digest() for first, shard in shards.items()}


def lost(before: Saved, after: Saved, folder: Path) -> list[str]:
    """The files that no longer hold all that they did. A stage that ends may drop its own."""
    faults = []
    for (kind, path, heading), games in before.items():
        now = after.get((kind, path, heading))
        if now is None and (kind == "scratch" or _is_being_dropped(path, folder)):
            continue
        oldest = min(now or [0]) if kind == "replay" else 0  # The window moves on.
        if not {item for item in games.items() if item[0] >= oldest} <= (now or {}).items():
            faults.append(f"{path} lost games")
    return faults


def counted_twice(folder: Path) -> list[str]:
    """In a finished run. Each game follows from its number, which its record has as its Round."""
    faults = []
    for journal, games in _marks(folder):
        if len(_whole_lines(journal)) != 1 + games:
            faults.append(f"{journal} does not hold {games} games")
        for path in journal.parents[1].glob(f"games-{journal.stem}.*"):
            rounds = re.findall(r'Round"?[ :]"(\d+)"', path.read_text("utf-8"))
            if rounds != [str(number + 1) for number in range(games)]:
                faults.append(f"{path} does not hold games 1 to {games}, once each")
    return faults


def raced_twice(now: Saved) -> list[str]:
    """In a tuning's race, where a row begins with the setting and the game's number."""
    faults = []
    for (_, path, _), rows in now.items():
        if path.name == "scratch.jsonl":
            games = sorted(json.loads(str(row, "ascii"))[:2] for row in rows.values())  # type: ignore[call-overload]
            for _, own in itertools.groupby(games, key=lambda game: game[0]):
                if any(number != due for due, (_, number) in enumerate(own)):
                    faults.append(f"{path} has a game twice, or lacks one")
    return faults


def _untimed(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _untimed(value) for key, value in data.items() if not VARYING.search(key)}
    return list(map(_untimed, data)) if isinstance(data, list) else data


def outcome(folder: Path) -> dict[str, Any]:
    """All of a finished run that fixed work must repeat, by the names of its files.

    The page and its tables only restate report.json, with the time that the study took.
    """
    found: dict[str, Any] = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".json":
            found[name] = _untimed(json.loads(path.read_bytes()))
        elif path.suffix in (".html", ".csv", ".svg") or path.name == "checkpoint.safetensors":
            found[name] = None
        elif path.suffix == ".safetensors":
            if path.parent.name != "replay":  # Where it is cut into files depends on the clock.
                tensors = safetensors.numpy.load_file(path)
                found[name] = hashlib.sha256(safetensors.numpy.save(tensors)).hexdigest()
        elif path.is_file() and path.name != ".ruleshift-lock":
            found[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    for path in sorted(folder.glob("replay/[0-9]*"))[-1:]:  # These games follow from all before.
        found["last games"] = load_shard(folder, int(path.stem)).moves.tobytes()
    return found


def differences(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return sorted(name for name in one | other if one.get(name, 0) != other.get(name, 0))
