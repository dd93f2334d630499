"""Reads the lines of a picture with a `LineNetwork`."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import max_pool1d

from vsa_reading.decoding import View, decode
from vsa_reading.network import LineNetwork, as_input
from vsa_reading.page.columns import column_borders, exercises, tidied, without_numbering
from vsa_reading.page.ink import Sheet, find_sheet
from vsa_reading.page.rows import Row, cut_strip, find_rows
from vsa_reading.symbols import BLANK, FRAME_WIDTH
from vsa_reading.verdicts import Line, Symbol

# Each line is read several times: the share of the strip that it fills, and whether rules show.
VIEWS = ((0.76, False), (0.64, True), (0.88, True))
BARE_BELOW = 0.12  # of the network's input
SOLID_FROM = 0.7  # of the darkest ink, all over the middle of a digit
PADDING = 8  # blank pixels at each end of a strip


def read_lines(network: LineNetwork, image: np.ndarray) -> list[Line]:
    """The lines of an (H, W, 3) picture, row by row, with boxes in its pixels."""
    if (sheet := find_sheet(image)) is None:
        return []
    rows, unruled = find_rows(sheet)

    def read(row: Row) -> Line:
        inks = {True: sheet.ink, False: unruled}
        line = decode([_view(network, inks[ruled], row, fill) for fill, ruled in VIEWS])
        blotted = (i for i, symbol in enumerate(line.symbols) if _is_blotted(symbol, sheet.ink))
        return line._replace(doubtful=next(blotted, line.doubtful))

    lines = []
    for row in _whole_rows(rows, sheet, image.shape):
        line = read(row)
        if borders := column_borders(line, row.height):
            parts = [row.part(*ends) for ends in pairwise([row.left, *borders, row.right])]
            lines += [tidied(read(part), part) for part in parts]
        else:
            lines.append(tidied(line, row))
    lines = without_numbering(exercises([line for line in lines if line.symbols]))
    limits = image.shape[1::-1] * 2
    return [
        Line([s._replace(box=sheet.box_in_picture(s.box).clip(0, limits)) for s in symbols], doubt)
        for symbols, doubt in lines
    ]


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


def _is_blotted(symbol: Symbol, ink: np.ndarray) -> bool:
    """Whether a digit is inked over, which the network takes for a 0 or an 8."""
    size = symbol.box[2:] - symbol.box[:2]
    left, top, right, bottom = (symbol.box + np.r_[size, -size] / 4).round().astype(int).clip(0)
    middle = ink[top:bottom, left:right]
    if symbol.name not in "023456789" or not middle.size:
        return False
    return bool(middle.min() > SOLID_FROM * ink[top:bottom].max())


def _whole_rows(rows: list[Row], sheet: Sheet, shape: tuple[int, ...]) -> list[Row]:
    """`rows` without those that the picture's top or bottom cuts through, but for the tallest."""

    def is_cut(row: Row) -> bool:
        boxes = np.array([sheet.box_in_picture(blot) for blot in row.blots])
        return bool(max(np.mean(boxes[:, 1] < 1.5), np.mean(boxes[:, 3] > shape[0] - 1.5)) > 0.5)

    tallest = max(rows, key=lambda row: row.height * min(len(row.blots), 3), default=None)
    return [row for row in rows if row is tallest or not is_cut(row)]
