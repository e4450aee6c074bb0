"""The `ruleshift` command: how it starts, and how it ends. It calls only the public API."""

import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ruleshift.cli import interrupts
from ruleshift.cli.terminal import note
from ruleshift.errors import InputError

DONE, FAILED, BAD_INPUT = 0, 1, 2
GC_THRESHOLD = 10_000
"""Importing Numba and PyTorch makes half a million objects, and no garbage worth looking for."""


def main() -> NoReturn:
    gc.set_threshold(GC_THRESHOLD)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that the console's code page lacks must not cost the result.
            stream.reconfigure(errors="replace")
    with interrupts.ending_promptly():
        status = run(sys.argv[1:])
    gc.freeze()  # Collecting those objects at exit would take a quarter of a short command.
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status. Only our own bugs leave a traceback."""
    from cyclopts import CycloptsError, UnusedCliTokensError

    from ruleshift.cli.commands import app

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            app(list(arguments))
        sys.stdout.flush()
    except CycloptsError as error:
        command = " ".join(["ruleshift", *(error.command_chain or ())])
        reason = str(error).rstrip()
        if isinstance(error, UnusedCliTokensError):
            extra = " ".join(error.unused_tokens or ())
            reason = f"too many arguments: {extra:.60}. Put quotes round text with spaces."
        note(f"error: {reason} See '{command} --help'.")
        return BAD_INPUT
    except InputError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        where = f"{error.filename2 or error.filename}: " if error.filename else ""
        cure = " Free some space, and run the command again." * (error.errno == errno.ENOSPC)
        note(f"error: {where}{str(error.strerror or error).rstrip('.')}.{cure}")
        return FAILED
    return DONE
