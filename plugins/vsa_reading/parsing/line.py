"""Reads a row of items: chooses each one's name, and whether it stands in a power."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vsa_reading.lines import Symbol
from vsa_reading.parsing.geometry import Measure, measure
from vsa_reading.parsing.grammar import POWER, Syntax, letter_cost
from vsa_reading.parsing.items import FRACTION, Item
from vsa_reading.spotting.spots import Spot
from vsa_reading.symbols import RELATIONS, ROOT, SYMBOLS
from vsa_reading.tree import Fraction, Node, Power, Root, Row

BEAM, WIDEST_BEAM = 16, 7.5  # readings that are kept, and nats behind the best
LEAST_CHANCE, MOST_NAMES = 0.002, 5
DEEPEST = 3  # powers of powers
# The mean and the spread of a symbol's drop below its line, in sizes of the line, and of the log
# of its size beside the line's: on the line, and at the start of a power.
LEVEL_DROP, RAISED_DROP = (0.0, 0.2), (-0.72, 0.24)
LEVEL_SIZE, RAISED_SIZE = (0.0, 0.24), (-0.42, 0.28)
ROLE_WEIGHT = 0.8
EVEN_WITHIN = 0.06  # of their height, for digits that stand as evenly as print does
# Many write or print these alike, so that only their neighbours tell them apart.
ALIKE = {"x": "×", "×": "x", "o": "0", "l": "1", ".": "·", "·": "."}
ALIKE_SHARE = 0.12
SPELLED = {":": "÷"}
DECIMAL_GAP = 0.8  # between the digits around a decimal point, in their heights


class Reading(NamedTuple):
    row: Row
    symbols: list[Symbol]
    spots: list[Spot]  # one for each of `symbols`
    line: Measure


class _Level(NamedTuple):
    """The line itself, or a power that is being written."""

    syntax: Syntax
    y: float
    size: float
    top: float  # of its last item


class _Guess(NamedTuple):
    cost: float
    levels: tuple[_Level, ...]
    letters: frozenset[str]
    choices: tuple[tuple[str, int], ...]  # each item's name, or "" to skip it, and its level


def read_row(items: list[Item], height: float, letters: frozenset[str] = frozenset()) -> Reading:
    """`height` is that of the page's digits, and `letters` are known from the rest of the line."""
    items = sorted(items, key=_place)
    triples = zip(items, items[1:], items[2:], strict=False)
    items[1:-1] = [_with_surer_slash(*triple) for triple in triples]
    letters |= {
        s.name for item in items for s in item.spots if s.name.islower() and s.names.max() > 0.9
    }
    parts = [[read_row(part, height, letters) for part in item.parts if part] for item in items]
    trusts_roles = items[0].raised < 0.5  # or the whole row stands in a power
    sizes = [
        measure(item.name, item.box).size for item in items if not item.parts and item.raised < 0.5
    ]
    size = float(np.median([size for size in sizes if size] or [height]))
    beam = [_Guess(0.0, (), letters, ())]
    for item, inner in zip(items, parts, strict=True):
        options = list(_options(item, inner))
        raised = min(max(item.raised, 0.01), 0.99) if trusts_roles else 0.3
        guesses: list[_Guess] = []
        limit = math.inf
        for old in beam:
            guesses += _extended(old, item, options, raised, size, limit)
            limit = min(guess.cost for guess in guesses) + WIDEST_BEAM
        beam = _best(guesses)
    beam = _best([g._replace(cost=g.cost + sum(v.syntax.end() for v in g.levels)) for g in beam])
    return _reading(items, parts, beam, size)


