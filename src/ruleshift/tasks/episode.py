"""One episode of a policy in its environment."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ruleshift.kernel import Array
from ruleshift.tasks.policy import Policy

if TYPE_CHECKING:
    from ruleshift.tasks.task import Env

BLOCK = 128
"""Steps whose observations are summed together, which leaves little to do at each step."""


def run_episode(env: "Env", policy: Policy, seed: int, stop: Array) -> tuple[float, int, Array]:
    """Returns the sum of rewards, the steps, and the sums of (x - policy.mean) and of its square.

    It ends early at the stop flag, and once the return is not a number.
    """
    observation, _ = env.reset(seed=seed)
    step, act, mean = env.step, policy.act, policy.mean
    block, sums = np.empty((BLOCK, len(mean))), np.zeros((2, len(mean)))
    total, steps, over = 0.0, 0, False
    while not over and math.isfinite(total):
        first = steps
        for row in block:
            row[...] = observation
            row -= mean
            observation, reward, terminated, truncated, _ = step(act(row))
            total += float(reward)
            steps += 1
            if over := terminated or truncated or stop[0]:
                break
        seen = block[: steps - first]
        sums[0] += seen.sum(0)
        sums[1] += np.einsum("ij,ij->j", seen, seen)
    return total, steps, sums
