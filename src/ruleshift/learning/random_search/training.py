"""From an order to a finished run, for a board game or a Gymnasium task."""

import math
from contextlib import AbstractContextManager, ExitStack, closing
from typing import TYPE_CHECKING

from ruleshift.compute.cluster import executor_for
from ruleshift.compute.executor import Executor
from ruleshift.compute.processes import processes
from ruleshift.errors import InputError, RulesError
from ruleshift.learning.order import Order, Terms
from ruleshift.learning.random_search.control import Control
from ruleshift.learning.random_search.matches import Matches
from ruleshift.learning.random_search.run import Run
from ruleshift.learning.random_search.settings import BOARD_GAMES, OTHER_TASKS, PAPER, SearchOptions
from ruleshift.learning.random_search.storage import Log
from ruleshift.learning.random_search.summary import MatchTraining, SearchTraining
from ruleshift.learning.summary import SelfPlay
from ruleshift.progress import Progress

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task

PROCESSES_FOR_TESTS = 8
"""With few directions, more processes than this would only wait."""


def train(order: Order, options: SearchOptions) -> MatchTraining:
    game = order.game
    if ending := game.start().ending():
        raise RulesError(f"{game.name}: the game is over at the start ({ending}).")
    if options.survival_bonus is not None:
        raise InputError(f"--survival-bonus is for Gymnasium tasks, and {game.name} is a game.")
    matches = Matches(game, options.opponent == "self")
    log = Log(rules=game.rules.as_json(), settings=options.settings(BOARD_GAMES))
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


def train_on_task(task: "Task", terms: Terms, options: SearchOptions) -> SearchTraining:
    if "opponent" in options.model_fields_set:
        raise InputError(f"--opponent is for board games, and {task.name} is a task.")
    usual = OTHER_TASKS if task.spec.namespace else PAPER.get(task.spec.name, OTHER_TASKS)
    bonus = options.survival_bonus
    if bonus is None:
        bonus = usual.survival_bonus and task.rules.changes.get(
            "healthy_reward", usual.survival_bonus
        )
    log = Log(rules=task.rules.as_json(), settings=options.settings(usual))
    run = Run(terms, Control(task, bonus), log, terms.games or math.inf, options.target)
    useful = min(terms.threads, max(2 * log.settings.directions, PROCESSES_FOR_TESTS))
    with closing(task):
        if options.cluster is None:
            return _finish(run, processes(useful))
        return _finish(run, executor_for(options.cluster, terms.threads))


def _finish(run: Run, workers: AbstractContextManager[Executor]) -> SearchTraining:
    if run.is_complete():
        held = f"{run.terms.folder.path} already holds {run.log.episodes:,} episodes"
        run.terms.progress(Progress(f"{held}; that is enough."))
        return run.report()
    with ExitStack() as cleanup:
        with run.terms.clock.starting_up():
            executor = cleanup.enter_context(workers)
        run.train(executor)
    return run.report()
