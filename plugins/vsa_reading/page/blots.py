"""The connected ink of a sheet, which tells the size of its writing and what was left unread."""

import numpy as np
from scipy import ndimage

from vsa_reading.page.ink import Sheet, without_rules

SMALLEST_WRITING = 7  # pixels
RULE_FROM_PENS = 30  # a first guess at the length of a rule, in widths of the pen
RULE_FROM = 3.5  # heights of the writing


def first_look(sheet: Sheet) -> tuple[float, float]:
    """The width of the pen, and a guess at the height of the writing."""
    marked = sheet.ink > max(sheet.floor, 0.4 * sheet.ink.max())
    pen = 2 * marked.sum() / max((marked ^ ndimage.binary_erosion(marked)).sum(), 1)
    writing = without_rules(sheet.ink, RULE_FROM_PENS * pen + 1)[1]
    boxes, boldest = blots_of(writing, sheet.floor, pen)
    heights = boxes[:, 3] - boxes[:, 1]
    legible = heights[heights > max(2.2 * pen, SMALLEST_WRITING, boldest / 5)]
    # A large title holds much ink, but few symbols.
    common = float(np.quantile(legible, 0.65)) if len(legible) else boldest
    return pen, common if common < boldest / 2 and len(legible) > 8 else boldest


def blots_of(ink: np.ndarray, floor: float, pen: float) -> tuple[np.ndarray, float]:
    """The (n, 4) boxes of connected ink, and the height of the writing."""
    # Each stroke ends at half its own darkness, so that blur does not join it to the next.
    marked = ink > np.maximum(floor, 0.45 * ndimage.maximum_filter(ink, 2 * int(pen) + 3))
    labels, count = ndimage.label(marked, np.ones((3, 3)))
    if not count:
        return np.zeros((0, 4)), 0.0
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    weights = np.bincount(labels[marked], ink[marked] ** 2)[1:]
    # Bars say nothing of the height, and a frame or a drawing must not outweigh the writing.
    weights *= np.where(heights < max(2.2 * pen, SMALLEST_WRITING), 0.02, 1)
    weights = np.minimum(weights, np.sort(weights)[-min(4, count // 3 + 1)])
    order = heights.argsort()
    typical = order[np.searchsorted(weights[order].cumsum(), 0.55 * weights.sum())]
    return boxes[widths > 1].astype(float), float(heights[typical])
