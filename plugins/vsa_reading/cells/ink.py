"""Isolates the writing on plain paper, so that `find_marks` can cut it along blank bands."""

import numpy as np
from scipy import ndimage

from vsa_reading.page.ink import has_dark_ink

MIN_CONTRAST = 32  # grey levels between ink and paper
GRAIN_REACH = 8  # standard deviations of the paper's grain that ink must also exceed
MIN_WINDOW = 14  # pixels; wider than any stroke of a tiny picture
INK_FROM = 0.3  # of the strongest ink
SPECK_BELOW = 0.03  # of the largest blot's area
# In lengths of the longest blot that is clear of the picture's edge:
CROPPED_WITHIN = 2  # writing that comes this near the edge may also touch it
LONGEST_SYMBOL = 3


def find_ink(grey: np.ndarray) -> np.ndarray:
    """(H, W) grey levels -> 0 off the writing, and up to 1 on it."""
    contrast = _contrast(grey)
    grain = -np.percentile(contrast, 16)  # one standard deviation, on the side that has no ink
    strength = contrast.max()
    # A desk or a shadow may stand out more than the ink, so step down until writing is strongest.
    while strength >= max(MIN_CONTRAST, GRAIN_REACH * grain):
        written = _writing(contrast > INK_FROM * strength)
        strongest = contrast[written].max(initial=INK_FROM * strength)
        if strongest >= strength:
            with_soft_edges = ndimage.maximum_filter(written, 3)
            return (contrast / strength).clip(0, 1) * with_soft_edges
        strength = strongest
    return np.zeros_like(contrast)


def _contrast(grey: np.ndarray) -> np.ndarray:
    """Grey levels from the paper towards the ink, whichever is darker and however it is lit."""
    window = max(min(grey.shape) // 3, MIN_WINDOW)
    contrast = ndimage.white_tophat(-grey if has_dark_ink(grey, window) else grey, window)
    return contrast - np.median(contrast)


def _writing(marked: np.ndarray) -> np.ndarray:
    """`marked` without specks, and without a desk, a shadow or a rule that runs off the picture.

    Symbols touch the edge of a tight crop too, but then the equals sign lies clear of it.
    """
    blots, _ = ndimage.label(marked, np.ones((3, 3)))
    spans = np.array([[(s.start, s.stop) for s in box] for box in ndimage.find_objects(blots)])
    starts, stops = spans[..., 0], spans[..., 1]  # (blots, yx)
    lengths = (stops - starts).max(axis=1)
    margins = np.minimum(starts, marked.shape - stops).min(axis=1)
    areas = np.bincount(blots[marked])[1:]

    def without_specks(chosen: np.ndarray) -> np.ndarray:
        return chosen & (areas >= SPECK_BELOW * areas[chosen].max(initial=0))

    kept = without_specks(margins > 0)
    size = lengths[kept].max(initial=0)
    if (margins[kept] <= CROPPED_WITHIN * size).any():
        kept = without_specks(lengths <= LONGEST_SYMBOL * size)
    return np.r_[False, kept][blots]
