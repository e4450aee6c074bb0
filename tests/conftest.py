import os
from pathlib import Path

import pytest

# Compiled code is keyed by its sources, so test runs can share it; users' caches stay untouched.
os.environ.setdefault("RULESHIFT_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "home"))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
