"""PLAYER text taken apart, and the options that several kinds of player share."""

import re
from typing import TypeVar

import pydantic

from ruleshift.errors import InputError, suggestion

DEFAULT_NODES = 800
MAX_NODES = 1_000_000_000
MAX_MS = 86_400_000


Word = pydantic.BeforeValidator(str.lower)
"""Annotates an option that is one of a few words, in any letter case."""


class NoOptions(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid")


class LimitOptions(NoOptions):
    nodes: int | None = pydantic.Field(None, ge=1, le=MAX_NODES)
    ms: float | None = pydantic.Field(None, gt=0, le=MAX_MS)

    @property
    def node_limit(self) -> int | None:
        return self.nodes or (None if self.ms else DEFAULT_NODES)


Options = TypeVar("Options", bound=NoOptions)


class PlayerText:
    """KIND[:TARGET][,option=value...]. A comma in a path is safe unless `word=` follows it."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        head, *pairs = re.split(r",(?=[^,=/\\]*=)", self.text)
        kind, _, target = head.partition(":")
        self.kind, self.target = kind.strip().lower(), target.strip()
        parts = (pair.partition("=") for pair in pairs)
        self.given = {key.strip(): value.strip() for key, _, value in parts}

    def error(self, reason: str) -> InputError:
        return InputError(f"player '{self.text}': {reason}")

    def options(self, model: type[Options], *, target: bool = False) -> Options:
        if self.target and not target:
            raise self.error(f"'{self.kind}' takes nothing after a colon; options follow commas.")
        try:
            return model.model_validate({k.lower(): v for k, v in self.given.items()})
        except pydantic.ValidationError as errors:
            error = errors.errors()[0]
        if not error["loc"]:
            raise self.error("the name of an option has bytes that are not text.")
        key, known = str(error["loc"][0]), list(model.model_fields)
        if error["type"] == "extra_forbidden":
            fix = suggestion(key, known) or f" Its options: {', '.join(known) or 'none'}."
            raise self.error(f"unknown option '{key}'.{fix}")
        raise self.error(f"{error['msg'].replace('Input', repr(key))}.")
