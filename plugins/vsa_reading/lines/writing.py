"""Sets a text in a random hand or font. Lengths are in digit heights, and y runs down."""

from __future__ import annotations

import re
from random import Random
from typing import NamedTuple

import numpy as np

from vsa_reading.lines.glyphs import Glyphs
from vsa_reading.lines.pen import bend
from vsa_reading.lines.texts import FRACTION, POWER
from vsa_reading.symbols import DIGITS, OTHER, SYMBOLS

_READ_AS = {",": ".", ":": "÷", "*": "×", "[": "(", "]": ")", **{s: s for s in SYMBOLS}}
_SPACED = "+-×÷/:*=<>≈≠"
_NESTLING = re.compile(r"\(\(|\)\)|[.,]")  # pairs that a hand tucks into each other
# For handwriting: the least and greatest size, and the highest and lowest place of the centre.
_PLACES = {
    character: place
    for characters, place in {
        DIGITS: (0.75, 1.22, -0.1, 0.1),
        "+×*": (0.38, 1.05, -0.12, 0.28),
        "-": (0.25, 1.05, -0.15, 0.55),
        "=": (0.35, 1.1, -0.15, 0.38),
        "÷": (0.55, 1.15, -0.1, 0.18),
        ":": (0.4, 0.65, -0.05, 0.15),
        "/": (1.1, 1.75, -0.1, 0.15),
        "()[]": (1.0, 1.8, -0.1, 0.12),
        ".": (0.0, 0.16, 0.22, 0.55),
        ",": (0.2, 0.7, 0.42, 0.65),
    }.items()
    for character in characters
}
_OTHER_PLACE = (0.6, 1.1, -0.05, 0.2)
_SOURCES = 8 * ["drawn"] + 7 * ["mnist"] + 4 * ["scans"] + ["traced"]
_WARP_SPREADS = [[0.1, 0.07, 0.15, 0.2, 0.15, 0.06], [0.09, 0, 0.15, 0.2, 0.2, 0.06]]
_WARPS = np.random.default_rng(0).normal(0, _WARP_SPREADS, (10_000, 2, 6))  # see `bend`
_NO_WARP = np.zeros((2, 6))


class Trace(NamedTuple):
    """The path of a pen for one symbol, or for a frame around an answer."""

    symbol: str  # "" for a frame
    points: np.ndarray  # (n, xy)
    radius: float  # of the pen
    darkness: float


class Hand:
    """One person's way of writing."""

    def __init__(self, glyphs: Glyphs, random: Random, size: float = 1.0) -> None:
        self.glyphs, self.random, self.size = glyphs, random, size
        uniform = random.uniform
        self.radius, self.darkness = 0.018 + 0.062 * random.random() ** 1.5, 1.0
        self.width, self.slant = random.triangular(0.55, 1.4, 0.95), random.gauss(0.1, 0.18)
        self.gap, self.sign_gap = random.triangular(-0.06, 0.55, 0.1), uniform(0, 0.9) ** 2
        self.unsteadiness, self.drift = uniform(0.4, 1.3), 0.0

    def glyph(self, character: str) -> tuple[np.ndarray, float]:
        """(n, xy) points that start at x = 0, and the room that they take."""
        random, points = self.random, None
        while points is None:
            points = self.glyphs.pick(random.choice(_SOURCES), character, random.random())
        least, greatest, highest, lowest = _PLACES.get(character, _OTHER_PLACE)
        size, y = random.triangular(least, greatest), random.triangular(highest, lowest)
        if character == "0" and random.random() < 0.15:
            size, y = random.uniform(0.55, 0.85), random.uniform(-0.2, 0.22)
        if character == "." and random.random() < 0.08:
            y = random.uniform(-0.05, 0.3)
        self.drift = 0.8 * self.drift + random.gauss(0, 0.05 * self.unsteadiness)
        size, y = size * self.size, (y + self.drift) * self.size
        width = self.width if character in DIGITS else self.width**0.5
        warp = _WARPS[random.randrange(len(_WARPS))] * self.unsteadiness
        lean = random.uniform(0, 0.35) if character == "1" and random.random() < 0.15 else 0
        return bend(points, warp, size * width, size, y, self.slant + lean)

    def space(self, around_sign: bool) -> float:
        gap = (self.gap + around_sign * self.sign_gap) * self.random.uniform(0.5, 1.5)
        pause = self.random.uniform(0.3, 1.2) * (self.random.random() < 0.02)
        return 2 * self.radius + self.size * (gap + pause + self.random.gauss(0, 0.04))


