"""Handwritten-looking operators and the letter a, which MNIST lacks."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

GLYPH_SIZE = 28
_OVERSAMPLING = 3
_POINTS = 12


def _line(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    return np.linspace((x0, y0), (x1, y1), _POINTS)


def _ellipse(x: float, y: float, x_radius: float, y_radius: float) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, _POINTS)
    return np.stack([x + x_radius * np.cos(angle), y + y_radius * np.sin(angle)], axis=1)


# Pen strokes as (points, xy), in pixels from the centre of the glyph.
STROKES = {
    "-": [_line(-8, 0, 8, 0)],
    "=": [_line(-8, -3.5, 8, -3.5), _line(-8, 3.5, 8, 3.5)],
    "+": [_line(-8, 0, 8, 0), _line(0, -8, 0, 8)],
    "a": [_ellipse(-2, 0, 6.5, 7.5), np.vstack([_line(5, -8, 5, 4), _line(5, 4, 8.5, 8.5)])],
}


def draw_symbol(symbol: str, rng: np.random.Generator) -> np.ndarray:
    """One uint8 (28, 28) glyph, white on black, with its own place, size, slant, wobble and pen."""
    side = GLYPH_SIZE * _OVERSAMPLING
    page = Image.new("L", (side, side))
    pen = ImageDraw.Draw(page)
    distortion = np.diag(rng.uniform(0.7, 1.25, 2)) + rng.normal(0, 0.08, (2, 2))
    width = round(rng.uniform(1.3, 3.8) * _OVERSAMPLING)
    offset = rng.uniform(-1.5, 1.5, 2)
    for stroke in STROKES[symbol]:
        wobble = rng.normal(0, 0.15, stroke.shape).cumsum(axis=0) + rng.normal(0, 0.4, 2)
        points = (stroke @ distortion + wobble + offset) * _OVERSAMPLING + side / 2
        pen.line(points.ravel().tolist(), fill=255, width=width, joint="curve")
    # Edges from crisp to as soft as MNIST's, or a model would tell operators from digits by them.
    return np.asarray(page.filter(ImageFilter.BoxBlur(rng.uniform(0, 2))).reduce(_OVERSAMPLING))
