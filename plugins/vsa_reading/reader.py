"""Reads the lines of a picture with a `LineNetwork`."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import max_pool1d

from vsa_reading.decoding import View, decode
from vsa_reading.network import LineNetwork, as_input
from vsa_reading.page.columns import column_borders, exercises
from vsa_reading.page.doubts import doubts_around, doubts_at_edges, doubts_within
from vsa_reading.page.ink import Sheet, find_sheet
from vsa_reading.page.numbering import label_lengths
from vsa_reading.page.rows import Row, cut_strip, find_rows
from vsa_reading.symbols import BLANK, FRAME_WIDTH
from vsa_reading.verdicts import Line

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
    rows, ruled, unruled = find_rows(sheet)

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
    page = _without_labels([(line, row) for line, row in found if line.symbols], sheet)
    sums = exercises(page)
    lines = [line.doubting(*doubts_around(line, page, sums)) for line in sums]
    return [_in_picture(line, sheet, image.shape) for line in lines]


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
        boxes = np.array([sheet.box_in_picture(blot) for blot in row.blots])
        touching = max(np.mean(boxes[:, 1] < 1.5), np.mean(boxes[:, 3] > shape[0] - 1.5))
        return bool(tallest and touching > 0.5 and row.height < CUT_BELOW * tallest.height)

    return [row for row in rows if not is_cut(row)]
