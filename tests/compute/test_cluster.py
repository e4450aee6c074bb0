"""Commands on a real Ray cluster: a head and two worker nodes, sealed off from any network."""

import json
import shutil
import signal
import time
from pathlib import Path

import pytest
import safetensors.numpy

import ruleshift
from benchmarks.sealed import ADDRESS, HEAD, SealedCluster, obstacle
from ruleshift.cli import run
from ruleshift.nets.devices import gpu_at_hand
from ruleshift.rules.reader import BUNDLED

ON_CLUSTER = f"--cluster {ADDRESS} --device cpu"
CARDS = "CUDA_VISIBLE_DEVICES"
PATIENCE = 600
"""For a command that may have to compile on a busy machine."""


@pytest.fixture(scope="module")
def cluster():
    if reason := obstacle():
        pytest.skip(reason)
    with SealedCluster([1, 1], gpus=1) as sealed:
        yield sealed


def start(cluster, command, **variables):
    return cluster.python("-m", "ruleshift", *command.split(), **variables)


def output_of(process):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return output


def refusal(process):
    errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 2 and "Traceback" not in errors, errors
    [error] = [line for line in errors.splitlines() if line.startswith("error: ")]
    return error


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def content(path):
    if path.parent.name == "replay":  # safetensors writes their metadata in any order.
        return {name: array.tobytes() for name, array in safetensors.numpy.load_file(path).items()}
    return path.read_bytes()


def files(folder, pattern):
    found = {path.relative_to(folder): content(path) for path in Path(folder).glob(pattern)}
    assert found
    return found


def test_training_and_tuning_give_the_games_and_the_models_of_one_machine(cluster):
    commands = [
        "train tic-tac-toe --games 1200 --out train",
        "tune tic-tac-toe --vary line=2,3 --games 30 --out tune",
    ]
    script = "import sys; from ruleshift.cli import run;"
    script += "sys.exit(any(run(command.split()) for command in sys.argv[1:]))"
    driver = cluster.python("-c", script, *(f"{each} {ON_CLUSTER}" for each in commands))
    assert [run(f"{each} --threads 1".split()) for each in commands] == [0, 0]
    output_of(driver)
    for pattern in ("train/replay/*", "train/model.safetensors", "tune/*.jsonl", "tune/models/*"):
        assert files(cluster.folder, pattern) == files(".", pattern)


def test_random_search_gives_the_policy_of_one_machine(cluster):
    pytest.importorskip("gymnasium")
    command = "train gym:CartPole-v1 --set max_episode_steps=50 --games 96 --out pole"
    driver = start(cluster, f"{command} {ON_CLUSTER}")
    assert run(f"{command} --threads 1".split()) == 0
    output_of(driver)
    assert files(cluster.folder, "pole/model.*") == files(".", "pole/model.*")


def test_a_study_whose_driver_is_killed_goes_on_to_the_games_of_one_machine(cluster):
    ruleshift.study("tic-tac-toe", baseline="none", nodes=[10, 3000], games=60, out="here")
    command = "study tic-tac-toe --baseline none --nodes 10,3000 --games 60 --out study"
    script = (
        "import sys, time, ruleshift.cli; from ruleshift.balance import playing, study;"
        "playing.SAVE_SECONDS = 0; commit = study.Study.commit;"
        # It hangs on its tenth game, after writing it and before counting it.
        "study.Study.commit = lambda s, l: commit(s, l) if l.mark.games < 10 else time.sleep(999);"
        "ruleshift.cli.main()"
    )
    driver = cluster.python("-c", script, *f"{command} {ON_CLUSTER}".split())
    journal = cluster.folder / "study/1-tic-tac-toe/journal/3000.jsonl"
    wait_for(lambda: journal.exists() and journal.read_text().count("]\n") == 10, driver)
    driver.kill()
    driver.wait()
    output_of(start(cluster, f"{command} {ON_CLUSTER}"))
    for pattern in ("*/journal/*", "*/games-*"):
        assert files(cluster.folder / "study", pattern) == files("here", pattern)


