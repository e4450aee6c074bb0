"""Which words of a rule are new, for the page to mark."""

import difflib
import re


def marked(text: str, other: str | None) -> list[tuple[str, bool]]:
    """`text` in runs of words, each with whether `other` lacks it."""
    words, others = (re.findall(r"\w+|\W", each) for each in (text, other or ""))
    runs: list[tuple[str, bool]] = []
    for kind, first, end, _, _ in difflib.SequenceMatcher(None, words, others).get_opcodes():
        run = "".join(words[first:end])
        new = kind != "equal" or not run.strip()
        if runs and runs[-1][1] == new:
            run = runs.pop()[0] + run
        if run:
            runs.append((run, new))
    return runs
