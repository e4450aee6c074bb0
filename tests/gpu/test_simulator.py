"""In Numba's CUDA simulator, a thread for each game grows the trees that the CPU grows."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import gpu_searches
import pytest

SIMULATED = {
    "NUMBA_ENABLE_CUDASIM": "1",
    "NUMBA_DISABLE_JIT": "1",
    "PYTHONWARNINGS": "ignore:overflow encountered",  # Hashes are meant to wrap round.
}


@pytest.mark.parametrize(("rules", "count", "plies"), [("connect-four", 4, 42), ("chess", 3, 4)])
def test_trees_and_games_are_those_of_the_cpu(rules, count, plies):
    command = [sys.executable, gpu_searches.__file__, "found", rules, str(count), str(plies)]
    imports = {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run(command, env=os.environ | SIMULATED | imports, check=True)
    found = pickle.loads(Path("found").read_bytes())
    gpu_searches.assert_same(found, gpu_searches.Trial(rules, count, plies).on_cpu())
