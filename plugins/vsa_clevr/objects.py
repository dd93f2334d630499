"""The boxes and attribute labels of a split's images, as arrays in the cache."""

from collections.abc import Collection, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any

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
    found = list(track(find_boxes(scenes, sizes), "Finding boxes", len(scenes)))
    whole = np.concatenate([scene.boxes for scene in found])
    owners = np.arange(len(found)).repeat([len(scene.boxes) for scene in found])
    boxes, kept = np.empty(whole.shape, np.float32), np.empty(len(whole), bool)
    frames, frame_of_scene = np.unique(sizes, axis=0, return_inverse=True)
    frame_of_box = frame_of_scene.ravel()[owners]
    for frame, size in enumerate(frames):
        rows = frame_of_box == frame
        boxes[rows], kept[rows] = clip_boxes(whole[rows], *size)
    objects = list(compress(chain.from_iterable(scene.objects for scene in found), kept))
    hierarchy, labels = _encode_labels(objects, attributes)

    counts = np.bincount(owners[kept], minlength=len(found))
    Ragged.write_joined(folder / "boxes", boxes[kept], counts)
    Ragged.write_joined(folder / "labels", labels, counts)
    header = {
        "source": " or ".join(sorted({scene.source for scene in found if len(scene.boxes)})),
        "hierarchy": hierarchy,
        "dropped": int((~kept).sum()),
        "clipped": int((abs(boxes - whole)[kept].max(1) > 0.01).sum()),
    }
    write_json(folder / "header.json", header)


def _encode_labels(
    objects: Sequence[dict[str, Any]], attributes: Collection[str]
) -> tuple[dict[str, list[str]], np.ndarray]:
    """The words of each attribute that occurs, and (objects, attributes) positions among them."""
    hierarchy, columns = {}, []
    for attribute in sorted(attributes):
        values = [str(item.get(attribute) or "").strip().lower() for item in objects]
        if words := sorted(set(values) - {""}):
            codes = {word: code for code, word in enumerate(words)}
            hierarchy[attribute] = words
            columns.append([codes.get(value, -1) for value in values])
    # A spare column, since a table with no columns cannot be mapped from disk.
    return hierarchy, np.array(columns or [[-1] * len(objects)], np.int32).T
