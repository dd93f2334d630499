"""Handwriting that we draw ourselves: the ways of strokes.yaml, each time a little different."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vsa.config import read_yaml

WAYS = Path(__file__).with_name("strokes.yaml")
SPACING = 0.2  # between the points of a stroke, where a digit is 10 high
_STEPS = np.linspace(0, 1, 8, endpoint=False)[:, None] ** np.arange(4)
# (steps, 4): the weights of four successive points in a Catmull-Rom spline.
_SPLINE = _STEPS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def evenly(points: np.ndarray, spacing: float) -> np.ndarray:
    """(n,) complex points along a stroke -> (m, xy) points that lie `spacing` apart on it."""
    along = np.r_[0, np.abs(np.diff(points)).cumsum()]
    even = np.interp(np.arange(0, along[-1] + spacing, spacing), along, points)
    return np.c_[even.real, even.imag]


def drawn_glyphs(count: int, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """`count` glyphs of each way of writing: the character, and (n, xy) points along the pen."""
    for character, ways in read_yaml(WAYS).items():
        for way in ways:
            strokes = [_parse(stroke) for stroke in way.split("|")]
            spacing = SPACING / 3 if character in "()[]" else SPACING  # they may be written tall
            for unsteadiness in rng.uniform(0.1, 0.5, count):
                yield character, np.vstack([_draw(*s, unsteadiness, spacing, rng) for s in strokes])


def _parse(stroke: str) -> tuple[np.ndarray, np.ndarray]:
    """(n, xy) points, and (n,) how often the spline repeats each. A repeat makes a corner."""
    words = stroke.split()
    repeats = np.array([1 + word.endswith("!") for word in words])
    repeats[[0, -1]] = 2, 3
    return np.array([word.rstrip("!").split(",") for word in words], float), repeats


def _draw(
    points: np.ndarray,
    repeats: np.ndarray,
    unsteadiness: float,
    spacing: float,
    rng: np.random.Generator,
) -> np.ndarray:
    moved = points + rng.normal(0, unsteadiness, points.shape) + rng.normal(0, unsteadiness, 2)
    if rng.random() < 0.15:  # a hook, where the pen lands or lifts
        end = rng.choice([0, len(moved)])
        moved = np.insert(moved, end, moved[-bool(end)] + rng.normal(0, 0.7, 2), axis=0)
        repeats = np.insert(repeats, end, 2)
    knots = moved.repeat(repeats, axis=0) @ (1, 1j)
    curve = (np.lib.stride_tricks.sliding_window_view(knots, 4) @ _SPLINE.T).ravel()
    return evenly(curve, spacing)
