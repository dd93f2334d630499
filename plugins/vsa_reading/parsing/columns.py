"""Reads column sums: numbers that stand over each other, a sign, a rule, and the answer below."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from vsa_reading.lines import Doubt, Line, Symbol
from vsa_reading.parsing.geometry import around
from vsa_reading.parsing.stacks import SIGNS, Number, Stack, as_digit, is_level
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import BAR, DIGITS, Role
from vsa_reading.tree import Column

SHORTEST_RULE = 1.1  # heights of a digit


class _Sum(NamedTuple):
    terms: list[Number]  # from the top
    sign: Spot | None
    partials: list[Number]
    answer: Number
    is_whole: bool  # no further row stands right above or below it

    @property
    def name(self) -> str:
        return _name_of(self.sign)

    @property
    def numbers(self) -> list[Number]:
        return [number for number in (*self.terms, *self.partials, self.answer) if number]


def read_columns(spots: list[Spot], height: float) -> tuple[list[Line], list[Spot]]:
    """The column sums among `spots`, and the spots that are no part of one."""
    lines, free = [], dict.fromkeys(spots)
    rules = [s for s in spots if s.name == BAR and s.box[2] - s.box[0] > SHORTEST_RULE * height]
    for rule in sorted(rules, key=lambda rule: rule.box[1]):
        if rule in free and (found := _find(stack := Stack(rule, list(free), height))):
            line, used = _as_line(found, stack)
            lines.append(line)
            for spot in used:
                free.pop(spot, None)
    return lines, list(free)


def _find(stack: Stack) -> _Sum | None:
    above = stack.without_carries(list(stack.rows(stack.rule, -1)), 2)
    sign = stack.sign(above) if len(above) > 1 else None
    most = len(above) if _name_of(sign) in ("+", "") else min(len(above), 2)
    # The top rows may be a label, or the line above.
    counts = (n for n in range(most, 1, -1) if not stack.is_fraction(above[:n][::-1], sign))
    is_plain = all(spot.name in f"{DIGITS}." for number in above for spot in number)
    if not (count := next(counts, 0)) or not (sign or (count == most and is_plain)):
        return None
    below, partials = list(stack.rows(stack.rule, 1)), list[Number]()
    second = stack.bar_below(stack.rule) if _name_of(sign) == "×" and len(below) > 1 else None
    if second and (last := list(stack.rows(second, 1))):
        partials, below = below, last
    below = [row for row in stack.without_carries(below, 1)[:2] if not stack.goes_on(row)]
    is_whole = len(below) < 2 and all(map(stack.goes_on, above[count : count + 1]))
    return _Sum(above[:count][::-1], sign, partials, below[0] if below else [], is_whole)


def _as_line(found: _Sum, stack: Stack) -> tuple[Line, list[Spot]]:
    """The line, and all the spots that it accounts for."""

    def digits(numbers: list[Number]) -> list[tuple[Spot, str, float]]:
        return [(spot, *as_digit(spot)) for number in numbers for spot in number]

    def texts(numbers: list[Number]) -> tuple[str, ...]:
        return tuple("".join(name for _, name, _ in digits([number])) for number in numbers)

    terms, sign, partials, answer, _ = found
    named = digits(terms[:1])
    named += [(sign, found.name, sign.chance(SIGNS[found.name]))] if sign else []
    named += [*digits(terms[1:]), (stack.rule, "=", 1.0), *digits([*partials, answer])]
    symbols = [
        Symbol(name, spot.box, min(chance * spot.presence * spot.sureness, 1) if name != "=" else 1)
        for spot, name, chance in named
    ]
    spots = [spot for spot, *_ in named]
    extras = _extras(found, stack)
    column = Column(texts(terms), found.name, texts([answer])[0], texts(partials))
    return Line(symbols, tuple(_doubts(found, stack, spots, extras)), (column,)), spots + extras


def _extras(found: _Sum, stack: Stack) -> list[Spot]:
    """Its carries, its further rules and its repeated plus signs, which change nothing."""
    left, top, right, bottom = around([stack.rule.box, *(s.box for n in found.numbers for s in n)])
    margin, extras = 1.3 * stack.height, []
    added = found.terms if found.name == "+" else found.partials
    for spot in stack.near:
        x, y = spot.anchor
        is_small = spot in stack.carries or spot.presence < 0.5 or spot.roles[Role.SMALL] > 0.5
        is_carry = is_small and left < x < right + margin / 2 and top - margin < y < bottom + margin
        is_rule = spot in stack.bars and top - margin < y < bottom + 0.7 * margin
        if (
            is_carry
            or is_rule
            or (spot.name == "+" and x < right and any(is_level(spot, n) for n in added))
        ):
            extras.append(spot)
    return extras


def _doubts(found: _Sum, stack: Stack, spots: list[Spot], extras: list[Spot]) -> Iterator[Doubt]:
    for place, spot in enumerate(spots):
        if spot in stack.digits and stack.smallness(spot) > 0.25:
            yield Doubt(place, "may be a carry", only_if_false=True)
        if spot.roles[Role.STRUCK] > 0.5 and spot not in found.terms[0]:
            yield Doubt(place, "is crossed out")
    if not found.is_whole or (
        len(found.terms) > 2 and len(found.terms[0]) == 1 < len(found.terms[1])
    ):
        yield Doubt(0, "is in a column whose first or last row is unclear", only_if_false=True)
    left = min(stack.rule.box[0], *(spot.box[0] for spot in spots))
    for number in found.numbers:
        place, (start, _, end, _) = spots.index(number[0]), around([spot.box for spot in number])
        for spot in (each for each in stack.near if each not in spots and is_level(each, number)):
            x, is_sign = spot.box[::2].mean(), spot.name in "+-×"
            first = min(left - stack.height / 2, start - stack.height) if is_sign else start
            if spot not in extras and first < x < end + stack.height / 2:
                yield Doubt(place, "has a sign beside it that does not fit a column sum")
            elif spot in stack.carries and stack.smallness(spot) < 0.8 and place:
                yield Doubt(place, "has a small digit beside it", only_if_false=True)


def _name_of(sign: Spot | None) -> str:
    return max(SIGNS, key=lambda name: sign.chance(SIGNS[name])) if sign else ""
