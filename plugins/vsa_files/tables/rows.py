"""What a source of labels says, before its words are checked and numbered."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vsa_files.images import ImageFolder

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass
class Rows:
    """One row for each object. Every list is as long as `images`."""

    folder: ImageFolder  # where relative names start
    images: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)  # labels, and perhaps "split"
    classes: list[str] | None = None  # a name that may hold several labels, as "black-pawn" does
    boxes: np.ndarray | None = None  # (rows, 4) as shares of the image's width and height
    lines: Sequence[int] = ()  # of a table, for messages

    @classmethod
    def joined(cls, root: Path, parts: Sequence[Rows]) -> Rows:
        """The rows of several files under `root`, with names that start there."""
        images = [_from(root, part.folder, name) for part in parts for name in part.images]
        names = dict.fromkeys(name for part in parts for name in part.columns)
        columns = {
            name: [cell for p in parts for cell in p.columns.get(name, [""] * len(p.images))]
            for name in names
        }
        classes = [name for part in parts for name in part.classes or ()]
        boxes = [part.boxes for part in parts if part.boxes is not None]
        joined_boxes = np.concatenate(boxes) if boxes else None
        return cls(ImageFolder(root), images, columns, classes or None, joined_boxes)


def _from(root: Path, folder: ImageFolder, name: str) -> str:
    path = folder.path / folder.name(name)
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def split_among(words: Iterable[str]) -> str:
    """The split that the first fitting word names, as `valid` and `train2017` do; or nothing."""
    stems = (word.lower().rstrip("0123456789") for word in words)
    return next((SPLIT_NAMES[stem] for stem in stems if stem in SPLIT_NAMES), "")
