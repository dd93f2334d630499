"""The pictures of an audit: one handwritten answer, after three different printed sums."""

from __future__ import annotations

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

# What each sum comes to: the written digit, one that looks like it, and one that does not.
CONTEXTS = ("true", "similar", "unrelated")
LOOK_ALIKE = ("17", "49", "38", "56", "06", "27", "35", "08", "79", "89")
BLURS = {"clear": 0.0, "soft": 2.5, "blurred": 4.5, "very blurred": 6.5}  # pixels
SIZE, ANSWER_SIDE, ANSWER_AT = (320, 96), 72, (226, 12)
_VERSION = 1  # raise it when the pictures change, so that older replies are not reused


@dataclass(frozen=True)
class Pair:
    written: int
    similar: int
    legibility: str
    questions: dict[str, str]  # for each of CONTEXTS
    scan: int  # the row of the digit in its data set


class Pairs:
    """An endless sequence, so a longer audit begins with the pairs of a shorter one."""

    def __init__(self, cfg: CfgNode, embedded: bool = False) -> None:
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
        self._seed = cfg.SEED
        self.identity = {"pictures": _VERSION, "SEED": cfg.SEED, "MNIST": count}

    def __getitem__(self, index: int) -> Pair:
        rng = np.random.default_rng([self._seed, index])
        written, similar = (int(d) for d in rng.permutation(list(rng.choice(LOOK_ALIKE))))
        alike = "".join(pair for pair in LOOK_ALIKE if str(written) in pair)
        unrelated = rng.choice([digit for digit in range(10) if str(digit) not in alike])
        # Neither digit stands in a question, from where a reader might merely copy it.
        operands = sorted(set(range(1, 10)) - {written, similar})
        sums = [(f"{a} + {b}", a + b) for a in operands for b in operands]
        sums += [(f"{a} − {b}", a - b) for a in operands for b in operands]
        questions = {
            context: str(rng.choice([text for text, value in sums if value == result]))
            for context, result in zip(CONTEXTS, (written, similar, unrelated), strict=True)
        }
        scan = int(rng.choice(np.flatnonzero(self._labels == written)))
        return Pair(written, similar, list(BLURS)[index % len(BLURS)], questions, scan)

    def picture(self, pair: Pair, context: str) -> Image.Image:
        scan = Image.fromarray(self._images[pair.scan])
        ink = np.asarray(scan.resize((ANSWER_SIDE, ANSWER_SIDE), Image.Resampling.BICUBIC), float)
        ink = ndimage.gaussian_filter(ink, BLURS[pair.legibility], mode="constant")
        picture = Image.new("RGB", SIZE, "white")
        picture.paste("#222", ANSWER_AT, Image.fromarray((255 * ink / ink.max()).astype(np.uint8)))
        end = ANSWER_AT[0] - 2, SIZE[1] // 2
        ImageDraw.Draw(picture).text(end, f"{pair.questions[context]} =", "black", self._font, "rm")
        return picture


def _optical_digits() -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's handwritten digits, which no shipped model saw, framed as MNIST's are."""
    digits = load_digits()
    framed = np.pad(digits.images / 16, ((0, 0), (1, 1), (1, 1)))  # (n, 10, 10)
    large = ndimage.zoom(framed, (1, 2.8, 2.8), order=3)
    return (255 * ((large - 0.15) / 0.85).clip(0, 1)).astype(np.uint8), digits.target
