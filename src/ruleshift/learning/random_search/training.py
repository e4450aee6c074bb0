"""From an order to a finished run, for a board game or a Gymnasium task."""

import math
from contextlib import AbstractContextManager, ExitStack, closing
from typing import TYPE_CHECKING, Any

from ruleshift.compute.cluster import executor_for
from ruleshift.compute.executor import Executor
from ruleshift.compute.processes import processes
from ruleshift.games.game import Game
from ruleshift.learning.order import Order
from ruleshift.learning.random_search.control import Control
from ruleshift.learning.random_search.matches import Matches
from ruleshift.learning.random_search.run import Run
from ruleshift.learning.random_search.settings import SearchOptions, defaults_for
from ruleshift.learning.random_search.storage import Log
from ruleshift.learning.random_search.summary import MatchTraining, SearchTraining
from ruleshift.learning.summary import SelfPlay, enough

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task

PROCESSES_FOR_TESTS = 8
"""With few directions, more processes than this would only wait."""


def train(order: Order[Any], options: SearchOptions) -> SearchTraining:
    log = Log(rules=order.game.rules.as_json(), settings=options.settings(defaults_for(order.game)))
    return (_on_game if isinstance(order.game, Game) else _on_task)(order, options, log)


def _on_game(order: Order[Game], options: SearchOptions, log: Log) -> MatchTraining:
    matches = Matches(order.game, options.opponent == "self")
    run = Run(order, matches, log, (order.games or math.inf) / matches.games, options.target)
    found = _finish(run, executor_for(options.cluster, order.threads))
    return MatchTraining(
        started_from=None,
        games=found.episodes * matches.games,
        positions=found.steps,
        self_play=SelfPlay(nodes=run.log.nodes, cpu_seconds=run.log.cpu_seconds),
        curve=[],
        **dict(found),
    )


def _on_task(order: Order["Task"], options: SearchOptions, log: Log) -> SearchTraining:
    task, bonus = order.game, options.survival_bonus
    if bonus is None:
        usual = defaults_for(task).survival_bonus
        bonus = usual and task.rules.changes.get("healthy_reward", usual)
    run = Run(order, Control(task, bonus), log, order.games or math.inf, options.target)
    useful = min(order.threads, max(2 * log.settings.directions, PROCESSES_FOR_TESTS))
    with closing(task):
        if options.cluster is None:
            return _finish(run, processes(useful))
        return _finish(run, executor_for(options.cluster, order.threads))


def _finish(run: Run, workers: AbstractContextManager[Executor]) -> SearchTraining:
    if run.is_complete():
        run.order.progress(enough(run.order.folder.path, run.log.episodes, "episodes"))
        return run.report()
    with ExitStack() as cleanup:
        with run.order.clock.starting_up():
            executor = cleanup.enter_context(workers)
        run.train(executor)
    return run.report()
