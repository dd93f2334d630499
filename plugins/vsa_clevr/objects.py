"""The boxes and attribute labels of a split's images, as arrays in the cache."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from vsa.data import Labels, Ragged
from vsa.files import read_json, write_json
from vsa.progress import track
from vsa.structures import clip_boxes
from vsa_clevr.boxes import find_boxes
from vsa_clevr.scene_file import Scene


class ObjectTable:
    def __init__(self, folder: Path) -> None:
        header = read_json(folder / "header.json")
        self.source: str = header["source"]
        self.dropped: int = header["dropped"]
        self.clipped: int = header["clipped"]
        self.boxes = Ragged(folder / "boxes")
        self._hierarchy: dict[str, list[str]] = header["hierarchy"]
        self._codes = Ragged(folder / "labels")  # (n, attributes) each; -1 where unknown

    def labels(self) -> Labels | None:
        if not self._hierarchy:
            return None
        columns = self._hierarchy.items()
        objects = [
            [
                {name: words[c] for (name, words), c in zip(columns, row, strict=True) if c >= 0}
                for row in self._codes[image].tolist()
            ]
            for image in range(len(self._codes))
        ]
        return Labels(self._hierarchy, objects)


def write_objects(
    folder: Path, scenes: Sequence[Scene], sizes: np.ndarray, attributes: Collection[str]
) -> None:
    """Writes the table for `scenes`, whose images have `sizes` (S, 2)."""
    boxes, objects, sources = [], [], set()
    dropped = clipped = 0
    found = track(find_boxes(scenes, sizes), "Finding boxes", len(scenes))
    for (whole, items, source), size in zip(found, sizes.tolist(), strict=True):
        inside, kept = clip_boxes(whole, *size)
        boxes.append(inside[kept])
        objects += [item for item, keep in zip(items, kept, strict=True) if keep]
        dropped += int((~kept).sum())
        clipped += int((abs(inside - whole)[kept].max(1) > 0.01).sum())
        if len(whole):
            sources.add(source)

    hierarchy, columns = {}, []
    for attribute in sorted(attributes):
        values = [str(item.get(attribute) or "").strip().lower() for item in objects]
        if words := sorted(set(values) - {""}):
            codes = {word: code for code, word in enumerate(words)}
            hierarchy[attribute] = words
            columns.append([codes.get(value, -1) for value in values])
    # A spare column, since a table with no columns cannot be mapped from disk.
    labels = np.array(columns or [[-1] * len(objects)], np.int32).T
    Ragged.write(folder / "boxes", boxes)
    Ragged.write_joined(folder / "labels", labels, map(len, boxes))
    header = {"hierarchy": hierarchy, "dropped": dropped, "clipped": clipped}
    write_json(folder / "header.json", header | {"source": " or ".join(sorted(sources)) or "none"})
