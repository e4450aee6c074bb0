"""A study in a process of its own, which can be ended at once and never holds up a move."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from ruleshift.api.playroom.forms import StudyState
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.progress import Progress
from ruleshift.rules import Rules


class _Finished(NamedTuple):
    folder: Path
    summary: list[str]


class RunningStudy:
    def __init__(self, rules: Rules, options: dict[str, Any], serve: Callable[[Path], int]) -> None:
        """options: for `study`. serve: is given the finished folder, and numbers its report."""
        self.state = StudyState(name=rules.name, status="running", stage="Starting")
        self._serve, self._stopped = serve, False
        context = multiprocessing.get_context("spawn")
        news, writer = context.Pipe(duplex=False)
        # The rules travel as a value, so the process reads no rules file.
        self._process = context.Process(target=_study, args=(rules, options, writer))
        with writer:
            self._process.start()
        self._listener = threading.Thread(target=self._listen, args=(news,), daemon=True)
        self._listener.start()

    def stop(self) -> None:
        """A folder is written by rename, so the same study can go on from it later."""
        self._stopped = True
        self._process.terminate()
        self._listener.join()

    def _listen(self, news: Connection) -> None:
        with news, suppress(EOFError, OSError):
            while self.state.status == "running":
                self._hear(news.recv())
        self._process.join()
        if self.state.status == "running":
            crash = f"the study ended with status {self._process.exitcode}. See the terminal."
            self._update(status="stopped") if self._stopped else self._hear(crash)

    def _hear(self, news: Progress | _Finished | str) -> None:
        if isinstance(news, str):
            self._update(status="failed", messages=[news])
        elif isinstance(news, _Finished):
            self._finish(*news)
        elif news.fraction is None:
            self._update(messages=[*self.state.messages, news.detail or news.stage])
        else:
            stage = ": ".join(filter(None, [news.stage, news.detail]))
            self._update(stage=stage, fraction=news.fraction, seconds_left=news.seconds_left)

    def _finish(self, folder: Path, summary: list[str]) -> None:
        try:
            report = self._serve(folder)
        except (InputError, OSError) as error:
            self._hear(str(error))
        else:
            self._update(status="done", messages=summary, folder=str(folder), report=report)

    def _update(self, **changes: object) -> None:
        self.state = self.state.model_copy(update=changes)


def _study(rules: Rules, options: dict[str, Any], writer: Connection) -> None:
    # Ctrl-C reaches this process too, and the server is the one to answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    from ruleshift.api.study import study

    lock = threading.Lock()

    def tell(news: Progress | _Finished | str) -> None:
        with lock:
            writer.send(news)

    try:
        report = study(Game(rules), progress=tell, **options)
    except (InputError, OSError) as error:
        tell(str(error))
    else:
        assert report.page
        tell(_Finished(report.page.parent, report.summary))


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
