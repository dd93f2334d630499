"""The datasets `lines_*`, `sums_random_*` and `sums_true_*`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.config import CfgNode
from vsa.data import Dataset, Feed
from vsa_reading.spotting.dataset import SIZES
from vsa_reading.spotting.network import as_input
from vsa_reading.stored.symbols import FRAME_WIDTH, STRIP_HEIGHT, SYMBOLS
from vsa_reading.symbols import OTHER
from vsa_reading.writing.exercises import arithmetic
from vsa_reading.writing.glyphs import Glyphs
from vsa_reading.writing.hands import Font, Hand
from vsa_reading.writing.paper import photograph
from vsa_reading.writing.setting import set_row

_READ_AS = {":": "÷", "·": ".", **{symbol: symbol for symbol in SYMBOLS}}
_WIDEST = 2000  # pixels
_ROUND_WIDTH = 256  # few widths, since PyTorch prepares its convolutions for each


def true_sum(random: Random) -> str:
    """A sum or difference of two digits, which is small enough for a network to learn."""
    low, high = sorted(random.choices(range(10), k=2))
    if random.random() < 0.5:
        return f"{high}-{low}={high - low}"
    return "{}+{}={}".format(*random.sample([low, high], 2), low + high)


def random_sum(random: Random) -> str:
    """The question of one true sum, and the answer of another."""
    return true_sum(random).partition("=")[0] + "=" + true_sum(random).partition("=")[2]


_TEXTS: dict[str, Callable[[Random], Sequence[Any]]] = {
    "lines": arithmetic,
    "sums_random": random_sum,
    "sums_true": true_sum,
}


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
        return SIZES[self.split]

    def describe(self) -> dict[str, Any]:
        return {"source": "generated lines"}

    def sample(self, index: int, rng: np.random.Generator) -> Line:
        # Python's generator is several times faster than NumPy's for one number at a time.
        random = Random(f"{self.split} {rng.integers(2**62)}")
        writer = random.choice((Hand, Hand, Font))(self.glyphs, random)
        traces = set_row(tuple(self.text(random)), writer).traces
        scrap = photograph(traces, random.uniform(18, 31), (_WIDEST, STRIP_HEIGHT), random)
        spare, width = STRIP_HEIGHT - len(scrap.ink), scrap.ink.shape[1]
        padding = (spare // 2, spare - spare // 2), (0, -width % FRAME_WIDTH)
        classes = [SYMBOLS.index(_READ_AS.get(trace.symbol, OTHER)) for trace in scrap.traces]
        boxes = scrap.boxes + np.array([0, 1, 0, 1]) * (spare // 2)
        return Line(np.pad(as_input(scrap.ink, scrap.ink.max()), padding), classes, boxes)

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
