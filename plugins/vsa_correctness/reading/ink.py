"""Cuts a picture of handwriting into glyphs that look like MNIST's."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_correctness.data.strokes import GLYPH_SIZE

WORKING_SIDE = 1200  # larger pictures are shrunk to this many pixels
MIN_CONTRAST = 32  # grey levels between ink and paper
INK_FROM = 0.3  # of the strongest ink
SPECK_BELOW = 0.03  # of the largest blot's area
# As shares of a line's height:
GAP_FROM = 0.08  # narrower gaps are breaks within one symbol
DIGIT_FROM = 0.6  # lower symbols are operators
# In the pixels of a glyph:
DIGIT_SIDE, OPERATOR_SIDE, PEN_WIDTH = 20, 16, 2


class Mark(NamedTuple):
    glyph: np.ndarray  # (28, 28) uint8, white on black
    box: list[int]  # x0, y0, x1, y1 in the picture


def find_marks(image: np.ndarray) -> list[list[Mark]]:
    """The symbols of an (H, W, 3) picture, line by line. Blank rows and columns part them."""
    grey = Image.fromarray(image).convert("L")
    grey.thumbnail((WORKING_SIDE, WORKING_SIDE))
    zoom = max(image.shape[:2]) / max(grey.size)
    ink = _ink(np.asarray(grey, np.float32))
    written = _without_specks(ink > INK_FROM)
    ink *= ndimage.maximum_filter(written, 3)  # keeps the soft edges of the strokes
    lines = []
    for top, bottom in _runs(written.any(axis=1), min_gap=1):
        line, marks = written[top:bottom], []
        for left, right in _runs(line.any(axis=0), min_gap=GAP_FROM * len(line)):
            first, last = top + np.flatnonzero(line[:, left:right].any(axis=1))[[0, -1]]
            side = DIGIT_SIDE if last + 1 - first >= DIGIT_FROM * len(line) else OPERATOR_SIDE
            glyph = _as_glyph(ink[first : last + 1, left:right], side)
            marks.append(Mark(glyph, [round(zoom * x) for x in (left, first, right, last + 1)]))
        lines.append(marks)
    return lines


def _ink(grey: np.ndarray) -> np.ndarray:
    """From 0 on paper to 1, whichever of ink and paper is the darker and however it is lit."""
    window = max(min(grey.shape) // 3, GLYPH_SIZE // 2)
    # Strokes are thin, so a pixel's surroundings are mostly paper, and ink is the long tail.
    is_dark_ink = ((grey - ndimage.uniform_filter(grey, window)) ** 3).sum() < 0
    ink = ndimage.white_tophat(-grey if is_dark_ink else grey, window)
    ink = (ink - np.median(ink)).clip(0)
    return ink / ink.max() if ink.max() >= MIN_CONTRAST else np.zeros_like(ink)


def _without_specks(written: np.ndarray) -> np.ndarray:
    blots, _ = ndimage.label(written, np.ones((3, 3)))
    areas = np.bincount(blots[written], minlength=1)
    return written & (areas[blots] >= SPECK_BELOW * areas.max())


def _runs(filled: np.ndarray, min_gap: float) -> list[tuple[int, int]]:
    """The start and end of each stretch of `filled`, bridging gaps below `min_gap`."""
    places = np.flatnonzero(filled)
    stretches = np.split(places, np.flatnonzero(np.diff(places) - 1 >= min_gap) + 1)
    return [(stretch[0], stretch[-1] + 1) for stretch in stretches if len(stretch)]


def _as_glyph(ink: np.ndarray, side: int) -> np.ndarray:
    """MNIST's normalisation: the longer side scaled to `side`, the centre of mass in the middle."""
    stroke = ink > INK_FROM
    pen = 2 * stroke.sum() / (stroke & ~ndimage.binary_erosion(stroke)).sum()
    growth = max(round((PEN_WIDTH * max(ink.shape) / side - pen) / 2), 0)
    ink = ndimage.maximum_filter(np.pad(ink, growth), 2 * growth + 1)  # a fine pen would fade away
    height, width = (max(round(length * side / max(ink.shape)), 1) for length in ink.shape)
    small = np.asarray(Image.fromarray(ink).resize((width, height))).clip(0)
    y, x = ndimage.center_of_mass(small)
    glyph = Image.new("L", (GLYPH_SIZE, GLYPH_SIZE))
    corner = round(GLYPH_SIZE / 2 - x), round(GLYPH_SIZE / 2 - y)
    glyph.paste(Image.fromarray((255 * small / small.max()).astype(np.uint8)), corner)
    return np.asarray(glyph)
