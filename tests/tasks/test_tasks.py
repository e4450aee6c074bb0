"""Random search on Gymnasium tasks, as a user runs it."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import ruleshift
from ruleshift.cli import run as command

gymnasium = pytest.importorskip("gymnasium")
ECHO = "gym:toy_tasks:Echo-v0"


def learn(out="run", rules=ECHO, games=320, **options):
    return ruleshift.train(rules, games=games, **{"out": out, "threads": 1, **options})


def matrix(out):
    return ruleshift.load_policy(out).matrix


@pytest.mark.parametrize(
    "options",
    [{"variant": each} for each in ("v1", "v1-t", "v2", "v2-t")] + [{"method": "es"}],
    ids=str,
)
def test_every_variant_finds_the_known_policy(options):
    from toy_tasks import ANSWER

    learn(games=1600, **options)
    assert np.allclose(matrix("run")[:, :2], ANSWER[:, :2], atol=0.06)


def test_v2_is_indifferent_to_the_inputs_unit_and_ignores_a_constant():
    from toy_tasks import ANSWER

    learn(games=1600, changes={"unit": 1000, "offset": 5e4})
    policy = ruleshift.load_policy("run/model.safetensors")
    assert np.allclose(1000 * policy.matrix, ANSWER, atol=0.06) and not policy.matrix[:, 2].any()
    assert policy(np.array([1e9, 5e4, 5e4]))[0] == 1
    assert policy.rules["settings"] == {"unit": 1000, "offset": 5e4}


def test_the_survival_bonus_is_removed_in_training_only():
    quitting = {"rules": "gym:toy_tasks:Quit-v0", "variant": "v1", "games": 64}
    assert learn("kept", **quitting).mean_return == 5.0
    assert learn("removed", survival_bonus=1, **quitting).mean_return == 0.5
    assert ruleshift.load_policy("removed")([1]) == 6


def test_equal_returns_skip_the_update():
    with pytest.warns(UserWarning, match="no direction ever changed the return"):
        run = learn(games=64, changes={"gain": 0, "bonus": 0.1})
    assert run.skipped_updates == run.updates == 2 and not matrix("run").any()


@pytest.mark.parametrize(
    ("trouble", "words"),
    [("nan", "was nan"), ("inf", "was inf"), ("raise", "the rope broke"), ("blind", "")],
)
def test_a_failed_episode_is_reported_and_left_out(trouble, words):
    with pytest.warns(UserWarning, match=f"failed and were left out.*{words}"):
        run = learn(games=1280, changes={"trouble": trouble})
    assert 0.1 < run.failed_episodes / run.episodes < 0.3 and words in run.first_failure
    assert run.mean_return > -0.1  # The first policy gets -1.1.


def test_a_task_that_always_fails_ends_with_its_error():
    with pytest.raises(ruleshift.InputError, match=r"keep failing.*RuntimeError: the rope broke"):
        learn(games=10**6, changes={"trouble": "raise", "every": 1})


def test_workers_their_deaths_and_stops_change_nothing(capfd):
    whole = learn("whole", method="es", games=128)
    trouble = {"method": "es", "changes": {"trouble": "exit", "mark": "died"}}
    learn("parts", games=64, threads=2, **trouble)
    assert Path("died").exists()
    parts = learn("parts", games=128, **trouble)
    assert (matrix("whole") == matrix("parts")).all()
    assert (whole.mean_return, whole.steps) == (parts.mean_return, parts.steps)
    assert learn("parts", games=128, **trouble) == parts
    assert capfd.readouterr().err == ""


def test_the_model_is_the_best_of_a_run_that_goes_astray(monkeypatch):
    good = learn(games=640)
    monkeypatch.setattr(
        "ruleshift.learning.random_search.run.moved",
        lambda state, *_: state._replace(weights=state.weights + 1),
    )
    spoilt = learn(games=768)
    assert spoilt.returns[-1].mean_return < -5 < good.mean_return - 0.2 < spoilt.mean_return
    assert spoilt.final.episodes <= 640 and matrix("run").max() < 1


def test_a_long_curve_is_thinned(monkeypatch):
    monkeypatch.setattr("ruleshift.learning.random_search.storage.MAX_POINTS", 6)
    episodes = [each.episodes for each in learn(games=1280).returns]
    assert len(episodes) <= 6 and episodes[0] == 0 and episodes[-1] == 1280
    assert max(np.diff(episodes)) < 640


def test_a_target_ends_the_run_and_a_higher_one_goes_on():
    first = learn(games=10**5, target=-0.6)
    second = learn(games=10**5, target=-0.2)
    assert first.reached and -0.6 <= first.mean_return < -0.2 <= second.mean_return
    assert first.episodes < second.episodes < 2000 and second.final.tested == 100
    assert learn(games=1, target=1).reached is False


def test_the_command_on_cart_pole_and_the_policy_in_three_lines(capsys):
    line = "train GYM:cartpole-v1 --set max_episode_steps=60 --games 320 --threads 1 --out run"
    assert command([*line.split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["episodes"] == 320 < found["steps"] and 55 < found["return"] <= 60
    assert found["seconds"] > 0 and ElementTree.parse(found["plot"])
    assert command(line.split()) == 0
    assert "the mean of 100 fresh episodes" in capsys.readouterr().out

    policy, env = ruleshift.load_policy(found["model"]), gymnasium.make("CartPole-v1")
    observation, _ = env.reset(seed=0)
    for _ in range(50):
        observation, _, fell, _, _ = env.step(policy(observation))
        assert not fell


def test_what_a_task_prints_stays_out_of_the_json(capsys):
    line = f"train {ECHO} --set trouble=print --games 1 --threads 1 --json"
    assert command(line.split()) == 0
    assert json.loads(capsys.readouterr().out)["updates"] == 1


def test_an_episode_of_hopper_is_gymnasiums_own():
    pytest.importorskip("mujoco")
    from ruleshift.tasks import load_task
    from ruleshift.tasks.episode import run_episode

    run = learn(rules="gym:Hopper-v5", games=16, changes={"max_episode_steps": 30})
    assert (run.settings.directions, run.settings.top) == (8, 4) and run.mean_return > 25
    policy, env = ruleshift.load_policy("run"), gymnasium.make("Hopper-v5")
    seen, rewards, over = [env.reset(seed=3)[0]], [], False
    while not over:
        observation, reward, over, _, _ = env.step(policy(seen[-1]))
        seen.append(observation)
        rewards.append(reward)
    with load_task("gym:Hopper-v5", {}).environment() as own:
        total, steps, sums = run_episode(own, policy, 3, np.zeros(1, np.uint8))
    assert (total, steps) == (pytest.approx(sum(rewards)), len(rewards))
    assert np.allclose(sums[1], np.square(seen[:-1] - policy.mean).sum(0))
    assert not any(timer.duration for timer in own.unwrapped.data.timer)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_a_script_with_its_own_task_and_no_main_guard_can_be_interrupted():
    Path("script.py").write_text(
        "import sys, gymnasium, ruleshift.cli\n"
        "from gymnasium.envs.classic_control import CartPoleEnv\n"
        "class Mine(CartPoleEnv): pass\n"
        "gymnasium.register('Mine-v0', Mine)\n"
        "ruleshift.cli.main()\n"
    )
    line = [sys.executable, "script.py", "train", "gym:Mine-v0", "--threads=2", "--out=run"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("Learning gym:Mine-v0")
        process.send_signal(signal.SIGINT)
        # The pipe closes only once the workers have gone too.
        assert process.stderr.read().strip() == "interrupted"
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("gym:", "name a Gymnasium task"),
        ("gym:CartPol-v1", "Did you mean: `CartPole`"),
        ("gym:CartPole-v9", "doesn't exist"),
        ("gym:no_such_module:X-v0", "no_such_module"),
        ("gym:CartPole-v1 --set colour=3", "unexpected keyword argument 'colour'"),
        ("gym:CartPole-v1 --set max_episode_steps=0", "max_episode_steps"),
        ("gym:FrozenLake-v1", "needs a vector"),
        ("gym:Blackjack-v1", "needs a vector"),
        ("gym:toy_tasks:Levers-v0", "must be a Box or Discrete"),
        ("gym:CartPole-v1 --method lms", "use ars or es"),
        ("gym:CartPole-v1 --opponent self", "for board games"),
        ("gym:CartPole-v1 --top 99", "more than --directions"),
    ],
)
def test_bad_input_gets_one_line(line, words, capsys):
    assert command(["train", *line.split(), "--games=1", "--threads=1"]) == 2
    error = capsys.readouterr().err
    assert words in error and error.count("\n") == 1


def test_a_refused_command_can_be_corrected():
    with pytest.raises(ruleshift.InputError):
        learn(games=1, top=99)
    assert learn(games=1, top=9).settings.top == 9
    with pytest.raises(ruleshift.RulesError, match="Only train takes one"):
        ruleshift.load(ECHO)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ruleshift.InputError, match=r"-m pip install .*gymnasium"):
        learn()


def test_files_of_the_wrong_kind_are_refused():
    learn(games=1)
    with pytest.raises(ruleshift.InputError, match="differs in its rules"):
        learn(games=1, changes={"unit": 2})
    with pytest.raises(ruleshift.ModelError, match="policy"):
        ruleshift.player("model:run", ruleshift.load("connect-four"))
    with pytest.raises(ruleshift.ModelError, match="not a policy"):
        ruleshift.load_policy("run/checkpoint.safetensors")
    with pytest.raises(ruleshift.InputError, match=r"has the shape \(3,\)"):
        ruleshift.load_policy("run")([1, 2])
    Path("run/checkpoint.safetensors").write_bytes(Path("run/model.safetensors").read_bytes())
    with pytest.raises(ruleshift.ModelError, match="damaged"):
        learn(games=64)
