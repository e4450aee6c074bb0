"""One episode of a policy in its environment.

The policy is applied by a kernel, since NumPy's few calls would add half to a step of CartPole.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from ruleshift.kernel import Array, entry
from ruleshift.tasks.policy import Policy

if TYPE_CHECKING:
    from ruleshift.tasks.task import Env

# Rows of two arrays: each further argument would cost more than the arithmetic.
OBSERVATION, MEAN, SUM, SQUARES, MATRIX = range(5)
LOW, HIGH, OUTPUT = range(3)


@entry
def decide(inputs: Array, outputs: Array) -> int:
    """Write the clipped outputs, and add to the sums. Returns the index of the highest output.

    inputs: float64[MATRIX + A, X]. outputs: float64[3, A].
    """
    for x in range(inputs.shape[1]):
        inputs[OBSERVATION, x] = centred = inputs[OBSERVATION, x] - inputs[MEAN, x]
        inputs[SUM, x] += centred
        inputs[SQUARES, x] += centred * centred
    best = 0
    for a in range(outputs.shape[1]):
        total = 0.0
        for x in range(inputs.shape[1]):
            total += inputs[MATRIX + a, x] * inputs[OBSERVATION, x]
        outputs[OUTPUT, a] = min(max(outputs[LOW, a], total), outputs[HIGH, a])
        best = a if outputs[OUTPUT, a] > outputs[OUTPUT, best] else best
    return best


def run_episode(env: "Env", policy: Policy, seed: int, stop: Array) -> tuple[float, int, Array]:
    """Returns the sum of rewards, the steps, and the sums of (x - policy.mean) and of its square.

    It ends early at the stop flag, and once the return is not a number.
    """
    matrix, actions = policy.matrix.reshape(-1, len(policy.mean)), policy.actions
    inputs, outputs = np.zeros((MATRIX + len(matrix), len(policy.mean))), np.empty((3, len(matrix)))
    inputs[MEAN], inputs[MATRIX:] = policy.mean, matrix
    if actions.bounds is None:
        outputs[LOW], outputs[HIGH], kind = -math.inf, math.inf, None
    else:
        outputs[:OUTPUT], kind = actions.bounds.reshape(2, -1), actions.bounds.dtype
    choices = None if actions.choices is None else list(actions.choices)
    seen, chosen = inputs[OBSERVATION], outputs[OUTPUT].reshape(actions.shape)
    step, stopped, total, steps = env.step, stop.data, 0.0, 0
    seen[...], _ = env.reset(seed=seed)
    while True:
        best = decide(inputs, outputs)
        action = choices[best] if choices else chosen.astype(kind)
        seen[...], reward, terminated, truncated, _ = step(action)
        total += float(reward)
        steps += 1
        if terminated or truncated or stopped[0] or not math.isfinite(total):
            return total, steps, inputs[SUM:MATRIX].copy()
