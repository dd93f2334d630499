"""Cuts a picture of handwriting into glyphs that look like MNIST's."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_reading.page.ink import find_sheet
from vsa_reading.stored.rows import find_layout

GLYPH_SIZE = 28
INK_FROM = 0.3  # of the strongest ink
SPECK_BELOW = 0.03  # of the largest symbol's ink
FULL_INK = 0.6  # of a symbol's strongest ink, so that a shadow across it does not show
SLANTS = sorted(range(-20, 21, 5), key=abs)  # of the gaps, in degrees; upright wins a tie
# As shares of a line's height:
GAP_FROM = 0.08  # narrower gaps are breaks within one symbol
FLAT_BELOW = 0.3  # lower symbols are bars
# In the pixels of a glyph:
DIGIT_SIDE, SMALLEST_SIDE, FINEST_PEN, BROADEST_PEN = 20, 16, 2, 3


class Mark(NamedTuple):
    glyph: np.ndarray  # (28, 28) uint8, white on black
    box: list[int]  # x0, y0, x1, y1 in the picture


def find_marks(image: np.ndarray) -> list[list[Mark]]:
    """The symbols of an (H, W, 3) picture, line by line. Straight blank bands part them."""
    if (sheet := find_sheet(image)) is None:
        return []
    rows, _, ink = find_layout(sheet)
    inked, lines = np.argwhere(ink > sheet.floor)[:, ::-1], []  # (n, xy)
    for row in sorted(rows, key=lambda row: row.blots[:, 1].mean()):
        x, y, height = row.band()
        is_level = abs(inked[:, 1] - np.interp(inked[:, 0], x, y)) < 0.6 * height
        points = inked[is_level & (row.left <= inked[:, 0]) & (inked[:, 0] <= row.right)]
        strengths = ink[points[:, 1], points[:, 0]]
        points = points[strengths > INK_FROM * strengths.max()]
        symbols = max((_parts(points, slant, GAP_FROM * height) for slant in SLANTS), key=len)
        marks = []
        for symbol in symbols:
            if len(symbol) >= SPECK_BELOW * max(map(len, symbols)):
                box = sheet.box_in_picture(np.r_[symbol.min(axis=0), symbol.max(axis=0) + 1])
                glyph = _as_glyph(_cut_out(ink, symbol), row.height)
                marks.append(Mark(glyph, box.round().astype(int).tolist()))
        lines.append(marks)
    return lines


def _parts(points: np.ndarray, slant: float, min_gap: float) -> list[np.ndarray]:
    """`points` (n, xy) from left to right, cut wherever `min_gap` pixels or more are blank."""
    places = (points @ (np.cos(np.radians(slant)), np.sin(np.radians(slant)))).round()
    order = places.argsort()
    return np.split(points[order], np.flatnonzero(np.diff(places[order]) - 1 >= min_gap) + 1)


def _cut_out(ink: np.ndarray, symbol: np.ndarray) -> np.ndarray:
    """The ink at the points of `symbol`, without its neighbours'."""
    (left, top), (right, bottom) = symbol.min(axis=0), symbol.max(axis=0) + 1
    own = np.zeros((bottom - top, right - left), bool)
    own[symbol[:, 1] - top, symbol[:, 0] - left] = True
    alone = ink[top:bottom, left:right] * ndimage.maximum_filter(own, 3)
    return (alone / (FULL_INK * alone.max())).clip(max=1)


def _as_glyph(ink: np.ndarray, digit_height: float) -> np.ndarray:
    """MNIST's normalisation: the longer side scaled to fit, the centre of mass in the middle."""
    stroke, length = ink > INK_FROM, max(ink.shape)
    pen = 2 * stroke.sum() / (stroke & ~ndimage.binary_erosion(stroke)).sum()
    # Their size in the line helps to tell + from 4 and a from 0, so symbols keep it within limits.
    side = np.clip(DIGIT_SIDE * length / digit_height, SMALLEST_SIDE, DIGIT_SIDE)
    if len(ink) < FLAT_BELOW * digit_height:  # a short thick minus must not grow as tall as =
        side = min(side, BROADEST_PEN * length / pen)
    growth = max(round((FINEST_PEN * length / side - pen) / 2), 0)
    ink = ndimage.maximum_filter(np.pad(ink, growth), 2 * growth + 1)  # a fine pen would fade away
    height, width = (max(round(extent * side / max(ink.shape)), 1) for extent in ink.shape)
    small = np.asarray(Image.fromarray(ink).resize((width, height))).clip(0, 1)
    glyph = np.pad(small / small.max(), ((0, GLYPH_SIZE - height), (0, GLYPH_SIZE - width)))
    glyph = ndimage.shift(glyph, GLYPH_SIZE / 2 - np.array(ndimage.center_of_mass(glyph)), order=1)
    return (255 * glyph).astype(np.uint8)
