"""Gathers what stands over and under a bar, or inside a root, into one item of its line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vsa_reading.parsing.geometry import around
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, RELATIONS, ROOT, Role

# In heights of a digit:
OVERHANG = 0.3  # of a numerator's middle, past the end of its bar
CLOSE, FAR = 1.25, 2.2  # both gaps of a fraction that is plainly one; and either gap of any
LONG_BAR = 1.7  # no minus is longer
SPARE = 4.5  # by which a bar may be longer than both its parts
BESIDE = 1.0  # a symbol this near makes its neighbour part of another line
FRACTION = "⅟"  # names such an item in the text of a row


@dataclass(frozen=True, eq=False)
class Item:
    """A symbol, a bar with its numerator and denominator, or a root with its inside and index."""

    spot: Spot
    parts: tuple[list[Item], ...] = ()

    @cached_property
    def spots(self) -> list[Spot]:
        return [self.spot, *(spot for part in self.parts for item in part for spot in item.spots)]

    @cached_property
    def box(self) -> np.ndarray:
        return around([spot.box for spot in self.spots]) if self.parts else self.spot.box

    @cached_property
    def name(self) -> str:
        return FRACTION if self.parts and self.spot.name != ROOT else self.spot.name

    @cached_property
    def raised(self) -> float:
        """The probability that it stands in a power."""
        return float(np.mean([spot.roles[Role.RAISED] for spot in self.spots]))

    @property
    def is_open(self) -> bool:
        """Whether it is a bar or a root that holds nothing yet."""
        return not self.parts and self.spot.path is not None


def nest(items: list[Item], height: float) -> list[Item]:
    """`items` with their fractions and roots made whole, from the narrowest to the widest."""
    items, boxes = list(items), np.reshape([item.box for item in items], (-1, 4))
    is_free = np.ones(len(items), bool)
    openings = [place for place, item in enumerate(items) if item.is_open]
    for place in sorted(openings, key=lambda place: boxes[place, 2] - boxes[place, 0]):
        if not is_free[place]:
            continue
        spot, (left, top, right, bottom) = items[place].spot, boxes[place]
        is_near = is_free & (boxes[:, 2] > left - 2 * height) & (boxes[:, 0] < right + 2 * height)
        is_near &= (boxes[:, 3] > top - 5 * height) & (boxes[:, 1] < bottom + 5 * height)
        is_near[place] = False
        near = {items[other]: other for other in np.flatnonzero(is_near)}
        parts = (_root_parts if spot.name == ROOT else _fraction_parts)(spot, list(near), height)
        if parts:
            is_free[[near[item] for part in parts for item in part]] = False
            items[place] = Item(spot, tuple(nest(part, height) for part in parts))
            boxes[place] = items[place].box
    return [items[place] for place in np.flatnonzero(is_free)]


def drop(spot: Spot, box: np.ndarray) -> tuple[float, float]:
    """How far the top and the bottom of `box` lie below the level stroke of `spot`."""
    assert spot.path is not None
    y = float(np.interp(box[::2].mean(), *spot.path.T))
    return box[1] - y, box[3] - y


def _fraction_parts(bar: Spot, near: list[Item], height: float) -> tuple[list[Item], ...]:
    left, right = bar.box[::2]
    sides = [_stacked(bar, near, side, height) for side in (-1, 1)]
    if not all(part for part, _ in sides):
        return ()
    parts, gaps = zip(*sides, strict=True)
    is_long = right - left > LONG_BAR * height
    if not is_long and any(
        all(item.name in f"+-×÷.·{RELATIONS}" for item in part) for part in parts
    ):
        return ()
    others = [item for item in near if not any(item in part for part in parts)]
    beside = [item for part in parts for item in _beside(part, bar, others, height)]
    related = [item for item in (*beside, *parts[0], *parts[1]) if item.name in RELATIONS]
    widest = max(np.ptp(around([item.box for item in part])[::2]) for part in parts)
    if (
        any(item.spot.names.max() > 0.7 for item in related)
        or right - left > widest + SPARE * height
    ):
        return ()  # a line under an answer, or a rule of the paper
    spots = [[spot for item in part for spot in item.spots] for part in parts]
    if any(all(spot.presence < 0.5 or spot.name == BAR for spot in part) for part in spots):
        return ()
    return () if beside and not is_long and sum(gaps) > CLOSE * height else parts  # or a minus


def _stacked(bar: Spot, near: list[Item], side: int, height: float) -> tuple[list[Item], float]:
    """The row next to `bar` on its upper (-1) or lower (1) side, and the gap between them."""
    left, right = bar.box[::2]
    spans = {}
    for item in near:
        start, end = sorted(side * np.array(drop(bar, item.box)))
        x, width = item.box[::2].mean(), item.box[2] - item.box[0]
        if item.is_open and item.name == BAR and width > right - left:
            if start + end > 0 and item.box[0] < (left + right) / 2 < item.box[2]:
                spans[item] = start, np.inf  # nothing beyond a wider bar is ours
        elif start > -0.25 * (end - start) - 1:
            is_clear = start > 0.15 * height and item.name not in f"+-{RELATIONS}"
            is_clear |= start > 0.25 * height and right - left > 3 * height
            overhang = OVERHANG * height * (1.5 if is_clear or item.raised > 0.5 else 0.2)
            if left - overhang < x < right + overhang:
                spans[item] = start, end
    limit = min((start for start, end in spans.values() if end == np.inf), default=np.inf)
    order = sorted((item for item in spans if sum(spans[item]) / 2 < limit), key=spans.__getitem__)
    if not order or (gap := spans[order[0]][0]) > FAR * height:
        return [], 0.0
    part, reach = list[Item](), max(spans[order[0]][1], gap + 0.6 * height)
    for item in order:
        start, end = spans[item]
        is_raised = item.raised > 0.5 or (part and all(each.raised > 0.5 for each in part))
        if start < reach + height * (0.6 if is_raised else 0.0):
            part.append(item)
            reach = max(reach, end)
    return part, max(gap, 0)


def _beside(part: list[Item], bar: Spot, others: list[Item], height: float) -> Iterator[Item]:
    """The neighbours of `part` on its own line, but for those of another fraction."""
    left, top, right, bottom = around([item.box for item in part])
    left, right, level = min(left, bar.box[0]), max(right, bar.box[2]), bar.box[1::2].mean()
    bars = [
        o.spot.box for o in others if o.spot.name == BAR and abs(o.spot.box[1] - level) < height / 2
    ]
    for item in others:
        x, y = (item.box[:2] + item.box[2:]) / 2
        is_near = (
            top < y < bottom and max(item.box[0] - right, left - item.box[2]) < BESIDE * height
        )
        is_off_bar = not item.box[1] - 0.2 * height < level < item.box[3] + 0.2 * height
        if is_near and is_off_bar and item.raised < 0.5 and not any(b[0] < x < b[2] for b in bars):
            yield item


def _root_parts(root: Spot, near: list[Item], height: float) -> tuple[list[Item], ...]:
    assert root.path is not None
    (left, _, right, bottom), (corner, top) = root.box, root.path[0]
    inside, index, lowest = [], [], bottom + 0.25 * height
    for item in near:
        x, y = (item.box[:2] + item.box[2:]) / 2
        start, end = drop(root, item.box)
        is_wider = item.is_open and item.box[0] < left + (corner - left) / 2
        if x < corner - 0.1 * height or is_wider:
            is_small = item.spot.roles[Role.SMALL] > 0.5 and item.name.isalnum()
            if is_small and x > left - 0.3 * height and top - height / 2 < y < bottom:
                index.append(item)
        elif start + end > 0 and start > -height / 2 and y - 0.3 * (end - start) < lowest:
            inside.append(item)
    inside.sort(key=lambda item: item.box[0])
    count = sum(0.75 * item.box[0] + 0.25 * item.box[2] < right for item in inside)
    if count > 1 and inside[count - 1].name in f"+-×÷{RELATIONS}":
        sign = inside[count - 1]
        is_covered = sign.box[2] < right and sign.name not in RELATIONS
        count += 1 if is_covered else -1  # the bar stops short, or it runs on over the next sign

    def is_unfinished() -> bool:
        names = [item.name for item in inside[:count]]
        is_near = (
            inside[count].box[0]
            < right + (4 if names.count("(") > names.count(")") else -9) * height
        )
        return is_near or (
            inside[count].raised > 0.5 > inside[0].raised
            and inside[count].box[0] < right + height / 2
        )

    while 0 < count < len(inside) and is_unfinished():
        count += 1
    return (inside[:count], index) if count else ()
