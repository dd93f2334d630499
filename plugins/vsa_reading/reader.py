"""Reads the lines of a picture with a `LineNetwork`."""

from __future__ import annotations

from itertools import compress, pairwise

import numpy as np
import torch
from torch.nn.functional import max_pool1d

from vsa_reading.lines import Line, Symbol
from vsa_reading.page.columns import column_borders, exercises, in_reading_order, leftovers
from vsa_reading.page.doubts import (
    doubts_around,
    doubts_at_edges,
    doubts_of_unread,
    doubts_within,
    unread_blots,
)
from vsa_reading.page.ink import Sheet, find_sheet
from vsa_reading.page.numbering import label_lengths
from vsa_reading.page.rows import Row, cut_strip, find_layout
from vsa_reading.stored.decoding import View, decode
from vsa_reading.stored.network import LineNetwork, as_input
from vsa_reading.stored.symbols import BLANK, FRAME_WIDTH, OTHER

# Each line is read several times: the share of the strip that it fills, and whether level rules
# show, since taking them out can take a minus with them.
VIEWS = ((0.76, False), (0.64, True), (0.88, True))
BARE_BELOW = 0.12  # of the network's input
CUT_BELOW = 0.85  # of the tallest row's height, for a row at the picture's top or bottom
PADDING = 8  # blank pixels at each end of a strip


def read_lines(network: LineNetwork, image: np.ndarray) -> list[Line]:
    """The lines of an (H, W, 3) picture, row by row, with boxes in its pixels."""
    if (sheet := find_sheet(image)) is None:
        return []
    rows, blots, ruled, unruled = find_layout(sheet)

    def read(row: Row) -> Line:
        return decode(
            [_view(network, ruled if shown else unruled, row, fill) for fill, shown in VIEWS]
        )

    found: list[tuple[Line, Row]] = []
    for row in _whole_rows(rows, sheet, image.shape):
        line = read(row)
        borders = column_borders(line, row.height)
        parts = [row.part(*ends) for ends in pairwise([row.left, *borders, row.right])]
        found += [(read(part), part) for part in parts] if borders else [(line, row)]
    found = [(line if line.symbols else _unknown(row), row) for line, row in found]
    page = _without_labels(found, sheet)
    sums = exercises(page)
    is_sum = [any(line is each for each in sums) for line in page]
    unread = unread_blots(blots, [s for line, _ in compress(found, is_sum) for s in line.symbols])
    are_cut, lines = _are_cut(unread, sheet, image.shape), list(leftovers(page, sums))
    for line, (_, row) in compress(zip(page, found, strict=True), is_sum):
        beside = doubts_of_unread(line, unread, are_cut, row.height)
        lines.append(line.doubting(*beside, *doubts_around(line, page, sums)))
    return [_in_picture(line, sheet, image.shape) for line in in_reading_order(lines)]


def _unknown(row: Row) -> Line:
    """Writing in which the network found no symbol is still on the page."""
    box = np.r_[row.blots[:, :2].min(axis=0), row.blots[:, 2:].max(axis=0)]
    return Line([Symbol(OTHER, box, 0.0)])


def _without_labels(found: list[tuple[Line, Row]], sheet: Sheet) -> list[Line]:
    """Each line without its label, and with the doubts about what is left."""
    lengths = label_lengths([line for line, _ in found], [row.height for _, row in found])
    lines = []
    for (whole, row), length in zip(found, lengths, strict=True):
        line = Line(whole.symbols[length:])
        part = row.part(line.box[0], row.right) if length else row
        lines.append(line.doubting(*doubts_within(line, part, sheet.ink)))
    return lines


def _in_picture(line: Line, sheet: Sheet, shape: tuple[int, ...]) -> Line:
    limits = shape[1::-1] * 2
    symbols = [s._replace(box=sheet.box_in_picture(s.box).clip(0, limits)) for s in line.symbols]
    line = line._replace(symbols=symbols)
    return line.doubting(*doubts_at_edges(line, shape[1]))


@torch.inference_mode()
def _view(network: LineNetwork, ink: np.ndarray, row: Row, fill: float) -> View:
    strip = cut_strip(ink, row, fill)
    pixels = torch.from_numpy(np.pad(as_input(strip.ink), ((0, 0), (PADDING, PADDING))))
    scores, boxes = (part.cpu() for part in network(pixels.to(network.head.weight.device)))
    # Training lines have no wide margins, so on bare paper the network's output means nothing.
    darkest = max_pool1d(pixels.amax(0)[None], 2 * FRAME_WIDTH + 1, FRAME_WIDTH, FRAME_WIDTH)[0]
    scores[darkest < BARE_BELOW, BLANK] = 0
    places = strip.left + strip.zoom * (FRAME_WIDTH * np.arange(len(scores)) - PADDING)
    return View(scores, places, strip.boxes_on_sheet(boxes.numpy() - (PADDING, 0, PADDING, 0)))


def _whole_rows(rows: list[Row], sheet: Sheet, shape: tuple[int, ...]) -> list[Row]:
    """`rows` without those that the picture's top or bottom cuts through."""
    tallest = max(rows, key=lambda row: row.height * min(len(row.blots), 3), default=None)

    def is_cut(row: Row) -> bool:
        touching = _are_cut(row.blots, sheet, shape).mean()
        return bool(tallest and touching > 0.5 and row.height < CUT_BELOW * tallest.height)

    return [row for row in rows if not is_cut(row)]


def _are_cut(blots: np.ndarray, sheet: Sheet, shape: tuple[int, ...]) -> np.ndarray:
    """(n,) which of `blots` (n, 4) touch the picture's top or bottom."""
    boxes = np.reshape([*map(sheet.box_in_picture, blots)], (-1, 4))
    return (boxes[:, 1] < 1.5) | (boxes[:, 3] > shape[0] - 1.5)
