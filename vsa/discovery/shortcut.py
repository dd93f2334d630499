"""A guess, held against the classes. Shapes are as in `statistics`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from vsa.discovery.families import OTHER, TIED_FROM
from vsa.discovery.guesses import Guess
from vsa.discovery.statistics import Classes, tie_sizes

USUAL_FROM = 0.2  # of a class; an object with a rarer word, which is not tied, is a counterexample
COMMON_FROM = 0.27
MOST_TO_COLLECT = 4


@dataclass
class Shortcut:
    """A family of words that may give the class away.

    Parameters
    ----------
    guess : Guess
    evidence : (N, W) array
        What `guess` gives for the objects that were searched.
    classes : Classes
        Of those objects.
    names : sequence of str
        Of the K classes.
    tests : int
        The number of families that were tried, for which `p_value` is corrected.

    Examples
    --------
    >>> codes = np.arange(40) % 2
    >>> guess = Guess("place", ["snow", "grass"], evidence=None)
    >>> Shortcut(guess, np.eye(2)[codes], Classes(codes, np.arange(40)), ["wolf", "dog"], 1).ties
    {'wolf': ['snow'], 'dog': ['grass']}
    """

    guess: Guess
    evidence: np.ndarray
    classes: Classes
    names: Sequence[str]
    tests: int
    echoes: list[str] = field(default_factory=list)  # the families that only follow from it

    @property
    def family(self) -> str:
        return self.guess.family

    @cached_property
    def words(self) -> np.ndarray:
        """(N,) positions in the guess's words."""
        return self.evidence.argmax(1)

    @cached_property
    def shares(self) -> np.ndarray:
        """(K, W) of each class."""
        return self._table / self._table.sum(1, keepdims=True)

    @cached_property
    def tied(self) -> np.ndarray:
        """(K, W) whether a word goes with a class. None does unless one does so clearly."""
        sizes = tie_sizes(self._table) * [word != OTHER for word in self.guess.words]
        cells = np.argwhere(sizes >= self.guess.tied_from)
        if not any(self._contrast(*cell) >= self.guess.contrast_from for cell in cells):
            return np.zeros(sizes.shape, bool)
        # Without the margin, a fault of one class would tie every other class to its absence.
        return (sizes >= TIED_FROM) & (self.shares - self.shares.mean(0) > 0.1)

    @cached_property
    def usual(self) -> np.ndarray:
        """(K, W) whether an object is typical of its class, and so no counterexample."""
        is_free = ~self.tied.any(1, keepdims=True) & ~self.tied.any(0)
        return self.tied | is_free | ((self.shares >= USUAL_FROM) & ~self.tied.any(1)[:, None])

    @cached_property
    def common(self) -> np.ndarray:
        """The positions of the words that some class has often."""
        table = self.classes.table(self.plain(self.evidence).argmax(1), len(self.guess.words))
        is_common = table >= COMMON_FROM * table.sum(1, keepdims=True)
        return np.flatnonzero((self.tied | is_common).any(0))

    def plain(self, evidence: np.ndarray) -> np.ndarray:
        """Without the handicaps of rare words, which would hide the word of a small class."""
        return evidence if self.guess.handicaps is None else evidence - self.guess.handicaps

    def codes_of(self, concepts: Sequence[str]) -> np.ndarray:
        """From a table's codes to those of the searched classes, or -1. It also takes -1."""
        known = {name: code for code, name in enumerate(self.names)}
        return np.array([*(known.get(concept, -1) for concept in concepts), -1])

    @property
    def ties(self) -> dict[str, list[str]]:
        """For each class, its words, with the commonest first."""
        return {
            name: [self.guess.words[w] for w in np.argsort(-shares, kind="stable") if tied[w]]
            for name, shares, tied in zip(self.names, self.shares, self.tied, strict=True)
        }

    @property
    def strength(self) -> float:
        """The share of the doubt about an object's class that its word removes: Theil's U."""
        return float(self._information[0] / self.classes.entropy)

    @property
    def p_value(self) -> float:
        return self.corrected(self._information[1])

    def corrected(self, p_value: float) -> float:
        """For the families that were tried, and the ways to cut each scale (Bonferroni)."""
        return min(p_value * self.tests * self.guess.tries ** (len(self.guess.words) - 1), 1.0)

    def groups(self, evidence: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """(n,) words to train against, for objects of the classes `codes`; -1 is any other class.

        A few wrong guesses would outnumber the true counterexamples. So each word's odds are
        multiplied by how common it is in the class, and words that no class has often are dropped.
        """
        kept = self.common
        own, prior = self.plain(self.evidence)[:, kept], np.zeros((len(self.names) + 1, len(kept)))
        for _ in range(3):
            words = (own + prior[self.classes.codes]).argmax(1)
            prior[:-1] = np.log(self.classes.table(words, len(kept)) + 0.5)
        return kept[(self.plain(evidence)[:, kept] + prior[codes]).argmax(1)]

    def entry(self, attribute: str) -> dict[str, Any]:
        """As `shortcuts` in audit.json and results.json has it."""
        counts, words = np.zeros(self.shares.shape, int), self.guess.words
        np.add.at(counts, (self.classes.codes, self.words), 1)
        return {
            "attribute": attribute,
            "family": self.family,
            "ties": self.ties,
            "strength": round(self.strength, 4),
            "p_value": float(f"{self.p_value:.4g}"),
            "may_be_the_class": self.guess.may_be_the_class,
            "echoes": self.echoes,
            "counts": {
                name: {word: count for word, count in zip(words, line, strict=True) if count}
                for name, line in zip(self.names, counts.tolist(), strict=True)
            },
            "counterexamples": int(counts[~self.usual].sum()),
            "collect": [[self.names[c], words[w]] for c, w in self._to_collect(counts)],
        }

    def _to_collect(self, counts: np.ndarray) -> list[tuple[int, int]]:
        """The combinations that are shortest of what independence gives, one for each class."""
        expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
        shortfall = np.where(self.usual, 0.0, expected - counts)
        chosen: list[tuple[int, int]] = []
        while shortfall.max() > 0 and len(chosen) < MOST_TO_COLLECT:
            row, column = map(int, np.unravel_index(shortfall.argmax(), counts.shape))
            chosen.append((row, column))
            shortfall[:, column] /= 2
            shortfall[row] = 0
        return chosen

    def _contrast(self, code: int, word: int) -> float:
        """How much further `word` leads the other classes' words in this class than in those."""
        is_own, has_word = self.classes.codes == code, self.words == word
        own, rest = self.evidence[is_own & has_word], self.evidence[~is_own & ~has_word]
        if not (self.guess.contrast_from and len(rest)):
            return 0.0
        rivals = np.bincount(rest.argmax(1), minlength=rest.shape[1]) / len(rest)
        return float(
            np.median(own[:, word] - own @ rivals) + np.median(rest.max(1) - rest[:, word])
        )

    @cached_property
    def _table(self) -> np.ndarray:
        return self.classes.table(self.words, len(self.guess.words))

    @cached_property
    def _information(self) -> tuple[float, float]:
        return self.classes.information(self.words)