class Font:
    """Print, with the methods of a `Hand`."""

    size, darkness = 1.0, 1.0

    def __init__(self, glyphs: Glyphs, random: Random) -> None:
        self.glyphs, self.random, self.name = glyphs, random, random.choice(glyphs.fonts)
        self.radius, self.width = random.uniform(0.008, 0.022), random.uniform(0.75, 1.15)
        self.gap, self.sign_gap = random.uniform(0.04, 0.2), random.uniform(0, 0.8) ** 2
        self.sign_size = random.choice((1.0, random.uniform(1, 1.45)))  # full-width in East Asia
        self.minus = random.choice("−−-")

    def glyph(self, character: str) -> tuple[np.ndarray, float]:
        character = self.minus if character == "-" else character
        found = (
            self.glyphs.pick(f, character, 0) for f in (self.name, *self.glyphs.fonts, "drawn")
        )
        points = next(glyph for glyph in found if glyph is not None)
        size = self.sign_size if character in "+−×÷=" else 1.0
        points, width = bend(points, _NO_WARP, size * self.width, size, 0.0, 0.0)
        room = max(width, 0.55 * self.width) if character in DIGITS else width
        points[:, 0] += (room - width) / 2
        return points, room

    def space(self, around_sign: bool) -> float:
        return self.gap + around_sign * self.sign_gap


def write(text: str, glyphs: Glyphs, random: Random) -> list[Trace]:
    """`text` by hand, in print, or as a worksheet has it: printed but for one number."""
    kind, numbers = random.random(), [m.span() for m in re.finditer(r"[\d.,]+", text)]
    main = Hand(glyphs, random) if kind < 0.55 else Font(glyphs, random)
    pupil, (start, end) = main, (0, 0)
    if numbers and not 0.55 <= kind < 0.6:
        start, end = numbers[-1] if random.random() < 0.85 else random.choice(numbers)
    if kind >= 0.6:
        pupil = Hand(glyphs, random, size=random.triangular(0.85, 2.0, 1.25))
        pupil.gap, pupil.drift = pupil.gap * 0.6, random.gauss(0, 0.2)
        pupil.darkness = min(random.uniform(0.22, 1.25), 1.15)
        if random.random() < 0.15:  # the pupil writes all that follows the first sign
            start, end = text.find("=") + 1, len(text)
    framed = start < end and random.random() < (0.3 if pupil is not main else 0.04)

    traces, x = [], 0.0
    for place, character in enumerate(text):
        writer = pupil if start <= place < end else main
        if place in (start, end) and (framed or pupil is not main):
            x += random.uniform(0.3, 0.9) if framed else random.triangular(-0.2, 0.9, 0.1)
        elif place:
            x += writer.space(character in _SPACED or text[place - 1] in _SPACED)
        if isinstance(writer, Hand) and _NESTLING.search(text[max(place - 1, 0) : place + 1]):
            x -= random.uniform(0, 0.12)
        points, width = _glyph(writer, character)
        points[:, 0] += x
        x += width
        pressure = random.uniform(0.85, 1.1) if isinstance(writer, Hand) else 1
        radius = writer.radius * pressure * (random.uniform(0.9, 1.5) if character == "." else 1)
        symbol = _READ_AS.get(character, OTHER)
        traces.append(Trace(symbol, points, radius, writer.darkness * pressure))
    if framed:
        traces.append(_frame(traces[start:end], random))
        if end - start < len(text) and random.random() < 0.08:  # unanswered: a box is not a 0
            del traces[start:end]
    return traces


def _glyph(writer: Hand | Font, character: str) -> tuple[np.ndarray, float]:
    if character not in (POWER, FRACTION):
        return writer.glyph(character)
    (upper, width), (lower, _) = (writer.glyph(writer.random.choice(DIGITS)) for _ in range(2))
    if character == POWER:
        return 0.55 * upper - (0, 0.58 * writer.size), 0.55 * width
    bar = np.linspace((-0.1, 0), (0.7 * width + 0.1, 0), 40)
    rise = (0, 0.52 * writer.size)
    return np.vstack([0.7 * upper - rise, bar, 0.7 * lower + rise]), 0.7 * width


def _frame(answer: list[Trace], random: Random) -> Trace:
    """A box, a ring or a line for the answer, which may spill over it."""
    points = np.vstack([trace.points for trace in answer])
    left, top = points.min(axis=0) - [random.uniform(0, 0.45), random.uniform(-0.08, 0.35)]
    right, bottom = np.add(points.max(axis=0), [random.uniform(0, 0.6), random.uniform(-0.08, 0.3)])
    if random.random() < 0.3:
        outline = np.linspace((left, bottom), (right + random.random(), bottom), 400)
    else:
        turn = np.exp(1j * np.linspace(0, 2 * np.pi, 600))
        power = random.choice((60, 60, 60, 8, 2.2))  # of a superellipse
        turn /= (abs(turn.real) ** power + abs(turn.imag) ** power) ** (1 / power)
        half = np.array([right - left, bottom - top]) / 2 * (1 + 0.5 / power)
        outline = np.c_[turn.real, turn.imag] * half + ((left + right) / 2, (top + bottom) / 2)
    return Trace("", outline, random.uniform(0.012, 0.04), random.uniform(0.4, 1))
