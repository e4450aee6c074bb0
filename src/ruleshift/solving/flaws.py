"""Broken rules that a search or further games bring out."""

import collections
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ruleshift.arena.games import Played, play_games
from ruleshift.compute.executor import Executor
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.players.player import Player
from ruleshift.records import Record
from ruleshift.solving.best import prove, spelt_line
from ruleshift.solving.mirroring import copiers, worst_result
from ruleshift.solving.prover import Prover
from ruleshift.solving.results import Flaw
from ruleshift.solving.sketches.choice import plain_sketch
from ruleshift.solving.sketches.contract import WIN
from ruleshift.solving.sketches.plain import FORGETFUL
from ruleshift.solving.symptoms import ENOUGH_GAMES, SEATS, endless, shown, unused_piece
from ruleshift.solving.twins import twins

SHORT_PLIES = 9
"""Five moves by the winner."""
SHORT_WIN_SECONDS = 1
FAVOURITE_SHARE = 0.75
"""Of the games. Only a first move that players choose this often can be dominant."""
FAVOURITE_GAMES, RIVAL_GAMES = 40, 160
DOMINANCE = 0.35
"""In score: the least lead over every other first move."""
MIRROR_GAMES = 20


@dataclass(frozen=True)
class _Trials:
    """Further games, for testing a suspicion."""

    game: Game
    seed: int
    threads: int | Executor
    deadline: float | None

    def play(self, first: Player, second: Player, count: int) -> list[Played]:
        """`first` has the first seat in all of them."""
        games = play_games(
            self.game, (first, second), range(0, 2 * count, 2),
            seed=self.seed, threads=self.threads, deadline=self.deadline,
        )  # fmt: skip
        return list(games)


def warm_up(game: Game) -> None:
    """Compile or load the kernels of `prove` and `find_flaws`."""
    start = game.start()
    if start.result is None:
        twins(start)
        prove(start, nodes=1)
        prover = Prover(plain_sketch(game, foresees=False), start, nodes=1)
        with prover.within(1):
            prover.holds(start, 0, WIN, 1)


def find_flaws(
    game: Game,
    records: Sequence[Record],
    player: Player,
    *,
    seed: int = 0,
    threads: int | Executor = 1,
    seconds: float | None = None,
) -> list[Flaw]:
    """Every flaw but an unused rule. `records` are `player`'s games against itself."""
    trials = _Trials(game, seed, threads, None if seconds is None else time.monotonic() + seconds)
    found = [short_win(game), endless(records), unused_piece(records)]
    if len(game.starts) == 1 and game.start().result is None:
        found += [_dominant_opening(trials, records, player), _mirroring(trials, player)]
    return [flaw for flaw in found if flaw]


def short_win(game: Game) -> Flaw | None:
    """The quickest forced win, if a second's search finds one."""
    start, sketch = game.start(), plain_sketch(game, foresees=False)
    if start.result is not None:
        return None
    prover = Prover(sketch, start, SHORT_WIN_SECONDS * sketch.pace)
    claims = ((seat, plies) for plies in range(1, SHORT_PLIES + 1) for seat in (0, 1))
    found = None
    with prover.within(prover.most_nodes):
        found = next(((s, n) for s, n in claims if prover.holds(start, s, WIN, n)), None)
    if found is None:
        return None
    seat, plies = found
    line = spelt_line(prover, start, 1 - 2 * seat, plies)
    where = "" if len(game.starts) == 1 else " from one of the starts"
    when = "with the first move" if plies == 1 else f"within {plies} moves, counting both sides'"
    summary = f"The {SEATS[seat]} can force a win{where} {when}."
    end = start
    for move in line:
        end = end.play(move)
    return Flaw("short_win", summary, True, start.fen(), line, end.result)


class _Opener(Player):
    """Makes a set first move, and leaves the rest, with its variety, to another player."""

    def __init__(self, player: Player, code: int) -> None:
        super().__init__(player.game, player.name)
        self.player, self.code = player, code

    def fresh(self, dice: Array) -> Self:
        return type(self)(self.player.fresh(dice), self.code)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self.player.pick(position, variety, stop) if position.previous else self.code


def _dominant_opening(trials: _Trials, records: Sequence[Record], player: Player) -> Flaw | None:
    start = trials.game.start()
    chosen = collections.Counter(record.codes[0] for record in records if record.codes)
    *rivals, favourite = sorted(twins(start), key=lambda codes: sum(chosen[c] for c in codes))
    share = sum(chosen[code] for code in favourite) / max(len(records), ENOUGH_GAMES)
    if share < FAVOURITE_SHARE or not 2 <= len(rivals) <= RIVAL_GAMES // 2:
        return None

    def tried(code: int, games: int) -> tuple[list[Played], list[float]]:
        opener = _Opener(player, code)
        played = trials.play(opener, opener, games)
        return played, [(1 + (p.result or 0) * (1 - 2 * start.mover)) / 2 for p in played]

    played, scores = tried(favourite[0], FAVOURITE_GAMES)
    if len(scores) < FAVOURITE_GAMES:
        return None
    best, others, each = statistics.mean(scores), [], min(RIVAL_GAMES // len(rivals), len(scores))
    for codes in reversed(rivals):
        own = tried(codes[0], each)[1]
        if len(own) < each or statistics.mean(own) > best - DOMINANCE:
            return None
        others += own
    move = trials.game.spell_move(favourite[0]) + (" (or its mirror image)" * (len(favourite) > 1))
    summary = (
        f"One first move dominates. The {SEATS[start.mover]} scored {best:.0%} in {len(scores)} "
        f"games that began {move}, and {statistics.mean(others):.0%} in {len(others)} that began "
        "with each of the others."
    )
    example = played[scores.index(max(scores))].record(trials.game, {})
    return shown("dominant_opening", summary, example)


def _mirroring(trials: _Trials, player: Player) -> Flaw | None:
    for copier in copiers(trials.game):
        worst, complete = worst_result(copier)
        if worst < 0:
            continue
        proven = complete and trials.game.rules.family in FORGETFUL
        games = 1 if proven else MIRROR_GAMES
        first, second = (player, copier) if copier.seat else (copier, player)
        played = trials.play(first, second, games)
        worst = min([worst, *((p.result or 0) * (1 - 2 * copier.seat) for p in played)])
        if worst < 0 or len(played) < games:
            continue
        opens = f"opens with {copier.opening} and then " if copier.opening else ""
        if proven:
            outcome = "always wins" if worst else "cannot lose"
        else:
            outcome = f"{'won all' if worst else 'lost none'} of {games} games"
        summary = (
            f"Copying works. A {SEATS[copier.seat]} who {opens}answers every move {copier.how} "
            f"{outcome}."
        )
        return shown("mirroring", summary, played[0].record(trials.game, {}), proven=proven)
    return None
