"""A folder of images. The folder that holds a file names its class."""

import hashlib
import io
import warnings
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch.nn import functional

from ruleshift.errors import InputError
from ruleshift.kernel import Array
from ruleshift.progress import Progress, Reporter
from ruleshift.representations.results import Census
from ruleshift.representations.samples import (
    PART_BY_DIGIT,
    TEST,
    TRAINING,
    VALIDATION,
    Samples,
    Target,
)
from ruleshift.rules import Rules

FORMATS = "PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF", "PPM"
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}
NAMED_PARTS = {"test": TEST, "testing": TEST} | dict.fromkeys(
    ("val", "valid", "validation"), VALIDATION
)
CELL = 4
LEAST_SIZE, USUAL_SIZE, MOST_SIZE = 12, 32, 128
MOST_BYTES = 2**31
REPORT_EVERY = 500
LEAST_CROP, MOST_GAIN, MOST_GAMMA = 0.7, 0.5, 0.7
"""Of an altered copy: the share of each side that it shows, and logarithms of its lighting."""


class Images(Samples):
    """size, channels: by default the first image's side, up to 32, and 1 if all are grey."""

    cell, target_names, most_tested = CELL, ("class",), 10_000

    def __init__(
        self, folders: Sequence[Path], size: int | None, channels: int | None, progress: Reporter
    ) -> None:
        if size is not None and size not in range(LEAST_SIZE, MOST_SIZE + 1, CELL):
            raise InputError(
                f"--size must be a multiple of {CELL} from {LEAST_SIZE} to {MOST_SIZE}, not {size}."
            )
        self.name, self.census = folders[0].resolve().name, Census(unit="image")
        files = [(file, part) for folder in folders for file, part in _files_in(folder)]
        if len(files) * 3 * (size or USUAL_SIZE) ** 2 > MOST_BYTES:
            raise InputError(
                f"{len(files):,} images take more than 2 GB. Use fewer, or a smaller --size."
            )
        pixels, hashes, kept = [], [], []
        for count, (file, part) in enumerate(files):
            if count % REPORT_EVERY == 0:
                progress(Progress("reading the images", count / len(files)))
            try:
                pixels.append(_decoded(content := file.read_bytes(), size))
            except Exception:  # Pillow's decoders raise errors of many kinds.
                self.census.leave_out(f"{file}: this cannot be read as an image.")
                continue
            size = len(pixels[0])
            hashes.append(zlib.crc32(content))
            kept.append((file.absolute().parent.name, part))
        if not (pixels and size):
            raise InputError(f"no image can be read. The first fault: {self.census.first_fault}")
        self._pixels = _in_channels(np.stack(pixels), channels)
        self._labels, named = map(np.array, zip(*kept))
        self.divide(_parts(named, np.array(hashes)), np.ones(len(kept), int))
        self.digest = hashlib.sha256(repr([hashes, kept]).encode()).hexdigest()[:12]
        self.shape, channels = (size, size), self._pixels.shape[1]
        self.local_planes = channels
        self.rules = Rules(self.name, "images", {"size": size, "channels": channels}, self.name)
        self.planes = [f"channel {c}, pixel {p}" for c in range(channels) for p in range(CELL**2)]

    def pictures(self, rows: Array) -> torch.Tensor:
        return torch.from_numpy(self._pixels[rows]) / 255 - 0.5

    def altered(self, rows: Array, random: np.random.Generator) -> torch.Tensor:
        """Cropped, perhaps mirrored, and lit differently."""

        def between(low: float, high: float, *shape: int) -> torch.Tensor:
            return torch.from_numpy(random.uniform(low, high, (len(rows), *shape))).float()

        pictures = self.pictures(rows) + 0.5
        crop = between(LEAST_CROP, 1, 2)
        shift = (1 - crop) * between(-1, 1, 2)
        crop[:, 0] *= between(-1, 1).sign()
        maps = torch.cat([crop.diag_embed(), shift[:, :, None]], dim=2)
        grid = functional.affine_grid(maps, list(pictures.shape), align_corners=False)
        pictures = functional.grid_sample(pictures, grid, "bilinear", "border", False)
        gain = between(-MOST_GAIN, MOST_GAIN, pictures.shape[1], 1, 1).exp()
        gamma = between(-MOST_GAMMA, MOST_GAMMA, 1, 1, 1).exp()
        return (gain * pictures.clamp_(min=1e-6) ** gamma).clamp_(max=1) - 0.5

    def target(self, name: str) -> Target:
        classes, answers = np.unique(self._labels, return_inverse=True)
        return Target(classes.tolist(), np.arange(len(answers)), answers)


def _files_in(folder: Path) -> list[tuple[Path, int]]:
    """Each image, with the part that its top folder names, or else TRAINING."""
    found = []
    # Unlike "**", "*/" follows links, and classes are often linked into a folder.
    for file in sorted({*folder.glob("*"), *folder.glob("*/**/*")}):
        names = file.relative_to(folder).parts
        if file.suffix.lower() in SUFFIXES and not any(name.startswith(".") for name in names):
            found.append((file, NAMED_PARTS.get(names[0].lower(), TRAINING)))
    if not found:
        raise InputError(
            f"{folder}: there are no images here ({', '.join(FORMATS)}). "
            "For games, name the files of records themselves."
        )
    return found


def _parts(named: Array, hashes: Array) -> Array:
    """A part that has no folder of its own is drawn from the training images."""
    by_hash = PART_BY_DIGIT[hashes % 10]
    return np.where((named == TRAINING) & ~np.isin(by_hash, named), by_hash, named)


def _decoded(content: bytes, size: int | None) -> Array:
    """uint8[size, size, 3]: the middle square, upright, on white."""
    with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
        image: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
    size = size or max(LEAST_SIZE, min(USUAL_SIZE, *image.size) // CELL * CELL)
    image.draft(None, (2 * size, 2 * size))  # A JPEG then decodes at a fraction of its size.
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # Sixteen bits, which `convert` would clip.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(ImageOps.fit(image.convert("RGB"), (size, size)))


def _in_channels(pixels: Array, channels: int | None) -> Array:
    """[N, size, size, 3] as [N, channels, size, size]."""
    if channels == 1 or (channels is None and (pixels == pixels[..., :1]).all()):
        pixels = (pixels.sum(axis=3, keepdims=True, dtype=np.uint16) // 3).astype(np.uint8)
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2))
