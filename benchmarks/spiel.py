"""Speed and strength beside OpenSpiel's Monte Carlo tree search, which is written in C++."""

import functools
import random
import time
from collections.abc import Iterator
from typing import Self

import pyspiel

import ruleshift
from benchmarks.measure import Options, Row, Skipped, rate, score_row
from ruleshift.arena.games import play_games
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.engines.player import path_to
from ruleshift.players.model import ModelPlayer
from ruleshift.players.player import Candidate, Thought
from ruleshift.search.tree import UCB_EXPLORATION

NAMES = {
    "connect-four": "connect_four",
    "othello": "othello",
    "hex-7x7": "hex(board_size=7)",
    "go-9x9": "go(board_size=9,komi=7.5,max_game_length={plies})",
    "hex-11x11": "hex(board_size=11)",
    "havannah": "havannah(board_size=8)",
}
UCT_GAMES = list(NAMES)[:4]
GO_PLIES, GO_PLIES_LEFT = 162, 60
"""OpenSpiel scores a game of Go after 162 plies. A longer game must leave it room to search."""
MEMORY_MB = 1000
TRIAL_NODES = 1000
_load = functools.cache(pyspiel.load_game)


class SpielPlayer(ruleshift.Player):
    """With `uct`'s settings: one random playout a node, its constant, and proven results."""

    def __init__(self, game: ruleshift.Game, nodes: int) -> None:
        super().__init__(game, f"OpenSpiel MCTS,nodes={nodes}")
        self.nodes = nodes

    def pick(self, position: ruleshift.Position, variety: float, stop: Array) -> int:
        return self.think(position, stop).candidates[0].code

    def think(self, position: ruleshift.Position, stop: Array) -> Thought:
        return self.search(position, self.state_of(position))

    def state_of(self, position: ruleshift.Position) -> pyspiel.State:
        plies = max(GO_PLIES, len(position.history) + GO_PLIES_LEFT)
        state = _load(NAMES[self.game.name].format(plies=plies)).new_initial_state()
        for step in path_to(position)[1:]:
            move = self.game.spell_move(step.last_code).lower()
            actions = (a for a in state.legal_actions() if self._spell(state, a) == move)
            state.apply_action(next(actions))
        return state

    def search(self, position: ruleshift.Position, state: pyspiel.State) -> Thought:
        seed = (int(self.dice[0]) + len(position.history)) % 2**31
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            state.get_game(), playouts, UCB_EXPLORATION, self.nodes, MEMORY_MB, True, seed, False
        )
        root = bot.mcts_search(state)
        codes = {name.lower(): code for name, code in zip(position.moves(), position.codes)}
        # It may choose a repetition in Go, which it scores as a draw and these rules forbid.
        ranked = [root.best_child(), *sorted(root.children, key=lambda c: -c.explore_count)]
        best = next(c for c in ranked if self._spell(state, c.action) in codes)
        value = (
            best.outcome[best.player]
            if best.outcome
            else best.total_reward / max(1, best.explore_count)
        )
        choice = Candidate(codes[self._spell(state, best.action)], value)
        return Thought([choice], [], root.explore_count, value)

    def _spell(self, state: pyspiel.State, action: int) -> str:
        if self.game.name == "connect-four":
            return str(action + 1)
        return state.action_to_string(action).split()[-1].lower()


def _random_positions(game: ruleshift.Game, seed: int) -> list[ruleshift.Position]:
    """Four, spread over the first half of a random game."""
    dice, path = random.Random(seed), [game.start()]
    while len(path) < game.family.typical_plies / 2:
        after = [path[-1].play(move) for move in path[-1].moves() if move != "pass"]
        going_on = [position for position in after if position.result is None]
        if not going_on:
            break
        path.append(dice.choice(going_on))
    return [path[len(path) * quarter // 4] for quarter in range(4)]


def _speeds(game: ruleshift.Game, nodes: int, options: Options) -> tuple[float, float]:
    positions, running = _random_positions(game, options.seed), new_stop_flag()
    ours, theirs = ruleshift.player(f"uct,nodes={nodes}", game), SpielPlayer(game, nodes)
    states = [(position, theirs.state_of(position)) for position in positions]
    return (
        rate(lambda: sum(ours.think(at, running).nodes for at in positions), options.seconds),
        rate(lambda: sum(theirs.search(*at).nodes for at in states), options.seconds),
    )


def uct_speed(options: Options) -> Iterator[Row]:
    nodes = options.nodes or 2000
    for game in map(ruleshift.load, options.among(UCT_GAMES)):
        ours, theirs = _speeds(game, nodes, options)
        yield Row(game.name, ours, "nodes/CPU-s", "OpenSpiel", theirs, f"{nodes:,} nodes a move")


def uct_match(options: Options) -> Iterator[Row]:
    nodes = options.nodes or 500
    for game in map(ruleshift.load, options.among(UCT_GAMES)):
        result = ruleshift.match(
            game,
            f"uct,nodes={nodes}",
            SpielPlayer(game, nodes),
            games=options.games or 100,
            seed=options.seed,
            threads=options.threads,
        )
        yield score_row(f"{game.name}, uct", result, f"against OpenSpiel, {nodes:,} nodes each")


class _Timed(ruleshift.Player):
    """Notes the CPU time of each move, in a list that its twins share."""

    def __init__(self, player: ruleshift.Player) -> None:
        super().__init__(player.game, player.name)
        self.player, self.times = player, list[float]()

    @property
    def ms(self) -> float:
        return 1000 * sum(self.times) / len(self.times)

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin.player = self.player.fresh(dice)
        return twin

    def warm_up(self) -> None:
        """The trial games have done it."""

    def value(self, position: ruleshift.Position, stop: Array) -> float | None:
        return self.player.value(position, stop)

    def pick(self, position: ruleshift.Position, variety: float, stop: Array) -> int:
        # Setting up OpenSpiel's position is our cost, not its own.
        state = self.player.state_of(position) if isinstance(self.player, SpielPlayer) else None
        began = time.thread_time()
        thought = (
            self.player.search(position, state) if state else self.player.think(position, stop)
        )
        self.times.append(time.thread_time() - began)
        return thought.candidates[0].code


def equal_time(options: Options) -> Iterator[Row]:
    """OpenSpiel's search has no clock, so trial games find the nodes that take each side --ms."""
    game, model = options.learned("othello")
    if game.name not in NAMES:
        raise Skipped(f"it measures only {', '.join(NAMES)}")
    ms, nodes = options.ms or 50, [TRIAL_NODES] * 2
    ModelPlayer(game, model, nodes=TRIAL_NODES).warm_up()

    def players() -> tuple[_Timed, _Timed]:
        return _Timed(ModelPlayer(game, model, nodes=nodes[0])), _Timed(SpielPlayer(game, nodes[1]))

    for seed in range(2):
        trial = players()
        list(play_games(game, trial, range(2), seed=seed, threads=options.threads))
        nodes = [max(2, round(n * ms / player.ms)) for n, player in zip(nodes, trial)]
    ours, theirs = players()
    result = ruleshift.match(
        game, ours, theirs, games=options.games or 100, seed=options.seed, threads=options.threads
    )
    note = (
        f"{nodes[0]:,} nodes in {ours.ms:.0f} ms a move, "
        f"against OpenSpiel's {nodes[1]:,} in {theirs.ms:.0f} ms"
    )
    yield score_row(game.name, result, note, nodes=nodes, ms=[ours.ms, theirs.ms])
