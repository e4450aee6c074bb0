"""A few of the random rule sets that `python -m benchmarks random-rules` plays by the thousand."""

import itertools
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import ruleshift
from benchmarks import random_rules
from benchmarks.inventor import invent
from ruleshift.games.game import FAMILIES

SEARCHED = ("chess", "connect-four", "mnk")
"""Other tests compile every search for these."""


def test_random_rule_sets_play_without_a_fault():
    for game, _, dice in itertools.islice(random_rules.valid_games(0, Counter()), 30):
        line = random_rules.check_game(game, dice)
        if game.rules.family in SEARCHED:
            random_rules.check_searches(game, line[:-1], dice)


def keys_of(table):
    """The dotted names of a family's keys."""
    for name, field in type(table).model_fields.items():
        yield field.alias or name
        if name in ("promotion", "drops", "extinction", "flag"):
            yield from (f"{name}.{key}" for key in keys_of(getattr(table, name)))


def test_every_key_of_every_family_is_drawn():
    drawn, families = {}, set()
    for seed in range(1500):
        parent, keys = invent(random.Random(seed))
        inner = {f"{name}.{key}" for name, t in keys.items() if isinstance(t, dict) for key in t}
        drawn.setdefault(parent, set()).update(keys, inner)
    for name in [
        "chess",
        "connect-four",
        "mnk",
        "hex",
        "go",
        "othello",
        "mancala",
        "havannah",
        "dots-and-boxes",
    ]:
        game = ruleshift.load(name)
        families.add(game.rules.family)
        assert set(keys_of(game.family.settings)) <= drawn[name], name
    assert families == set(FAMILIES)


def test_bounds_checks_reach_kernels_past_the_cache():
    assert random_rules.checks_bounds() == bool(os.environ.get("NUMBA_BOUNDSCHECK"))
    program = "from benchmarks.random_rules import checks_bounds; assert checks_bounds()"
    checking, root = os.environ | {"NUMBA_BOUNDSCHECK": "1"}, Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", program], env=checking, cwd=root, check=True)
