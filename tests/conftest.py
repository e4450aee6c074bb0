import os
from pathlib import Path

import pytest

# Compiled code is keyed by its sources, so test runs can share it; users' caches stay untouched.
os.environ.setdefault("RULESHIFT_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "home"))
KERNELS = Path(os.environ["RULESHIFT_CACHE"]).absolute() / "kernels"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has its own folder, and its own cache of models."""
    cache = tmp_path_factory.mktemp("cache")
    KERNELS.mkdir(parents=True, exist_ok=True)
    (cache / "kernels").symlink_to(KERNELS, target_is_directory=True)
    monkeypatch.setenv("RULESHIFT_CACHE", str(cache))
    monkeypatch.chdir(tmp_path)
