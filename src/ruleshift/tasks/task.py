"""A Gymnasium environment with its arguments: found, checked, and made wherever it is needed."""

import dataclasses
import functools
import pickle
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import cloudpickle
import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Box, Discrete

from ruleshift.errors import InputError, RulesError
from ruleshift.extras import require
from ruleshift.rules import Rules
from ruleshift.tasks import PREFIX
from ruleshift.tasks.physics import tuned_mujoco
from ruleshift.tasks.policy import Actions

USUAL_STEP_LIMIT = 10_000
"""For a task that sets no limit of its own."""
MAX_WEIGHTS = 1_000_000
Env = gymnasium.Env[Any, Any]


class Task:
    """Sent to another process, it takes its registration along, and keeps its environments."""

    def __init__(self, rules: Rules, spec: EnvSpec, inputs: int, actions: Actions) -> None:
        self.rules, self.name, self.spec = rules, rules.name, spec
        self.inputs, self.actions = inputs, actions
        self._idle: list[Env] = []

    @contextmanager
    def environment(self) -> Iterator[Env]:
        """One that no other thread has. After an exception it is not used again."""
        env = self._idle.pop() if self._idle else _make(self.spec, self.rules.changes)
        try:
            yield env
        except Exception:
            env.close()
            raise
        self._idle.append(env)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @functools.cached_property
    def _packed(self) -> bytes:
        """By cloudpickle, so that an environment may be defined in a script or a notebook."""
        return cloudpickle.dumps((self.rules, self.spec, self.inputs, self.actions))


@functools.lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Task:
    try:
        return Task(*pickle.loads(packed))
    except ImportError as error:
        raise InputError(
            f"a worker cannot import this environment ({error}). Install its module, or use "
            "--threads 1."
        ) from None


def find_task(name: str, changes: Mapping[str, Any]) -> Task:
    """Raises RulesError for an environment that cannot be made, or that no linear policy fits."""
    source = f"{PREFIX}{name}"
    if not name:
        raise RulesError(f"name a Gymnasium task after '{PREFIX}', as in {PREFIX}Hopper-v5.")
    name = next((known for known in gymnasium.registry if known.lower() == name.lower()), name)
    try:
        with warnings.catch_warnings(record=True) as remarks, closing(_make(name, changes)) as env:
            assert env.spec
            spec = gymnasium.spec(env.spec.id)
            observations, actions = env.observation_space, env.action_space
    except Exception as error:  # An environment may refuse its arguments in any way.
        reason = _plain(str(error)).partition(" was raised from")[0] or type(error).__name__
        if "mujoco" in reason.lower() and "not installed" in reason:
            require("mujoco", "control", source)
        raise RulesError(f"{source}: {reason.rstrip('.'):.300}.") from None
    for remark in remarks:
        warnings.warn(_plain(str(remark.message)), stacklevel=2)
    if len(observations.shape or ()) != 1:
        raise RulesError(
            f"{source}: its observations are {observations!s:.80}, but a linear policy needs a "
            "vector. Register it with Gymnasium's FlattenObservation wrapper."
        )
    assert observations.shape
    inputs, outputs = observations.shape[0], _actions(source, actions)
    if inputs * np.prod(outputs.shape) > MAX_WEIGHTS:
        raise RulesError(f"{source}: its policy would have over {MAX_WEIGHTS:,} weights.")
    limit = spec.max_episode_steps or USUAL_STEP_LIMIT
    spec = dataclasses.replace(spec, max_episode_steps=limit, order_enforce=False)
    rules = Rules(f"{PREFIX}{spec.id}", f"{PREFIX}{spec.id}", dict(changes), source)
    return Task(rules, spec, inputs, outputs)


def _actions(source: str, space: gymnasium.Space[Any]) -> Actions:
    if isinstance(space, Discrete):
        return Actions(choices=np.arange(space.n, dtype=space.dtype) + space.start)
    if isinstance(space, Box) and space.shape:
        return Actions(bounds=np.nan_to_num(np.stack([space.low, space.high])))
    raise RulesError(f"{source}: its actions are {space!s:.80}, but must be a Box or Discrete.")


def _plain(message: str) -> str:
    """Gymnasium colours its warnings."""
    return " ".join(re.sub(r"\x1b\[\d*m|WARN: ", "", message).split())


def _make(name: str | EnvSpec, changes: Mapping[str, Any]) -> Env:
    with tuned_mujoco():
        return gymnasium.make(name, **{"disable_env_checker": True, **changes})
