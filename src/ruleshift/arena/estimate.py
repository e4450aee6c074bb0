"""A measured number with its interval."""

import pydantic


class Estimate(pydantic.BaseModel):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float
