"""A second look at a subject's games: its new rules, its pieces, its flaws, and games to show."""

import itertools
from collections.abc import Iterator

from ruleshift import drawing, measures, solving
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.findings import Review
from ruleshift.balance.inquiries import exhibits, openings
from ruleshift.balance.inquiries.allowance import Allowance
from ruleshift.balance.programme import Programme
from ruleshift.balance.series import Series
from ruleshift.balance.subjects import Subject
from ruleshift.measures.results import FirstMoveGap, RuleUse
from ruleshift.records import Record
from ruleshift.solving.results import Flaw

MOST_RECORDS = 20_000
LEAST_RECORDS = 1500
JUDGE_NODES = 100
MOST_JUDGED_GAMES, MOST_JUDGED_POSITIONS = 400, 1000


class Reviewer:
    """game_seconds: what one of the subject's quickest games costs."""

    def __init__(
        self, cast: Cast, programme: Programme, subject: Subject, game_seconds: float
    ) -> None:
        self.cast, self.programme, self.subject = cast, programme, subject
        self.study, self.game, self.game_seconds = cast.study, subject.game, game_seconds
        self.headline = programme.rung(subject, programme.headline())
        self.records = list(itertools.islice(self._records(self.headline), MOST_RECORDS))
        request, standing = self.study.request, self.study.standing
        self.basis = f"{self.headline.key} {standing.openings}"
        if request.seconds is None:  # Fixed work must not depend on what was asked before.
            self.basis += f" {standing.ladder} {request.games} {self.study.seed(subject, 'review')}"

    def find_flaws(self, allowance: Allowance) -> None:
        study, notes = self.study, self.study.notes(self.subject)
        if not (self._is_due(notes.reviewed) and self._is_due(notes.searched)):
            return
        with study.own_threads(self.subject, "flaws", self.basis) as threads:
            notes.flaws = solving.find_flaws(
                self.game,
                self.records,
                self.cast.varied(self.headline, 0),
                seed=study.seed(self.subject, "flaws"),
                threads=threads,
                seconds=allowance.left,
            )
        notes.searched = self.basis, len(self.records)
        study.save_notes(self.subject, notes)

    def review(self, allowance: Allowance) -> None:
        if not self._is_due((notes := self.study.notes(self.subject)).reviewed):
            return
        found, records, parts = Review(), self.records, allowance.parts([1, 2, 5, 6])
        notes.review, notes.reviewed = found, (self.basis, len(records))
        found.rule_use = self._rule_use(next(parts))
        found.flaws = [*notes.flaws, *self._unused_rule(found.rule_use)]
        policy = openings.instinct(self.cast, self.subject) if self.cast.trained else None
        found.first_moves = measures.first_moves(self.game, records, policy)
        if len(self.game.starts) == 1:
            start = self.game.start()
            shares = {each.move: each.share.value for each in found.first_moves if each.games}
            found.heat = drawing.heat_view(start, shares)
            found.move_names = exhibits.move_names(start)
        notes.diversity.first_move_gap = self._first_move_gap(found, next(parts))
        self._judge_games(found, next(parts))
        self._value_pieces(found, next(parts))
        found.exhibits = exhibits.exhibits(self.game, notes.best_play, found, records)
        self.study.save_notes(self.subject, notes)

    def _is_due(self, last: tuple[str, int]) -> bool:
        """A few more minutes would only buy a hastier review of nearly the same games."""
        basis, games = last
        return basis != self.basis or len(self.records) > 1.25 * games

    def _records(self, series: Series) -> Iterator[Record]:
        starts = [series.game.start(index) for index in range(len(series.game.starts))]
        for entry in self.programme.games(series):
            yield Record(starts[entry.start], entry.codes, entry.result)

    def _rule_use(self, allowance: Allowance) -> RuleUse | None:
        if not (baseline := self.subject.baseline):
            return None
        return allowance.grow(
            lambda count: measures.rule_use(self.game, baseline.game, self.records[:count]),
            LEAST_RECORDS,
            len(self.records),
            MOST_RECORDS,
        )

    def _value_pieces(self, found: Review, allowance: Allowance) -> None:
        beside = [s for s in self.programme.played_beside(self.subject) if s.kind == "odds"]
        ladder = [self.programme.rung(self.subject, nodes) for nodes in self.study.standing.ladder]
        mixed = itertools.zip_longest(*map(self._records, [*beside, *ladder] if beside else []))
        stream = filter(None, itertools.chain.from_iterable(mixed))
        records = list(itertools.islice(stream, MOST_RECORDS)) or self.records
        seed = self.study.seed(self.subject, "pieces")
        found.material = allowance.grow(
            lambda count: measures.piece_values(self.game, records[:count], seed=seed),
            LEAST_RECORDS,
            len(records),
            MOST_RECORDS,
        )

    def _first_move_gap(self, found: Review, allowance: Allowance) -> FirstMoveGap | None:
        """Between the user's openings of one move, or else the most played first moves."""
        start = self.game.start()
        beside = self.programme.played_beside(self.subject)
        chosen = [self.game.spell_move(s.opening[0]) for s in beside if len(s.opening) == 1]
        played = [each.move for each in found.first_moves if each.move in start.moves()]
        moves = list(dict.fromkeys([*chosen, *played]))[:2]
        if len(moves) < 2 or not self.cast.trained:
            return None
        policy = openings.instinct(self.cast, self.subject)
        plies = openings.tree_plies(self.cast, self.subject)
        seed = self.study.seed(self.subject, "first moves")
        return allowance.grow(
            lambda lines: measures.compare_first_moves(
                self.game, policy, *moves, plies=plies, lines=lines, seed=seed
            ),
            openings.LEAST_LINES,
            openings.MOST_LINES,
            openings.fixed_lines(self.cast),
        )

    def _judge_games(self, found: Review, allowance: Allowance) -> None:
        if not (self.cast.trained or allowance.affords(8 * self.game_seconds)):
            return
        parts = allowance.parts([1, 1])
        nodes = min(self.study.standing.ladder[0], JUDGE_NODES)
        judge = measures.judge_of(self.cast.judge(self.subject, nodes))
        games, seed = len(self.records), self.study.seed(self.subject, "choices")
        found.lead_changes = next(parts).grow(
            lambda count: measures.lead_changes(self.records, judge, games=count),
            2,
            min(games, MOST_JUDGED_GAMES),
            min(games // 4, 50),
        )
        found.choices = next(parts).grow(
            lambda count: measures.real_choices(self.records, judge, positions=count, seed=seed),
            5,
            MOST_JUDGED_POSITIONS,
            min(games // 2, 100),
        )

    def _unused_rule(self, use: RuleUse | None) -> list[Flaw]:
        baseline = self.subject.baseline
        differs = baseline and baseline.game.rules.digest != self.game.rules.digest
        if not (differs and use and use.used and use.withheld and use.same_start):
            return []
        unused = solving.unused_rule(self.records[: use.games], use.used.games + use.withheld.games)
        return [unused] if unused else []
