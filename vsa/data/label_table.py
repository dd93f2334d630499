"""Objects and their labels, whatever kind of file they were read from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vsa.config import CfgNode
from vsa.plugins import registries


@dataclass(frozen=True)
class LabelTable:
    """A row is one object: a whole image, or a box in one. Reading it need open no image."""

    images: Sequence[str]  # each row's image, as the user's file names it
    locate: Callable[[str], Path]  # from such a name to its file; it must pickle
    splits: np.ndarray  # (rows,) "train", "val" or "test"
    concepts: Mapping[str, tuple[str, ...]]  # attribute -> its concepts, sorted, in lower case
    codes: np.ndarray  # (rows, attributes) positions among the concepts; -1 for a missing label
    boxes: np.ndarray | None = None  # (rows, 4) as shares of the image's width and height
    drawn_splits: tuple[str, ...] = ()  # those that the file lacked, drawn from its training rows

    def __len__(self) -> int:
        return len(self.images)

    def file(self, row: int) -> Path:
        return self.locate(self.images[row])

    def select(self, chosen: np.ndarray) -> LabelTable:
        """The table of the rows in the mask `chosen`."""
        rows = np.flatnonzero(chosen)
        return replace(
            self,
            images=[self.images[row] for row in rows.tolist()],
            splits=self.splits[rows],
            codes=self.codes[rows],
            boxes=None if self.boxes is None else self.boxes[rows],
        )


def read_labels(cfg: CfgNode) -> LabelTable:
    """The table that `DATASETS.LABEL_READER` reads."""
    return registries(cfg).label_readers.get(cfg.DATASETS.LABEL_READER)(cfg)
