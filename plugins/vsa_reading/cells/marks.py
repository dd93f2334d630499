"""Cuts a picture of handwriting into glyphs that look like MNIST's."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_reading.cells.ink import INK_FROM, find_ink

GLYPH_SIZE = 28
WORKING_SIDE = 2000  # larger pictures are shrunk to this many pixels
FULL_INK = 0.6  # of a symbol's strongest ink, so that a shadow across it does not show
# In degrees, the nearest to upright first, so that it wins a tie:
TILTS = sorted(range(-30, 31), key=abs)  # of the lines
SLANTS = sorted(range(-20, 21, 5), key=abs)  # of the gaps between symbols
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
    grey = Image.fromarray(image).convert("L")
    grey.thumbnail((WORKING_SIDE, WORKING_SIDE))
    zoom = np.tile(np.divide(image.shape[1::-1], grey.size), 2)
    ink = find_ink(np.asarray(grey, np.float32))
    points = np.argwhere(ink > INK_FROM)[:, ::-1]  # (n, xy)
    if not len(points):
        return []
    # Seen along its lines, writing fills the fewest rows.
    tilt = min(TILTS, key=lambda angle: _filled(points, angle + 90))
    down, lines = tilt + 90, []
    line_height = max(_filled(band, down) for band in _parts(points, down, min_gap=1))
    for line in _parts(points, down, GAP_FROM * line_height):
        min_gap = GAP_FROM * _filled(line, down)
        symbols = max((_parts(line, tilt + slant, min_gap) for slant in SLANTS), key=len)
        digit_height, marks = max(_filled(symbol, down) for symbol in symbols), []
        for symbol in symbols:
            box = zoom * np.r_[symbol.min(axis=0), symbol.max(axis=0) + 1]
            glyph = _as_glyph(_cut_out(ink, symbol, tilt), digit_height)
            marks.append(Mark(glyph, box.round().astype(int).tolist()))
        lines.append(marks)
    return lines


def _along(points: np.ndarray, angle: float) -> np.ndarray:
    """(n,) positions of `points` (n, xy) in a direction: 0 degrees is right and 90 is down."""
    return points @ (np.cos(np.radians(angle)), np.sin(np.radians(angle)))


def _filled(points: np.ndarray, angle: float) -> int:
    """How many pixels `points` take up in a direction. Gaps, as in an equals sign, do not count."""
    return len(np.unique(_along(points, angle).round()))


def _parts(points: np.ndarray, angle: float, min_gap: float) -> list[np.ndarray]:
    """`points` in the order of a direction, cut wherever `min_gap` pixels or more are blank."""
    places = _along(points, angle).round()
    order = places.argsort()
    return np.split(points[order], np.flatnonzero(np.diff(places[order]) - 1 >= min_gap) + 1)


def _cut_out(ink: np.ndarray, symbol: np.ndarray, tilt: int) -> np.ndarray:
    """The ink at the points of `symbol`, without its neighbours', turned level and trimmed."""
    (left, top), (right, bottom) = symbol.min(axis=0), symbol.max(axis=0) + 1
    own = np.zeros((bottom - top, right - left), bool)
    own[symbol[:, 1] - top, symbol[:, 0] - left] = True
    alone = ink[top:bottom, left:right] * ndimage.maximum_filter(own, 3)
    level = ndimage.rotate(np.pad(alone, 1), tilt, order=1)
    level = (level / (FULL_INK * level.max())).clip(max=1)
    return level[ndimage.find_objects((level > INK_FROM).astype(int))[0]]


def _as_glyph(ink: np.ndarray, digit_height: int) -> np.ndarray:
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
    y, x = ndimage.center_of_mass(small)
    glyph = Image.new("L", (GLYPH_SIZE, GLYPH_SIZE))
    corner = round(GLYPH_SIZE / 2 - x), round(GLYPH_SIZE / 2 - y)
    glyph.paste(Image.fromarray((255 * small / small.max()).astype(np.uint8)), corner)
    return np.asarray(glyph)
