"""Equations written out in glyphs: what the strip and canvas datasets share."""

from __future__ import annotations

import numpy as np

from vsa.config import CfgNode, require
from vsa_correctness.data import equations
from vsa_correctness.data.catalog import SPLITS
from vsa_correctness.data.equations import Equation
from vsa_correctness.data.glyphs import SYMBOLS, load_glyphs
from vsa_correctness.data.mnist import DigitSource, digit_source

CONDITIONS: dict[str, equations.Condition] = {
    "correct": equations.correct,
    "random": equations.permuted,
    "uniform": equations.uniform,
    "near_miss": equations.near_miss,
}
MAX_DRAWS = 10_000  # each takes up to 180 kB
_LONGEST_PROMPT = len("-9a-9=-9" + "a=")
_LONGEST_ANSWER = 2


def encode(text: str) -> np.ndarray:
    """(n,) int64 classes of the symbols in `text`."""
    return np.array([SYMBOLS.index(symbol) for symbol in text if symbol != "\n"], np.int64)


def draws_for(cfg: CfgNode, split: str) -> int:
    key = f"{split.upper()}_DRAWS"
    draws = cfg.CORRECTNESS[key]
    require(1 <= draws <= MAX_DRAWS, f"CORRECTNESS.{key}", f"between 1 and {MAX_DRAWS:,}")
    return draws


class Handwriting:
    """A split's equations, each written `draws` times. A sample depends only on its index."""

    def __init__(
        self, equations: list[Equation], source: DigitSource, split: str, draws: int
    ) -> None:
        self.equations, self.source, self.split = equations, source, split
        self._bank = load_glyphs(source, split)
        self._symbols = [encode(equation.text) for equation in equations]
        # Drawn once for all samples: seeding a generator for each costs more than drawing it.
        chance = np.random.default_rng(SPLITS.index(split)).random(
            (len(equations) * draws, 2 + _LONGEST_ANSWER + _LONGEST_PROMPT), np.float32
        )
        self._places, self._answer_hands, self._prompt_hands = np.hsplit(
            chance, [2, 2 + _LONGEST_ANSWER]
        )

    @classmethod
    def from_config(
        cls, cfg: CfgNode, problems: list[Equation], condition: str, split: str
    ) -> Handwriting:
        answered = CONDITIONS[condition](problems, np.random.default_rng([1, SPLITS.index(split)]))
        return cls(answered, digit_source(cfg), split, draws_for(cfg, split))

    def __len__(self) -> int:
        return len(self._places)

    def equation(self, index: int) -> Equation:
        return self.equations[index % len(self.equations)]

    def symbols(self, index: int) -> np.ndarray:
        """(n,) classes: the prompt, then the answer."""
        return self._symbols[index % len(self.equations)].copy()

    def glyphs(self, index: int) -> np.ndarray:
        """(n, 28, 28) uint8, one for each symbol.

        A shuffled answer takes its glyphs along, so the `correct` and `random` sets hold the very
        same glyphs and differ in nothing but which answer follows which prompt.
        """
        equation, symbols = self.equation(index), self.symbols(index)
        donor = index - index % len(self.equations) + equation.answer_id
        answer_hands = self._answer_hands[donor, : len(equation.answer)]
        prompt_hands = self._prompt_hands[index, : len(symbols) - len(answer_hands)]
        return self._bank.write(symbols, np.concatenate([prompt_hands, answer_hands]))

    def place(self, index: int, rows: int, columns: int) -> tuple[int, int]:
        """The sample's own choice of a row and a column."""
        down, across = self._places[index].tolist()
        return int(down * rows), int(across * columns)

    def describe(self) -> dict[str, object]:
        true = sum(equation.answer == equation.solution for equation in self.equations)
        return {
            "source": self.source.description,
            "equations": len(self.equations),
            "true_equations": true,
        }
