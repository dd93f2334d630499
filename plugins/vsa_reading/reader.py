"""Reads a picture: its ink, then its symbols, then its lines with their trees."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vsa.limits import check_limit
from vsa_reading.lines import Line, Symbol
from vsa_reading.page import doubts, unread
from vsa_reading.page.blots import SMALLEST_WRITING, first_look
from vsa_reading.page.exercises import read_exercises
from vsa_reading.page.ink import Sheet, find_sheet, without_borders
from vsa_reading.page.order import in_reading_order
from vsa_reading.page.pieces import find_pieces
from vsa_reading.page.rows import find_rows
from vsa_reading.page.strays import without_strays
from vsa_reading.parsing.columns import read_columns
from vsa_reading.parsing.items import Item, nest
from vsa_reading.spotting.sheet import writing_height
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import DIGITS, OTHER

MAX_SYMBOLS = 5000  # on a page
CUT_BELOW = 0.85  # of the writing's height, for a row at the picture's top or bottom
UPRIGHT_FROM, TURN_GAIN = 0.55, 0.2  # legibility; and what a turned page must add to it
BORDER_FROM = 6  # heights of the writing
NOISE_BELOW = 0.12
FEWEST_TO_TURN = 20  # symbols; fewer say too little of which way is up

Spotter = Callable[[Sheet, float], list[Spot]]  # is given a guess at the height of a digit


class _Look(NamedTuple):
    """What was spotted in a picture after `turns` quarter turns to the left."""

    turns: int
    shape: tuple[int, ...]  # of the turned picture
    sheet: Sheet
    pen: float
    height: float
    spots: list[Spot]

    @property
    def legibility(self) -> float:
        """The share of clear symbols among those that change when they are turned."""
        telling = [spot for spot in self.spots if spot.name not in "01689-+×÷=.·:()/xo"]
        known = [
            s.names.max() * s.presence for s in telling if s.name in DIGITS or s.names.max() > 0.85
        ]
        return sum(known) / (len(telling) + 1)

    @property
    def is_noise(self) -> bool:
        """Whether it shows a texture, in which nearly nothing is clearly a symbol."""
        clear = sum(spot.presence > 0.9 and spot.names.max() > 0.8 for spot in self.spots)
        return len(self.spots) > 5 * FEWEST_TO_TURN and clear < NOISE_BELOW * len(self.spots)

    def is_cut(self, box: np.ndarray) -> bool:
        """Whether the picture's top or bottom cuts through what is in `box`."""
        top, bottom = self.sheet.box_in_picture(box)[1::2]
        touches = top < 2 or bottom > self.shape[0] - 2
        return bool(touches and box[3] - box[1] < CUT_BELOW * self.height)


def read_lines(spotter: Spotter, image: np.ndarray) -> list[Line]:
    """The lines of an (H, W, 3) picture, in the order of reading, with boxes in its pixels."""
    if (look := _upright_look(spotter, image)) is None:
        return []
    if look.is_noise:
        return [Line([Symbol(OTHER, np.array([0, 0, *image.shape[1::-1]]), 0.0)])]
    check_limit("The picture", len(look.spots), "symbols", MAX_SYMBOLS)
    sheet, height, spots = look.sheet, look.height, without_strays(look.spots, look.height)
    columns, others = read_columns(spots, height)
    rows = find_rows(nest([Item(spot) for spot in others], height), height)
    if len(rows) > 1:
        rows = [row for row in rows if np.mean([look.is_cut(item.box) for item in row]) <= 0.5]
    lines = read_exercises(find_pieces(rows, height), columns, height)

    blots = unread.find_unread(sheet, look.pen, spots, height)
    blots = blots[[not look.is_cut(blot) for blot in blots]]
    lines = [
        line.doubting(
            *doubts.doubts_within(line, sheet.ink, height),
            *unread.doubts_beside(line, blots, height),
            *doubts.doubts_around(line, lines, height),
            *doubts.doubts_of_dots(line, spots, height),
        )
        for line in lines
    ]
    lines = in_reading_order([*lines, *unread.as_lines(blots, lines)], height)
    lines = [_in_picture(line, look) for line in lines]
    return [line.doubting(*doubts.doubts_of_colour(line, image)) for line in lines]


def _upright_look(spotter: Spotter, image: np.ndarray) -> _Look | None:
    """A page that was scanned or photographed on its side, or upside down, is turned."""
    best = _look(spotter, image, 0)
    may_turn = best and len(best.spots) >= FEWEST_TO_TURN and not best.is_noise
    if best and may_turn and best.legibility < UPRIGHT_FROM:
        needed = best.legibility + TURN_GAIN
        for turns in (1, 3, 2):
            if (look := _look(spotter, image, turns)) and look.legibility > needed:
                best, needed = look, look.legibility
            if best.legibility >= UPRIGHT_FROM:
                break
    return best


def _look(spotter: Spotter, image: np.ndarray, turns: int) -> _Look | None:
    image = np.rot90(image, turns)
    if (sheet := find_sheet(image)) is None:
        return None
    pen, guess = first_look(sheet)
    guess = max(guess, SMALLEST_WRITING)
    sheet = without_borders(sheet, BORDER_FROM * guess)
    spots = spotter(sheet, guess)

    height = max(writing_height(spots) or guess, SMALLEST_WRITING)
    return _Look(turns, image.shape, sheet, pen, height, spots)


def _in_picture(line: Line, look: _Look) -> Line:
    size, zoom = look.shape[1::-1], float(np.hypot(*look.sheet.to_picture[:, 0]))

    def moved(line: Line, move: Callable[[np.ndarray], np.ndarray]) -> Line:
        return line._replace(symbols=[each._replace(box=move(each.box)) for each in line.symbols])

    def turned_back(box: np.ndarray) -> np.ndarray:
        for turn in range(look.turns):
            high = size[1 - turn % 2]
            box = np.array([high - box[3], box[0], high - box[1], box[2]])
        return box

    line = moved(line, lambda box: look.sheet.box_in_picture(box).clip(0, size * 2))
    return moved(
        line.doubting(*doubts.doubts_at_edges(line, size, zoom * look.height)), turned_back
    )
