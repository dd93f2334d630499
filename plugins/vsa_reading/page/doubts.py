"""The reasons not to trust a line's reading: the network's own, and what the page shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vsa_reading.lines import Doubt, Line, Symbol
from vsa_reading.page.columns import gaps_of
from vsa_reading.page.rows import Row
from vsa_reading.stored.symbols import DIGITS

# The least probability of a symbol, in a line that is called right and in one that is called wrong.
SURE_FROM, SURE_TO_FAIL = 0.65, 0.85
SOLID_FROM = 0.7  # of the darkest ink, all over the middle of a digit
# In heights of a digit:
BROKEN_NUMBER = 1.4  # between two digits, which then may not be one number
LOOSE_NUMBER = 0.5  # the same, in a line whose other digits stand three times as close
POWER_BELOW, POWER_LIFT = 0.8, 0.3  # a digit this small and this far raised may be a power
UNREAD_FROM = 0.05  # between a blot and the nearest symbol
BORDER_WIDTH, BORDER_HEIGHT = 0.3, 1.6  # a blot thinner and taller is the side of a box
SMALLEST_MARK, MARK_WITHIN = 0.3, 0.5  # an unread blot this tall and this near belongs to a line
STRAY_WITHIN = 7
AT_EDGE = 0.15


def doubts_within(line: Line, row: Row, ink: np.ndarray) -> Iterator[Doubt]:
    """`line` was read in `row`, on a sheet with (H, W) `ink`."""
    confidences = [symbol.confidence for symbol in line.symbols]
    for place, symbol in enumerate(line.symbols):
        if _is_blotted(symbol, ink):
            yield Doubt(place, "is inked over")
    if (lowest := min(confidences)) < SURE_TO_FAIL:
        yield Doubt(confidences.index(lowest), "is doubtful", only_if_false=lowest >= SURE_FROM)

    gaps = gaps_of(line, row.height)
    inside = [found.start() for found in re.finditer(r"[\d.](?=\d)", line.text)]
    usual = np.median(gaps[inside]) if len(inside) > 2 else 0
    for place in inside:
        if gaps[place] > min(max(LOOSE_NUMBER, 3 * usual), BROKEN_NUMBER):
            is_mixed = re.match(r"\d+/", line.text[place + 1 :])  # such as 1 1/2
            is_slight = gaps[place] <= BROKEN_NUMBER and not is_mixed
            yield Doubt(place + 1, "stands apart from its number", only_if_false=is_slight)
    for place, (before, after) in enumerate(pairwise(line.symbols), 1):
        top, bottom = before.box[1::2]
        lift, middle = bottom - after.box[3], after.box[1::2].mean()
        is_small = after.box[3] - after.box[1] < POWER_BELOW * (bottom - top)
        if before.name in f"{DIGITS})" and after.name in DIGITS:
            if is_small and lift > POWER_LIFT * (bottom - top):
                yield Doubt(place, "may be a power")
        elif before.name in DIGITS and after.name == "." and middle < (top + 2 * bottom) / 3:
            yield Doubt(place, "is raised, and may mean times")
        elif before.name in DIGITS and after.name == "=" and not top < middle < bottom:
            yield Doubt(place, "is off the line, as beside a stacked fraction")

    left, _, right, _ = np.array([symbol.box for symbol in line.symbols]).T
    for blot in row.blots:
        width, height = (blot[2:] - blot[:2]) / row.height
        is_border = width < BORDER_WIDTH and height > BORDER_HEIGHT
        distances = np.maximum(left - blot[2], blot[0] - right)
        if distances.min() > UNREAD_FROM * row.height and not is_border:
            yield Doubt(int(distances.argmin()), "has ink beside it that was not read")


def doubts_of_unread(
    line: Line, unread: np.ndarray, are_cut: np.ndarray, height: float
) -> Iterator[Doubt]:
    """`unread` (n, 4) are the blots that no exercise accounts for, such as powers and units.

    One that the picture's edge cuts, (n,) `are_cut`, is of the next line unless it is level.
    """
    boxes = np.array([symbol.box for symbol in line.symbols])
    heights, within = (unread[:, 3] - unread[:, 1]) / height, MARK_WITHIN * height
    for bar in unread[heights < SMALLEST_MARK]:  # a fraction reaches past its bar
        near = (_gaps(boxes, bar) < (0, within)).all(axis=1)
        boxes[near, 1] = boxes[near, 1].clip(max=bar[1] - within)
        boxes[near, 3] = boxes[near, 3].clip(min=bar[3] + within)
    is_mark = (heights >= SMALLEST_MARK) & (heights < BORDER_HEIGHT)
    for blot, is_cut in zip(unread[is_mark], are_cut[is_mark], strict=True):
        if (near := (_gaps(boxes, blot) < (within, 0 if is_cut else within)).all(axis=1)).any():
            yield Doubt(int(near.argmax()), "has ink beside it that was not read")


def _gaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """(n, xy) from each of `boxes` (n, 4) to `box`; below 0 where they overlap."""
    return np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:])


def unread_blots(blots: np.ndarray, symbols: Sequence[Symbol]) -> np.ndarray:
    """Those of `blots` (n, 4) that neither lie within one of `symbols` nor enclose one."""
    boxes = np.reshape([symbol.box for symbol in symbols], (-1, 4))
    return blots[~(_encloses(boxes, blots).T | _encloses(blots, boxes)).any(axis=1)]


def _encloses(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """(m, n) whether each of `outer` (m, 4) holds the centre of each of `inner` (n, 4)."""
    centres = (inner[:, :2] + inner[:, 2:]) / 2
    return ((outer[:, None, :2] <= centres) & (centres <= outer[:, None, 2:])).all(axis=2)


def doubts_around(line: Line, page: Sequence[Line], sums: Sequence[Line]) -> Iterator[Doubt]:
    """Signs that `line` is part of something longer. `sums` are the exercises of `page`."""
    left, top, right, bottom = line.box
    reach, last = STRAY_WITHIN * (bottom - top), len(line.symbols) - 1

    def follows(other: Line, x: float) -> bool:
        return bool(top < other.box[1::2].mean() < bottom and 0 < other.box[0] - x < reach)

    for other in page:
        is_stray = not any(other is each for each in sums) and re.search(r"\d$", other.text)
        if is_stray and follows(other, right):
            starts = (each.box[0] for each in sums if follows(each, other.box[2]))
            if other.box[0] - right < min(starts, default=np.inf) - other.box[2]:  # not a label
                yield Doubt(last, "has more digits after it", only_if_false=True)
        is_before = (
            other.box[2] < left if top < other.box[1::2].mean() < bottom else other.box[1] < top
        )
        is_near = top - other.box[3] < 2 * (bottom - top) and other.box[0] < right
        if is_before and is_near and re.search(r"^[^=]*\d[-+×÷]$", other.text):
            yield Doubt(0, "may continue the line before", only_if_false=True)


def doubts_at_edges(line: Line, width: int) -> Iterator[Doubt]:
    """For a line in a picture's own pixels. A tight crop touches both sides, and cuts neither."""
    left, top, right, bottom = line.box
    margins = np.array([left, width - right]) / max(bottom - top, 1)
    if margins.min() < AT_EDGE and margins.max() > 4 * AT_EDGE:
        place = (0, len(line.symbols) - 1)[margins.argmin()]
        yield Doubt(place, "is at the picture's edge, which may cut the line", only_if_false=True)


def _is_blotted(symbol: Symbol, ink: np.ndarray) -> bool:
    """Whether a digit is inked over, which the network takes for a 0 or an 8."""
    size = symbol.box[2:] - symbol.box[:2]
    left, top, right, bottom = (symbol.box + np.r_[size, -size] / 4).round().astype(int).clip(0)
    middle = ink[top:bottom, left:right]
    if symbol.name not in "023456789" or not middle.size:
        return False
    return bool(middle.min() > SOLID_FROM * ink[top:bottom].max())
