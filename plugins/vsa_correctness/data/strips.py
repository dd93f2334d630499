"""Subtraction problems as one row of glyphs, for recognisers (Stages 1 to 3)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.config import CfgNode
from vsa.data import Dataset, Feed
from vsa_correctness.data.equations import subtraction_equations
from vsa_correctness.data.glyphs import SUBTRACTION_SYMBOLS
from vsa_correctness.data.handwriting import Handwriting

ANSWER_DIGITS = 2


class StripBatch(NamedTuple):
    """B strips of C cells, with P symbols to predict in each. The answer's digits come last."""

    images: Tensor  # (B, 28, 28 C) uint8, white ink on black
    targets: Tensor  # (B, P) positions in `class_names`
    indices: Tensor  # (B,) positions in the dataset


def join_cells(glyphs: np.ndarray) -> np.ndarray:
    """(C, 28, 28) -> (28, 28 C)."""
    return glyphs.swapaxes(0, 1).reshape(glyphs.shape[1], -1)


class Strips(Dataset, Feed):
    """The image of a - b = c; the targets are its eight symbols."""

    evaluators: ClassVar[Mapping[str, str]] = {"recognition": "recognition"}
    class_names = tuple(SUBTRACTION_SYMBOLS)
    cells = 8
    positions = 8

    def __init__(self, handwriting: Handwriting) -> None:
        self.handwriting = handwriting

    @classmethod
    def from_config(cls, cfg: CfgNode, condition: str, split: str) -> Strips:
        return cls(Handwriting.from_config(cfg, subtraction_equations(split), condition, split))

    def __len__(self) -> int:
        return len(self.handwriting)

    def describe(self) -> dict[str, Any]:
        return self.handwriting.describe()

    def glyphs(self, index: int, rng: np.random.Generator) -> np.ndarray:
        """(cells, 28, 28) uint8."""
        return self.handwriting.glyphs(index)[: self.cells]

    def sample(self, index: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
        strip = join_cells(self.glyphs(index, rng))
        return strip, self.handwriting.symbols(index)[-self.positions :], index

    def collate(self, samples: list[Any]) -> StripBatch:
        return StripBatch(
            *(torch.from_numpy(np.array(part)) for part in zip(*samples, strict=True))
        )


class QuestionStrips(Strips):
    """The image of a - b = alone; the targets are the digits of c."""

    cells = Strips.cells - ANSWER_DIGITS
    positions = ANSWER_DIGITS


class NoisyStrips(Strips):
    """The image of a - b = with uniform noise in place of c, which is still among the targets."""

    def glyphs(self, index: int, rng: np.random.Generator) -> np.ndarray:
        glyphs = super().glyphs(index, rng)
        glyphs[-ANSWER_DIGITS:] = rng.integers(256, size=glyphs[-ANSWER_DIGITS:].shape)
        return glyphs
