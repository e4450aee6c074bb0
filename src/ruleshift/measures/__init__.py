"""Measures of a game: pure functions of records, games and players. docs/measures.md has methods.

Results are the frozen dataclasses of `measures.results`; a pydantic model can hold them as fields.
Where a measure does not apply, its result has a `reason`, which is a sentence for the reader.
`records` is a sequence of `Record`, and an index in a result points into it.

From records alone; these run in compiled code, and suit tens of thousands of games:

    rule_use(game, parent, records) -> RuleUse
    forbidden_moves(position, parent) -> list[str]      the legal moves that the parent forbids
    piece_values(game, records, *, seed=0) -> PieceValues
    with_odds(game, *, seed=0) -> Game | None           the game from uneven starts, to play with
                                                        the same players; its records join the fit
    typical_games(records) -> list[TypicalGame]

From a Policy, which gives a position's move probabilities. Each asks it about at most
lines * plies positions (the last two, twice that):

    opening_tree(game, policy, *, plies=20, lines=300, after=(), seed=0) -> Openings
    compare_first_moves(game, policy, one, other, *, plies=20, lines=300, seed=0) -> FirstMoveGap
    divergence(game, policy, known, known_policy, *, plies=20, lines=300, seed=0) -> Divergence
    first_moves(game, records, policy=None) -> list[FirstMove]      for a heat map

    prior_policy(player)                    a model's bare network; give it nodes=1
    visit_policy(player)                    after a tree search: search=tree, or uct
    choice_policy(player, variety, tries)   any player, by what it picks; `tries` searches each

From a Judge, which gives a position's value for its mover:

    lead_changes(records, judge, *, games=50) -> LeadChanges        one search for each ply
    real_choices(records, judge, *, positions=100, seed=0) -> Choices   one for each legal move

    judge_of(player)
"""

from ruleshift.measures.armies import with_odds
from ruleshift.measures.drama import lead_changes, real_choices
from ruleshift.measures.material import piece_values
from ruleshift.measures.openings import compare_first_moves, divergence, first_moves, opening_tree
from ruleshift.measures.opinions import (
    Judge,
    Policy,
    choice_policy,
    judge_of,
    prior_policy,
    visit_policy,
)
from ruleshift.measures.outcomes import typical_games
from ruleshift.measures.use import forbidden_moves, rule_use

__all__ = [
    "Judge",
    "Policy",
    "choice_policy",
    "compare_first_moves",
    "divergence",
    "first_moves",
    "forbidden_moves",
    "judge_of",
    "lead_changes",
    "opening_tree",
    "piece_values",
    "prior_policy",
    "real_choices",
    "rule_use",
    "typical_games",
    "visit_policy",
    "with_odds",
]
