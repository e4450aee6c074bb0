"""Stable-Baselines3 and sb3-contrib, set up as RL Baselines3 Zoo has them."""

import functools
import statistics
import time

import gymnasium
import torch
from sb3_contrib import ARS
from sb3_contrib.common.vec_env import AsyncEval
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from ruleshift.learning.random_search.run import EPISODES_BETWEEN_TESTS, TEST_SIZES
from ruleshift.learning.random_search.settings import Defaults

PPO_FOR_SWIMMER = {
    "gamma": 0.9999,
    "n_steps": 1024,
    "batch_size": 256,
    "learning_rate": 6e-4,
    "gae_lambda": 0.98,
}
"""The Zoo's tuned settings. With the usual discount of 0.99, a swimmer is too short-sighted."""
PPO_ENVIRONMENTS, EPISODE_STEPS = 4, 1000
MOST_DIRECTIONS = 8
"""Fewer than HalfCheetah's 32, whose single update would outlast the measurement."""
torch.set_num_threads(1)


def _environment(task: str, usual: Defaults) -> VecEnv:
    env = make_vec_env(task)
    return VecNormalize(env, norm_reward=False) if usual.variant.startswith("v2") else env


def ars_speed(task: str, usual: Defaults, seconds: float, cores: int) -> float:
    """Steps for each CPU-second; on several cores, for each second of the wall clock."""
    directions = min(usual.directions, MOST_DIRECTIONS)
    model = ARS(
        "LinearPolicy",
        _environment(task, usual),
        n_delta=directions,
        n_top=min(usual.top, directions),
        learning_rate=usual.step,
        delta_std=usual.noise,
        alive_bonus_offset=-usual.survival_bonus,
        seed=0,
    )
    workers, timer = None, time.process_time
    if cores > 1:
        makers = [functools.partial(_environment, task, usual)] * cores
        workers, timer = AsyncEval(makers, model.policy), time.perf_counter
        workers.get_obs_rms()  # Waits until they have started.
    # `learn` would end the workers after each call, so its loop is repeated here.
    _, callback = model._setup_learn(1)
    began = timer()
    while (spent := timer() - began) < seconds:
        model._do_one_update(callback, workers)
    if workers:
        workers.close()
    return model.num_timesteps / spent


def ppo_race(task: str, target: float, cap: float, seed: int) -> tuple[float, int, float]:
    """CPU seconds of training, episodes, and the last test. It is tested as our policies are."""
    envs = make_vec_env(task, PPO_ENVIRONMENTS, seed)
    envs = VecNormalize(envs, gamma=PPO_FOR_SWIMMER["gamma"])
    model, seconds = PPO("MlpPolicy", envs, seed=seed, device="cpu", **PPO_FOR_SWIMMER), 0.0
    env = gymnasium.make(task)
    env.reset(seed=seed + PPO_ENVIRONMENTS)

    def episode() -> float:
        (observation, _), total, over = env.reset(), 0.0, False
        while not over:
            action, _ = model.predict(envs.normalize_obs(observation), deterministic=True)
            observation, reward, terminated, truncated, _ = env.step(action)
            total, over = total + float(reward), terminated or truncated
        return total

    while True:
        began = time.process_time()
        model.learn(EPISODES_BETWEEN_TESTS * EPISODE_STEPS, reset_num_timesteps=False)
        seconds += time.process_time() - began
        returns: list[float] = []
        for size in TEST_SIZES:
            returns += [episode() for _ in range(size - len(returns))]
            if (mean := statistics.fmean(returns)) < target:
                break
        if mean >= target or seconds >= cap:
            return seconds, model.num_timesteps // EPISODE_STEPS, mean
