"""Gumbel self-play in pgx and mctx. Run as a program, so that JAX has a process to itself.

Takes "cpu" or "cuda" and a JSON argument, and prints the network evaluations a second at each batch
size. On the CPU these are CPU-seconds; a GPU goes by the wall clock, with a half-precision network.
"""

import json
import os
import sys
import time

# On one core, as threads that wait for each other would be charged to JAX as CPU time.
if sys.argv[1] == "cpu" and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["JAX_PLATFORMS"] = sys.argv[1]
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

ON_GPU = sys.argv[1] == "cuda"
PRECISION, clock = (jnp.float16, time.perf_counter) if ON_GPU else (jnp.float32, time.process_time)


def new_network(env, hidden, value, policy):
    """The layers of ruleshift's network, over pgx's own observation and actions."""
    inputs = env.init(jax.random.key(0)).observation.size
    shapes = (
        (inputs, hidden),
        (hidden, value),
        (value, 1),
        (hidden, policy),
        (policy, env.num_actions),
    )
    keys = jax.random.split(jax.random.key(0), len(shapes))
    return [
        (jax.random.normal(key, shape, PRECISION) / shape[0] ** 0.5, jnp.zeros(shape[1], PRECISION))
        for key, shape in zip(keys, shapes)
    ]


def evaluate(network, state):
    def layer(index, inputs):
        return inputs @ network[index][0] + network[index][1]

    observations = state.observation.reshape(len(state.observation), -1).astype(PRECISION)
    hidden = jax.nn.relu(layer(0, observations))
    value = jnp.tanh(layer(2, jax.nn.relu(layer(1, hidden))))[:, 0].astype(jnp.float32)
    logits = layer(4, jax.nn.relu(layer(3, hidden))).astype(jnp.float32)
    return jnp.where(state.legal_action_mask, logits, jnp.finfo(logits.dtype).min), value


def new_move(env, simulations):
    """A compiled function that searches and plays one move in each game of a batch."""

    def expand(network, _, action, before):
        after = jax.vmap(env.step)(before, action)
        logits, value = evaluate(network, after)
        output = mctx.RecurrentFnOutput(
            reward=after.rewards[jnp.arange(len(action)), before.current_player],
            discount=jnp.where(after.terminated, 0.0, -1.0),
            prior_logits=logits,
            value=jnp.where(after.terminated, 0.0, value),
        )
        return output, after

    @jax.jit
    def move(network, state, key):
        key, search_key, reset_key = jax.random.split(key, 3)
        logits, value = evaluate(network, state)
        root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
        found = mctx.gumbel_muzero_policy(
            network, search_key, root, expand, simulations, ~state.legal_action_mask
        )
        keys = jax.random.split(reset_key, len(value))
        state = jax.vmap(auto_reset(env.step, env.init))(state, found.action, keys)
        return state, key, found.action_weights

    return move


def speed(env, network, simulations, batch, seconds):
    move, key = new_move(env, simulations), jax.random.key(1)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, batch))
    for _ in range(2):  # The second call may compile again, for the types that the first returns.
        state, key, _ = jax.block_until_ready(move(network, state, key))
    began, moves = clock(), 0
    while (spent := clock() - began) < seconds:
        state, key, _ = jax.block_until_ready(move(network, state, key))
        moves += 1
    return moves * batch * (simulations + 1) / spent


def speed_if_it_fits(*job):
    try:
        return speed(*job)
    except jax.errors.JaxRuntimeError as error:
        if "RESOURCE_EXHAUSTED" not in str(error):
            raise
        return 0.0


def main(game, widths, simulations, batches, seconds, cache):
    jax.config.update("jax_compilation_cache_dir", cache)
    env = pgx.make(game)
    network = new_network(env, *widths)
    speeds = [speed_if_it_fits(env, network, simulations, batch, seconds) for batch in batches]
    print(json.dumps(speeds))


if __name__ == "__main__":
    main(**json.loads(sys.argv[2]))
