"""The datasets `exercises_*`: generated scraps of paper, with every symbol's name and place."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.config import CfgNode
from vsa.data import Dataset, Feed
from vsa_reading.spotting.network import CELL, DIGIT_HEIGHT, as_input
from vsa_reading.spotting.targets import mark_bar, share_votes
from vsa_reading.symbols import SYMBOLS
from vsa_reading.writing.glyphs import Glyphs
from vsa_reading.writing.paper import Photograph, photograph
from vsa_reading.writing.sheets import write_anything

SIZES = {"train": 100_000, "val": 500, "test": 500}  # training draws each exercise anew
_WIDTH, _TALLEST_SCRAP = 640, 190
_ROUND_HEIGHT = 32  # few shapes, since PyTorch prepares its convolutions for each
_OFF_BAR = 99.0


class ExerciseBatch(NamedTuple):
    """Scraps with S symbols in all, packed into one picture of h x w cells."""

    picture: Tensor  # (CELL h, CELL w)
    names: Tensor  # (S,) positions in SYMBOLS
    roles: Tensor  # (S,)
    boxes: Tensor  # (S, 4) as in `Guesses`
    votes: Tensor  # (h, w)
    owners: Tensor  # (h, w) the symbol that each cell votes for, or -1
    on_bar: Tensor  # (h, w) bool
    steps: Tensor  # (h, w, 3) as in `Maps`, and 1 for the last step


class Exercises(Dataset, Feed):
    evaluators: ClassVar[Mapping[str, str]] = {"symbol_reading": "symbol_reading"}

    def __init__(self, cfg: CfgNode, name: str) -> None:
        self.split = name.rpartition("_")[2]
        self.glyphs = Glyphs(cfg, self.split)

    def __len__(self) -> int:
        return SIZES[self.split]

    def describe(self) -> dict[str, Any]:
        return {"source": "generated exercises"}

    def sample(self, index: int, rng: np.random.Generator) -> Photograph:
        # Python's generator is several times faster than NumPy's for one number at a time.
        random = Random(f"{self.split} {rng.integers(2**62)}")
        traces = write_anything(self.glyphs, random).traces
        scale = DIGIT_HEIGHT * 2 ** random.triangular(-0.55, 0.65, 0.1)
        scrap = photograph(traces, scale, (_WIDTH, _TALLEST_SCRAP), random)
        darkest = scrap.ink.max() * random.choice((0.9, random.uniform(0.85, 1.6)))
        return scrap._replace(ink=as_input(scrap.ink, darkest))

    def collate(self, samples: list[Photograph]) -> ExerciseBatch:
        corners, height = _pack([scrap.ink.shape for scrap in samples])
        picture = np.zeros((height, _WIDTH), np.float32)
        steps = np.full((height // CELL, _WIDTH // CELL, 4), _OFF_BAR, np.float32)
        boxes, anchors = [], []
        for scrap, (x, y) in zip(samples, corners, strict=True):
            picture[y : y + scrap.ink.shape[0], x : x + scrap.ink.shape[1]] = scrap.ink
            for trace, box, path in zip(
                scrap.traces, np.add(scrap.boxes, (x, y, x, y)), scrap.paths, strict=True
            ):
                if trace.bar_from is None:
                    anchors.append((box[:2] + box[2:]) / 2)
                else:
                    path = path + np.array((x, y), np.float32)
                    mark_bar(steps, path[trace.bar_from :])
                    anchors.append(start := path[trace.bar_from])
                    box = np.r_[
                        path[: trace.bar_from + 1, 0].min(),
                        start[1],
                        start[0],
                        path[: trace.bar_from + 1, 1].max(),
                    ]
                boxes.append(box)
        traces, places = [trace for scrap in samples for trace in scrap.traces], np.array(boxes)
        sizes = (places[:, 2:] - places[:, :2]) * [[trace.bar_from is None] for trace in traces]
        votes, owners = share_votes(np.array(anchors, float), sizes, *steps.shape[:2])
        return ExerciseBatch(
            torch.from_numpy(picture),
            torch.tensor([SYMBOLS.index(trace.symbol) for trace in traces]),
            torch.tensor([int(trace.role) for trace in traces]),
            torch.from_numpy(places).float(),
            torch.from_numpy(votes).float(),
            torch.from_numpy(owners),
            torch.from_numpy(steps[..., 3] < _OFF_BAR),
            torch.from_numpy(steps[..., :3]),
        )


def _pack(shapes: list[tuple[int, ...]]) -> tuple[list[tuple[int, int]], int]:
    """The top left corner of each (H, W) scrap, as high up as it fits; and the height of all."""
    skyline, corners = np.zeros(_WIDTH // CELL, int), [(0, 0)] * len(shapes)
    for scrap in sorted(range(len(shapes)), key=lambda scrap: -shapes[scrap][0]):
        cells = -(-shapes[scrap][1] // CELL)
        tops = np.lib.stride_tricks.sliding_window_view(skyline, cells).max(axis=1)
        first = int(tops.argmin())
        corners[scrap] = CELL * first, int(tops[first])
        skyline[first : first + cells] = tops[first] + shapes[scrap][0]
    return corners, -(-int(skyline.max()) // _ROUND_HEIGHT) * _ROUND_HEIGHT
