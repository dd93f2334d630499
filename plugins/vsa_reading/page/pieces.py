"""Cuts rows of writing into pieces, each of which is an exercise, a label or some words."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from vsa_reading.parsing.geometry import around
from vsa_reading.parsing.items import Item
from vsa_reading.spotting.sheet import writing_height
from vsa_reading.symbols import BAR, RELATIONS, Role

# In heights of a digit:
NEAR_COLUMN = 1.0  # parts two terms, with an equation on either side
FAR_COLUMN = 2.5  # parts any two terms
NO_ANSWER = 1.8  # after "=", with an equation still to come
SPECK_APART = 0.9

Piece = list[Item]  # from left to right


def find_pieces(rows: list[Piece], height: float) -> list[Piece]:
    pieces = (piece for row in rows for piece in _cut(row, height_of(row, height)))
    return [_trimmed(piece, height) for piece in pieces if not is_speck(piece)]


def height_of(piece: Piece, usual: float) -> float:
    """That of its own digits, if it has enough to tell."""
    spots = [spot for item in piece for spot in item.spots]
    return (writing_height(spots) if len(spots) > 3 else 0) or usual


def is_speck(piece: Piece) -> bool:
    return all(s.name in ".·:-" or s.presence < 0.6 for item in piece for s in item.spots)


def text_of(piece: Piece) -> str:
    """The likeliest name of each item, before the grammar has had its say."""
    return "".join(item.name for item in piece)


def box_of(piece: Piece) -> np.ndarray:
    return around([item.box for item in piece])


def gaps_of(piece: Piece, height: float) -> np.ndarray:
    """(items - 1,) in units of `height`."""
    boxes = np.array([item.box for item in piece])
    return (boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])) / height


def _cut(row: Piece, height: float) -> list[Piece]:
    """Where one exercise ends and the next begins."""
    text, room = text_of(row), gaps_of(row, height)
    joined = [a in "+-×÷/·(" or b in f"+×÷/·){RELATIONS}" for a, b in pairwise(text)]
    signed = [a in RELATIONS or b == "-" for a, b in pairwise(text)]
    gaps = np.where(joined, 0, room)
    cuts = {place for place, gap in enumerate(gaps) if gap > FAR_COLUMN and not signed[place]}
    for label in re.finditer(r"(?<=[^-+×÷/·(])(?=\(?(\d{1,2}[a-z]?|[a-z])\))", text):
        before = text[: label.start()]
        if room[len(before) - 1] > NEAR_COLUMN and before.count("(") <= before.count(")"):
            cuts.add(len(before) - 1)
    for first, second in pairwise(place for place, name in enumerate(text) if name in RELATIONS):
        is_working = first == 0 or first - 1 in cuts  # two lines that start with =, side by side
        if room[second - 1] > FAR_COLUMN * (1 if is_working else 2) and second > first + 1:
            cuts.add(second - 1)
        widest = first + int(gaps[first:second].argmax())
        if gaps[widest] > (NO_ANSWER if signed[widest] else NEAR_COLUMN):
            cuts |= {widest} if cuts.isdisjoint(range(first, second)) else set()
    return [row[a:b] for a, b in pairwise([0, *sorted(cut + 1 for cut in cuts), len(row)])]


def wordiness(item: Item) -> float:
    return float(item.spot.roles[Role.WORD])


def _trimmed(piece: Piece, height: float) -> Piece:
    """Without the specks that lie well before or after it."""
    places = [0, *np.flatnonzero(gaps_of(piece, height) > SPECK_APART) + 1, len(piece)]
    kept = [
        (start, end)
        for start, end in pairwise(places)
        if not is_speck(part := piece[start:end])
        or any(item.name == BAR and item.spot.presence > 0.8 for item in part)
    ]
    return piece[kept[0][0] : kept[-1][1]]
