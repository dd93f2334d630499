"""The images that sections show, each read once and at a size that a page can use."""

from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from vsa.report.run import Run

MAX_SIDE = 1280  # a report's cost must not grow with the pixels of a photograph

Small = tuple[np.ndarray, float]  # (H, W, 3) uint8 pixels, and the factor for their boxes

_read: WeakKeyDictionary[Run, dict[tuple[str, int], Small]] = WeakKeyDictionary()


def small_image(run: Run, dataset: str, index: int) -> Small:
    known = _read.setdefault(run, {})
    if (dataset, index) not in known:
        image = Image.fromarray(run.dataset(dataset).image(index))
        divisor = -(-max(image.size) // MAX_SIDE)
        known[dataset, index] = np.array(image.reduce(divisor)), 1 / divisor
    return known[dataset, index]
