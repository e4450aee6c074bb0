"""A long proof's costliest answers, kept in a file so that the proof can go on after a stop."""

import contextlib
import time
import zlib
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from ruleshift.compute.version import exact_version
from ruleshift.files import check_version, write_file
from ruleshift.kernel import Array
from ruleshift.runs.clock import CHECKPOINT_SECONDS

FORMAT = 1
MOST_ENTRIES = 500_000
"""10 MB. Each of the others is found again in a few thousand positions, if it is needed at all."""
_CHUNK = 1 << 18


class Keeper:
    """For one game and one table. See `table` for the two words of an entry."""

    def __init__(self, path: Path) -> None:
        self.path, self._saved_at = path, time.monotonic()

    def restore(self, table: Array) -> int:
        """Fill an empty table, and return the nodes that were searched for it.

        A wrong entry would make a false proof, so a file that is in any doubt is not used.
        """
        unusable = FileNotFoundError, safetensors.SafetensorError, KeyError
        with contextlib.suppress(*unusable), safetensors.safe_open(self.path, "numpy") as stored:
            facts = stored.metadata() or {}
            check_version(self.path, int(facts["format"]), FORMAT)
            slots, entries = stored.get_tensor("slots"), stored.get_tensor("entries")
            if facts["seal"] == _seal(table, slots, entries):
                table.reshape(-1, 2)[slots] = entries
                return int(facts["nodes"])
        return 0

    def save_if_due(self, table: Array, nodes: int) -> None:
        if time.monotonic() - self._saved_at < CHECKPOINT_SECONDS:
            return
        slots = _costliest(table.reshape(-1, 2)[:, 0])
        entries = table.reshape(-1, 2)[slots]
        facts = {"format": str(FORMAT), "nodes": str(nodes), "seal": _seal(table, slots, entries)}
        write_file(self.path, safetensors.numpy.save({"slots": slots, "entries": entries}, facts))
        self._saved_at = time.monotonic()


def _costliest(words: Array) -> Array:
    """The indices of the entries with the most work. In chunks, so that memory does not grow."""
    work = words.astype(np.uint8) >> 1
    chunks = (work[first : first + _CHUNK] for first in range(0, len(work), _CHUNK))
    counts = np.sum([np.bincount(chunk, minlength=128) for chunk in chunks], axis=0)
    too_many = int((counts[::-1].cumsum() > MOST_ENTRIES).sum())
    return np.flatnonzero(work >= max(1, too_many)).astype(np.int32)


def _seal(table: Array, slots: Array, entries: Array) -> str:
    """Other code may hash positions in another way."""
    checksum = zlib.crc32(slots.tobytes() + entries.tobytes())
    return f"{exact_version()}, {len(table)} buckets, CRC {checksum}"