def with_decimal_points(reading: Reading) -> Reading:
    """A raised point between digits means times, unless the line shows that it is decimal."""
    text = "".join(node if isinstance(node, str) else " " for node in reading.row)
    is_decimal = "×" in text or not set(text) & set(RELATIONS)
    row, symbols = list(reading.row), list(reading.symbols)
    raised = [place for place, symbol in enumerate(symbols) if symbol.name == "·"]
    if len(raised) != text.count("·"):  # some stand in a fraction, a power or a root
        return reading
    for place, found in zip(raised, re.finditer("·", text), strict=True):
        before, after = text[: found.start()], text[found.end() :]
        if before[-1:].isdigit() and after[:1].isdigit():
            left, right = symbols[place - 1].box, symbols[place + 1].box
            is_tight = right[0] - left[2] < DECIMAL_GAP * (left[3] - left[1])
            if is_tight and (is_decimal or re.search(r"\b0$", before)):
                row[found.start()], symbols[place] = ".", symbols[place]._replace(name=".")
    return reading._replace(row=tuple(row), symbols=symbols)


def _with_surer_slash(before: Item, item: Item, after: Item) -> Item:
    """A stroke that hangs below the even digits on both its sides is no 1."""
    if item.name != "/" or not (before.name + after.name).isdigit():
        return item
    top, foot = np.mean([before.box[1::2], after.box[1::2]], axis=0)
    slack = EVEN_WITHIN * (foot - top)
    if abs(before.box[1::2] - after.box[1::2]).max() > slack or item.box[3] < foot + slack:
        return item
    names = item.spot.names * [ALIKE_SHARE if name.isalnum() else 1 for name in SYMBOLS]
    return Item(replace(item.spot, names=names / names.sum()))


def _place(item: Item) -> float:
    """Its middle; but a wide item may overhang its neighbour, and a power its base."""
    left, right = item.box[::2]
    return float(left + (right - left) * (0.65 if item.raised > 0.5 else 0.5))


def _options(item: Item, parts: list[Reading]) -> Iterator[tuple[str, float, Measure]]:
    """Each name that `item` may have, with its cost and its place on the line."""
    present = -math.log(item.spot.presence)
    if item.name == FRACTION:
        size = 1.1 * max(part.line.size for part in parts)
        yield FRACTION, 0.0, Measure(float(item.spot.box[1::2].mean()), size)
    elif item.parts:
        yield ROOT, 0.0, parts[0].line
    else:
        chances = {
            SYMBOLS[i]: float(item.spot.names[i]) for i in item.spot.names.argsort()[-MOST_NAMES:]
        }
        for name, chance in list(chances.items()):
            if other := ALIKE.get(name):
                chances[other] = max(chances.get(other, 0), ALIKE_SHARE * chance)
        for name, chance in chances.items():
            if chance > LEAST_CHANCE:
                yield name, present - math.log(chance), measure(name, item.box)
        if item.spot.presence < 1:
            yield "", -math.log(1 - item.spot.presence), Measure(0, 0)


def _extended(
    guess: _Guess,
    item: Item,
    options: list[tuple[str, float, Measure]],
    raised: float,
    size: float,
    limit: float,
) -> Iterator[_Guess]:
    """`guess` with each reading of `item`, but for those that surely cost more than `limit`."""
    top = float(item.box[1])
    for name, cost, place in options:
        cost += guess.cost + letter_cost(name, guess.letters)
        if not name:
            yield guess._replace(cost=cost, choices=(*guess.choices, ("", 0)))
            continue
        letters = guess.letters | {name} if name.islower() else guess.letters
        levels = guess.levels or (_Level(Syntax(), place.y, size, top),)
        for depth in range(min(len(guess.levels), DEEPEST) + 1):
            known = cost - ROLE_WEIGHT * math.log(raised if depth else 1 - raised)
            if known < limit:
                moved, more = _moved(levels, depth, name, place, top)
                yield _Guess(known + more, moved, letters, (*guess.choices, (name, depth)))


