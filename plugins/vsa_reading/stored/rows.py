"""Groups the blots of a sheet into rows of writing, and cuts each row out as a strip."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_reading.page.blots import RULE_FROM, SMALLEST_WRITING, blots_of, first_look
from vsa_reading.page.ink import Sheet, without_rules
from vsa_reading.stored.symbols import STRIP_HEIGHT

FEWEST_BLOTS = 3  # in a row of writing that is much smaller or larger than the rest
# In heights of the writing:
SQUARE = 4  # upright rules that stand closer are squared paper, not the borders of a table
SHORTEST, TALLEST = 0.5, 3.0  # of a blot that shows where a row runs
WIDEST_GAP = 7  # within a row
BEFORE, AFTER = 2.5, 6  # are read too, for signs and for pencil too faint to make a blot
SWAY = 5  # the stretch over which a row's middle is averaged


@dataclass(frozen=True)
class Row:
    blots: np.ndarray  # (n, 4) boxes of its digits and other tall blots
    left: float
    right: float

    @property
    def height(self) -> float:
        """That of a typical digit."""
        return float(np.median(self.blots[:, 3] - self.blots[:, 1]))

    def band(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The (n,) x and y of a path along the middle of the row, and the height around it."""
        x, y = (self.blots[:, :2] + self.blots[:, 2:]).T / 2
        near = np.exp(-(((x[:, None] - x) / (SWAY * self.height)) ** 2) / 2)
        middle = near @ y / near.sum(axis=1)
        top, bottom = (self.blots[:, 1] - middle).min(), (self.blots[:, 3] - middle).max()
        top, bottom = max(top, -1.25 * self.height), min(bottom, 1.25 * self.height)
        return np.sort(x), middle[x.argsort()] + (top + bottom) / 2, bottom - top


@dataclass(frozen=True)
class Strip:
    ink: np.ndarray  # (STRIP_HEIGHT, W)
    left: float  # on the sheet
    tops: np.ndarray  # (W,) on the sheet
    zoom: float  # the sheet's pixels to one of the strip's

    def boxes_on_sheet(self, boxes: np.ndarray) -> np.ndarray:
        """(n, 4) -> (n, 4)."""
        top = np.interp(boxes[:, ::2].mean(axis=1), np.arange(len(self.tops)), self.tops)
        return self.zoom * boxes + np.tile(np.c_[np.full_like(top, self.left), top], 2)


class Layout(NamedTuple):
    rows: list[Row]
    ruled: np.ndarray  # (H, W) the sheet's ink without the borders of a table
    unruled: np.ndarray  # (H, W) and without any rule


def find_layout(sheet: Sheet) -> Layout:
    pen, height = first_look(sheet)
    ruled, writing = without_rules(sheet.ink, RULE_FROM * max(height, SMALLEST_WRITING))
    boxes, height = blots_of(writing, sheet.floor, pen)
    upright = sheet.ink - ruled > sheet.floor
    crossings = (upright[:, 1:] > upright[:, :-1]).sum(axis=1).max(initial=0)
    if crossings * SQUARE * height > upright.shape[1]:
        ruled = sheet.ink  # the network knows squares, but not the stubs of half of them
    heights = boxes[:, 3] - boxes[:, 1]
    legible = heights >= SMALLEST_WRITING
    small, large = heights < SHORTEST * height, heights > TALLEST * height
    rows = _rows(boxes[legible & ~small & ~large], height, sheet)
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    for row in rows:  # its signs are small too
        xs, ys, band = row.band()
        small &= (x < row.left) | (x > row.right) | (abs(y - np.interp(x, xs, ys)) > band / 2)
    for others in (boxes[legible & small], boxes[large]):
        if len(others):
            found = _rows(others, np.median(others[:, 3] - others[:, 1]), sheet)
            rows += [row for row in found if len(row.blots) >= FEWEST_BLOTS]
    return Layout(rows, ruled, writing)


def _rows(boxes: np.ndarray, height: float, sheet: Sheet) -> list[Row]:
    before, after, width = BEFORE * height, AFTER * height, sheet.ink.shape[1]
    return [
        Row(blots, max(blots[0, 0] - before, 0), min(blots[:, 2].max() + after, width))
        for blots in _chain(boxes, height)
    ]


def cut_strip(ink: np.ndarray, row: Row, fill: float) -> Strip:
    """`row` straightened, and scaled so that its writing takes up `fill` of the strip's height."""
    x, y, height = row.band()
    zoom = height / (fill * STRIP_HEIGHT)
    width = max(round((row.right - row.left) / zoom), 1)
    tops = np.interp(row.left + zoom * np.arange(width), x, y) - zoom * STRIP_HEIGHT / 2
    first, count = int(np.floor(tops.min())), STRIP_HEIGHT + int(np.ptp(tops) / zoom) + 3
    box = round(row.left), first, max(round(row.right), round(row.left) + 1), first + zoom * count
    top, bottom = max(first, 0), max(round(box[3]), 0)
    cut = np.zeros((round(box[3]) - first, box[2] - box[0]), np.float32)
    shown = ink[top:bottom, box[0] : box[2]]
    cut[top - first : top - first + len(shown), : shown.shape[1]] = shown
    small = np.asarray(Image.fromarray(cut).resize((width, count), Image.Resampling.BICUBIC))
    places = np.mgrid[:STRIP_HEIGHT, :width].astype(np.float32)
    places[0] += (tops - first) / zoom
    return Strip(ndimage.map_coordinates(small, places, order=1), row.left, tops, zoom)


def _chain(boxes: np.ndarray, height: float) -> list[np.ndarray]:
    """From left to right, each box joins the row whose last boxes are most nearly level with it."""
    chains: list[list[np.ndarray]] = []
    ends = np.zeros((len(boxes), 3))  # of each chain: its right edge, its top and its bottom
    for box in boxes[boxes[:, 0].argsort()]:
        right, top, bottom = ends[: len(chains)].T
        shared = np.minimum(bottom, box[3]) - np.maximum(top, box[1])
        fit = shared / np.minimum(bottom - top, box[3] - box[1])
        fit = np.where((fit > 0.15) & (box[0] - right < WIDEST_GAP * height), shared, 0)
        if fit.any():
            chains[chosen := int(fit.argmax())].append(box)
        else:
            chosen = len(chains)
            chains.append([box])
        recent = np.array(chains[chosen][-4:])
        ends[chosen] = recent[:, 2].max(), *np.median(recent[:, 1::2], axis=0)
    return [np.array(chain) for chain in chains]
