"""Self-play of many games side by side, with their leaves in batches, on the CPU or a GPU."""

import time
from typing import Any

import numpy as np
import torch

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.launch import Device, on_host, tensor_of
from ruleshift.learning import selfplay
from ruleshift.learning.draft import Page
from ruleshift.learning.saving import Arrays, have_same_shapes
from ruleshift.learning.selfplay import (
    BETWEEN_MOVES,
    Experience,
    Style,
    new_desk,
    new_experience,
    seeds_for,
)
from ruleshift.learning.steps import Fixtures, play_step
from ruleshift.nets.deferred import DONE, IDLE, NEW
from ruleshift.nets.devices import open_device
from ruleshift.nets.playing import Answerer, Playable
from ruleshift.search.batch import Batch, room_for, stacked


class Hall:
    """Desks, each of which takes the next game when its own has ended.

    desks: the most games at once; fewer if more would not help, or not fit in memory.
    """

    def __init__(self, answerer: Answerer, style: Style, seed: int, desks: int) -> None:
        self.answerer, game, device = answerer, answerer.game, answerer.device
        desk = new_desk(game, style, answerer.network.note_width)
        one_game = new_experience(1, style.max_plies)
        self.desks = count = room_for(desks, (desk, one_game), answerer)
        self._out = stacked(one_game, count, device)
        self._plies = torch.arange(style.max_plies, device=device.torch)
        blank, first_seed = np.zeros(count, np.int64), seeds_for(seed, range(1))
        self._fixtures: Any = device.put(
            Fixtures(game.starts, first_seed, np.zeros(1), blank, blank)
        )
        self._next = 0
        out = Experience._make(part.flatten(0, 1) for part in self._out)
        self._desks = stacked(desk, count, device)
        memory = style, self._desks, self._fixtures, out
        self._batch = Batch(answerer, count, style.nodes, play_step, *memory)

    def play(
        self, indices: range, weight: float, stop: Array, ahead: int = 0, page: Page | None = None
    ) -> selfplay.Batch:
        """Play until as many games as `indices` have ended. weight: the style's `result_weight`.

        ahead: so many later games may start too, so that no desk waits for the longest game.
        Those that have not ended go on in the next call.
        Once stopped, the games under way are handed in as they stand: ONGOING, short of the cap.
        page: keeps them meanwhile. It is for a new hall on the CPU, with a desk for each game.
        """
        began, ended, wanted = time.thread_time(), list[list[torch.Tensor]](), len(indices)
        self._fixtures.result_weight.fill_(weight)
        self._next = max(self._next, indices.start)

        def refill() -> bool:
            nonlocal wanted
            ended.append(self._collect())
            wanted -= len(ended[-1][0])
            self._seat(0 if stop[0] else indices.stop + ahead - self._next)
            return wanted > 0 or bool(stop[0])

        def take_note() -> None:
            if page and not stop[0]:
                page.offer(lambda: self._games() | {"cpu": np.array(time.thread_time() - began)})

        for view in self._games().values() if page else ():
            view[...] = 0  # Unwritten memory holds whatever the process had there.
        if page and page.earlier and self._take_up(page.earlier):
            self._next, began = indices.stop, began - float(page.earlier["cpu"])
        self._batch.run(stop, refill, take_note)
        numbers, evaluations, *parts = map(torch.cat, zip(*ended))
        plies = parts[1].long()
        games, moves = numbers.argsort(), numbers.repeat_interleave(plies).argsort(stable=True)
        games = games[plies[games] > 0]
        ordered = [*(part[games] for part in parts[:3]), *(part[moves] for part in parts[3:])]
        played = Experience._make(map(on_host, ordered))
        return selfplay.Batch(played, int(evaluations.sum()), time.thread_time() - began)

    def _games(self) -> Arrays:
        """Views of what the desks hold, but for their trees."""
        kept = ("plan", "state", "history", "movers", "dice")
        memory = {f"desk {name}": getattr(self._desks, name) for name in kept}
        memory |= self._out._asdict() | {"stages": self._batch.stages}
        memory |= {"numbers": self._fixtures.numbers, "evaluations": self._fixtures.evaluations}
        return {name: tensor_of(each).numpy() for name, each in memory.items()}

    def _take_up(self, earlier: Arrays) -> bool:
        """Go on from what `_games` gave, if it fits. The searches under way begin again."""
        games = self._games()
        if not have_same_shapes(games | {"cpu": np.zeros(())}, earlier):
            return False
        for name, view in games.items():
            view[...] = earlier[name]
        on_host(self._desks.plan)["stage"] = BETWEEN_MOVES
        games["stages"][games["stages"] == IDLE] = DONE
        return True

    def _collect(self) -> list[torch.Tensor]:
        """Clear the desks whose games have ended: their indices, evaluations and `Experience`."""
        stages, fixtures, out = self._batch.stages, self._fixtures, self._out
        desks = (stages == DONE).nonzero()[:, 0]
        stages[desks] = IDLE
        by_game = [part[desks, 0] for part in out[:3]]
        played = self._plies < by_game[1][:, None]
        by_ply = [part[desks][played] for part in out[3:]]
        return [fixtures.numbers[desks], fixtures.evaluations[desks], *by_game, *by_ply]

    def _seat(self, games: int) -> None:
        stages = self._batch.stages
        desks = (stages == IDLE).nonzero()[: max(0, games), 0]
        stages[desks] = NEW
        self._fixtures.numbers[desks] = self._next + torch.arange(len(desks), device=desks.device)
        self._next += len(desks)


def batch_play(
    game: Game,
    model: Playable,
    style: Style,
    seed: int,
    indices: range,
    stop: Array,
    *,
    device: str | Device = "cpu",
    precision: torch.dtype | None = None,
    page: Page | None = None,
) -> selfplay.Batch:
    """As `self_play`, with all the games side by side if they fit."""
    hall = Hall(Answerer(game, model, open_device(device), precision), style, seed, len(indices))
    return hall.play(indices, style.result_weight, stop, page=page)
