"""Puts writing on a scrap of paper, and photographs it."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from vsa_reading.writing.hands import Trace
from vsa_reading.writing.pen import stamp

_FINE = 2  # ink is laid on a grid this much finer than the photograph's
_LEVEL_MARGIN = 4  # pixels, at the least, beside the writing


class Photograph(NamedTuple):
    ink: np.ndarray  # (H, W): 0 on clean paper, and about 1 on the darkest writing
    traces: list[Trace]  # those that are symbols
    boxes: np.ndarray  # (symbols, 4): x0, y0, x1, y1
    paths: list[np.ndarray]  # (n, xy) of each symbol, in pixels


def photograph(
    traces: list[Trace], scale: float, limits: tuple[int, int], random: Random
) -> Photograph:
    """A digit is `scale` pixels high, or less if the picture would pass `limits`, (W, H)."""
    rng = np.random.default_rng(random.getrandbits(62))
    lengths = [len(trace.points) for trace in traces]
    starts = np.cumsum([0, *lengths[:-1]])
    points = np.concatenate([trace.points for trace in traces], dtype=np.float32)
    points += np.repeat(np.array([(t.x, t.y) for t in traces], np.float32), lengths, axis=0)
    points, scale, (width, height) = _fit(points, scale, limits, random)
    boxes = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
    radii = np.repeat([max(trace.radius * scale, 0.3) for trace in traces], lengths)
    boxes += radii[starts, None] * (-1, -1, 1, 1)
    darkness = np.repeat([trace.darkness for trace in traces], lengths)
    fine = np.zeros((_FINE * height, _FINE * width), np.float32)

    def press(where: np.ndarray, strength: float = 1.0) -> None:
        stamp(fine, _FINE * where + 0.5, _FINE * radii, strength * darkness)

    is_clean = random.random() < 0.52  # a scan, or a tablet
    top, bottom = boxes[:, 1].min(), boxes[:, 3].max()
    for side, room in ((-1, top), (1, height - bottom)):
        if not is_clean and random.random() < 0.25:  # the edge of a neighbouring line
            pitch = bottom - top + max(room - scale * random.uniform(0.1, 0.4), 0)
            shifted = (points[:, 0] + random.uniform(0, width)) % width
            press(np.c_[shifted, points[:, 1] + side * pitch])
    if not is_clean and random.random() < 0.12:  # the other side of the sheet shows through
        press(points * (-1, 1) + (width, random.gauss(0, 9)), random.uniform(0.03, 0.13))
    if not is_clean and random.random() < 0.04:  # a stray stroke, such as a teacher's
        x, slope = random.uniform(0, width), random.choice((-1, 1)) * random.uniform(0.5, 2)
        rows = np.linspace(random.choice((0, height * 0.6)), height, len(points))
        press(np.c_[x + slope * rows, rows], random.uniform(0.15, 0.5))
    press(points)
    ink = (fine[::2, ::2] + fine[1::2, ::2] + fine[::2, 1::2] + fine[1::2, 1::2]) / 4
    if is_clean:
        ink = ndimage.gaussian_filter(ink, random.uniform(0.2, 0.6))
    else:
        ink = _through_a_camera(_on_paper(ink, scale, bottom, random, rng), scale, random, rng)
    kept = [place for place, trace in enumerate(traces) if trace.symbol]
    paths = [points[starts[place] : starts[place] + lengths[place]] for place in kept]
    return Photograph(ink, [traces[place] for place in kept], boxes[kept], paths)


def _fit(
    points: np.ndarray, scale: float, limits: tuple[int, int], random: Random
) -> tuple[np.ndarray, float, tuple[int, int]]:
    """`points` tilted and in pixels, the pixels in a digit's height, and the picture's size."""
    tilt = random.gauss(0, 0.015 if random.random() < 0.8 else 0.05)
    x, y = points[:, 0] - tilt * points[:, 1], points[:, 1] + tilt * points[:, 0]
    x, y = x - x.min(), y - y.min()
    left, right = (_LEVEL_MARGIN + random.uniform(0, 7) for _ in range(2))
    top, bottom = (random.uniform(2, 8) for _ in range(2))
    room = limits[0] - left - right, limits[1] - top - bottom
    scale = min(scale, room[0] / (x.max() + 1e-3), room[1] / (y.max() + 1e-3))
    size = int(left + scale * x.max() + right), int(top + scale * y.max() + bottom)
    return np.stack([x * scale + left, y * scale + top], axis=1), float(scale), size


def _on_paper(
    ink: np.ndarray, scale: float, baseline: float, random: Random, rng: np.random.Generator
) -> np.ndarray:
    height, width = ink.shape
    if random.random() < 0.5:  # the grain of pencil, and a pen that skips
        ink *= 1 - random.uniform(0.2, 0.7) * _mottle(ink.shape, random.choice((1, 2, 4)), rng)
    if random.random() < 0.42:
        ink = np.maximum(ink, _rules(ink.shape, scale, baseline, random) * min(ink.max(), 1))
    for _ in range(random.choice((0, 0, 0, 1, 3))):  # dirt, fainter than a decimal point
        row, column = random.randrange(height), random.randrange(width)
        ink[row, column : column + random.randint(1, 2)] += random.uniform(0.1, 0.4)
    return ink


def _rules(shape: tuple[int, ...], scale: float, baseline: float, random: Random) -> np.ndarray:
    """(H, W) lines of ruled or squared paper."""
    rows, columns = np.arange(shape[0], dtype=np.float32)[:, None], np.arange(shape[1], dtype="f")
    is_squared, half_width = random.random() < 0.5, random.uniform(0.7, 1.3)
    pitch = scale * (random.uniform(0.6, 1.7) if is_squared else random.uniform(1.2, 2.4))
    first = baseline + random.gauss(0, 2) if random.random() < 0.6 else random.uniform(0, pitch)

    def lines(places: np.ndarray) -> np.ndarray:
        return (half_width - abs(places - pitch * np.rint(places / pitch))).clip(0, 1)

    tilt = random.gauss(0, 0.01)
    rules = lines(rows - float(first) + tilt * columns)
    if is_squared:
        rules = np.maximum(rules, lines(columns + random.uniform(0, pitch) - tilt * rows))
    elif random.random() < 0.2:  # a margin
        rules = np.maximum(rules, abs(columns - random.uniform(0, 0.3) * shape[1]) < 0.6)
    return rules * (0.08 + (0.45 if is_squared else 0.7) * random.random() ** 2)


def _through_a_camera(
    ink: np.ndarray, scale: float, random: Random, rng: np.random.Generator
) -> np.ndarray:
    blur = random.triangular(0.015, 0.08, 0.025) * scale
    ink = ndimage.gaussian_filter(ink, [blur * random.uniform(0.8, 1.2) for _ in "yx"], truncate=3)
    ink /= max(ink.max(), 1e-3)
    if random.random() < 0.25:  # a phone's sharpening
        ink += random.uniform(0.3, 1.2) * (ink - ndimage.uniform_filter(ink, 5))
    if random.random() < 0.15:  # a scanner's contrast
        ink = (ink * random.uniform(1, 2) - random.uniform(0, 0.1)).clip(0, 1)
    ink *= 1 - random.uniform(0, 0.45) * _mottle(ink.shape, 40, rng)
    ink += random.uniform(0, 0.4) ** 2 * (_mottle(ink.shape, random.choice((6, 20)), rng) - 0.4)
    ink += random.uniform(0, 0.4) ** 2 * (_mottle(ink.shape, random.choice((1, 2, 3)), rng) - 0.5)
    return ink


def _mottle(shape: tuple[int, ...], grain: int, rng: np.random.Generator) -> np.ndarray:
    """Noise in [0, 1] that varies smoothly over `grain` pixels."""
    coarse = rng.random((shape[0] // grain + 1, shape[1] // grain + 1), np.float32)
    return np.asarray(Image.fromarray(coarse).resize([*shape[::-1]], Image.Resampling.BILINEAR))
