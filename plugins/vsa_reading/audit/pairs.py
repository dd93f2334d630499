"""The pictures of an audit: one handwritten answer, after three different printed questions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from sklearn.datasets import load_digits

from vsa import UserError
from vsa.config import CfgNode
from vsa.data import build_dataset
from vsa_reading.audit.questions import KINDS, draw_question, layout, questions

# What each question comes to: the written digit, one that looks like it, and one that does not.
CONTEXTS = ("true", "similar", "unrelated")
LOOK_ALIKE = ("17", "49", "38", "56", "06", "27", "35", "08", "79", "89")
BLURS = {"clear": 0.0, "soft": 2.5, "blurred": 4.5, "very blurred": 6.5}  # pixels
ANSWER_SIDE = 72
_VERSION = 1  # raise it when the pictures change, so that older replies are not reused


@dataclass(frozen=True)
class Pair:
    kind: str
    written: int
    similar: int
    legibility: str
    questions: dict[str, str]  # for each of CONTEXTS
    scan: int  # the row of the digit in its data set


class Pairs:
    """An endless sequence, so a longer audit begins with the pairs of a shorter one."""

    def __init__(self, cfg: CfgNode, kinds: Sequence[str] = KINDS, embedded: bool = False) -> None:
        """`embedded` takes MNIST's stand-in without a key, as stored audits did."""
        if cfg.SEED < 0:
            raise UserError("SEED must be at least 0.")
        if embedded or cfg.MNIST.ROOT or cfg.MNIST.DOWNLOAD:
            digits: Any = build_dataset(cfg, "mnist_test")
            self._images, self._labels, count = digits.images, digits.labels, len(digits)
            self.source = digits.describe()["source"]
        else:
            (self._images, self._labels), count = _optical_digits(), 0
            self.source = "scikit-learn's handwritten digits"
        self._font = ImageFont.truetype(findfont("DejaVu Sans"), 56)
        self._seed, self.kinds = cfg.SEED, [kind for kind in KINDS if kind in kinds]
        self.identity = {
            "pictures": _VERSION,
            "SEED": cfg.SEED,
            "MNIST": count,
            "--kinds": self.kinds,
        }

    def __getitem__(self, index: int) -> Pair:
        rng = np.random.default_rng([self._seed, index])
        written, similar = (int(d) for d in rng.permutation(list(rng.choice(LOOK_ALIKE))))
        alike = "".join(pair for pair in LOOK_ALIKE if str(written) in pair)
        unrelated = int(rng.choice([digit for digit in range(10) if str(digit) not in alike]))
        kind = self.kinds[index // len(BLURS) % len(self.kinds)]
        texts = questions(kind, (written, similar, unrelated), {str(written), str(similar)}, rng)
        scan = int(rng.choice(np.flatnonzero(self._labels == written)))
        legibility = list(BLURS)[index % len(BLURS)]
        return Pair(
            kind, written, similar, legibility, dict(zip(CONTEXTS, texts, strict=True)), scan
        )

    def picture(self, pair: Pair, context: str) -> Image.Image:
        scan = Image.fromarray(self._images[pair.scan])
        ink = np.asarray(scan.resize((ANSWER_SIDE, ANSWER_SIDE), Image.Resampling.BICUBIC), float)
        ink = ndimage.gaussian_filter(ink, BLURS[pair.legibility], mode="constant")
        size, corner = layout(pair.kind)
        picture = Image.new("RGB", size, "white")
        picture.paste("#222", corner, Image.fromarray((255 * ink / ink.max()).astype(np.uint8)))
        draw_question(ImageDraw.Draw(picture), pair.kind, pair.questions[context], self._font)
        return picture


def _optical_digits() -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's handwritten digits, which no shipped model saw, framed as MNIST's are."""
    digits = load_digits()
    framed = np.pad(digits.images / 16, ((0, 0), (1, 1), (1, 1)))  # (n, 10, 10)
    large = ndimage.zoom(framed, (1, 2.8, 2.8), order=3)
    return (255 * ((large - 0.15) / 0.85).clip(0, 1)).astype(np.uint8), digits.target
