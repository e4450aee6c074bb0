"""AlphaZero's work since its checkpoint, so that a long generation or cooling is not lost.

The draft has a page for each piece of work: a job's games, a batch's games under way, the learner.
Work that finds its page goes on from it. Without the draft, all of it is simply done again.
"""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import pydantic

from ruleshift.learning.saving import Arrays, Every, read_logged, write_arrays

DRAFT_FILE = "draft.safetensors"
NOTE_SECONDS = 5
"""How often work under way writes its page."""


class _Cover(pydantic.BaseModel):
    release: str
    """Games under way are kept as the kernels lay them out, which another release may change."""
    after: tuple[int, ...]
    """The counts of the checkpoint that it goes on from."""
    seconds: float = 0.0


class Draft:
    """on_write: is called after each page is written, on that thread."""

    def __init__(self, folder: Path, after: tuple[int, ...], on_write: Callable[[], None]) -> None:
        self._path, self._on_write = folder / DRAFT_FILE, on_write
        self._cover = _Cover(release=version("ruleshift"), after=after)
        self.pages: dict[str, Arrays] = {}
        self.seconds = 0.0
        """Of the whole run, when the pages that were found had been written."""
        if self._path.exists():
            cover, arrays = read_logged(self._path, _Cover)
            if (cover.release, cover.after) == (self._cover.release, after):
                self.seconds = cover.seconds
                for key, array in arrays.items():
                    title, _, name = key.partition("/")
                    self.pages.setdefault(title, {})[name] = array

    def write(self, title: str, page: Arrays) -> None:
        """From any thread. The arrays must not change afterwards."""
        self.pages[title] = page
        self._on_write()

    def begin_anew(self, after: tuple[int, ...]) -> None:
        self.pages, self._cover.after = {}, after

    def save(self, seconds: float) -> None:
        pages, self._cover.seconds = self.pages.copy(), seconds
        arrays = {f"{title}/{name}": pages[title][name] for title in pages for name in pages[title]}
        if arrays:
            write_arrays(self._path, arrays, self._cover)
        else:
            self._path.unlink(missing_ok=True)


class Page:
    """Of work that changes in place."""

    def __init__(self, draft: Draft, title: str) -> None:
        self._draft, self._title, self._next = draft, title, Every(NOTE_SECONDS)
        self.earlier = draft.pages.get(title)

    def offer(self, present: Callable[[], Arrays]) -> None:
        """Call this at each point that the work could go on from."""
        if self._next.is_due():
            self._draft.write(self._title, {name: x.copy() for name, x in present().items()})
