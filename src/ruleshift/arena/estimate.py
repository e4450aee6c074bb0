"""A measured number with its interval."""

import pydantic


class Estimate(pydantic.BaseModel):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __repr_args__(self) -> list[tuple[str, float]]:
        return [(name, float(f"{number:.4g}")) for name, number in self]
