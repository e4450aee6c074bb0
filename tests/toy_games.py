"""Tiny games written as graphs, so that a test can state exactly what follows what."""

from typing import NamedTuple

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.family import Family, Settings, checked
from ruleshift.games.features import Block, Features
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import inline, kernel
from ruleshift.kernel.dice import scramble
from ruleshift.rules import Rules


class GraphTables(NamedTuple):
    edges: np.ndarray
    colours: np.ndarray
    results: np.ndarray


@hooks.legal_moves.register(GraphTables)
@kernel
def legal_moves(tables, state, history, moves):
    count = 0
    for node in range(len(tables.edges)):
        if tables.edges[state[0], node]:
            moves[count] = node
            count += 1
    return count


@hooks.play.register(GraphTables)
@inline
def play(tables, state, move):
    state[0] = move


@hooks.result.register(GraphTables)
@inline
def result(tables, state, history, move_count):
    return tables.results[state[0]]


@hooks.colour.register(GraphTables)
@inline
def colour(tables, state):
    return tables.colours[state[0]]


@hooks.position_hash.register(GraphTables)
@inline
def position_hash(tables, state):
    return scramble(np.uint64(state[0] + 100))


@hooks.features.register(GraphTables)
@inline
def features(tables, state, out):
    out[0] = 1 + state[0]


@hooks.move_features.register(GraphTables)
@inline
def move_features(tables, state, moves, count, out):
    for i in range(count):
        out[i, 0] = 1 + moves[i]


class Graph(Family):
    def __init__(self, rules, nodes):
        self.settings = checked(rules, Settings)
        self.names = list(nodes)
        size = len(nodes)
        edges, colours = np.zeros((size, size), bool), np.zeros(size, np.int64)
        results = np.full(size, ONGOING)
        for index, node in enumerate(nodes.values()):
            if isinstance(node, int):
                results[index] = node
            else:
                colours[index] = node[0]
                edges[index, [self.names.index(name) for name in node[1:]]] = True
        self.tables = GraphTables(edges, colours, results)
        self.starts = [np.zeros(1, np.int16)]
        self.max_moves = self.typical_plies = size
        self.features = self.move_features = Features([Block("node", {"node": size})], 1)

    def spell_move(self, move):
        return self.names[move]

    def read_state(self, text):
        return np.array([self.names.index(text)], np.int16)

    def spell_state(self, state):
        return self.names[state[0]]

    draw = spell_state

    def describe(self):
        return {}

    def ending(self, state, move_count):
        return "leaf"


def graph_game(nodes, **settings):
    """nodes: name -> result for colour 0, or (colour to move, next names...). The first starts."""
    rules = Rules("graph", "graph", settings, "graph")
    return Game(rules, Graph(rules, nodes))
