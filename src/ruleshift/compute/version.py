"""Which ruleshift this is."""

import functools
import hashlib
import importlib.metadata
from pathlib import Path


@functools.cache
def exact_version() -> str:
    """The release and a hash of the code, since two clones of one release can differ."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text("utf-8").encode())
    return f"{importlib.metadata.version('ruleshift')} (code {digest.hexdigest()[:8]})"
