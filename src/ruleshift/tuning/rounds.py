"""A tuning, round by round: train where the answer seems to lie, and then play.

The fair setting moves as the players improve: weak Go players need far less komi than strong ones.
So training follows the leader, and every round looks again at all the settings that a newly
trained model can play. Games are never pooled across rounds.
"""

import math
import shutil
import time
from collections.abc import Callable, Sequence

from ruleshift.arena.games import Played
from ruleshift.arena.games import warm_up as warm_up_player
from ruleshift.balance.findings import Tally
from ruleshift.balance.scratch import Scratch
from ruleshift.balance.wording import counted
from ruleshift.compute.executor import Executor
from ruleshift.errors import InputError
from ruleshift.kernel.dice import new_dice
from ruleshift.nets.file import MODEL_FILE
from ruleshift.nets.model import Model, SearchName, load_model
from ruleshift.players.model import ModelPlayer
from ruleshift.progress import Progress, Reporter
from ruleshift.records import write_games
from ruleshift.runs.clock import CLOCK_SAVE_SECONDS, Clock
from ruleshift.runs.folder import RunFolder, read_stored
from ruleshift.runs.models import starting_model
from ruleshift.tuning.race import Race
from ruleshift.tuning.settings import Setting, distance, kindreds, scales
from ruleshift.tuning.standing import Standing
from ruleshift.tuning.state import STATE_FILE, Request, Round, State, Underway, at_least

SHARES: dict[Round, float] = {"survey": 0.18, "narrow": 0.2, "final": 0.3, "confirm": 0.09}
"""Of the time."""
TRAINING_SHARES: dict[Round, float] = {"survey": 0.75, "narrow": 0.75, "final": 0.55}
"""Of a round."""
SLACK = 0.1
"""A setting this far behind is still trained, since better players may favour it."""
MOST_TRAINEES = 4
"""Of settings that could share one model."""
LEAST_TRAINING_SECONDS = 0.75
GOOD_TRAINING_SECONDS = 4.0
"""Shorter than this, starting and cooling take most of a training's time."""
PRACTICE_PER_GAME = 10
"""In fixed work: the training games in each round, for each of --games."""
MOST_GAMES = 4000
AIMED_GAMES, AIMED_EACH = 300, 20
"""Think times are set so that a round has about so many games, and so many more for a setting."""
AIMED_PER_THREAD = 16
"""Or so many for each thread, if that is more."""
LEAST_NODES, USUAL_NODES, MOST_NODES = 32, 200, 5000
GAMES_FILE = "confirmation.jsonl"
SCRATCH_FILE = "scratch.jsonl"


def check_budget(settings: Sequence[Setting], request: Request) -> None:
    needed = len(kindreds(settings)) * LEAST_TRAINING_SECONDS / SHARES["survey"]
    if request.seconds is not None and request.seconds < needed:
        raise InputError(
            f"--minutes {request.seconds / 60:g} is too few to learn these games. "
            f"{at_least(needed)}, or try fewer settings."
        )


