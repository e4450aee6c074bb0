"""Games that wait for each other, so that one network answers the searches of them all.

A job is ordinary code that plays games. Here each has a thread, but only one runs at a time: until
it needs a search, or ends. Then the searches are made together, and the jobs go on in their order.
So a gathering takes one core, and its results do not depend on timing.
"""

import threading
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.nets.devices import open_device
from ruleshift.nets.model import SearchName
from ruleshift.players.player import Thought
from ruleshift.players.searchers import Searcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer

if TYPE_CHECKING:
    from ruleshift.nets.playing import Playable
    from ruleshift.search.forest import Forest

SHALLOW_NODES = 1000
"""A GPU thread is so slow that it cannot finish a deeper search of a sparse network in time."""
_here = threading.local()


class NetworkPlayer(SearchPlayer):
    """A model's player. In a gathering, its tree searches by nodes join the others'."""

    playable: "Playable"
    search: SearchName = "tree"
    is_costly = False
    """Whether its network is so much dearer than a search that batches pay on any device."""
    node_cost = 1.0
    """Roughly, on a core, in nodes of the other searches."""

    def __init__(
        self, game: Game, digest: str, nodes: int | None, ms: float | None, seed: int
    ) -> None:
        limit = f"nodes={nodes}" if ms is None else f"ms={ms:g}"
        super().__init__(game, f"model {digest},{limit},search={self.search}", nodes, ms, seed)
        self.digest = digest

    @property
    def plies_per_move(self) -> float:
        return self.nodes * self.node_cost

    def gathers_on(self, device: str) -> bool:
        if self.ms is not None or self.search != "tree":
            return False
        return self.is_costly or (device == "cuda" and self.nodes <= SHALLOW_NODES)

    @abstractmethod
    def lone_searcher(self) -> Searcher: ...

    def new_searcher(self) -> Searcher:
        member = getattr(_here, "member", None)
        if member and self.gathers_on(member.device):
            tree = _Tree(self.digest, self.game, self.nodes)
            return _Asker(tree, self.playable, self.dice, member)
        return self.lone_searcher()

    def value(self, position: Position, stop: Array) -> float | None:
        self._searcher = self._searcher or self.new_searcher()
        if isinstance(self._searcher, _Asker):  # A whole thought would fetch the tree from a GPU.
            return self._searcher.ask(position, 0.0).value
        return super().value(position, stop)


class _Tree(NamedTuple):
    """What searches must share in order to be made together."""

    digest: str
    game: Game
    nodes: int


class _Answer(NamedTuple):
    move: int
    value: float
    forest: "Forest"
    row: int
    """Holds the tree, until the job asks again."""


class _Dismissed(BaseException):
    """Ends a job whose gathering has failed."""


class _Member:
    def __init__(self, job: Callable[[Array], Any], device: str, stop: Array) -> None:
        self.device = device
        self.asked: tuple[_Tree, Playable, tuple[Any, ...]] | None = None
        self.result: Any = None
        self._error: BaseException | None = None
        self._answer: _Answer | None = None
        self._may_run, self._has_paused = threading.Lock(), threading.Lock()
        self._may_run.acquire()
        self._has_paused.acquire()
        threading.Thread(target=self._run, args=(job, stop), daemon=True).start()
        self._wait()

    def ask(self, tree: _Tree, model: "Playable", *question: Any) -> _Answer:
        """On its own thread: wait until the gathering has searched."""
        self.asked = tree, model, question
        self._has_paused.release()
        self._may_run.acquire()
        if self._answer is None:
            raise _Dismissed
        return self._answer

    def go_on(self, answer: _Answer | None) -> None:
        self.asked, self._answer = None, answer
        self._may_run.release()
        self._wait()

    def _wait(self) -> None:
        self._has_paused.acquire()
        if self._error and not isinstance(self._error, _Dismissed):
            raise self._error

    def _run(self, job: Callable[[Array], Any], stop: Array) -> None:
        _here.member = self
        try:
            self.result = job(stop)
        except BaseException as error:
            self._error = error
        self._has_paused.release()


class _Asker(TreeSearcher):
    def __init__(self, tree: _Tree, model: "Playable", dice: Array, member: _Member) -> None:
        self.game, self.nodes, self.dice = tree.game, tree.nodes, dice
        self._kind, self._model, self._member = tree, model, member

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self.ask(position, variety).move

    def think(self, position: Position, stop: Array) -> Thought:
        move, _, forest, row = self.ask(position, 0.0)
        self.tree = forest.tree(row)
        return self.read(move)

    def ask(self, position: Position, variety: float) -> _Answer:
        return self._member.ask(self._kind, self._model, position, self.nodes, variety, self.dice)


def gather(jobs: Sequence[Callable[[Array], Any]], device: str, stop: Array) -> list[Any]:
    """Run the jobs as one, and return their results."""
    from ruleshift.nets.playing import Answerer
    from ruleshift.search.forest import Forest, Question

    members: list[_Member] = []
    forests: dict[_Tree, Forest] = {}
    queues: defaultdict[_Tree, list[_Member]] = defaultdict(list)

    def line_up(member: _Member) -> None:
        if member.asked:
            queues[member.asked[0]].append(member)

    try:
        for job in jobs:
            members.append(_Member(job, device, stop))
            line_up(members[-1])
        # The longest queue first, which brings games that are out of step into one batch.
        while queue := max(queues.values(), key=len, default=None):
            asked = [member.asked for member in queue if member.asked]
            tree, model, _ = asked[0]
            if tree not in forests:
                answerer = Answerer(tree.game, model, open_device(device))
                # Each of a study's many models has only its share of the games.
                forests[tree] = Forest(answerer, tree.nodes, min(2 * len(queue), len(jobs)))
            forest = forests[tree]
            served, queues[tree] = queue[: forest.count], queue[forest.count :]
            moves = forest.search([Question(*each[2]) for each in asked[: forest.count]], stop)
            for row, (member, move, value) in enumerate(zip(served, moves, forest.values())):
                member.go_on(_Answer(move, value, forest, row))
                line_up(member)
    finally:
        for member in members:
            if member.asked:
                member.go_on(None)
    return [member.result for member in members]
