"""Reads a picture: its ink, then its symbols, then its lines with their trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from vsa.limits import check_limit
from vsa_reading.lines import Line, Symbol
from vsa_reading.page import doubts
from vsa_reading.page.blots import RULE_FROM, SMALLEST_WRITING, blots_of, first_look
from vsa_reading.page.exercises import (
    Label,
    in_reading_order,
    is_words,
    labelled,
    without_headings,
    without_instruction,
)
from vsa_reading.page.ink import Sheet, find_sheet, without_rules
from vsa_reading.page.numbering import find_labels
from vsa_reading.page.rows import Piece, box_of, cut_row, find_rows, gaps_of, text_of
from vsa_reading.parsing.columns import read_columns
from vsa_reading.parsing.geometry import around
from vsa_reading.parsing.items import Item, nest, without_ghosts
from vsa_reading.parsing.line import read_row, with_decimal_points
from vsa_reading.spotting.sheet import writing_height
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, OTHER

MAX_SYMBOLS = 5000  # on a page
CUT_BELOW = 0.85  # of the writing's height, for a row at the picture's top or bottom
SPECK_APART = 0.9  # heights of the writing
FEWEST_BLOTS = 3  # in unread writing that is listed

Spotter = Callable[[Sheet, float], list[Spot]]  # is given a guess at the height of a digit


def read_lines(spotter: Spotter, image: np.ndarray) -> list[Line]:
    """The lines of an (H, W, 3) picture, in the order of reading, with boxes in its pixels."""
    if (sheet := find_sheet(image)) is None:
        return []
    pen, guess = first_look(sheet)
    spots = spotter(sheet, max(guess, SMALLEST_WRITING))
    check_limit("The picture", len(spots), "symbols", MAX_SYMBOLS)
    height = max(writing_height(spots) or guess, SMALLEST_WRITING)

    def is_cut(box: np.ndarray) -> bool:
        top, bottom = sheet.box_in_picture(box)[1::2]
        return bool(top < 2 or bottom > len(image) - 2) and box[3] - box[1] < CUT_BELOW * height

    columns, others = read_columns(without_ghosts(spots), height)
    rows = find_rows(nest([Item(spot) for spot in others], height), height)
    rows = [row for row in rows if len(rows) == 1 or np.mean([is_cut(i.box) for i in row]) <= 0.5]
    pieces = [piece for row in rows for piece in cut_row(row, _height_of(row, height))]
    pieces = [_trimmed(piece, height) for piece in pieces if not _is_speck(piece)]
    lines = _exercises(pieces, columns, height)

    blots, _ = blots_of(without_rules(sheet.ink, RULE_FROM * height)[1], sheet.floor, pen)
    unread = doubts.unread_blots(blots, [spot for spot in spots if spot.presence > 0.5], height)
    unread = unread[[not is_cut(blot) for blot in unread]]
    lines = [
        line.doubting(
            *doubts.doubts_within(line, sheet.ink, height),
            *doubts.doubts_of_unread(line, unread, height),
            *doubts.doubts_around(line, lines, height),
        )
        for line in lines
    ]
    lines = in_reading_order([*lines, *_unread_lines(unread, lines, height)], height)
    return [_in_picture(line, sheet, image.shape, height) for line in lines]


def _height_of(piece: Piece, usual: float) -> float:
    """That of its own digits, if it has enough to tell."""
    spots = [spot for item in piece for spot in item.spots]
    return (writing_height(spots) if len(spots) > 3 else 0) or usual


def _trimmed(piece: Piece, height: float) -> Piece:
    """Without the specks that lie well before or after it."""
    places = [0, *np.flatnonzero(gaps_of(piece, height) > SPECK_APART) + 1, len(piece)]
    parts = [piece[start:end] for start, end in pairwise(places)]
    kept = [n for n, part in enumerate(parts) if not _is_speck(part) or _is_minus(part)] or [0]
    return piece[places[kept[0]] : places[kept[-1] + 1]]


def _is_minus(piece: Piece) -> bool:
    return any(item.name == BAR and item.spot.presence > 0.8 for item in piece)


def _is_speck(piece: Piece) -> bool:
    return all(item.name in ".·:-" or item.spot.presence < 0.6 for item in piece)


def _exercises(pieces: list[Piece], columns: list[Line], height: float) -> list[Line]:
    """Each piece read without its label. Names, dates and titles are left out."""
    lines, loose, words = list(columns), list[tuple[Label, Piece]](), list[Piece]()
    for piece, (name, length) in zip(pieces, find_labels(pieces, height), strict=True):
        if length == len(piece) or (length and _is_speck(piece[length:])):
            loose.append((Label(name, box_of(piece[:length])), piece))
            continue
        words += [piece] if not length and is_words(piece) else []
        lines += _read(without_instruction(piece[length:], height), name, height)
    lines, left_over = labelled(lines, [label for label, _ in loose], height)
    for label, piece in loose:  # an exercise that was not begun, or no label after all
        if any(label is each for each in left_over):
            lines += _read(piece, "", height)
    return list(without_headings(lines, words))


def _read(piece: Piece, label: str, height: float) -> list[Line]:
    if text_of(piece).endswith("=-"):  # the blank for an answer
        piece = piece[:-1]
    row, symbols, spots, _ = with_decimal_points(read_row(piece, _height_of(piece, height)))
    return [Line(symbols, tuple(doubts.doubts_of_roles(spots)), row, label)] if symbols else []


def _unread_lines(unread: np.ndarray, lines: list[Line], height: float) -> Iterator[Line]:
    """Writing in which the networks found no symbol is still on the page."""
    groups: list[list[np.ndarray]] = []
    for blot in unread[unread[:, 0].argsort()]:
        reach = 1.5 * (blot[3] - blot[1])
        for group in groups:
            if blot[0] - group[-1][2] < reach and blot[1] < group[-1][1::2].mean() < blot[3]:
                group.append(blot)
                break
        else:
            groups.append([blot])
    for group in groups:
        box = around(group)
        x, y = (box[:2] + box[2:]) / 2
        is_apart = not any(o.box[0] < x < o.box[2] and o.box[1] < y < o.box[3] for o in lines)
        if is_apart and (len(group) >= FEWEST_BLOTS or not lines):
            yield Line([Symbol(OTHER, box, 0.0)])


def _in_picture(line: Line, sheet: Sheet, shape: tuple[int, ...], height: float) -> Line:
    limits, zoom = shape[1::-1] * 2, float(np.hypot(*sheet.to_picture[:, 0]))
    symbols = [s._replace(box=sheet.box_in_picture(s.box).clip(0, limits)) for s in line.symbols]
    line = line._replace(symbols=symbols)
    return line.doubting(*doubts.doubts_at_edges(line, shape[1], zoom * height))