def _moved(
    levels: tuple[_Level, ...], depth: int, name: str, place: Measure, top: float
) -> tuple[tuple[_Level, ...], float]:
    """`levels` after a symbol is put at `depth`, and the cost of that."""
    if depth == len(levels):  # a power begins
        base = levels[-1]
        syntax, cost = base.syntax.then(POWER)
        cost += 3.0 * (base.syntax.last == POWER) + 1.5 * (depth - 1)
        y = min(base.y, base.top + 0.9 * base.size)  # a tall bracket lifts its power
        drop = (place.y - y) / base.size
        cost += _surprise(max(drop, RAISED_DROP[0] + (drop - RAISED_DROP[0]) / 2), *RAISED_DROP)
        cost += _surprise(math.log(place.size / base.size), *RAISED_SIZE) if place.size else 0
        kept = (*levels[:-1], base._replace(syntax=syntax))
        level = _Level(Syntax(), place.y, place.size or 0.65 * base.size, top)
    else:
        kept, level = levels[:depth], levels[depth]
        cost = sum(closed.syntax.end() for closed in levels[depth + 1 :])
        drop = (place.y - level.y) / level.size - {".": 0.4, "-": 0.1, "=": 0.1}.get(name, 0)
        cost += _surprise(drop, *LEVEL_DROP)
        cost += _surprise(math.log(place.size / level.size), *LEVEL_SIZE) / 2 if place.size else 0
        pull = 0.6 if place.size else 0 if name in ".·" else 0.3
        size = level.size + 0.3 * ((place.size or level.size) - level.size)
        level = _Level(level.syntax, level.y + pull * drop * level.size, size, top)
    syntax, more = level.syntax.then(name)
    return (*kept, level._replace(syntax=syntax)), cost + more


def _surprise(value: float, mean: float, spread: float) -> float:
    """By Student's t with four degrees of freedom, since handwriting has heavy tails."""
    return 2.5 * math.log1p(((value - mean) / spread) ** 2 / 4)


def _best(guesses: list[_Guess]) -> list[_Guess]:
    guesses.sort(key=lambda guess: guess.cost)
    return [guess for guess in guesses[:BEAM] if guess.cost < guesses[0].cost + WIDEST_BEAM]


def _reading(
    items: list[Item], parts: list[list[Reading]], beam: list[_Guess], size: float
) -> Reading:
    weights = np.exp([beam[0].cost - guess.cost for guess in beam])
    support: dict[tuple[int, str, int], float] = defaultdict(float)
    for guess, weight in zip(beam, weights / weights.sum(), strict=True):
        for place, (name, depth) in enumerate(guess.choices):
            support[place, SPELLED.get(name, name), depth] += weight

    rows: list[list[Node]] = [[]]
    symbols, spots, ys, skipped = list[Symbol](), list[Spot](), list[float](), 1.0
    for place, (item, inner, (name, depth)) in enumerate(
        zip(items, parts, beam[0].choices, strict=True)
    ):
        name = SPELLED.get(name, name)
        confidence = support[place, name, depth] * item.spot.sureness
        confidence *= item.spot.presence**0.5 if inner else 1
        if not name:  # its doubt falls on a neighbour
            if symbols:
                symbols[-1] = symbols[-1]._replace(confidence=symbols[-1].confidence * confidence)
            else:
                skipped *= confidence
            continue
        _close_powers(rows, depth)
        rows += [[] for _ in range(depth + 1 - len(rows))]
        trees = [part.row for part in inner]
        rows[-1].append(Fraction(*trees) if name == FRACTION else Root(*trees) if inner else name)
        own = Reading(
            (),
            [Symbol("/" if name == FRACTION else name, item.spot.box, confidence * skipped)],
            [item.spot],
            Measure(0, 0),
        )
        for part in (inner[0], own, inner[1]) if name == FRACTION else (own, *inner[::-1]):
            symbols += part.symbols
            spots += part.spots
        ys += (
            []
            if depth
            else [y for each, _, (y, _) in _options(item, inner) if SPELLED.get(each, each) == name]
        )
        skipped = 1.0
    _close_powers(rows, 0)
    y = float(np.median(ys or [items[0].box[1::2].mean()]))
    return Reading(
        tuple(rows[0]),
        symbols,
        spots,
        Measure(y, beam[0].levels[0].size if beam[0].levels else size),
    )


def _close_powers(rows: list[list[Node]], depth: int) -> None:
    while len(rows) > depth + 1:
        exponent = rows.pop()
        rows[-1].append(Power(tuple(exponent)))
