"""The one interface to wherever jobs run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from ruleshift.kernel import Array

Result = TypeVar("Result")
Job: TypeAlias = Callable[[Array], Result]
"""A pure function of its inputs. It gets a stop flag, and returns early once that is set.

To run in another process it must survive pickling: a `functools.partial` of a module's function,
over games, players, arrays and plain values. It may be run twice, and must open no file.
"""


@dataclass(frozen=True)
class Here(Generic[Result]):
    """A job that stays in this process, such as a learner's."""

    job: Job[Result]

    def __call__(self, stop: Array) -> Result:
        return self.job(stop)


class Executor(ABC):
    threads: int
    """How many jobs run at once."""
    own_threads: int
    """The threads that this process may use, for work that cannot travel."""
    gpus: "Executor | None" = None
    """The other processes that have a GPU each, if there are any."""

    @abstractmethod
    def run(
        self, jobs: Iterable[Job[Result]], stop_at: float | None = None
    ) -> Generator[Result, None, None]:
        """Yield each job's result once, in order. A job is taken only shortly before it starts.

        The stop flag is set at `stop_at` (by time.monotonic), and when the caller is interrupted
        or stops listening.
        """

    @abstractmethod
    def split(self, indices: range) -> list[range]:
        """Cut work that can be cut anywhere into jobs that end at about the same time."""

    @abstractmethod
    def share(self, threads: int, number: int = 0) -> "Executor":
        """One of the parts of so many threads, for callers that work at the same time."""

    def warm_up(self, job: Job[object]) -> None:  # noqa: B027
        """Run a job in each of the other processes, so that they compile or load its kernels."""

    def send_ahead(self, cargo: object) -> None:  # noqa: B027
        """Start moving arrays that later jobs will need to the machines that will run them."""
