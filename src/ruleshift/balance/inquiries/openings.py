"""How varied the openings are, by the players' own policies; and the pie rule's fairest ones."""

import functools
from collections.abc import Callable
from statistics import fmean

from ruleshift import measures
from ruleshift.balance.casting.cast import MIN_JUDGE_NODES, Cast
from ruleshift.balance.casting.pie import first_move_values
from ruleshift.balance.findings import Diversity, FairOpening
from ruleshift.balance.inquiries.allowance import Allowance
from ruleshift.balance.plan import MOST_UNSAVED_SECONDS
from ruleshift.balance.spread import across_models
from ruleshift.balance.study import PAPER_PLIES, Notes
from ruleshift.balance.subjects import Subject
from ruleshift.kernel.stopping import interruptible, new_stop_flag
from ruleshift.measures.results import Openings
from ruleshift.players.text import own_nodes
from ruleshift.progress import Progress

LEAST_LINES, MOST_LINES = 4, 2000
FIXED_LINES = 200
MOST_MODELS = 5
SEARCH_NODES = 200
FIXED_SURVEY_NODES, MOST_SURVEY_NODES = 2000, 200_000
FAIREST = 8


def study_openings(cast: Cast, allowance: Allowance) -> None:
    study = cast.study
    inquiries: list[tuple[Subject, str, float, Callable[[Cast, Subject, Notes, Allowance], None]]]
    baselines = {subject.baseline for subject in study.subjects}
    inquiries = [
        (subject, name, weight, inquire)
        for subject in study.subjects
        for name, weight, inquire, applies in (
            ("entropy", 5, _entropy, cast.trained),
            ("entropy after search", 3, _after_search, _counts_visits(cast, subject)),
            ("divergence", 3, _divergence, cast.trained and subject.baseline),
            ("divergence within", 1.5, _divergence_within, cast.trained and subject in baselines),
            ("fair openings", 8, _fairest, subject.game.swap and len(subject.game.starts) == 1),
        )
        if applies
    ]
    parts = allowance.parts([weight for _, _, weight, _ in inquiries], MOST_UNSAVED_SECONDS)
    for (subject, name, _, inquire), part in zip(inquiries, parts):
        if part.is_new(notes := study.notes(subject), name):
            study.show(Progress("Measuring the openings", 0.0, detail=subject.name))
            inquire(cast, subject, notes, part)
            study.save_notes(subject, notes)


def tree_plies(cast: Cast, subject: Subject) -> int:
    """The paper's twenty for chess, and fewer for a shorter game."""
    return min(PAPER_PLIES, 2 * cast.study.roster(subject).opening_plies)


def instinct(cast: Cast, subject: Subject, number: int = 0) -> measures.Policy:
    return measures.prior_policy(cast.player(subject, 1, number))


def fixed_lines(cast: Cast) -> int:
    return min(cast.study.request.games or FIXED_LINES, FIXED_LINES)


def _tree(cast: Cast, subject: Subject, policy: measures.Policy, lines: int, seed: int) -> Openings:
    plies, seed = tree_plies(cast, subject), cast.study.seed(subject, f"lines {seed}")
    return measures.opening_tree(subject.game, policy, plies=plies, lines=lines, seed=seed)


def _entropy(cast: Cast, subject: Subject, notes: Notes, allowance: Allowance) -> None:
    roster = cast.study.roster(subject)
    stages = [*roster.checkpoints, *roster.models[:MOST_MODELS]]
    policies = [measures.prior_policy(cast.at_stage(subject, stage, 1)) for stage in stages]

    def trees(lines: int) -> list[Openings]:
        return [_tree(cast, subject, policy, lines, seed) for seed, policy in enumerate(policies)]

    found = allowance.grow(trees, LEAST_LINES, MOST_LINES, fixed_lines(cast))
    early, final = found[: len(roster.checkpoints)], found[len(roster.checkpoints) :]
    diversity: Diversity = notes.diversity
    diversity.network, diversity.checkpoints = final[0], [each.entropy for each in early]
    entropy = across_models([each.entropy for each in final], final[0].lines)
    diversity.entropy = entropy.model_copy(update={"low": max(0.0, entropy.low)})


def _counts_visits(cast: Cast, subject: Subject) -> bool:
    if not (text := cast.study.request.player):
        return True
    if own_nodes(text) == 0 or cast.search.variety is None:
        return False
    thought = cast.player(subject, SEARCH_NODES).think(subject.game.start(), new_stop_flag())
    return thought.candidates[0].visits is not None


def _after_search(cast: Cast, subject: Subject, notes: Notes, allowance: Allowance) -> None:
    policy = measures.visit_policy(cast.player(subject, SEARCH_NODES, search="tree"))
    tree = functools.partial(_tree, cast, subject, policy, seed=-1)
    notes.diversity.search = allowance.grow(tree, LEAST_LINES, MOST_LINES, fixed_lines(cast))
    notes.diversity.search_nodes = SEARCH_NODES


def _divergence(cast: Cast, subject: Subject, notes: Notes, allowance: Allowance) -> None:
    assert subject.baseline
    sides = [(each.game, instinct(cast, each)) for each in (subject, subject.baseline)]
    plies, seed = tree_plies(cast, subject), cast.study.seed(subject, "divergence")
    notes.diversity.divergence, notes.diversity.divergence_back = allowance.grow(
        lambda lines: [
            measures.divergence(*one, *other, plies=plies, lines=lines, seed=seed)
            for one, other in (sides, sides[::-1])
        ],
        LEAST_LINES,
        MOST_LINES,
        fixed_lines(cast),
    )


def _divergence_within(cast: Cast, subject: Subject, notes: Notes, allowance: Allowance) -> None:
    one, other = ((subject.game, instinct(cast, subject, number)) for number in (1, 0))
    plies, seed = tree_plies(cast, subject), cast.study.seed(subject, "divergence within")
    notes.diversity.divergence_within = allowance.grow(
        lambda lines: measures.divergence(*one, *other, plies=plies, lines=lines, seed=seed),
        LEAST_LINES,
        MOST_LINES,
        fixed_lines(cast),
    )


def _fairest(cast: Cast, subject: Subject, notes: Notes, allowance: Allowance) -> None:
    text, start = cast.study.request.player, subject.game.start()
    if text and own_nodes(text) == 0:
        return

    def survey(nodes: int) -> list[dict[int, float]]:
        judges = [cast.judge(subject, nodes, number) for number in range(cast.count(subject))]
        return interruptible(lambda stop: [first_move_values(start, j, stop) for j in judges])

    views = allowance.grow(survey, MIN_JUDGE_NODES, MOST_SURVEY_NODES, FIXED_SURVEY_NODES)
    found = [
        FairOpening(move=subject.game.spell_move(code), value=fmean(view[code] for view in views))
        for code in views[0]
    ]
    notes.fairest_openings = sorted(found, key=lambda each: abs(each.value))[:FAIREST]
