"""The rules in plain words."""

from ruleshift.games.chess.variant import Variant


def describe(variant: Variant, t: object, start: str, starts: int) -> dict[str, str]:
    return {key: str(value) for key, value in variant.rules.settings.items()}
