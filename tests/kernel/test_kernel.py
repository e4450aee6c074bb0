import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from ruleshift.kernel import bits, entry, vectors
from ruleshift.kernel.dice import new_dice, random_below

CALLER = """
from typing import NamedTuple
from ruleshift.kernel import entry, hook
class Tables(NamedTuple):
    number: int
@hook
def answer(tables):
    return 0
@entry
def ask(tables):
    return answer(tables)
"""
CALLEE = """
from caller import Tables, answer
from ruleshift.kernel import kernel
@answer.register(Tables)
@kernel
def times(tables):
    return tables.number * {factor}
"""


def ask_in_new_process():
    program = (
        "from caller import *; import callee; print(ask(Tables(7)), len(ask.stats.cache_hits))"
    )
    environment = os.environ | {"RULESHIFT_CACHE": "cache", "NUMBA_DISABLE_JIT": "0"}
    command = [sys.executable, "-B", "-c", program]
    answer, hits = subprocess.check_output(command, env=environment, text=True).split()
    return int(answer), "cached" if int(hits) else "compiled"


def test_cache_follows_edits_in_other_files_and_survives_damage():
    Path("caller.py").write_text(CALLER)
    Path("callee.py").write_text(CALLEE.format(factor=2))
    assert ask_in_new_process() == (14, "compiled")
    assert ask_in_new_process() == (14, "cached")
    Path("callee.py").write_text(CALLEE.format(factor=3))
    assert ask_in_new_process() == (21, "compiled")
    for file in Path("cache").rglob("*.bin"):
        file.write_bytes(file.read_bytes()[:-9])
    assert ask_in_new_process() == (21, "compiled")


def vector_sums(weights, inputs, other):
    weighed = vectors.weigh_pair(weights, 2, inputs, 4) - vectors.repeat(np.int32(5))
    mask = vectors.differences(vectors.load(inputs, 1), vectors.load(other, 1))
    return vectors.total(vectors.to_float(vectors.rectify(weighed))), mask


def test_compiled_vectors_agree_with_numpy():
    random = np.random.default_rng(0)
    weights, inputs = random.integers(-99, 99, (2, 80), np.int16)
    other = inputs * random.integers(0, 2, 80, np.int16)
    assert entry(vector_sums)(weights, inputs, other) == vector_sums(weights, inputs, other)


def count_bits(word):
    return bits.count_ones(word), bits.trailing_zeros(word), bits.leading_zeros(word)


def test_bit_counts():
    compiled = entry(count_bits)
    for word, counts in {0: (0, 64, 64), 0b10100: (2, 2, 59), 1 << 63: (1, 63, 0)}.items():
        assert compiled(np.uint64(word)) == count_bits(np.uint64(word)) == counts


def roll(dice):
    return random_below(dice, 6)


def test_dice_are_even():
    compiled, dice = entry(roll), new_dice(3)
    counts = np.bincount([compiled(dice) for _ in range(6000)])
    assert len(counts) == 6
    assert np.abs(counts - 1000).max() < 120