def test_ctrl_c_ends_a_match_and_keeps_its_games(cluster):
    command = f"match tic-tac-toe random random --games 99999999 --save kept.jsonl {ON_CLUSTER}"
    driver = start(cluster, command)
    assert "Playing" in driver.stderr.readline()
    driver.send_signal(signal.SIGINT)
    assert driver.wait(PATIENCE) == 130
    assert list(ruleshift.read_games(cluster.folder / "kept.jsonl"))


def test_a_gpu_has_a_worker_of_its_own_and_killed_workers_are_replaced(cluster):
    """The first node claims a GPU. Ray hands it out, though no kernel could run on it."""
    script = f"""
import functools, os, numpy, ray, ruleshift
from ruleshift.arena.games import play_games
from ruleshift.compute import actors
from ruleshift.compute.cluster import executor_for
def usable(address, gpus, device, check=actors._usable):
    print(*actors.Pool(gpus, actors.Hold(id), 1).run([functools.partial(os.getenv, "{CARDS}")]))
    return check(address, gpus, device)
actors._usable = usable
game = ruleshift.load("tic-tac-toe")
players = [ruleshift.player("random", game)] * 2
play = functools.partial(play_games, game, players, range(999), seed=0)
with executor_for("{ADDRESS}", 1, "auto") as pool:
    print(pool.gpus and "usable")
    for there, here in zip(play(threads=pool), play(threads=1), strict=True):
        assert (there.index, there.codes) == (here.index, here.codes)
        for worker in pool.workers * (there.index == 100):
            worker.end()
    next(unfinished := play(threads=pool))
unfinished.close(), pool.send_ahead(numpy.ones(9999))
assert not ray.is_initialized(), "what outlives a connection must not make another"
"""
    assert output_of(cluster.python("-c", script)) == f"0\n{'usable' if gpu_at_hand() else None}\n"


def test_an_address_where_no_cluster_answers_is_one_clear_error(cluster):
    command = "match tic-tac-toe random random --device cpu --cluster"
    assert "cannot reach it" in refusal(start(cluster, f"{command} {HEAD}:1"))
    script = (
        f"import socket, ruleshift.cli; deaf = socket.create_server(('{HEAD}', 2));"
        "from ruleshift.compute import actors; actors.CONNECT_SECONDS = 2; ruleshift.cli.main()"
    )
    deaf = cluster.python("-c", script, *command.split(), f"{HEAD}:2")
    assert "no Ray cluster answers" in refusal(deaf)


def test_a_wrong_token_is_one_clear_error(cluster):
    command = f"match tic-tac-toe random random {ON_CLUSTER}"
    assert "token" in refusal(start(cluster, command, RAY_AUTH_TOKEN="0" * 64))


def test_workers_with_another_version_are_one_clear_error(cluster, tmp_path):
    other = shutil.copytree(Path(ruleshift.__file__).parent, tmp_path / "ruleshift")
    with (other / "progress.py").open("a") as file:
        file.write("# Changed.\n")
    command = f"match tic-tac-toe random random {ON_CLUSTER}"
    assert "the same version" in refusal(start(cluster, command, PYTHONPATH=str(tmp_path)))


def test_a_node_is_killed_while_playing_a_file_that_it_cannot_see(cluster):
    """The last test, since it leaves the cluster a node short."""
    rules = shutil.copy(BUNDLED / "mancala.py", cluster.folder / "mine.py")
    ruleshift.match(rules, "random", "random", games=3000, save="here.jsonl", threads=1)
    script = f"""
import ruleshift, sys
def pause(step):
    if step.detail.startswith("500 "):
        print(flush=True), sys.stdin.readline()
result = ruleshift.match("mine.py", "random", "random", games=3000, save="there.jsonl",
                         cluster="{ADDRESS}", device="cpu", progress=pause)
print(result.model_dump_json())
"""
    driver = cluster.python("-c", script)
    assert driver.stdout.readline() == "\n", driver.communicate()
    cluster.nodes[-1].kill()
    cluster.nodes[-1].wait()
    result = json.loads(output_of(driver))
    assert result["wins"] + result["draws"] + result["losses"] == 3000
    assert (cluster.folder / "there.jsonl").read_text() == Path("here.jsonl").read_text()
