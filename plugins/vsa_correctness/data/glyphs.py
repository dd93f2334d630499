"""Handwritten symbols to build equations from."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vsa_correctness.data.catalog import SPLITS
from vsa_correctness.data.mnist import DigitSource
from vsa_correctness.data.strokes import STROKES, draw_symbol

DIGITS = "0123456789"
SYMBOLS = DIGITS + "".join(STROKES)
SUBTRACTION_SYMBOLS = SYMBOLS[: SYMBOLS.index("+")]
_VARIANTS_PER_OPERATOR = 1000


class GlyphBank:
    """One split's glyphs: real digits and drawn operators, indexed like `SYMBOLS`."""

    def __init__(self, images: np.ndarray, labels: np.ndarray) -> None:
        self._images = images[np.argsort(labels, kind="stable")]
        self._counts = np.bincount(labels)
        self._starts = self._counts.cumsum() - self._counts

    def write(self, classes: Sequence[int] | np.ndarray, hands: np.ndarray) -> np.ndarray:
        """uint8 (n, 28, 28) glyphs. Each of `hands`, in [0, 1), picks one writer's version."""
        return self._images[self._starts[classes] + (hands * self._counts[classes]).astype(int)]


@cache
def load_glyphs(source: DigitSource, split: str) -> GlyphBank:
    digits, labels = source.load(split)
    rng = np.random.default_rng(SPLITS.index(split))
    drawn = np.arange(len(DIGITS), len(SYMBOLS)).repeat(_VARIANTS_PER_OPERATOR)
    operators = np.stack([draw_symbol(SYMBOLS[label], rng) for label in drawn])
    return GlyphBank(np.concatenate([digits, operators]), np.concatenate([labels, drawn]))
