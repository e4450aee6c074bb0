"""A model file: tensors in safetensors, with a card that says what kind of model they make."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pydantic
import safetensors
import safetensors.numpy

from ruleshift.errors import ModelError
from ruleshift.files import check_version, write_file
from ruleshift.kernel import Array

FORMAT = 2
"""Format 1 kept a sparse network's two tables as float16, without steps."""
MODEL_FILE = "model.safetensors"


class FileCard(pydantic.BaseModel):
    """What every model file says of itself. Each kind adds its own fields."""

    format: int = FORMAT
    kind: str = "sparse"
    rules: dict[str, Any]


class _Head(pydantic.BaseModel):
    format: int
    kind: str = "sparse"
    checksum: int | None = None
    """Of the tensors. Early files have none."""


SomeCard = TypeVar("SomeCard", bound=FileCard)


@dataclass(frozen=True)
class ModelFile:
    source: str
    kind: str
    tensors: dict[str, Array]
    """Finite numbers. Their names and shapes are not to be taken on trust."""
    card_text: str

    def card(self, kind: type[SomeCard]) -> SomeCard:
        try:
            return kind.model_validate_json(self.card_text)
        except pydantic.ValidationError:
            raise damaged(self.source) from None


def damaged(source: str | Path) -> ModelError:
    return ModelError(f"{source}: this is not a ruleshift model, or it is damaged.")


def checksum(tensors: Mapping[str, Array]) -> int:
    """Of contiguous arrays. safetensors itself notices only a file of the wrong length."""
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].data, zlib.crc32(name.encode(), total))
    return total


def write_model_file(path: Path, card: FileCard, tensors: Mapping[str, Array]) -> None:
    card = card.model_copy(update={"format": max(card.format, FORMAT)})
    # safetensors writes an array's memory as it lies, which would scramble a transposed one.
    packed = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    # safetensors would write a second key in any order, and fixed work must give the same bytes.
    text = f'{card.model_dump_json()[:-1]},"checksum":{checksum(packed)}}}'
    write_file(path, safetensors.numpy.save(packed, {"ruleshift": text}))


def read_model_file(path: str | Path) -> ModelFile:
    """Read a model file, or the model of a run folder. Raises ModelError."""
    path = Path(path)
    is_folder = os.path.isdir(path)  # noqa: PTH112 (Path raises for an overlong name)
    file = path / MODEL_FILE if is_folder else path
    if not os.path.isfile(file):  # noqa: PTH113
        is_run = is_folder and (path / "run.json").is_file()
        inside = sorted(path.rglob(MODEL_FILE)) if is_run else []
        hint = f"Name one of {', '.join(map(str, inside))}." if inside else "Make one with 'train'."
        raise ModelError(f"{path}: there is no model here. {hint}")
    try:
        with safetensors.safe_open(file, "numpy") as stored:
            text = (stored.metadata() or {})["ruleshift"]
            head = _Head.model_validate_json(text)
            names = stored.keys() if head.format <= FORMAT else []
            tensors = {name: stored.get_tensor(name) for name in names}
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise damaged(file) from None
    check_version(file, head.format, FORMAT, ModelError)
    if head.checksum not in (None, checksum(tensors)):
        raise ModelError(f"{file}: the model is damaged: its weights fail their checksum.")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ModelError(f"{file}: the model is damaged: some weights are not numbers.")
    return ModelFile(str(file), head.kind, tensors, text)
