"""The datasets `lines_*`, `sums_random_*` and `sums_true_*`."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.config import CfgNode
from vsa.data import Dataset, Feed
from vsa_reading.lines.glyphs import Glyphs
from vsa_reading.lines.paper import photograph
from vsa_reading.lines.texts import any_line, random_sum, true_sum
from vsa_reading.lines.writing import write
from vsa_reading.network import as_input
from vsa_reading.symbols import FRAME_WIDTH, STRIP_HEIGHT, SYMBOLS

_TEXTS = {"lines": any_line, "sums_random": random_sum, "sums_true": true_sum}
_SIZES = {"train": 100_000, "val": 500, "test": 500}  # training draws each line anew
_ROUND_WIDTH = 256  # few widths, since PyTorch prepares its convolutions for each


class Line(NamedTuple):
    strip: np.ndarray  # (STRIP_HEIGHT, W)
    classes: list[int]
    boxes: np.ndarray  # (symbols, 4)


class LineBatch(NamedTuple):
    """B lines with S symbols in all. They lie end to end, so no work is spent on padding."""

    strip: Tensor  # (STRIP_HEIGHT, W)
    starts: Tensor  # (B,) each line's first frame
    frames: Tensor  # (B,) how many it has
    lengths: Tensor  # (B,) how many symbols it has
    classes: Tensor  # (S,) positions in SYMBOLS
    boxes: Tensor  # (S, 4) in the pixels of `strip`


class Lines(Dataset, Feed):
    evaluators: ClassVar[Mapping[str, str]] = {"line_reading": "line_reading"}

    def __init__(self, cfg: CfgNode, name: str) -> None:
        texts, _, self.split = name.rpartition("_")
        self.text, self.glyphs = _TEXTS[texts], Glyphs(cfg, self.split)

    def __len__(self) -> int:
        return _SIZES[self.split]

    def describe(self) -> dict[str, Any]:
        return {"source": "generated lines"}

    def sample(self, index: int, rng: np.random.Generator) -> Line:
        # Python's generator is several times faster than NumPy's for one number at a time.
        random = Random(f"{self.split} {rng.integers(2**62)}")
        traces = write(self.text(random), self.glyphs, random)
        ink, boxes = photograph(traces, random, rng)
        strip = np.pad(as_input(ink), ((0, 0), (0, -ink.shape[1] % FRAME_WIDTH)))
        return Line(strip, [SYMBOLS.index(t.symbol) for t in traces if t.symbol], boxes)

    def collate(self, samples: list[Line]) -> LineBatch:
        widths = np.array([line.strip.shape[1] for line in samples])
        lefts = widths.cumsum() - widths
        padding = np.zeros((STRIP_HEIGHT, -widths.sum() % _ROUND_WIDTH), np.float32)
        boxes = [
            line.boxes + np.array([x, 0, x, 0]) for line, x in zip(samples, lefts, strict=True)
        ]
        return LineBatch(
            torch.from_numpy(np.hstack([*(line.strip for line in samples), padding])),
            torch.from_numpy(lefts // FRAME_WIDTH),
            torch.from_numpy(widths // FRAME_WIDTH),
            torch.tensor([len(line.classes) for line in samples]),
            torch.tensor([symbol for line in samples for symbol in line.classes]),
            torch.from_numpy(np.vstack(boxes)).float(),
        )
