"""Where a symbol's box lies on its line of writing."""

from typing import NamedTuple

import numpy as np

SHORT, DEEP = "acemnorsuvwxz", "gjpqy"  # letters with no ascender, and those with a descender


class Measure(NamedTuple):
    y: float  # of the middle of the line's digits
    size: float  # their height, or 0 if the symbol does not tell


def measure(name: str, box: np.ndarray) -> Measure:
    left, top, right, bottom = box.tolist()
    height, middle = bottom - top, (top + bottom) / 2
    if name.isdigit():
        return Measure(middle, height)
    if name in DEEP or (name == "z" and height > 1.35 * (right - left)):
        return Measure(top + 0.27 * height, height / 1.25)
    if name.isalpha():
        size = height / (0.72 if name in SHORT else 1.15)
        return Measure(bottom - size / 2, size)
    return Measure(middle, 0.0)


def around(boxes: list[np.ndarray] | np.ndarray) -> np.ndarray:
    """The box that holds all of `boxes` (n, 4)."""
    return np.concatenate([np.min(boxes, axis=0)[:2], np.max(boxes, axis=0)[2:]])
