"""The options that several commands share."""

import math

from ruleshift.compute.cluster import read_address
from ruleshift.compute.threads import core_count
from ruleshift.errors import InputError
from ruleshift.nets.devices import check_device

DEFAULT_MINUTES = 10.0
MAX_THREADS = 1024
MAX_GAMES = 1_000_000_000
MAX_MOVES = 100_000


def checked_options(
    *,
    minutes: float | None = None,
    games: int | None = None,
    max_moves: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
) -> int:
    """Raise InputError for a value out of range. Returns the number of threads to use."""
    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError(f"--minutes must be a number above 0, not {minutes}.")
    for name, value, least, most in (
        ("games", games, 1, MAX_GAMES),
        ("max-moves", max_moves, 1, MAX_MOVES),
        ("seed", seed, 0, 2**63 - 1),
        ("threads", threads, 1, MAX_THREADS),
    ):
        if value is not None and not (isinstance(value, int) and least <= value <= most):
            raise InputError(
                f"--{name} must be a whole number from {least} to {most:,}, not {value}."
            )
    if cluster is not None:
        read_address(cluster)
    check_device(device, on_cluster=cluster is not None)
    return threads or core_count()
