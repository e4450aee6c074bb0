"""The score of a tournament, in which every player meets every other."""

import itertools
from collections.abc import Sequence

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.arena.games import Played
from ruleshift.arena.ratings import rate
from ruleshift.arena.score import MatchResult, Tally


class Standing(pydantic.BaseModel):
    player: int
    """Its place among the players as they were given, from 0."""
    name: str
    rating: Estimate
    """In Elo, above the mean of all the players."""
    points: float
    games: int
    """Finished ones."""
    scores: list[float | None]
    """Its row of the cross-table: its share of the points against each of the standings."""
    swept: bool
    """It and all above it won every game against all below, so that gap has no upper limit."""


class Pairing(MatchResult):
    """For the first of its two players."""

    players: tuple[int, int]


class Tournament(MatchResult):
    """The fields of a match are for the first player against all the others."""

    standings: list[Standing]
    """The highest rating first."""
    pairings: list[Pairing]
    plot: str | None = None


class CrossTable:
    """A tournament so far."""

    def __init__(self, players: int) -> None:
        self.tallies = {pairing: Tally() for pairing in itertools.combinations(range(players), 2)}
        self.first = Tally()
        """The first player's, against all the others."""
        self.games = 0

    def add(self, pairing: tuple[int, int], pair: Sequence[Played]) -> None:
        self.tallies[pairing].add(pair)
        self.games += len(pair)
        if pairing[0] == 0:
            self.first.add(pair)

    def result(self, names: Sequence[str], seed: int) -> Tournament:
        ratings = rate(len(names), self.tallies, seed)
        order = sorted(range(len(names)), key=lambda player: -ratings[player].value)
        standings = []
        for place, player in enumerate(order, 1):
            points, games = self._points([player], order)
            cells = [self._points([player], [opponent]) for opponent in order]
            upset, across = self._points(order[place:], order[:place])
            standings.append(
                Standing(
                    player=player,
                    name=names[player],
                    rating=ratings[player],
                    points=points,
                    games=games,
                    scores=[won / played if played else None for won, played in cells],
                    swept=across > 0 and upset == 0,
                )
            )
        pairings = [
            Pairing(players=pairing, **dict(tally.result()))
            for pairing, tally in self.tallies.items()
        ]
        return Tournament(standings=standings, pairings=pairings, **dict(self.first.result()))

    def _points(self, players: Sequence[int], opponents: Sequence[int]) -> tuple[float, int]:
        """What some players took from others, and the games that they finished."""
        points, games = 0.0, 0
        for one, other in itertools.product(players, opponents):
            if tally := self.tallies.get((min(one, other), max(one, other))):
                points += tally.points if one < other else tally.finished - tally.points
                games += tally.finished
        return points, games
