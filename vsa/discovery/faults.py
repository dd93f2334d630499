"""What a camera, a scanner or an editing program did to an image, as a few numbers for each cue.

Each measure is meant to hold whatever the image shows, so most are quantiles or ratios.
"""

import numpy as np
from PIL import Image

from vsa.discovery.cues import Features, detail

SMALL = 96  # the side at which colours and marks are measured
WINDOW = 320  # fine detail is measured on at most this many unresized pixels each way
BLOCK = 8  # JPEG's
FRAME_WITHIN = 0.16  # of a side
EDGE_FROM = 4  # levels between neighbours
EDGE_KINDS = 8

HUES = {
    "red": (1, -0.5, -0.5),
    "yellow": (0.5, 0.5, -1),
    "green": (-0.5, 1, -0.5),
    "cyan": (-1, 0.5, 0.5),
    "blue": (-0.5, -0.5, 1),
    "purple": (0.5, -1, 0.5),
}
TINTS = ("overall", "shadows", "highlights", "least", "in all")
LUMA = np.array([0.3, 0.59, 0.11], np.float32)
_AXES = np.array([*HUES.values()], np.float32).T


def measure_faults(pixels: np.ndarray) -> tuple[dict[str, Features], np.ndarray]:
    """The cues of (H, W, 3) uint8 pixels, and their (EDGE_KINDS, SMALL, SMALL) edges."""
    resized = Image.fromarray(pixels).resize((SMALL, SMALL), Image.Resampling.BOX)
    small = np.asarray(resized, np.float32)
    gray, chroma = small @ np.full(3, 1 / 3, np.float32), small[::2, ::2] @ _AXES
    darkest, brightest = np.percentile(gray, [1, 99])
    fine, reaches_white = _window(pixels), float(brightest > 240)
    cues = {
        "tint": _tints(chroma, gray[::2, ::2]),
        "spots": {
            f"_{hue}": value
            for hue, value in zip(HUES, np.percentile(chroma, 99.7, (0, 1)), strict=True)
        },
        "saturation": {"_most": np.percentile(chroma.max(2), 98), "_mean": chroma.max(2).mean()},
        "brightness": {
            "_brightest": brightest,
            "_lifted": darkest * reaches_white,
            "_burnt": np.mean((small.max(2) > 250) & (small.min(2) < 240)),
        },
        "contrast": {"_range": max((brightest - darkest) / (brightest + 1), reaches_white)},
        "sharpness": {"_edges": _edge_sharpness(fine)},
        "noise": _noise(fine),
        "compression": _blocks(fine),
        "border": {"_frame": _frame(small), "_vignette": _vignette(gray)},
    }
    return cues, _edges(np.stack([gray, np.ptp(small, axis=2)]))


def _edges(planes: np.ndarray) -> np.ndarray:
    """Whether each of the (2, SMALL, SMALL) planes rises or falls, downwards and to the right."""
    steps = np.vstack([np.diff(planes, axis=k, append=planes.take([-1], k)) for k in (1, 2)])
    return np.vstack([steps > EDGE_FROM, steps < -EDGE_FROM])


def _window(pixels: np.ndarray) -> np.ndarray:
    """The middle, in grey, with whole blocks each way."""
    top, left = (max(side - WINDOW, 0) // 2 for side in pixels.shape[:2])
    gray = pixels[top : top + WINDOW, left : left + WINDOW] @ LUMA
    gray = np.pad(gray, [(0, max(2 * BLOCK - side, 0)) for side in gray.shape], "edge")
    return gray[: len(gray) // BLOCK * BLOCK, : gray.shape[1] // BLOCK * BLOCK]


def _tints(chroma: np.ndarray, gray: np.ndarray) -> Features:
    """A tint lies on the middle and on the rim alike, unlike a coloured object or background."""
    is_middle = np.pad(np.ones((SMALL // 4,) * 2, bool), SMALL // 8)
    parts = []
    for values, light in ((chroma[part], gray[part]) for part in (is_middle, ~is_middle)):
        dark, bright = np.percentile(light, [15, 85])
        least, overall = np.percentile(values, [5, 50], axis=0)
        ends = values[light <= dark].mean(0), values[light >= bright].mean(0)
        parts.append([overall, *ends, least, (overall + sum(ends) + least) / 4])
    return {
        f"_{hue} {name}": value
        for name, row in zip(TINTS, np.min(parts, 0), strict=True)
        for hue, value in zip(HUES, row, strict=True)
    }


def _edge_sharpness(gray: np.ndarray) -> float:
    """How abruptly the strongest edges bend, for their height, in the worse direction."""
    ratios = []
    for rows in gray[::2], gray.T[::2]:
        bends, heights = np.diff(rows, 2), rows[:, 6:] - rows[:, :-6]
        ratios.append(np.percentile(abs(bends), 99.5) / (np.percentile(abs(heights), 99.5) + 1))
    return float(min(ratios))


def _noise(gray: np.ndarray) -> Features:
    """Grain shows even in the calmest blocks. Specks stand out from all four neighbours."""
    rough = abs(np.diff(np.diff(np.pad(gray, 1, "reflect"), 2, 0), 2, 1)) / 4.8  # Immerkær's
    blocks = rough.reshape(-1, BLOCK, rough.shape[1] // BLOCK, BLOCK).mean((1, 3))
    specks = (detail(gray) > 300).reshape(-1, BLOCK, rough.shape[1] // BLOCK, BLOCK).any((1, 3))
    return {"_grain": np.percentile(blocks, 15), "_specks": specks.mean()}


def _blocks(gray: np.ndarray) -> Features:
    """JPEG leaves steps on a grid of 8, and enlarged pixels leave lines without any step."""
    grids, gaps = [], []
    for rows in gray, gray.T:
        steps = abs(np.diff(rows, append=rows[:, -1:])).clip(max=16).mean(0)
        phases = steps.reshape(-1, BLOCK).mean(0)
        grids.append((phases.max() + 1) / (np.median(phases) + 1))
        gaps.append(abs(np.diff(steps)).mean() / (steps.mean() + 0.05))
    return {"_pixelation": min(gaps), "_grid": np.mean(grids)}


def _frame(small: np.ndarray) -> float:
    """The weaker of two straight steps that run along opposite sides."""
    pairs, depth = [], round(FRAME_WITHIN * SMALL)
    for rows in small, small.swapaxes(0, 1):
        sides = (abs(side[2:] - side[:-2]).max(2) for side in (rows[:depth], rows[:-depth:-1]))
        pairs.append(min(map(_peak, sides)))
    return float(max(pairs))


def _peak(steps: np.ndarray) -> float:
    """By how much one line of `steps` (depth, length) exceeds the others, as noise makes none."""
    lines = np.percentile(steps, 40, axis=1)
    return lines.max() - np.median(lines)


def _vignette(gray: np.ndarray) -> float:
    """By which share the brightest corner is darker than the brightest of the middle."""
    ends, middle = (slice(SMALL // 10), slice(-SMALL // 10, None)), slice(SMALL // 4, -SMALL // 4)
    corner = max(gray[rows, columns].max() for rows in ends for columns in ends)
    return float(1 - (corner + 1) / (np.percentile(gray[middle, middle], 95) + 1))
