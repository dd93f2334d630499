"""The reasons not to trust a line's reading: the networks' own, and what the page shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vsa_reading.lines import Doubt, Line, Symbol
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import RELATIONS, Role
from vsa_reading.tree import Column

# The least probability of a symbol, in a line that is called right and in one that is called wrong.
SURE_FROM, SURE_TO_FAIL = 0.4, 0.9
OTHER_TINT = 0.3  # of the ink's contrast, in one of red, green and blue
SOLID_FROM = 0.7  # of the darkest ink, all over the middle of a digit
# In heights of a digit:
BROKEN_NUMBER = 1.4  # between two digits, which then may not be one number
LOOSE_NUMBER = 0.5  # the same, in a line whose other digits stand three times as close
STRAY_WITHIN = 7
AT_EDGE, ROOM_OPPOSITE = 0.15, (0.6, 3)  # across, and down


def doubts_within(line: Line, ink: np.ndarray, height: float) -> Iterator[Doubt]:
    """`line` was read on a sheet with (H, W) `ink`."""
    confidences = [symbol.confidence for symbol in line.symbols]
    for place, symbol in enumerate(line.symbols):
        if _is_blotted(symbol, ink):
            yield Doubt(place, "is inked over")
    if (lowest := min(confidences)) < SURE_TO_FAIL:
        yield Doubt(confidences.index(lowest), "is doubtful", only_if_false=lowest >= SURE_FROM)
    if not isinstance(line.row[0], Column):
        yield from _doubts_of_gaps(line, height)


def doubts_of_roles(spots: Sequence[Spot]) -> Iterator[Doubt]:
    for place, spot in enumerate(spots):
        if spot.roles[Role.STRUCK] > 0.5:
            yield Doubt(place, "is crossed out")


def _doubts_of_gaps(line: Line, height: float) -> Iterator[Doubt]:
    gaps = {}
    for place, (before, after) in enumerate(pairwise(line.symbols), 1):
        is_level = (
            after.box[1] < before.box[1::2].mean() + height / 4
            and after.box[3] > before.box[3] - height / 2
        )
        if re.fullmatch(r"[\d.]\d", before.name + after.name) and is_level:
            gaps[place] = (after.box[0] - before.box[2]) / max(height, after.box[3] - after.box[1])
    usual = np.median([*gaps.values()]) if len(gaps) > 2 else 0
    for place, gap in gaps.items():
        if gap > min(max(LOOSE_NUMBER, 3 * usual), BROKEN_NUMBER):
            is_mixed = re.search(
                r"\d\d/", "".join(n if isinstance(n, str) else " " for n in line.row)
            )
            is_slight = gap <= BROKEN_NUMBER and not is_mixed  # such as 1 1/2
            yield Doubt(place, "stands apart from its number", only_if_false=is_slight)


def doubts_around(line: Line, page: Sequence[Line], height: float) -> Iterator[Doubt]:
    """Signs that `line` is part of something longer."""
    (left, top, right, bottom), last = line.box, len(line.symbols) - 1
    for other in page:
        if other is line or other.label or set(other.text) & set(RELATIONS):
            continue
        is_level = top < other.box[1::2].mean() < bottom
        if (
            is_level
            and 0 < other.box[0] - right < STRAY_WITHIN * height
            and other.text[-1].isdigit()
        ):
            yield Doubt(last, "has more digits after it", only_if_false=True)
        is_before = other.box[2] < left if is_level else other.box[1] < top
        is_near = top - other.box[3] < 2 * height and other.box[0] < right
        if is_before and is_near and re.search(r"\w[-+×÷]$", other.text):
            yield Doubt(0, "may continue the line before", only_if_false=True)
        gaps = np.maximum(line.box[:2] - other.box[2:], other.box[:2] - line.box[2:])
        if len(other.text) <= 3 and gaps.max() < 0.3 * height:
            yield Doubt(0, "is in a line with other writing close to it")


def doubts_at_edges(line: Line, size: tuple[int, ...], height: float) -> Iterator[Doubt]:
    """`size` is the picture's, (W, H). A tight crop touches both sides, and cuts neither."""
    for axis, room in enumerate(ROOM_OPPOSITE):
        margins = np.array([line.box[axis], size[axis] - line.box[axis + 2]]) / height
        if margins.min() < AT_EDGE and margins.max() > room:
            place = (0, len(line.symbols) - 1)[margins.argmin()]
            yield Doubt(place, "is at the picture's edge, which may cut it", only_if_false=True)


def doubts_of_dots(line: Line, spots: Sequence[Spot], height: float) -> Iterator[Doubt]:
    """A dot or a bar over a decimal's digit may say that it recurs."""
    if found := re.search(r"\.\d+$", line.text):
        marks = [spot.box for spot in spots if spot.name in ".·-" and spot.presence > 0.5]
        for place in range(found.start() + 1, found.end()):
            left, top, right, _ = line.symbols[place].box
            if any(
                box[0] < right and box[2] > left and -2 < top - box[3] < height / 2 for box in marks
            ):
                yield Doubt(place, "has a mark above it", only_if_false=True)


def doubts_of_colour(line: Line, image: np.ndarray) -> Iterator[Doubt]:
    """A last digit in another ink may be a teacher's stroke. `image` is (H, W, 3)."""

    def tint(symbol: Symbol) -> np.ndarray:
        left, top, right, bottom = symbol.box.astype(int)
        pixels = image[top : bottom + 1, left : right + 1].reshape(-1, 3).astype(float)
        if not len(pixels):
            return np.zeros(3)
        off_paper = pixels - np.median(pixels, axis=0)
        ink = off_paper[abs(off_paper).sum(axis=1).argsort()[-len(pixels) // 10 :]].mean(axis=0)
        return (ink - ink.mean()) / max(abs(ink).max(), 1)

    pair = line.symbols[-2:]
    if (
        len(pair) == 2
        and line.text[-2:].isdigit()
        and abs(tint(pair[0]) - tint(pair[1])).max() > OTHER_TINT
    ):
        yield Doubt(len(line.symbols) - 1, "is in another ink")


def _is_blotted(symbol: Symbol, ink: np.ndarray) -> bool:
    """Whether a digit is inked over, which the networks take for a 0 or an 8."""
    size = symbol.box[2:] - symbol.box[:2]
    left, top, right, bottom = (symbol.box + np.r_[size, -size] / 4).round().astype(int).clip(0)
    middle = ink[top:bottom, left:right]
    if symbol.name not in "023456789" or not middle.size:
        return False
    return bool(middle.min() > SOLID_FROM * ink[top:bottom].max())