class Tuner:
    def __init__(
        self,
        folder: RunFolder,
        settings: Sequence[Setting],
        request: Request,
        executor: Executor,
        clock: Clock,
        progress: Reporter,
    ) -> None:
        self.folder, self.settings, self.request = folder, settings, request
        self.executor, self.clock, self.progress = executor, clock, progress
        self.kindreds, self.scales = kindreds(settings), scales(settings)
        self.state = read_stored(folder.path / STATE_FILE, State)
        clock.charge(self.state.seconds)

    def standing(self, fresh: dict[int, Tally] | None = None) -> Standing:
        tallies = dict(enumerate(self.state.tallies)) | (fresh or {})
        ordered = [tallies[index] for index in range(len(self.settings))]
        return Standing(ordered, self.request.target, self.scales)

    def run(self) -> None:
        """Do the rounds that are left. A larger budget than the last adds rounds."""
        state = self.state
        self._plan()
        try:
            if state.to_do:
                self._warm_up()
            while state.to_do:
                now = state.to_do[0]
                state.underway = underway = state.underway or Underway(began=self.clock.spent)
                left = max(0.0, (self.clock.budget or math.inf) - underway.began)
                seconds = left * SHARES[now] / sum(SHARES[each] for each in state.to_do)
                if now == "confirm":
                    self._confirm(underway, seconds)
                else:
                    self._round(now, underway, seconds)
                state.done, state.to_do, state.underway = state.done + 1, state.to_do[1:], None
                self._save()
        finally:
            self._save()
        (self.folder.path / SCRATCH_FILE).unlink(missing_ok=True)

    def _plan(self) -> None:
        state = self.state
        if state.take_on(self.request) and not state.to_do:
            spare = self.clock.left * SHARES["narrow"] / len(self.kindreds) / GOOD_TRAINING_SECONDS
            narrow: list[Round] = ["narrow"] * int(min(spare, 2))
            first: list[Round] = [] if state.done else ["survey"]
            state.to_do = [*first, *narrow, "final", "confirm"]

    def _save(self) -> None:
        self.state.seconds = self.clock.spent
        self.folder.write_json(STATE_FILE, self.state.model_dump(mode="json"))

    def _warm_up(self) -> None:
        self.progress(Progress("Getting ready", 0.0, None, "the first run of a family compiles it"))
        with self.clock.starting_up():
            # PyTorch takes seconds to import.
            from ruleshift.learning.alphazero import warm_up

            for game in {type(s.game.family.tables): s.game for s in self.settings}.values():
                warm_up(game, self.executor, self.request.device)

    def _report(self, stage: str, detail: str) -> None:
        state, clock = self.state, self.clock
        if clock.spent - state.seconds > CLOCK_SAVE_SECONDS:
            self._save()
        if clock.budget is None:
            self.progress(
                Progress(stage, state.done / (state.done + len(state.to_do)), None, detail)
            )
        else:
            self.progress(Progress(stage, 1 - clock.left / clock.budget, clock.left, detail))

    def _round(self, now: Round, underway: Underway, seconds: float) -> None:
        ends, training = underway.began + seconds, seconds * TRAINING_SHARES[now]
        trainees = underway.trainees = underway.trainees or self._trainees(now, training)
        files = {}
        for count, (index, start) in enumerate(zip(trainees, self._starts(trainees))):
            share = (underway.began + training - self.clock.spent) / (len(trainees) - count)
            if share < math.inf:
                share = underway.training_seconds.setdefault(index, share)
            files[index] = self._train(index, start, share)
        models = dict(enumerate(self.state.models))
        players: dict[int, str] = {}
        for kindred in self.kindreds:
            if teachers := [index for index in kindred if index in files]:
                players |= {index: files[self._nearest(index, teachers)] for index in kindred}
        playing = max(ends - self.clock.spent, (1 - TRAINING_SHARES[now]) * seconds / 2)
        with self.clock.starting_up():
            self._warm_up_players(players)
        underway.nodes = underway.nodes or self._think_time(players, trainees[0], playing)
        race = self._race(players, underway.nodes)
        self._run(race, players, underway, playing, lambda new: self._rivals(self.standing(new)))
        tallies = dict(enumerate(self.state.tallies)) | race.tallies()
        self.state.models = [(models | players)[index] for index in range(len(self.settings))]
        self.state.tallies = [tallies[index] for index in range(len(self.settings))]
        self.state.confirmation = None

    @staticmethod
    def _rivals(standing: Standing) -> list[int]:
        """A race is over once its leader stands alone."""
        close = [index for index in standing.order if standing.ties(index)]
        return close if len(close) > 1 else []

    def _nearest(self, index: int, among: Sequence[int]) -> int:
        return min(among, key=lambda other: distance(self.settings[index], self.settings[other]))

    def _trainees(self, now: Round, seconds: float) -> list[int]:
        """On a scale, one model serves all until the final. Other changes need their own."""
        if now == "survey":
            return [kindred[(len(kindred) - 1) // 2] for kindred in self.kindreds]
        chosen: list[int] = []
        for index in self.standing().close(SLACK):
            kindred = next(group for group in self.kindreds if index in group)
            kin = [self.settings[other] for other in chosen if other in kindred]
            served = any(distance(self.settings[index], other)[0] == 0 for other in kin)
            if not served or (now == "final" and len(kin) < MOST_TRAINEES):
                chosen.append(index)
        return chosen[: max(2, int(min(seconds / GOOD_TRAINING_SECONDS, len(chosen))))]

    def _starts(self, trainees: Sequence[int]) -> list[Model | None]:
        """At first they all have a kept model to start from, or none does."""
        if self.state.models:
            return [self._load(self.state.models[index]) for index in trainees]
        if not self.request.from_scratch:
            cached = self.request.seconds is not None
            kept = [starting_model(self.settings[index].game, cached) for index in trainees]
            if all(kept):
                return kept
        return [None] * len(trainees)

    def _load(self, file: str) -> Model:
        return load_model(self.folder.path / file)

    def _train(self, index: int, start: Model | None, seconds: float) -> str:
        """Returns the model's file, within the folder."""
        from ruleshift.learning.alphazero import train_alphazero

        setting, request = self.settings[index], self.request
        file = f"models/round-{self.state.done + 1}-setting-{index + 1}.safetensors"
        path = self.folder.path / file
        scratch = path.with_suffix("")
        if not path.exists():
            train_alphazero(
                setting.game,
                scratch,
                seconds=None if seconds == math.inf else max(seconds, LEAST_TRAINING_SECONDS / 2),
                games=request.games and PRACTICE_PER_GAME * request.games,
                seed=self._seed(index),
                threads=self.executor,
                device=request.device,
                start=start,
                progress=lambda step: self._report(f"Learning {setting.label}", step.detail),
            )
            (scratch / MODEL_FILE).replace(path)
        shutil.rmtree(scratch, ignore_errors=True)
        return file

    def _seed(self, *keys: int) -> int:
        return int(new_dice(self.request.seed, self.state.done, *keys)[0]) >> 1

    def _race(self, files: dict[int, str], nodes: int) -> Race:
        models, players = {file: self._load(file) for file in set(files.values())}, {}
        for index, file in files.items():
            game = self.settings[index].game
            # Alpha-beta is far stronger in games of tactics, where random play tells nothing.
            tactical = not game.family.playouts_tell
            search: SearchName = "alphabeta" if tactical else "tree"
            players[index] = ModelPlayer(game, models[file], nodes=nodes, search=search)
        return Race(players, self._seed(), self.executor, self.request.max_moves)

    def _run(
        self,
        race: Race,
        files: dict[int, str],
        underway: Underway,
        seconds: float,
        close: Callable[[dict[int, Tally]], Sequence[int]],
    ) -> None:
        """Play a round's race, or the rest of it, and keep its games as they come."""
        if seconds < math.inf:
            underway.race_ends = underway.race_ends or self.clock.spent + seconds
            race.deadline = time.monotonic() + underway.race_ends - self.clock.spent
        self._save()
        stage = "Confirming" if self.state.to_do[0] == "confirm" else "Playing"
        with Scratch(self.folder.path / SCRATCH_FILE, (self.state.done, files)) as scratch:
            for index, *fields in scratch.earlier:
                race.played.setdefault(index, []).append(Played(*fields))

            def keep(index: int, game: Played) -> None:
                scratch.add(index, *vars(game).values())
                self._report(stage, counted(sum(map(len, race.played.values())), "game"))

            race.run(close, self.request.games or MOST_GAMES, keep)

    def _warm_up_players(self, files: dict[int, str]) -> None:
        players = self._race(files, LEAST_NODES).players.values()
        for player in {type(each.game.family.tables): each for each in players}.values():
            warm_up_player(player, self.executor)

    def _think_time(self, files: dict[int, str], index: int, seconds: float) -> int:
        """As deep as leaves the round enough games, judging by two quick ones."""
        if self.request.nodes or seconds == math.inf:
            return self.request.nodes or USUAL_NODES
        trial = self._race({index: files[index]}, USUAL_NODES)
        trial.run(list, 2, lambda *_: None)
        each = max(sum(game.seconds for game in trial.played[index]) / 2, 1e-4)
        threads = self.executor.threads
        games = max(AIMED_GAMES + AIMED_EACH * len(files), AIMED_PER_THREAD * threads)
        affordable = seconds * threads / games
        return int(min(max(round(USUAL_NODES * affordable / each, -1), LEAST_NODES), MOST_NODES))

    def _confirm(self, underway: Underway, seconds: float) -> None:
        """The winner's figures are flattered by its having won; those of fresh games are not."""
        index = self.standing().leader
        files = {index: self.state.models[index]}
        race = self._race(files, self.state.tallies[index].nodes)
        self._run(race, files, underway, seconds, list)
        game = self.settings[index].game
        write_games(self.folder.path / GAMES_FILE, [p.record(game, {}) for p in race.played[index]])
        self.state.confirmation = race.tallies()[index]
