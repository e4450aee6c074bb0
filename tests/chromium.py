"""How the tests start Chromium."""

import shutil

import pytest

FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="needs chromium on PATH, as from 'apt install chromium'"
)
