import numpy as np

from ruleshift.kernel import bits, entry, vectors
from ruleshift.kernel.dice import new_dice, random_below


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
