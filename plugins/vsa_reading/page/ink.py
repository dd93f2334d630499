"""Tells the writing in a photograph from the paper, its light and its rules."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

WORKING_PIXELS = 2_500_000  # larger pictures are shrunk to this many
OTHER_INK_FROM = 0.1  # the share of the strokes that need not be darker than the paper
PAPER_TAPS = 9  # pixels along each axis, whose median is the paper's colour
DESK_BELOW = 0.25  # of the paper's brightness
MIN_CONTRAST = 0.09  # of the paper's brightness
# In standard deviations of the paper's grain, what the darkest and the faintest ink must exceed:
CLEAR_OF_GRAIN, ABOVE_GRAIN = 5.5, 3.2
FAINTEST = 0.15  # of the darkest ink
MAX_TILT = 30  # degrees
BORDER_FROM = 0.55  # of the darkest ink
FEW_POINTS = 15_000  # of ink
RULE_STRETCH = 7  # pixels; so a rule may lean by 8°, as perspective makes it


class Sheet(NamedTuple):
    """A picture's ink, turned so that its lines are level."""

    ink: np.ndarray  # (H, W): the share of the paper's light that is missing
    floor: float  # fainter ink is grain, or shows through from the back
    to_picture: np.ndarray  # (2, 3): maps (x, y, 1) here to (x, y) in the picture

    def box_in_picture(self, box: np.ndarray) -> np.ndarray:
        """The (4,) box around where `box`, x0, y0, x1, y1, lies in the picture."""
        corners = self.to_picture @ np.array([box[[0, 2, 0, 2]], box[[1, 1, 3, 3]], np.ones(4)])
        return np.r_[corners.min(axis=1), corners.max(axis=1)]


