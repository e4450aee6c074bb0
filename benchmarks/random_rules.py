"""Random rule sets, played with bounds checks on and held to what every game must do."""

import contextlib
import faulthandler
import itertools
import random
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np

import ruleshift
from benchmarks.inventor import invent
from benchmarks.measure import Options, Row, Skipped
from benchmarks.probes import answers, forgetful, reflected
from ruleshift import Game, Position, solving
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.games.referee import SWAP
from ruleshift.kernel import entry, kernel
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.selfplay import Style, self_play
from ruleshift.nets.model import Model, card_for, tensor_shapes
from ruleshift.players.model import ModelPlayer
from ruleshift.rules import read_rules

GAMES = 2
SAMPLES = 24
"""The positions of each game that get the slower checks."""
SEARCHED = 3
UNWRITTEN_ENDINGS = ("both passed", "mate by a drop")
"""They depend on the last moves, which a FEN does not give."""
HANG_SECONDS = 1800
"""For one rule set, which may have to compile its family on a busy machine."""


@kernel
def _element(array, index):
    return array[index]


@entry
def _read(array, index):
    return _element(array, index)


def checks_bounds() -> bool:
    """Whether a kernel notices a read just past the end of a slice."""
    try:
        _read(np.zeros(2)[:1], 1)
    except IndexError:
        return True
    return False


def check_hooks(position: Position) -> None:
    """Vector code reads the rows of features unchecked, so their indices are checked here."""
    game, found = position.game, answers(position)
    assert found.uncounted in (ONGOING, position.result), "a result without the count differs"
    assert found.playout in (found.legal or [NO_MOVE]), "a playout's move is illegal"
    if position.result is None:
        assert found.legal == position.codes
        assert found.kept, "no move is worth a search"
        assert {*found.kept, *found.forcing} <= {*found.legal}, "a hint is illegal"
        for indices, layout in (
            (found.features, game.features),
            (found.move_features, game.move_features),
        ):
            assert 0 <= indices.min() <= indices.max() < layout.size, "a feature is out of range"


def check_text(position: Position) -> None:
    """Reading a position works out afresh all that `play` keeps up to date."""
    position = forgetful(position)
    copy, names = position.game.position(position.fen()), position.moves()
    assert copy.fen() == position.fen(), "the text changes"
    assert copy.hash == position.hash, "the hash differs from a fresh one"
    assert (copy.mover, copy.result) == (position.mover, position.result), "the result changes"
    assert copy.codes == position.codes, "the moves change"
    assert len(set(names)) == len(names), "two moves have one name"
    assert [position.code(name) for name in names[-3:]] == position.codes[-3:]
    assert bool(names) == (position.ending() is None)
    assert position.draw().strip()
    if names:
        fresh, kept = (np.sort(answers(each).features) for each in (copy, position))
        assert (fresh == kept).all(), "the features differ from fresh ones"


def check_symmetry(position: Position, symmetry: int) -> None:
    position = forgetful(position)
    if found := reflected(position, symmetry):
        image, moves = found
        assert image.result == position.result, "a mirror changes the result"
        assert sorted(image.codes) == sorted(moves.values()), "a mirror changes the moves"


def check_san(position: Position) -> None:
    """The move that led here, and the last few listed, which are the special ones."""
    before = [(position.previous, position.last_code)] if position.previous else []
    for where, code in [*before, *((position, code) for code in position.codes[-3:])]:
        if code != SWAP:
            (name,) = where.game.family.spell_san_line(where.state, [code])
            assert where.code(name) == code, "SAN is misread"


def fresh_model(game: Game, seed: int) -> Model:
    """The narrowest network, with random weights."""
    numbers = np.random.default_rng(seed).normal(0, 0.1, 10_007).astype(np.float32)
    shapes = tensor_shapes(game.features.size, game.move_features.size, 64, 32, 32)
    tensors = {name: np.resize(numbers, shape) for name, shape in shapes.items()}
    tensors["rows"][0] = tensors["move_rows"][0] = 0
    return Model(tensors, card_for(game))


