"""Chains a sheet's items into rows of writing, and cuts each row between its exercises."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from vsa_reading.page.pieces import Piece, box_of
from vsa_reading.parsing.geometry import around, measure
from vsa_reading.parsing.items import FRACTION, Item
from vsa_reading.symbols import BAR

# In heights of a digit:
WIDEST_GAP = 7  # within a row
OFF_LINE = 0.8  # from a row's middle to that of a symbol on it
POWER_ABOVE, POWER_WITHIN = 2.0, 1.5
LONGEST_MINUS = 3.2


@dataclass
class _Chain:
    items: Piece
    y: float
    right: float


def find_rows(items: list[Item], height: float) -> list[Piece]:
    chains: list[_Chain] = []
    for item in sorted(_without_underlines(items, height), key=lambda item: item.box[0]):
        y = _line_of(item)
        costs = [_cost(chain, item, y, height) for chain in chains]
        if min(costs, default=np.inf) == np.inf:
            chains.append(_Chain([item], y, item.box[2]))
            continue
        chain = chains[int(np.argmin(costs))]
        chain.items.append(item)
        chain.right = max(chain.right, item.box[2])
        if item.raised < 0.5 and item.name not in ".·":
            chain.y += (y - chain.y) * (0.5 if item.name.isalnum() or item.parts else 0.3)
    rows = _joined([chain.items for chain in chains], height)
    return [sorted(row, key=lambda item: item.box[::2].mean()) for row in rows]


def _line_of(item: Item) -> float:
    if item.name == FRACTION:
        return float(item.spot.box[1::2].mean())
    if item.parts:
        return float(np.median([_line_of(part) for part in item.parts[0]]))
    return measure(item.name, item.box).y


def _cost(chain: _Chain, item: Item, y: float, height: float) -> float:
    gap, drop = (item.box[0] - chain.right) / height, (y - chain.y) / height
    if gap > WIDEST_GAP or abs(drop) > 3:
        return np.inf
    if item.raised > 0.3 and gap < POWER_WITHIN and -POWER_ABOVE < drop < 0:
        return min(abs(drop + 0.7), abs(drop)) + 0.3 * max(gap, 0)
    leeway = OFF_LINE * max(1, min((item.box[3] - item.box[1]) / height, 2) ** 0.5)
    drop -= 0.4 * (item.name == ".")
    return abs(drop) + 0.1 * max(gap, 0) if abs(drop) < leeway else np.inf


def _joined(rows: list[Piece], height: float) -> list[Piece]:
    """A row that strays from its line, or a few symbols off it, belong to it all the same."""
    rows = sorted(rows, key=len, reverse=True)
    boxes = [box_of(row) for row in rows]
    for place in reversed(range(len(rows))):
        box, fits = boxes[place], {}
        for other in range(place):
            x_gap, y_gap = (
                np.maximum(box[:2] - boxes[other][2:], boxes[other][:2] - box[2:])
            ) / height
            if x_gap < POWER_WITHIN and y_gap < 0.3 and not _is_stacked(rows[place], rows[other]):
                fits[other] = (
                    max(x_gap, 0) + abs(box[1::2].mean() - boxes[other][1::2].mean()) / height
                )
        if fits:
            other = min(fits, key=fits.__getitem__)
            rows[other] = rows[other] + rows.pop(place)
            boxes[other] = around([boxes[other], boxes.pop(place)])
    return rows


def _is_stacked(row: Piece, other: Piece) -> bool:
    """Whether much of `row` stands over or under symbols of `other`."""
    spans = np.array([item.box[::2] for item in other])
    middles = np.array([[item.box[::2].mean()] for item in row if item.raised < 0.5] or [[-np.inf]])
    return bool(((spans[:, 0] < middles) & (middles < spans[:, 1])).any(axis=1).mean() > 0.3)


def _without_underlines(items: list[Item], height: float) -> list[Item]:
    boxes = np.reshape([item.box for item in items], (-1, 4))
    middles, is_tall = boxes[:, ::2].mean(axis=1), boxes[:, 3] - boxes[:, 1] > height / 2

    def is_underline(item: Item) -> bool:
        left, top, right, bottom = item.box
        level = (top + bottom) / 2
        is_over = (
            is_tall & (left < middles) & (middles < right) & (boxes[:, 1] < level - height / 2)
        )
        is_over &= abs(boxes[:, 3] - level) < 0.5 * height
        is_over &= np.array([other.raised < 0.5 for other in items])
        return bool(
            right - left > LONGEST_MINUS * height or (right - left > 0.8 * height and is_over.any())
        )

    return [item for item in items if item.name != BAR or not is_underline(item)]
