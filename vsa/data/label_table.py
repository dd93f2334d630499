"""Objects and their labels, whatever kind of file they were read from."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from vsa.config import CfgNode
from vsa.plugins import registries

SOUGHT_FILES = 200  # if none of so many exists, a table is taken to have no images
NAMED = 8  # attributes, and concepts of each


@dataclass(frozen=True)
class LabelTable:
    """A row is one object: a whole image, or a box in one."""

    images: Sequence[str]  # each row's image, as the user's file names it
    locate: Callable[[str], Path]  # from such a name to its file; it must pickle
    splits: np.ndarray  # (rows,) "train", "val" or "test"
    concepts: Mapping[
        str, tuple[str, ...]
    ]  # attribute -> its concepts, sorted, as they were written
    codes: np.ndarray  # (rows, attributes) positions among the concepts; -1 for a missing label
    boxes: np.ndarray | None = None  # (rows, 4) as shares of the image's width and height
    drawn_splits: tuple[str, ...] = ()  # those that the file lacked, drawn from its training rows
    # (rows,) a code that the objects of one photograph share, and those of near-duplicate images.
    # By default, each image is a source.
    sources: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    # (rows,) whether a val or test row shares its source with a training row of the whole table.
    repeated: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    bits: int = 0  # what its 16-bit images fill, for `read_image`
    # For some images, the boxes (n, 4), as shares, of crowds and objects too difficult to score.
    ignored: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.sources) != len(self):
            object.__setattr__(self, "sources", number_distinct(self.images))
        if len(self.repeated) != len(self):
            object.__setattr__(self, "repeated", np.zeros(len(self), bool))

    def __len__(self) -> int:
        return len(self.images)

    def file(self, row: int) -> Path:
        return self.locate(self.images[row])

    def has_images(self) -> bool:
        sought = range(0, len(self), len(self) // SOUGHT_FILES + 1)
        return any(os.path.isfile(self.file(row)) for row in sought)  # noqa: PTH113 (long names)

    def describe(self) -> str:
        """A line for each split, with its size and its concepts' counts."""
        lines = []
        for split in ("train", "val", "test"):
            if not len(codes := self.codes[np.asarray(self.splits) == split]):
                continue
            kind = "images" if self.boxes is None else "objects"
            parts = [
                f"  {split}: {len(codes):,} {kind}" + " (drawn)" * (split in self.drawn_splits)
            ]
            for column, (name, concepts) in zip(
                codes.T[:NAMED], self.concepts.items(), strict=False
            ):
                counts = np.bincount(column + 1, minlength=len(concepts) + 1).tolist()
                named = [f"{c} ({n:,})" for c, n in zip(concepts, counts[1:], strict=True) if n]
                more = [f"and {len(named) - NAMED:,} more"] * (len(named) > NAMED)
                gaps = [f"no label ({counts[0]:,})"] * bool(counts[0])
                parts.append(f"{name}: {', '.join([*named[:NAMED], *more, *gaps])}")
            more = [f"and {len(self.concepts) - NAMED} more"] * (len(self.concepts) > NAMED)
            lines.append("; ".join([*parts, *more]))
        return "\n".join(lines)

    def select(self, chosen: np.ndarray) -> LabelTable:
        """The table of the rows in the mask `chosen`."""
        rows = np.flatnonzero(chosen)
        return replace(
            self,
            images=[self.images[row] for row in rows.tolist()],
            splits=self.splits[rows],
            codes=self.codes[rows],
            boxes=None if self.boxes is None else self.boxes[rows],
            sources=self.sources[rows],
            repeated=self.repeated[rows],
        )


def read_labels(cfg: CfgNode) -> LabelTable:
    """The table that `DATASETS.LABEL_READER` reads."""
    table = registries(cfg).label_readers.get(cfg.DATASETS.LABEL_READER)(cfg)
    trains = np.asarray(table.splits) == "train"
    return replace(table, repeated=~trains & np.isin(table.sources, table.sources[trains]))


def number_distinct(values: Iterable[Hashable]) -> np.ndarray:
    """A code for each of `values`, from 0 in the order in which they first come."""
    codes: dict[Hashable, int] = {}
    return np.fromiter((codes.setdefault(value, len(codes)) for value in values), np.int64)
