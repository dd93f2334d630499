"""Names the colours of a box's pixels, with no network and no idea of what is usual."""

from __future__ import annotations

import numpy as np
from PIL import Image

SAMPLES = 24  # along each side of a box
STRAY = 0.03  # added to each share, so that a colour which no pixel has is still possible


def color_evidence(image: np.ndarray, box: np.ndarray) -> dict[str, float]:
    """The log of each basic colour's share of the box, less the mean over the colours."""
    window = Image.fromarray(image).resize((SAMPLES, SAMPLES), box=tuple(box.tolist()))
    turn, saturation, value = np.asarray(window.convert("HSV")).reshape(-1, 3).T / 255
    hue = 360 * turn
    rules = {  # the first that holds names the pixel
        "black": value < 0.2,
        "white": (saturation < 0.18) & (value > 0.72),
        "gray": saturation < 0.18,
        "brown": (hue > 10) & (hue < 50) & ((value < 0.6) | (saturation < 0.45)),
        "pink": ((hue < 12) | (hue > 310)) & (saturation < 0.5) & (value > 0.6),
        "red": (hue < 12) | (hue > 340),
        "orange": hue < 40,
        "yellow": hue < 68,
        "green": hue < 170,
        "blue": hue < 255,
        "purple": hue <= 360,
    }
    named = np.argmax([*rules.values()], 0)
    logs = np.log(np.bincount(named, minlength=len(rules)) / len(named) + STRAY)
    return dict(zip(rules, logs - logs.mean(), strict=True))
