"""How much a guessed column tells about the class, and which words go with which classes.

Shapes: N objects, K classes, W words. Each source has one vote, which its objects share.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, xlogy

SHUFFLES = 8
TIE_SIGNIFICANCE = 0.01  # over all the words of a class


@dataclass(frozen=True)
class Classes:
    """The class of each of N objects, as codes from 0, and their sources."""

    codes: np.ndarray
    sources: np.ndarray

    @cached_property
    def votes(self) -> np.ndarray:
        """(N,) which add up to 1 in each source."""
        _, sources, sizes = np.unique(self.sources, return_inverse=True, return_counts=True)
        return 1 / sizes[sources]

    @cached_property
    def members(self) -> np.ndarray:
        """(N, K) each object's vote, in the column of its class."""
        return np.eye(self.codes.max() + 1)[self.codes] * self.votes[:, None]

    @cached_property
    def entropy(self) -> float:
        return float(spread(self.members.sum(0))) / self.votes.sum()

    def table(self, words: np.ndarray, width: int) -> np.ndarray:
        """(K, W) votes."""
        return self.members.T @ np.eye(width)[words]

    def information(
        self, words: np.ndarray, given: np.ndarray | None = None, about: np.ndarray | None = None
    ) -> tuple[float, float]:
        """What `words` tell `about` the class beyond `given`, all (N,): in nats, and a p-value.

        This is the mutual information less what shuffled words give, and its G-test.
        """
        about = self.codes if about is None else about
        given = np.zeros_like(words) if given is None else given
        rng, places, by_chance = np.random.default_rng(0), np.argsort(given, kind="stable"), []
        for _ in range(SHUFFLES):
            shuffled = np.empty_like(words)
            shuffled[places] = words[np.lexsort((rng.random(len(words)), given))]
            by_chance.append(self._g(about, shuffled, given))
        kinds = [np.bincount(given[_first_rows(given, each)]) for each in (about, words)]
        freedom = ((kinds[0] - 1).clip(0) * (kinds[1] - 1).clip(0)).sum()
        # In a sparse table, G is larger by chance than its degrees of freedom say.
        g, usual = self._g(about, words, given), float(np.mean(by_chance))
        p_value = float(chdtrc(max(freedom, usual), g)) if freedom else 1.0
        return max(g - usual, 0) / 2 / self.votes.sum(), p_value

    def _g(self, first: np.ndarray, second: np.ndarray, given: np.ndarray) -> float:
        def total(*columns: np.ndarray) -> float:
            cells = np.bincount(combined(*columns), self.votes)
            return float(xlogy(cells, cells).sum())

        joint = total(given, first, second) + total(given)
        return max(2 * (joint - total(given, first) - total(given, second)), 0)


def combined(*columns: np.ndarray) -> np.ndarray:
    """(N,) a code for each combination of the (N,) `columns`."""
    cells = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    return np.unique(cells, return_inverse=True)[1]


def spread(counts: np.ndarray) -> np.ndarray:
    """(..., K) -> (...) their entropy times their sum."""
    total = counts.sum(-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(-1)


def tie_sizes(table: np.ndarray) -> np.ndarray:
    """(K, W) Cohen's h between a word's share of a class and of all others; 0 if chance gives it.

    It is 0.8 for 70% against 30%, and for 15% against none.
    """
    own, others = table.sum(1, keepdims=True), table.sum() - table.sum(1, keepdims=True)
    angles = [
        np.arcsin(np.sqrt(share.clip(0, 1)))
        for share in (table / own, (table.sum(0) - table) / others)
    ]
    sizes = 2 * (angles[0] - angles[1])
    p_values = chdtrc(1, sizes**2 / (1 / own + 1 / others))
    return np.where(p_values * table.any(0).sum() < TIE_SIGNIFICANCE, sizes.clip(0), 0)


def _first_rows(*columns: np.ndarray) -> np.ndarray:
    return np.unique(combined(*columns), return_index=True)[1]
