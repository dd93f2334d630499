"""Ink in which no symbol was found. It is still on the page, so it is never passed over."""

from collections.abc import Iterator, Sequence

import numpy as np

from vsa_reading.lines import Doubt, Line, Symbol
from vsa_reading.page.blots import RULE_FROM, blots_of
from vsa_reading.page.ink import Sheet, without_rules
from vsa_reading.parsing.geometry import around
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import OTHER, ROOT

FEWEST_BLOTS = 3  # in unread writing that is listed as a line
# In heights of a digit:
SMALLEST_MARK, LARGEST_MARK = 0.3, 1.6  # of unread ink that may be a symbol
MARK_WITHIN = 0.5  # such ink, this near, belongs to a line


def find_unread(sheet: Sheet, pen: float, spots: Sequence[Spot], height: float) -> np.ndarray:
    """The (n, 4) blots that may be symbols, and neither lie in a spot nor enclose one."""
    blots, _ = blots_of(without_rules(sheet.ink, RULE_FROM * height)[1], sheet.floor, pen)
    spots = [spot for spot in spots if spot.presence > 0.5]
    blots = blots[blots[:, 3] - blots[:, 1] > SMALLEST_MARK * height]
    boxes = np.reshape([spot.box for spot in spots], (-1, 4))
    for box, spot in zip(boxes, spots, strict=True):
        if spot.name == ROOT and spot.path is not None:  # what it holds is not read with it
            box[2] = spot.path[0, 0]
    boxes += 0.1 * height * np.array([-1, -1, 1, 1])
    return blots[~(_encloses(boxes, blots).T | _encloses(blots, boxes)).any(axis=1)]


def doubts_beside(line: Line, unread: np.ndarray, height: float) -> Iterator[Doubt]:
    """`unread` (n, 4) is ink that no line accounts for."""
    boxes = np.array([symbol.box for symbol in line.symbols])
    for blot in unread[unread[:, 3] - unread[:, 1] < LARGEST_MARK * height]:
        gaps = np.maximum(boxes[:, :2] - blot[2:], blot[:2] - boxes[:, 2:]).max(axis=1)
        if gaps.min() < MARK_WITHIN * height or _encloses(line.box[None], blot[None]).any():
            yield Doubt(int(gaps.argmin()), "has ink beside it that was not read")


def _encloses(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """(m, n) whether each of `outer` (m, 4) holds the centre of each of `inner` (n, 4)."""
    centres = (inner[:, :2] + inner[:, 2:]) / 2
    return ((outer[:, None, :2] <= centres) & (centres <= outer[:, None, 2:])).all(axis=2)


def as_lines(unread: np.ndarray, lines: list[Line]) -> Iterator[Line]:
    """The rows of `unread` (n, 4) that lie apart from `lines`."""
    groups: list[list[np.ndarray]] = []
    for blot in unread[unread[:, 0].argsort()]:
        reach = 1.5 * (blot[3] - blot[1])
        for group in groups:
            if blot[0] - group[-1][2] < reach and blot[1] < group[-1][1::2].mean() < blot[3]:
                group.append(blot)
                break
        else:
            groups.append([blot])
    boxes = np.reshape([line.box for line in lines], (-1, 4))
    for group in groups:
        box = around(group)
        if not lines or (len(group) >= FEWEST_BLOTS and not _encloses(boxes, box[None]).any()):
            yield Line([Symbol(OTHER, box, 0.0)])
