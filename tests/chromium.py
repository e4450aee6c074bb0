"""How the tests start Chromium."""

import shutil

import pytest

from benchmarks.page import FLAGS

__all__ = ["FLAGS", "needs_chromium"]
needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="needs chromium on PATH, as from 'apt install chromium'"
)
