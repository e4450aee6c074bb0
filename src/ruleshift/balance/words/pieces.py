"""The summary's sentence on what a variant's new pieces are worth."""

from collections.abc import Iterator, Sequence

from ruleshift.balance.findings import GameReport
from ruleshift.balance.wording import MINUS, listed
from ruleshift.balance.words.phrases import ALWAYS, MOST_NAMES, Sentence, some
from ruleshift.measures.results import PieceValue

_ORTHODOX = {"K": "king", "Q": "queen", "R": "rook", "B": "bishop", "N": "knight", "P": "pawn"}
_TOPIC = "Piece "
"""With its letter, the topic of a chess piece. Its text begins as in 'Knight (N)'."""


def by_value(game: GameReport) -> list[PieceValue]:
    """The dearest first, and last those that have no value."""
    pieces = game.material.pieces if game.material else []
    return sorted(pieces, key=lambda piece: (0, -piece.value.value) if piece.value else (1, 0))


def _new_letters(game: GameReport) -> set[str]:
    """Of the pieces that chess lacks or moves otherwise, as does the baseline if there is one."""
    changed = {change.topic for change in game.changes} if game.baseline else game.description
    names = {
        topic.removeprefix(_TOPIC): text.partition(" (")[0].lower()
        for topic, text in game.description.items()
        if topic.startswith(_TOPIC) and topic in changed
    }
    return {letter for letter, name in names.items() if _ORTHODOX.get(letter) != name}


def new_pieces(game: GameReport) -> list[PieceValue]:
    letters, unit = _new_letters(game), game.material and game.material.unit
    return [piece for piece in by_value(game) if piece.letter in letters and piece.name != unit]


def of_new_pieces(topics: Sequence[GameReport]) -> Iterator[Sentence]:
    if games := [game for game in topics if new_pieces(game)]:
        where = " in {}" if len(topics) > 1 else ""
        parts = [f"{where.format(game.name)} {_worth(game)}" for game in games[:MOST_NAMES]]
        yield Sentence(ALWAYS, f"For these players,{';'.join(parts)}.")
        return
    for game in topics:
        if _new_letters(game) and game.material and (reason := game.material.reason):
            yield Sentence(ALWAYS, f"The pieces of {game.name} cannot be valued. {reason}")
            return


def _worth(game: GameReport) -> str:
    new = new_pieces(game)
    claims = some([_claim(piece) for piece in new])
    values = [piece.value.value for piece in new if piece.value]
    if not (values and game.material):
        return claims
    # Weak players value every piece otherwise than experts do, so known pieces give the scale.
    unit = game.material.unit
    known = [
        (piece.value.value, piece.name)
        for piece in reversed(by_value(game))
        if piece.value and piece not in new and piece.name != unit
    ]
    below = [each for each in known if each[0] <= min(values)]
    above = [each for each in known if each[0] > max(values)]
    scale = [f"the {name} {_number(value)}" for value, name in below[-1:] + above[:1] or known[:2]]
    return f"{claims}, where {listed([f'the {unit} is 1', *scale])}"


def _claim(piece: PieceValue) -> str:
    if not piece.value:
        why = str(piece.reason).removesuffix(".")
        return f"the {piece.name} cannot be valued ({why[0].lower()}{why[1:]})"
    low, value, high = map(_number, (piece.value.low, piece.value.value, piece.value.high))
    return f"the {piece.name} is worth {value} (probably {low} to {high})"


def _number(value: float) -> str:
    return f"{value:z.1f}".replace("-", MINUS)
