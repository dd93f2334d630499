"""Puts writing on paper and photographs it, as a strip that the line finder might have cut."""

from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_reading.lines.pen import stamp
from vsa_reading.lines.writing import Trace
from vsa_reading.symbols import STRIP_HEIGHT

_FINE = 2  # ink is laid on a grid this much finer than the strip's
_TALLEST_DIGIT = 31  # pixels


class Photograph(NamedTuple):
    ink: np.ndarray  # (STRIP_HEIGHT, W): 0 on clean paper, and about 1 on the darkest writing
    boxes: np.ndarray  # (symbols, 4): x0, y0, x1, y1


def photograph(traces: list[Trace], random: Random, rng: np.random.Generator) -> Photograph:
    lengths = [len(trace.points) for trace in traces]
    starts = np.cumsum([0, *lengths[:-1]])
    written = [bool(trace.symbol) for trace in traces]
    points, scale = _fit(np.concatenate([t.points for t in traces], dtype=np.float32), random)
    boxes = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
    radii = np.repeat([trace.radius * scale for trace in traces], lengths)
    boxes += radii[starts, None] * (-1, -1, 1, 1)
    darkness = np.repeat([trace.darkness for trace in traces], lengths)
    width = int(boxes[:, 2].max() + random.uniform(3, 12))
    fine = np.zeros((_FINE * STRIP_HEIGHT, _FINE * width), np.float32)

    def press(where: np.ndarray, strength: float = 1.0) -> None:
        stamp(fine, _FINE * where, np.maximum(_FINE * radii, 0.55), strength * darkness)

    is_clean = random.random() < 0.25  # a scan, or a tablet
    top, bottom = boxes[written, 1].min(), boxes[written, 3].max()
    for side in (-1, 1):
        if not is_clean and random.random() < 0.3:  # a neighbouring line
            pitch = bottom - top + scale * random.uniform(-0.08, 0.5)
            shifted = (points[:, 0] + random.uniform(0, width)) % width
            press(np.c_[shifted, points[:, 1] + side * pitch])
    if not is_clean and random.random() < 0.12:  # the other side of the sheet shows through
        press(points * (-1, 1) + (width, random.gauss(0, 9)), random.uniform(0.03, 0.13))
    if not is_clean and random.random() < 0.05:  # a stray stroke, such as a teacher's
        x, slope = random.uniform(0, width), random.choice((-1, 1)) * random.uniform(0.5, 2)
        rows = np.linspace(random.choice((0, STRIP_HEIGHT * 0.6)), STRIP_HEIGHT, len(points))
        press(np.c_[x + slope * rows, rows], random.uniform(0.15, 0.6))
    press(points)
    ink = (fine[::2, ::2] + fine[1::2, ::2] + fine[::2, 1::2] + fine[1::2, 1::2]) / 4
    if is_clean:
        return Photograph(ndimage.gaussian_filter(ink, random.uniform(0.2, 0.6)), boxes[written])
    if random.random() < 0.5:  # the grain of pencil, and a pen that skips
        ink *= 1 - random.uniform(0.2, 0.7) * _mottle(ink.shape, random.choice((1, 2, 4)), rng)
    if random.random() < 0.35:
        ink = np.maximum(ink, _rules(width, scale, bottom, random))
    for _ in range(random.choice((0, 0, 0, 1, 3))):  # dirt, fainter than a decimal point
        row, column = random.randrange(STRIP_HEIGHT), random.randrange(width)
        ink[row, column : column + random.randint(1, 2)] += random.uniform(0.1, 0.5)
    return Photograph(_through_a_camera(ink, scale, random, rng), boxes[written])


def _fit(points: np.ndarray, random: Random) -> tuple[np.ndarray, float]:
    """`points` tilted and placed in the strip, and the pixels in a digit's height."""
    x, y = points.T
    y = y + x * np.clip(random.gauss(0, 0.015), -0.5 / (np.ptp(x) + 1), 0.5 / (np.ptp(x) + 1))
    height = max(float(np.ptp(y)), 1.0)
    scale = min(random.triangular(0.5, 0.98, 0.78) * STRIP_HEIGHT / height, _TALLEST_DIGIT)
    room = (STRIP_HEIGHT - scale * height) / 2 + 1
    middle = STRIP_HEIGHT / 2 + random.triangular(-room, room) * 0.8
    left = random.uniform(3, 12)
    y -= (y.min() + y.max()) / 2
    return np.c_[(x - x.min()) * scale + left, y * scale + middle], scale


def _rules(width: int, scale: float, baseline: float, random: Random) -> np.ndarray:
    """(STRIP_HEIGHT, width) lines of ruled or squared paper."""
    rows = np.arange(STRIP_HEIGHT, dtype=np.float32)[:, None]
    columns = np.arange(width, dtype=np.float32)
    is_squared, half_width = random.random() < 0.5, random.uniform(0.7, 1.3)
    pitch = scale * (random.uniform(0.6, 1.7) if is_squared else random.uniform(1.2, 2.4))
    first = baseline + random.gauss(0, 2) if random.random() < 0.6 else random.uniform(0, pitch)

    def lines(places: np.ndarray) -> np.ndarray:
        return (half_width - abs(places - pitch * np.rint(places / pitch))).clip(0, 1)

    tilt = random.gauss(0, 0.01)
    rules = lines(rows - float(first) + tilt * columns)
    if is_squared:
        rules = np.maximum(rules, lines(columns + random.uniform(0, pitch) - tilt * rows))
    return rules * random.triangular(0.08, 0.65 if is_squared else 0.95, 0.2)


def _through_a_camera(
    ink: np.ndarray, scale: float, random: Random, rng: np.random.Generator
) -> np.ndarray:
    blur = random.triangular(0.015, 0.09, 0.03) * scale
    ink = ndimage.gaussian_filter(ink, [blur * random.uniform(0.8, 1.2) for _ in "yx"], truncate=3)
    ink /= max(ink.max(), 1e-3)
    if random.random() < 0.25:  # a phone's sharpening
        ink += random.uniform(0.3, 1.2) * (ink - ndimage.uniform_filter(ink, 5))
    if random.random() < 0.15:  # a scanner's contrast
        ink = (ink * random.uniform(1, 2) - random.uniform(0, 0.1)).clip(0, 1)
    ink *= 1 - random.uniform(0, 0.45) * _mottle(ink.shape, 40, rng)
    ink += random.uniform(0, 0.42) ** 2 * (_mottle(ink.shape, random.choice((6, 20)), rng) - 0.4)
    ink += random.uniform(0, 0.42) ** 2 * (_mottle(ink.shape, random.choice((1, 2, 3)), rng) - 0.5)
    if random.random() < 0.4:  # the picture ends before the strip does
        ink[: random.randint(0, 4)] = ink[STRIP_HEIGHT - random.randint(0, 4) :] = 0
    return ink


def _mottle(shape: tuple[int, ...], grain: int, rng: np.random.Generator) -> np.ndarray:
    """Noise in [0, 1] that varies smoothly over `grain` pixels."""
    coarse = rng.random((shape[0] // grain + 1, shape[1] // grain + 1), np.float32)
    return np.asarray(Image.fromarray(coarse).resize([*shape[::-1]], Image.Resampling.BILINEAR))
