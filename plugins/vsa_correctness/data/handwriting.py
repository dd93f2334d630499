"""Equations written out in glyphs: what the strip and canvas datasets share."""

from __future__ import annotations

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from vsa.config import CfgNode, require
from vsa_correctness.data import equations
from vsa_correctness.data.catalog import SPLITS
from vsa_correctness.data.equations import Equation
from vsa_correctness.data.glyphs import SYMBOLS, GlyphBank, load_glyphs
from vsa_correctness.data.mnist import DigitSource, digit_source

CONDITIONS: dict[str, equations.Condition] = {
    "correct": equations.correct,
    "random": equations.permuted,
    "uniform": equations.uniform,
    "near_miss": equations.near_miss,
}


def encode(text: str) -> np.ndarray:
    """(n,) int64 classes of the symbols in `text`."""
    return np.array([SYMBOLS.index(symbol) for symbol in text if symbol != "\n"], np.int64)


def draws_for(cfg: CfgNode, split: str) -> int:
    key = f"{split.upper()}_DRAWS"
    require(cfg.CORRECTNESS[key] >= 1, f"CORRECTNESS.{key}", "at least 1")
    return cfg.CORRECTNESS[key]


@dataclass(frozen=True)
class Handwriting:
    """A split's equations, each written `draws` times. A sample depends only on its index."""

    equations: list[Equation]
    split: str
    draws: int
    source: DigitSource
    bank: GlyphBank

    @classmethod
    def from_config(
        cls, cfg: CfgNode, problems: list[Equation], condition: str, split: str
    ) -> Handwriting:
        answered = CONDITIONS[condition](problems, np.random.default_rng(SPLITS.index(split)))
        source = digit_source(cfg)
        return cls(answered, split, draws_for(cfg, split), source, load_glyphs(source, split))

    def __len__(self) -> int:
        return len(self.equations) * self.draws

    def equation(self, index: int) -> Equation:
        return self.equations[index % len(self.equations)]

    def glyphs(self, index: int) -> np.ndarray:
        """(n, 28, 28) uint8: the prompt, then the answer.

        A shuffled answer takes its glyphs along, so the `correct` and `random` sets hold the very
        same glyphs and differ in nothing but which answer follows which prompt.
        """
        equation = self.equation(index)
        prompt, answer = encode(equation.prompt), encode(equation.answer)
        donor = index - index % len(self.equations) + equation.answer_id
        hands = [
            self.rng(index, "prompt").random(len(prompt)),
            self.rng(donor, "answer").random(len(answer)),
        ]
        return self.bank.write(np.concatenate([prompt, answer]), np.concatenate(hands))

    def rng(self, index: int, purpose: str) -> np.random.Generator:
        return np.random.default_rng([SPLITS.index(self.split), index, crc32(purpose.encode())])

    def describe(self) -> dict[str, object]:
        true = sum(equation.answer == equation.solution for equation in self.equations)
        return {
            "source": self.source.description,
            "equations": len(self.equations),
            "true_equations": true,
        }