def find_sheet(image: np.ndarray) -> Sheet | None:
    """The ink of an (H, W, 3) picture, or None if nothing stands out from the paper."""
    zoom = max(math.sqrt(image.size / 3 / WORKING_PIXELS), 1)
    size = [math.ceil(side / zoom) for side in image.shape[1::-1]]
    pixels = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR), np.int16)
    window = int(np.clip(min(size) // 3, 15, max(45, max(size) // 30)))  # wider than any stroke
    ink = _darkness(_dark_on_light(pixels, window // 5), window)
    grain = -np.percentile(ink[::2, ::2], 16)  # one standard deviation, on the side without ink
    marked = ink[ink > max(MIN_CONTRAST, CLEAR_OF_GRAIN * grain)]
    if len(marked) < 10:
        return None
    darkest = np.percentile(marked, 90)
    floor = float(max(FAINTEST * darkest, ABOVE_GRAIN * grain))
    ink, to_grey = _turned(ink, _tilt(np.argwhere(ink > max(floor, 0.4 * darkest))))
    return Sheet(ink, floor, zoom * to_grey)


def without_rules(ink: np.ndarray, length: float) -> tuple[np.ndarray, np.ndarray]:
    """`ink` less every nearly upright line longer than `length`, and less the level ones too."""
    upright, level = _rules(ink, length), _rules(ink.T, length).T
    return (ink - upright).clip(min=0), (ink - np.maximum(upright, level)).clip(min=0)


def without_borders(sheet: Sheet, length: float) -> Sheet:
    """Less the dark upright lines of a table or a frame, whose corners would pass for symbols."""
    if len(sheet.ink) < length:
        return sheet
    rules = _rules(sheet.ink, length)
    rules[rules < BORDER_FROM * sheet.ink.max()] = 0
    is_border = rules.any(axis=0)
    if (is_border[1:] > is_border[:-1]).sum() < 2:  # one may be the stroke of a tall root
        return sheet
    return sheet._replace(ink=np.where(ndimage.maximum_filter1d(rules, 3) > 0, 0, sheet.ink))


def _rules(ink: np.ndarray, length: float) -> np.ndarray:
    """The ink of long lines that run down `ink`, and may stray by a pixel in each stretch."""

    def widened(rows: np.ndarray) -> np.ndarray:
        wide = rows.copy()
        np.maximum(wide[:, 1:], rows[:, :-1], out=wide[:, 1:])
        np.maximum(wide[:, :-1], rows[:, 1:], out=wide[:, :-1])
        return wide

    whole = np.pad(widened(ink), ((0, -len(ink) % RULE_STRETCH), (0, 0)), "edge")
    stretches = whole.reshape(-1, RULE_STRETCH, ink.shape[1]).min(axis=1)
    steps, rules = min(int(length / RULE_STRETCH), len(stretches) - 1), stretches
    for _ in range(steps):  # down to where a long enough line ends...
        rules = np.vstack([0 * rules[:1], np.minimum(stretches[1:], widened(rules[:-1]))])
    for _ in range(steps):  # ...and back up along it
        rules[:-1] = np.maximum(rules[:-1], np.minimum(stretches[:-1], widened(rules[1:])))
    if len(ink) < length:  # a stroke may span a tight crop too, but a rule is fainter
        rules[rules > 0.6 * ink.max()] = 0
    return widened(rules).repeat(RULE_STRETCH, axis=0)[: len(ink)]


def _dark_on_light(pixels: np.ndarray, step: int) -> np.ndarray:
    """(H, W, 3) writing of any colours, on paper of any colour -> (H, W) grey levels."""
    offsets = _off_paper(pixels[::step, ::step], 1).reshape(-1, 3)
    sizes = abs(offsets).max(axis=1)
    if len(marks := sizes[sizes > max(255 * MIN_CONTRAST, CLEAR_OF_GRAIN * np.median(sizes))]):
        strokes = sizes > np.percentile(marks, 80) / 2
        # Yellow on white takes away a third of the light, and no darker ink takes less.
        if np.mean(offsets[strokes].mean(axis=1) > -sizes[strokes] / 4) > OTHER_INK_FROM:
            return 255 - abs(_off_paper(pixels, step)).max(axis=2).astype(np.float32)
    return pixels.mean(axis=2, dtype=np.float32)


def _off_paper(pixels: np.ndarray, step: int) -> np.ndarray:
    """(H, W, 3) less the paper around each pixel. Medians keep the edges of a board or a shadow."""
    taps = np.arange(step * (PAPER_TAPS - 1) + 1) % step == 0
    paper = ndimage.median_filter(pixels, footprint=taps[:, None, None])
    return pixels - ndimage.median_filter(paper, footprint=taps[None, :, None])


def _darkness(grey: np.ndarray, window: int) -> np.ndarray:
    paper = ndimage.grey_closing(grey, window)
    on_paper = paper > DESK_BELOW * np.percentile(paper[::4, ::4], 90)
    ink = 1 - grey / np.maximum(paper, 1)
    return (ink - np.median(ink[on_paper])) * on_paper if on_paper.any() else 0 * ink


def _tilt(points: np.ndarray) -> float:
    """The angle, in radians, along which (n, yx) `points` crowd into the fewest rows."""
    y, x = points[:: len(points) // 20_000 + 1].T

    def crowding(degrees: float) -> float:
        rows = y * math.cos(math.radians(degrees)) - x * math.sin(math.radians(degrees))
        counts = np.bincount((2 * (rows - rows.min())).astype(int)).astype(float)
        # Smoothed, or the grid of pixels would favour 0°.
        return float((np.convolve(counts, (1, 2, 3, 4, 3, 2, 1)) ** 2).sum())

    rough = max(range(-MAX_TILT, MAX_TILT + 1), key=crowding)
    best = max(rough + np.arange(-0.8, 0.9, 0.2), key=crowding)
    # In a few symbols, a power or a slanting stroke may line up by chance.
    needed = 1.06 + 0.03 * abs(best) * (len(points) < FEW_POINTS)
    return math.radians(best) if crowding(best) > needed * crowding(0) else 0.0


def _turned(ink: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """`ink` turned level, and the (2, 3) map back."""
    if not angle:
        return ink, np.eye(2, 3)
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    size = np.array(ink.shape[::-1])
    new_size = np.ceil(abs(turn) @ size)
    back = np.c_[turn, (size - turn @ new_size) / 2]
    level = Image.fromarray(ink).transform(
        (int(new_size[0]), int(new_size[1])),
        Image.Transform.AFFINE,
        back.ravel().tolist(),
        Image.Resampling.BICUBIC,
    )
    return np.asarray(level), back
