"""Finds held-out images that are nearly the same as an image of an earlier split."""

from typing import Any

import numpy as np
from PIL import Image

from vsa.audit.objects import Objects
from vsa.audit.problems import Problems
from vsa.progress import track

SIDE = 16  # of the thumbnails that are compared
# The root mean square difference below which two thumbnails are alike, as a share of the contrast
# of the held-out one. A resized or recompressed copy is well below it.
ALIKE_BELOW = 0.1
MIN_CONTRAST = 5.0  # grey levels
MAX_OBJECTS = 20_000  # of each split
AT_ONCE = 1000  # held-out images
SHOWN_PAIRS = 4


def find_duplicates(objects: Objects, problems: Problems) -> list[dict[str, Any]]:
    """For each split but the first: how many of its images are `alike`, and a few pairs of rows."""
    if not objects.has_images or len(objects.split_names) < 2:
        return []
    entries = []
    earlier_rows, earlier = np.empty(0, int), np.empty((0, SIDE * SIDE, 3), np.float32)
    for split in objects.split_names:
        rows, thumbnails = _thumbnails(objects, split, problems)
        if len(rows) and len(earlier):
            nearest, distances = _nearest(thumbnails, earlier)
            contrast = np.sqrt(thumbnails.var(1).mean(1)).clip(MIN_CONTRAST)
            alike = np.flatnonzero(distances < ALIKE_BELOW * contrast)
            alike = alike[np.argsort(distances[alike], kind="stable")]
            shown = alike[:: max(len(alike) // SHOWN_PAIRS, 1)][:SHOWN_PAIRS]  # from the likest on
            pairs = np.stack([rows, earlier_rows[nearest]], 1)
            entries.append(
                {
                    "split": split,
                    "images": len(rows),
                    "alike": len(alike),
                    "pairs": [[objects.names[row] for row in pair] for pair in pairs[alike]],
                    "examples": pairs[shown].tolist(),
                }
            )
        earlier_rows, earlier = np.append(earlier_rows, rows), np.concatenate([earlier, thumbnails])
    return entries


def _thumbnails(objects: Objects, split: str, problems: Problems) -> tuple[np.ndarray, np.ndarray]:
    """A row (n,) of each image that can be read, and its pixels (n, SIDE², 3)."""
    rows, thumbnails = [], []
    for row, *_ in track(objects.sample_images(split, MAX_OBJECTS), f"Comparing images of {split}"):
        if photo := objects.try_photo(row, 8 * SIDE, problems):
            small = Image.fromarray(photo.pixels).resize((SIDE, SIDE), Image.Resampling.BOX)
            rows.append(row)
            thumbnails.append(np.asarray(small))
    return np.array(rows, int), np.array(thumbnails, np.float32).reshape(-1, SIDE * SIDE, 3)


def _nearest(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `these`, the nearest of `those`, and the root mean square difference."""
    these, those = (side.reshape(len(side), -1) - 128 for side in (these, those))
    lengths = (those**2).sum(1)
    nearest = np.concatenate(
        [
            (lengths - 2 * these[start : start + AT_ONCE] @ those.T).argmin(1)
            for start in range(0, len(these), AT_ONCE)
        ]
    )
    return nearest, np.sqrt(((these - those[nearest]) ** 2).mean(1))
