"""What a file of labels says, before its words are checked and numbered."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vsa.errors import UserError, suggest
from vsa.labels.facts import check_size, check_turns, inspect_images
from vsa.labels.images import ImageFolder

# Columns that hold no labels. No user's column is named so, since those are in lower case.
SOURCE = "SOURCE"  # what rows with the same cell have in common, such as a track
IGNORED = "IGNORED"  # not empty for a crowd or a difficult object, which is not scored
FOLDER = "FOLDER"  # the class folder that an image would lie in


class Mark(NamedTuple):
    """One thing that a labelling tool says of an image."""

    image: str
    kind: str
    box: Sequence[float] | None  # (x0, y0, x1, y1), or None for the whole image
    labels: Mapping[str, Any] = {}
    size: Sequence[float] = (0, 0)  # of the image that the box was drawn on, if that is known


@dataclass
class Rows:
    """One row for each object. Every list is as long as `images`."""

    folder: ImageFolder  # where relative names start
    images: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)  # labels, and perhaps "split"
    classes: list[str] | None = None  # a name that may hold several labels, as "black-pawn" does
    boxes: np.ndarray | None = None  # (rows, 4) as shares of the image's width and height
    lines: Sequence[int] = ()  # of a table, for messages
    headings: Mapping[str, str] = field(default_factory=dict)  # a column's name as it was written

    @classmethod
    def of_marks(
        cls, source: Path, folder: ImageFolder, marks: Sequence[Mark], in_shares: bool = False
    ) -> Rows:
        """Where there are boxes, what is said of a whole image holds for each of its boxes."""
        boxed = [mark for mark in marks if mark.box is not None]
        of_image = {mark.image: mark.labels for mark in marks if boxed and mark.box is None}
        marks = boxed or marks
        labels = [{**of_image.get(mark.image, {}), **mark.labels} for mark in marks]
        kinds = [mark.kind for mark in marks]
        rows = cls(
            folder, [m.image for m in marks], columns_of(labels), kinds if any(kinds) else None
        )
        if boxed:
            facts = inspect_images([*map(folder.locate, rows.images)])
            for mark, each in zip(marks, facts, strict=True):
                if all(mark.size):
                    check_size(source, mark.image, mark.size, each)
            check_turns(source, rows.images, facts)
            sizes = 1 if in_shares else np.array([each.size * 2 for each in facts])
            rows.boxes = np.array([mark.box for mark in marks], float) / sizes
        return rows

    @classmethod
    def joined(cls, root: Path, parts: Sequence[Rows]) -> Rows:
        """The rows of several files under `root`, with names that start there."""
        if any(part.boxes is not None for part in parts):  # the others list images without labels
            parts = [part for part in parts if part.boxes is not None]
        images = [
            name_from(root, p.folder.path / p.folder.name(n)) for p in parts for n in p.images
        ]
        names = dict.fromkeys(name for part in parts for name in part.columns)
        columns = {
            name: [cell for p in parts for cell in p.columns.get(name, [""] * len(p.images))]
            for name in names
        }
        classes = [name for part in parts for name in part.classes or [""] * len(part.images)]
        boxes = [part.boxes for part in parts if part.boxes is not None]
        return cls(
            ImageFolder(root),
            images,
            columns,
            classes if any(classes) else None,
            np.concatenate(boxes) if boxes else None,
            headings={name: text for part in parts for name, text in part.headings.items()},
        )

    def column(self, name: str, source: str) -> list[str]:
        if name not in self.columns:
            known = (name for name in self.columns if name == name.lower())
            raise UserError(f"{source} has no column {name!r}. {suggest(name, known)}")
        return self.columns[name]

    def select(self, chosen: Sequence[bool] | np.ndarray) -> Rows:
        if all(chosen):
            return self

        def of(cells: Sequence[Any]) -> list[Any]:
            return [cell for cell, is_kept in zip(cells, chosen, strict=False) if is_kept]

        return Rows(
            self.folder,
            of(self.images),
            {name: of(cells) for name, cells in self.columns.items()},
            self.classes and of(self.classes),
            None if self.boxes is None else self.boxes[np.asarray(chosen, bool)],
            of(self.lines),
            self.headings,
        )


def columns_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """Each field's values, as JSON writes them but for a null."""

    def cell(value: Any) -> str:
        return (
            "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        )

    names = dict.fromkeys(name for record in records for name in record)
    return {name: [cell(record.get(name)) for record in records] for name in names}


def name_from(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
