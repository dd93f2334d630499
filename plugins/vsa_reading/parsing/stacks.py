"""What stands around a bar that may be the rule of a column sum: numbers, carries and signs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from vsa_reading.parsing.geometry import around
from vsa_reading.parsing.items import drop
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, DIGITS, LETTERS, RELATIONS, SYMBOLS, Role

# In heights of a digit:
PAST_RULE, SIGN_WITHIN = 0.6, 2.2  # how far a digit, and a sign, may stand beyond the rule's ends
ROW_GAP = 1.5  # from a rule or a row to the next row
DIGIT_GAP = 1.4  # within a number
CARRY_BELOW = 0.62  # a digit this small is a carry, whatever the network says
SMALL_ROW = 0.8  # and so is a whole row this small
SPARE = 8  # by which a rule may be longer than the numbers
SIGNS = {"+": "+t", "-": "-", "×": "×x"}
_LIKE_DIGITS = {"0": "o", "1": "l/i()", "2": "z", "5": "s", "6": "b", "9": "gq"}

Number = list[Spot]  # from left to right


class Stack:
    def __init__(self, rule: Spot, spots: list[Spot], height: float) -> None:
        self.rule, (left, right), reach = rule, rule.box[::2], SIGN_WITHIN * height
        self.near = [
            spot
            for spot in spots
            if spot is not rule and spot.box[2] > left - reach and spot.box[0] < right + reach
        ]
        past = PAST_RULE * height
        within = [spot for spot in self.near if left - past < spot.anchor[0] < right + past]
        digits = [s for s in within if _is_digit(s)]
        above = [s for s in digits if -4 * height < drop(rule, s.box)[1] and _middle(rule, s) < 0]
        sizes = [_height(spot) for spot in above if spot.roles[Role.SMALL] < 0.5]
        self.height = float(np.median(sizes)) if sizes else height
        self.carries = [spot for spot in digits if self.smallness(spot) > 0.5]
        self.digits = [spot for spot in digits if spot not in self.carries]
        self.points = [spot for spot in within if spot.name in ".·" and spot.presence > 0.5]
        self.bars = [
            spot
            for spot in self.near
            if spot.name == BAR and _shared(spot.box, rule.box) > 0.5 * (right - left)
        ]

    def without_carries(self, rows: list[Number], least: int) -> list[Number]:
        """`rows` up to the first, after the `least` that are needed, whose digits are all small."""
        for place in range(least, len(rows)):
            usual = np.median([_height(spot) for row in rows[:place] for spot in row])
            if max(map(_height, rows[place])) < SMALL_ROW * usual:
                self.carries += rows[place]
                return rows[:place]
        return rows

    def smallness(self, spot: Spot) -> float:
        """The probability that a digit is a carry."""
        share = _height(spot) / self.height
        by_role = float(spot.roles[[Role.SMALL, Role.RAISED]].sum())
        by_size = min(0.5 + 4 * (CARRY_BELOW - share), 1) * (spot.name not in "0o")
        return max(by_role * (1 if share < 0.85 else 0.4), by_size)

    def rows(self, bar: Spot, side: int) -> Iterator[Number]:
        """The numbers above (-1) or below (1) `bar`, from the nearest, up to a gap or a bar."""
        # A bar with no digit before it is a rule of the paper, or the second of a double rule.
        first = min((d for s in self.digits if (d := side * _middle(bar, s)) > 0), default=0)
        first = max(min(first, 1.3 * self.height), self.height / 2)
        walls = [d for other in self.bars if (d := side * _middle(bar, other)) > first]
        places = {
            s: d
            for s in self.digits
            if 0 < (d := side * _middle(bar, s)) < min(walls, default=np.inf)
        }
        reached = 0.0
        while places:
            nearest = min(places.values())
            row = [s for s, d in places.items() if d < nearest + 0.6 * max(self.height, _height(s))]
            size = float(np.median([_height(spot) for spot in row]))
            if nearest - size / 2 - reached > ROW_GAP * self.height * (
                0.8 if reached and side > 0 else 1
            ):
                return
            reached = float(np.median([places.pop(spot) for spot in row])) + size / 2
            yield self._number(sorted(row, key=lambda spot: spot.anchor[0]))

    def _number(self, row: list[Spot]) -> Number:
        """The digits of `row` that run together at its right, with their point, but no label."""
        gaps = [
            b.box[0] - a.box[2] > DIGIT_GAP * self.height or a.name == ")" for a, b in pairwise(row)
        ]
        row = row[max((place + 1 for place, gap in enumerate(gaps) if gap), default=0) :]
        left, top, right, bottom = around([spot.box for spot in row])
        lead = 0 if any(gaps) else 0.5 * self.height  # as in .75, unless a label ends there
        points = [
            s
            for s in self.points
            if left - lead < s.anchor[0] < right and top < s.anchor[1] < bottom + self.height / 3
        ]
        return sorted(row + points, key=lambda spot: spot.anchor[0])

    def sign(self, terms: list[Number]) -> Spot | None:
        """`terms` run upwards. A sign stands before the lowest, or else after it."""
        top, bottom = around([spot.box for number in terms[:2] for spot in number])[1::2]
        left, right = around([spot.box for spot in terms[0]])[::2]
        signs = [
            spot
            for spot in self.near
            if spot.chance("".join(SIGNS.values())) > 0.5
            and spot not in self.bars
            and top < spot.anchor[1] < bottom
            and _middle(self.rule, spot) < -0.25 * self.height
            and not left < spot.box[::2].mean() < right
            and spot.box[0] < self.rule.box[2] + self.height
        ]
        return min(
            signs,
            key=lambda s: (s.box[0] > left, s.presence < 0.8, abs(s.box[2] - left)),
            default=None,
        )

    def is_fraction(self, terms: list[Number], sign: Spot | None) -> bool:
        """Whether the rows are of separate lines, the last of which may be a numerator."""
        first, last = (around([spot.box for spot in terms[end]]) for end in (0, -1))
        if not sign and any(0 < first[1] - bar.anchor[1] < 0.7 * self.height for bar in self.bars):
            return True
        left, right = self.rule.box[::2]
        for spot in self.near:
            is_between = first[1::2].mean() < spot.anchor[1] < last[1::2].mean()
            parts_rows = is_between and min(_shared(spot.box, first), _shared(spot.box, last)) > 0
            if spot.name == BAR and spot.presence > 0.8 and parts_rows:
                return True
            gap = max(left - spot.box[2], spot.box[0] - right) if spot is not sign else np.inf
            is_on_rule = abs(_middle(self.rule, spot)) < 0.35 * self.height
            if is_on_rule and spot.name in f"+×÷{RELATIONS}" and gap < self.height:
                return True
            is_foreign = spot.name in f"÷√{RELATIONS}{LETTERS}" and not _is_digit(spot)
            if is_foreign and gap < 0 and any(is_level(spot, number) for number in terms):
                return True
        if right - left > max(first[2] - first[0], last[2] - last[0]) + SPARE * self.height:
            return True
        ends = [number[-1].box[2] for number in terms]
        has_point = any(spot in self.points for number in terms for spot in number)
        return np.ptp(ends) > (2.6 if has_point else 1.5 if sign else 0.6) * self.height

    def goes_on(self, number: Number) -> bool:
        """Whether `number` is part of a line of its own."""
        right = number[-1].box[2]
        return any(
            spot.name in f"+×÷{RELATIONS}" and is_level(spot, number) and spot.anchor[0] > right
            for spot in self.near
            if spot.presence > 0.8 and spot.box[0] < right + self.height
        )

    def bar_below(self, bar: Spot) -> Spot | None:
        lower = [other for other in self.bars if _middle(bar, other) > self.height]
        return min(lower, key=lambda other: other.anchor[1], default=None)


def as_digit(spot: Spot) -> tuple[str, float]:
    """The likeliest digit or point, and its probability. In a column, a z is a 2."""
    if spot.name in ".·":
        return ".", spot.chance(".·")
    chances = spot.names[: len(DIGITS)].copy()
    for digit, others in _LIKE_DIGITS.items():
        chances[SYMBOLS.index(digit)] += spot.chance(others) * (0.5 if others == "l/i()" else 0.9)
    return DIGITS[chances.argmax()], float(chances.max())


def _is_digit(spot: Spot) -> bool:
    if spot.name in ".·" or spot.path is not None or spot.presence < 0.4:
        return False
    if spot.name.isalpha() or spot.name == "?":
        return spot.chance(DIGITS) > 0.02 or spot.chance("".join(_LIKE_DIGITS.values())) > 0.5
    return spot.chance(DIGITS) > (0.05 if spot.name in "/()" else 0.4)


def _height(spot: Spot) -> float:
    return float(spot.box[3] - spot.box[1])


def _middle(bar: Spot, spot: Spot) -> float:
    return sum(drop(bar, spot.box)) / 2


def is_level(spot: Spot, number: Number) -> bool:
    top, bottom = around([each.box for each in number])[1::2]
    return bool(top < spot.anchor[1] < bottom)


def _shared(a: np.ndarray, b: np.ndarray) -> float:
    return float(min(a[2], b[2]) - max(a[0], b[0]))
