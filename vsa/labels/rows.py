"""What a source of labels says, before its words are checked and numbered."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import numpy as np

from vsa.labels.images import ImageFolder

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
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
    stems = (re.sub(r"20\d\d$", "", word.lower()) for word in words)
    return next((SPLIT_NAMES[stem] for stem in stems if stem in SPLIT_NAMES), "")


def read_folders(images: Sequence[str]) -> list[tuple[str, str]]:
    """For each image, the split that its folders name, and the other folders that tell it apart.

    Folders are splits only at a level where most are named so, since "train" may be a class.
    """
    homes = [image.replace("\\", "/").rpartition("/")[0] for image in images]
    parts = {home: home.split("/") for home in set(homes)}
    shared = len(
        [*takewhile(lambda names: len(set(names)) == 1, zip(*parts.values(), strict=False))]
    )
    parts = {home: each[shared:] for home, each in parts.items()}
    found = {home: ("", "/".join(each)) for home, each in parts.items()}
    for level in range(max(map(len, parts.values()))):
        names = {each[level] for each in parts.values() if level < len(each)}
        splits = [split for name in names if (split := split_among([name]))]
        if len(set(splits)) > 1 and 2 * len(splits) > len(names):
            found = {
                home: (
                    split_among(each[level : level + 1]),
                    "/".join(each[:level] + each[level + 1 :]),
                )
                for home, each in parts.items()
            }
            break
    return [found[home] for home in homes]
