"""Writers, by hand and in print. Lengths are in digit heights, and y runs down from the middle."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import numpy as np

from vsa_reading.symbols import BAR, DIGITS, OTHER, SYMBOLS, Role
from vsa_reading.writing.glyphs import Glyphs
from vsa_reading.writing.pen import bend

_READ_AS = {
    **dict(zip(",*[]ʒ", ".×()z", strict=True)),
    **{capital: capital.lower() for capital in "CKOPRSUVWXYZ"},
    **{symbol: symbol for symbol in SYMBOLS},
}
# For handwriting: the least and greatest size, and the highest and lowest place of the centre.
_PLACES = {
    character: place
    for characters, place in {
        DIGITS: (0.65, 1.32, -0.12, 0.12),
        "+*": (0.38, 1.15, -0.12, 0.28),
        "×": (0.38, 1.0, -0.12, 0.25),
        "=≈": (0.25, 1.15, -0.15, 0.38),
        "<>": (0.5, 1.3, -0.1, 0.25),
        "÷≤≥±": (0.55, 1.15, -0.1, 0.18),
        ":": (0.4, 0.65, -0.05, 0.15),
        "/": (1.0, 1.75, -0.1, 0.15),
        "()[]": (0.85, 2.15, -0.15, 0.15),
        ".": (0.0, 0.16, 0.15, 0.58),
        "·": (0.0, 0.16, -0.15, 0.12),
        ",": (0.2, 0.7, 0.42, 0.65),
    }.items()
    for character in characters
}
_OTHER_PLACE = (0.8, 1.25, -0.1, 0.1)
_SHORT, _TALL, _DEEP = "acemnorsuvwxz", "bdfhiklt", "gjpqyʒ"
_DIGIT_SOURCES = 7 * ["drawn"] + 6 * ["mnist"] + 3 * ["scans"] + 4 * ["traced"]
_SOURCES = 9 * ["drawn"] + 3 * ["scans"] + 2 * ["strokes"] + 7 * ["traced"]
_WARP_SPREADS = [
    [0.1, 0.07, 0.15, 0.2, 0.15, 0.06, 0.022, 6, 6],
    [0.09, 0.06, 0.15, 0.2, 0.2, 0.06, 0.022, 6, 6],
]
_WARPS = np.random.default_rng(0).normal(0, _WARP_SPREADS, (10_000, 2, 9))  # see `bend`
_NO_WARP = np.zeros((2, 9))
STEP = 0.015  # between the points of a ruled stroke


@dataclass(slots=True)
class Trace:
    """The path of a pen for one symbol, or for a mark that is not read, such as a frame."""

    symbol: str  # "" for such a mark
    points: np.ndarray  # (n, xy), before it is moved by `x` and `y`
    radius: float  # of the pen
    darkness: float
    role: Role = Role.PLAIN
    bar_from: int | None = None  # the first point of the level stroke of a bar or a root
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Piece:
    """Traces that are set together. It starts at x = 0, and its line runs along y = 0."""

    traces: list[Trace]
    width: float
    top: float
    bottom: float

    def add(self, other: Piece, x: float, y: float = 0.0) -> None:
        for trace in other.traces:
            trace.x, trace.y = trace.x + x, trace.y + y
        self.traces += other.traces
        self.width = max(self.width, x + other.width)
        self.top, self.bottom = min(self.top, y + other.top), max(self.bottom, y + other.bottom)

    def playing(self, role: Role) -> Piece:
        for trace in self.traces:
            trace.role = role
        return self


def blank() -> Piece:
    return Piece([], 0.0, 0.0, 0.0)


class Hand:
    """One person's way of writing."""

    def __init__(self, glyphs: Glyphs, random: Random) -> None:
        self.glyphs, self.random = glyphs, random
        uniform = random.uniform
        self.radius, self.darkness = 0.018 + 0.075 * random.random() ** 2.4, 1.0
        self.width, self.slant = random.triangular(0.6, 1.45, 1.0), random.gauss(0.08, 0.17)
        self.gap, self.sign_gap = random.triangular(-0.06, 0.55, 0.1), uniform(0, 0.9) ** 2
        if random.random() < 0.42:  # crowded, so that neighbours touch and overlap
            self.gap, self.sign_gap = uniform(-0.17, 0.02), uniform(0.1, 0.45) ** 2
            self.width, self.radius = self.width * uniform(0.68, 1.05), uniform(0.018, 0.042)
        self.unsteadiness, self.drift = uniform(0.4, 1.35), 0.0
        self.letter_size = random.triangular(0.48, 1.12, 0.72)
        self.power_size, self.fraction_size = random.triangular(0.33, 1.0, 0.55), uniform(0.68, 1)
        self._habits: dict[str, tuple[str, float]] = {}
        self._joins_z = random.random() < 0.15

    def glyph(self, character: str, size: float, height: float = 0.0) -> Piece:
        """`height` stretches a bracket."""
        random = self.random
        if character == "-":
            piece = blank()
            length = random.triangular(0.18, 1.2, 0.4) * size
            piece.add(self.bar(length), 0, size * random.triangular(-0.15, 0.5, 0.08))
            return piece
        character = "ʒ" if character == "z" and self._joins_z else character
        high, y = self._place(character)
        self.drift = 0.8 * self.drift + random.gauss(0, 0.05 * self.unsteadiness)
        high, y = high * size, (y + self.drift) * size
        wide = high * (self.width if character.isalnum() else self.width**0.5)
        wide *= random.uniform(*((0.7, 1.7) if character in "()" else (0.88, 1.25)))
        if height:
            wide, high, y = (wide * height) ** 0.5 * random.uniform(0.7, 1.2), height, 0.0
        warp = _WARPS[random.randrange(len(_WARPS))] * self.unsteadiness
        lean = random.uniform(0, 0.35) if character == "1" and random.random() < 0.15 else 0
        points, width, top, bottom = bend(
            self._shape(character), warp, wide, high, self.slant + lean + random.gauss(0, 0.04)
        )
        trace = self.trace(_READ_AS.get(character, OTHER), points, size)
        trace.radius *= random.uniform(0.9, 1.6) if character in ".·" else 1
        trace.x, trace.y = -self.slant * y, y
        return Piece([trace], width, top + y, bottom + y)

    def trace(self, symbol: str, points: np.ndarray, size: float = 1.0) -> Trace:
        pressure = self.random.uniform(0.85, 1.1)
        radius = self.radius * pressure * min(size, 1) ** 0.4
        return Trace(symbol, points, radius, self.darkness * pressure)

    def level(self, length: float) -> np.ndarray:
        """(n, xy) from (0, 0) to the right, as level as this writer makes it."""
        gauss, x = self.random.gauss, np.arange(0, length + STEP, STEP, dtype=np.float32)
        slope = gauss(-0.015, 0.025 + 0.09 / (1 + length)) * self.unsteadiness
        wave = gauss(0, 0.012 * min(1 + length, 4)) * self.unsteadiness
        y = slope * x + wave * np.sin(gauss(0, 4) / (length + 0.3) * x)
        return np.stack([x, y], axis=1)

    def bar(self, length: float) -> Piece:
        points = self.level(length)
        points[:, 1] -= points[len(points) // 2, 1]
        trace = self.trace(BAR, points)
        trace.bar_from = 0
        ends = float(points[0, 1]), float(points[-1, 1])
        return Piece([trace], length, min(ends), max(ends))

    def space(self, around_sign: bool) -> float:
        gap = (self.gap + around_sign * self.sign_gap) * self.random.uniform(0.5, 1.5)
        pause = self.random.uniform(0.3, 1.0) * (self.random.random() < 0.02)
        return 2 * self.radius + gap + pause + self.random.gauss(0, 0.075)

    def _shape(self, character: str) -> np.ndarray:
        """A writer mostly makes a character in one way."""
        random, character = self.random, "." if character == "·" else character
        sources = _DIGIT_SOURCES if character in DIGITS else _SOURCES
        habit = self._habits.get(character) if random.random() < 0.4 else None
        while habit is None or (points := self.glyphs.pick(habit[0], character, habit[1])) is None:
            habit = random.choice(sources), random.random()
        self._habits[character] = habit
        return points

    def _place(self, character: str) -> tuple[float, float]:
        """The height of a character, and the y of its centre."""
        random, short = self.random, self.letter_size * self.random.uniform(0.85, 1.15)
        foot = 0.5 + random.gauss(-0.02, 0.07)
        if character in _SHORT:
            return short, foot - short / 2
        if character in _TALL:
            high = random.triangular(0.85, 1.55, 1.1) * (0.8 if character == "i" else 1)
            return high, foot - high / 2
        if character in _DEEP:
            high = short + random.triangular(0.25, 0.95, 0.5)
            return high, foot - short + high / 2 - random.random() ** 3 * (high - short)
        if character == "0" and random.random() < 0.3:
            return random.uniform(0.38, 0.85), random.uniform(-0.15, 0.3)
        if character in "79" and random.random() < 0.12:
            return random.uniform(1.1, 1.5), random.uniform(0.05, 0.3)
        least, greatest, highest, lowest = _PLACES.get(character, _OTHER_PLACE)
        return random.triangular(least, greatest), random.triangular(highest, lowest)


class Font(Hand):
    """Print."""

    def __init__(self, glyphs: Glyphs, random: Random) -> None:
        super().__init__(glyphs, random)
        self.name = random.choice(glyphs.fonts)
        while "italic" in self.name.lower() and random.random() < 0.9:
            self.name = random.choice(glyphs.fonts)
        italics = [name for name in glyphs.fonts if "italic" in name.lower()]
        self.letters = random.choice(italics) if random.random() < 0.5 else self.name
        self.radius, self.width = random.uniform(0.008, 0.022), random.uniform(0.75, 1.15)
        self.gap, self.sign_gap = random.uniform(0.04, 0.2), random.uniform(0, 0.8) ** 2
        self.sign_size = random.choice((1.0, random.uniform(1, 1.45)))  # full-width in East Asia
        self.unsteadiness, self.power_size = 0.0, random.uniform(0.58, 0.75)
        self._rule, self._minus = random.uniform(0.022, 0.06), random.uniform(0.35, 0.9)

    def glyph(self, character: str, size: float, height: float = 0.0) -> Piece:
        if character == "-":
            piece = blank()
            piece.add(self.bar(self._minus * size * self.sign_size), 0, 0.08 * size)
            return piece
        own = self.letters if character.islower() else self.name
        names = ("drawn",) if height > 1.8 else (own, *self.glyphs.fonts, "drawn")
        source, points = next(
            (name, found)
            for name in names
            if (found := self.glyphs.pick(name, character, self.random.random())) is not None
        )
        high = size * (self.sign_size if character in "+×÷=" else 1.0)
        tall = height / float(np.ptp(points[:, 1])) if height else high
        points, width, top, bottom = bend(points, _NO_WARP, high * self.width, tall, 0.0)
        room = max(width, 0.55 * self.width * size) if character in DIGITS else width
        radius = self._rule if source == "drawn" else self.radius * size
        trace = Trace(_READ_AS.get(character, OTHER), points, radius, 1.0, x=(room - width) / 2)
        return Piece([trace], room, top, bottom)

    def trace(self, symbol: str, points: np.ndarray, size: float = 1.0) -> Trace:
        return Trace(symbol, points, self._rule, 1.0)

    def space(self, around_sign: bool) -> float:
        return self.gap + around_sign * self.sign_gap