def check_searches(game: Game, unfinished: list[Position], dice: random.Random) -> None:
    seed, positions = dice.getrandbits(30), dice.sample(unfinished, min(SEARCHED, len(unfinished)))
    model = fresh_model(game, seed)
    players = [
        ruleshift.player("uct,nodes=12", game, seed=seed),
        ruleshift.player("alphabeta,nodes=500", game, seed=seed),
        ModelPlayer(game, model, nodes=100, search="tree"),
        ModelPlayer(game, model, nodes=500, search="alphabeta"),
    ]
    for player, position in itertools.product(players, positions):
        assert player.pick(position, 0.0, new_stop_flag()) in position.codes, "an illegal choice"
    style = Style(nodes=16, max_plies=40, random_plies=30, result_weight=0.9)
    played = self_play(game, model.weights_for(game), style, seed, range(2), new_stop_flag())
    assert np.isfinite(played.experience.values).all(), "a value is not a number"


@contextlib.contextmanager
def _at(position: Position) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"at {position}")
        raise


def check_game(game: Game, dice: random.Random) -> list[Position]:
    """Play a random game to its end or the move cap, and raise an exception at the first fault."""
    is_chess, line = game.rules.family == "chess", [game.start(dice.randrange(len(game.starts)))]
    while line[-1].result is None and len(line) <= game.default_max_moves:
        line.append(line[-1].play_code(dice.choice(line[-1].codes)))
    # Only a chess variant can be written so that its games go on for ever.
    assert is_chess or line[-1].result is not None, "a game does not end"
    for position in line:
        with _at(position):
            check_hooks(position)
    for position in [*line[:3], *dice.sample(line, min(SAMPLES, len(line))), line[-1]]:
        with _at(position):
            check_symmetry(position, dice.randrange(game.family.symmetries))
            if position.ending() not in UNWRITTEN_ENDINGS:
                check_text(position)
            if is_chess:
                check_san(position)
    return line


def check_proof(game: Game) -> None:
    proof, position = solving.prove(game, nodes=2000), game.start()
    for move in proof.line:
        position = position.play(move)
    assert proof.value is None or position.result in (None, proof.value), "a proof's line fails"


def _reason(message: str) -> str:
    """The first sentence of a refusal, without its particulars."""
    sentence = (
        re.sub(r"^.*?: ('start': )?(.*FEN '.*?')?", "", message).partition(". ")[0].strip(" .")
    )
    return re.sub(r"White|Black|\b[A-T]?\d+|\b[a-z](?=')", "_", sentence)


def valid_games(seed: int, refusals: Counter[str]) -> Iterator[tuple[Game, str, random.Random]]:
    """Each game that loads and has a first move, with its recipe and dice of its own."""
    for index in itertools.count():
        dice = random.Random(f"{seed} {index}")
        parent, keys = invent(dice)
        recipe = f"ruleshift.load({parent!r}, **{keys!r})"
        rules = read_rules(parent).changed(keys)
        try:
            with warnings.catch_warnings(action="ignore"):
                game = ruleshift.load(rules)
        except ruleshift.RulesError as error:
            refusals[_reason(str(error).removeprefix(rules.source))] += 1
            continue
        except Exception as error:
            error.add_note(recipe)
            raise
        if game.start().result is None:
            yield game, recipe, dice
        else:
            refusals["it loads, but is over before the first move"] += 1


def _check_all(game: Game, dice: random.Random) -> Counter[str]:
    assert game.describe()
    lines = [check_game(game, dice) for _ in range(GAMES)]
    check_searches(game, [position for line in lines for position in line[:-1]], dice)
    check_proof(game)
    capped = sum(line[-1].result is None for line in lines)
    return Counter(games=GAMES, plies=sum(map(len, lines)) - GAMES, capped=capped)


def _row(what: str, counts: Counter[str]) -> Row:
    note = "; ".join(f"{count:,} {name}" for name, count in counts.most_common(7))
    return Row(what, counts.total(), "rule sets", note=note, details=dict(counts))


def faults(options: Options) -> Iterator[Row]:
    if not checks_bounds():
        raise Skipped("it needs NUMBA_BOUNDSCHECK=1")
    wanted = options.games or (1000 if options.full else 100)
    refusals, families, tally, found = Counter(), Counter(), Counter(), []
    faulthandler.enable()
    for game, recipe, dice in itertools.islice(valid_games(options.seed, refusals), wanted):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        families[game.rules.family] += 1
        try:
            tally += _check_all(game, dice)
        except Exception as error:
            found.append(" ".join([repr(error), *getattr(error, "__notes__", []), "in", recipe]))
            print(found[-1], file=sys.stderr)
    faulthandler.cancel_dump_traceback_later()
    yield _row("played", families)
    yield _row("passed over", refusals)
    note = ", ".join(f"{count:,} {name}" for name, count in tally.items())
    yield Row("with a fault", len(found), "rule sets", note=note, details={"faults": found})
