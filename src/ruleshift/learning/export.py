"""What `--export` writes: a run's latest games as records, or their positions as NumPy arrays."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ruleshift.files import replacing
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.kernel import Array
from ruleshift.kernel.launch import Device
from ruleshift.learning.checkpoint import load_checkpoint, load_shards
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.learning.saving import CHECKPOINT_FILE
from ruleshift.learning.selfplay import Experience, joined
from ruleshift.nets.planes import Planes, move_places
from ruleshift.records import Record, write_games
from ruleshift.runs.folder import damaged

MAX_PLANE_BYTES = 1 << 30
CHUNK = 2048


def _in_window(folder: Path) -> tuple[Experience, int]:
    """The games of the replay window, and how many came before them.

    The folder also keeps some older ones, how many of which depends on when it was saved.
    """
    if not (checkpoint := load_checkpoint(folder)):
        raise damaged(folder / CHECKPOINT_FILE)
    log = checkpoint[0]
    # A kill just after a checkpoint can leave earlier files, which it no longer lists.
    shards = load_shards(folder, min(log.shards, default=0))
    played, later = joined(shards), joined(shards[len(log.shards) :])
    window = log.recipe.window(log.positions + later.positions)
    to_come = np.append(np.cumsum(played.samples[::-1, 0] != NO_MOVE)[::-1], 0)
    ends = np.cumsum(played.plies)
    games = int(np.count_nonzero(to_come[ends] >= window))
    plies = int(played.plies[:games].sum())
    kept = Experience(*(x[games:] for x in played[:3]), *(x[plies:] for x in played[3:]))
    return kept, max(0, log.games + len(later.plies) - len(kept.plies))


def export_games(game: Game, folder: Path, path: Path) -> int:
    """Write the games of the replay window, oldest first. Returns how many."""
    played, earlier = _in_window(folder)
    lines = np.split(played.moves, np.cumsum(played.plies))
    games = zip(played.starts.tolist(), lines, played.results.tolist())
    records = (
        Record(game.start(start), line.tolist(), None if end == ONGOING else end, {"Round": str(n)})
        for n, (start, line, end) in enumerate(games, earlier + 1)
    )
    write_games(path, records)
    return len(played.plies)


def export_positions(game: Game, folder: Path, path: Path) -> int:
    """Write the positions of the same games, as docs/networks.md lists. Returns how many."""
    played, planes = _in_window(folder)[0], Planes(game)
    shape, (maps, places) = (len(planes.names), planes.height, planes.width), move_places(game)
    count = min(played.positions, MAX_PLANE_BYTES // (2 * int(np.prod(shape))))
    replay = DeviceReplay(game, max(count, 1), Device())
    replay.add(played)
    grids, parts = np.empty((count, *shape), np.float16), defaultdict[str, list[Array]](list)
    for first in range(0, max(count, 1), CHUNK):
        rows = (
            np.arange(replay.count - count, replay.count)[first : first + CHUNK] % replay.capacity
        )
        found = replay.describe(rows, 0 * rows)
        if count:
            grids[first : first + CHUNK] = planes(found.features).numpy()
        is_move = np.arange(game.max_moves) < found.counts.numpy()[:, None]
        for name in ("values", "counts"):
            parts[name].append(getattr(found, name).numpy().copy())
        for name in ("moves", "shares", "move_features"):
            parts[name].append(getattr(found, name).numpy()[is_move])
    whole = {name: np.concatenate(arrays) for name, arrays in parts.items()}
    codes, moves = np.unique(whole["moves"], return_inverse=True)
    games = np.repeat(np.arange(len(played.plies)), played.plies)[played.samples[:, 0] != NO_MOVE]
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(
            file,
            format=1,
            planes=grids,
            plane_names=planes.names,
            values=whole["values"],
            games=games[len(games) - count :],
            first_move=np.append(0, np.cumsum(whole["counts"])),
            moves=moves.astype(np.int32),
            move_names=np.array([game.spell_move(code) for code in codes.tolist()], str),
            policy=whole["shares"],
            move_places=-np.sort(-places[whole["move_features"]], axis=1)[:, :2],
            map_names=np.array(maps, str),
        )
    return count
