"""Spots symbols with a line reader, row by row."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn.functional import max_pool1d

from vsa_reading.page.ink import Sheet
from vsa_reading.spotting.network import as_input
from vsa_reading.spotting.spots import Spot
from vsa_reading.stored.decoding import View, decode
from vsa_reading.stored.network import LineNetwork
from vsa_reading.stored.rows import Row, cut_strip, find_layout
from vsa_reading.stored.symbols import BLANK, FRAME_WIDTH
from vsa_reading.symbols import SYMBOLS, Role

# Each row is read several times: the share of the strip that it fills, and whether level rules
# show, since taking them out can take a minus with them.
VIEWS = ((0.76, False), (0.64, True), (0.88, True))
BARE_BELOW = 0.12  # of the network's input
PADDING = 8  # blank pixels at each end of a strip


def spot_rows(network: LineNetwork, sheet: Sheet, _height: float) -> list[Spot]:
    rows, ruled, unruled = find_layout(sheet)
    names, plain = np.eye(len(SYMBOLS)), np.eye(len(Role))[Role.PLAIN]
    return [
        Spot(symbol.box, names[SYMBOLS.index(symbol.name)], plain, sureness=symbol.confidence)
        for row in rows
        for symbol in decode(
            [_view(network, ruled if shown else unruled, row, fill) for fill, shown in VIEWS]
        ).symbols
    ]


@torch.inference_mode()
def _view(network: LineNetwork, ink: np.ndarray, row: Row, fill: float) -> View:
    strip = cut_strip(ink, row, fill)
    scaled = as_input(strip.ink, strip.ink.max())
    pixels = torch.from_numpy(np.pad(scaled, ((0, 0), (PADDING, PADDING))))
    scores, boxes = (part.cpu() for part in network(pixels.to(network.head.weight.device)))
    # Training lines have no wide margins, so on bare paper the network's output means nothing.
    darkest = max_pool1d(pixels.amax(0)[None], 2 * FRAME_WIDTH + 1, FRAME_WIDTH, FRAME_WIDTH)[0]
    scores[darkest < BARE_BELOW, BLANK] = 0
    places = strip.left + strip.zoom * (FRAME_WIDTH * np.arange(len(scores)) - PADDING)
    return View(scores, places, strip.boxes_on_sheet(boxes.numpy() - (PADDING, 0, PADDING, 0)))
