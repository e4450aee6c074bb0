"""Tiny Gymnasium tasks whose best policies are known. RULES: gym:toy_tasks:Echo-v0."""

import math
import os

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete

ANSWER = np.array([[0.3, -0.2, 0.0], [0.0, 0.1, 0.0]])


class Echo(gymnasium.Env):
    """The reward is highest for the action ANSWER @ z, given the observation offset + unit * z.

    The last input never varies. trouble: what goes wrong in one episode of `every`.
    """

    def __init__(self, unit=1.0, offset=0.0, bonus=0.0, gain=1.0, trouble=None, every=5, mark=""):
        self.unit, self.offset, self.bonus, self.gain = unit, offset, bonus, gain
        self.trouble, self.every, self.mark = trouble, every, mark
        self.observation_space = Box(-np.inf, np.inf, (3,), np.float64)
        self.action_space = Box(-1, 1, (2,), np.float32)

    def _draw(self):
        self.z = self.np_random.standard_normal(3) * (1, 1, 0)
        return self.offset + self.unit * self.z

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.now = self.trouble if self.np_random.integers(self.every) == 0 else None
        return self._draw(), {}

    def step(self, action):
        assert action.dtype == np.float32 and not np.abs(action).max() > 1
        reward = self.bonus - self.gain * np.square(action - ANSWER @ self.z).sum()
        observation = self._draw()
        if self.now == "raise":
            raise RuntimeError("the rope broke")
        if self.now == "print":
            print("chatter")
        if self.now == "exit" and not os.path.exists(self.mark):  # noqa: PTH110
            os.mkdir(self.mark)  # noqa: PTH102
            os._exit(1)
        if self.now == "blind":
            observation[2] = math.nan
        return (
            observation,
            {"nan": math.nan, "inf": math.inf}.get(self.now, reward),
            False,
            False,
            {},
        )


class Quit(gymnasium.Env):
    """Action 5 goes on, for the bonus less a half. Action 6 ends the episode."""

    observation_space, action_space = Box(0, 1, (1,)), Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return [1], {}

    def step(self, action):
        assert self.action_space.contains(action)
        return [1], 0.5, action == 6, False, {}


class Levers(Quit):
    action_space = MultiDiscrete([2, 2])


gymnasium.register("Echo-v0", Echo, max_episode_steps=8)
gymnasium.register("Quit-v0", Quit, max_episode_steps=10)
gymnasium.register("Levers-v0", Levers)
