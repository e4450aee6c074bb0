"""What `--export` writes: a run's latest games as records, or their positions as NumPy arrays."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ruleshift.files import replacing
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.kernel import Array
from ruleshift.kernel.launch import Device
from ruleshift.learning.checkpoint import load_shards
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.learning.selfplay import joined
from ruleshift.nets.planes import Planes, move_places
from ruleshift.records import Record, write_games

MAX_PLANE_BYTES = 1 << 30
CHUNK = 2048


def export_games(game: Game, folder: Path, path: Path) -> int:
    """Write the games that the run keeps, oldest first. Returns how many."""
    played = joined(load_shards(folder))
    lines = np.split(played.moves, np.cumsum(played.plies))
    games = zip(played.starts.tolist(), lines, played.results.tolist())
    records = (
        Record(game.start(start), line.tolist(), None if end == ONGOING else end, {"Round": str(n)})
        for n, (start, line, end) in enumerate(games, 1)
    )
    write_games(path, records)
    return len(played.plies)


def export_positions(game: Game, folder: Path, path: Path) -> int:
    """Write the positions of the same games, as docs/networks.md lists. Returns how many."""
    played, planes = joined(load_shards(folder)), Planes(game)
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
