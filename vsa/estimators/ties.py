"""Which attributes depend on each other, and which of their combinations training lacks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import chi2_contingency
from scipy.stats.contingency import expected_freq

from vsa.estimators.problem import Sample

SIGNIFICANCE = 0.01  # the chance of a false alarm, over all pairs together
TIED_FROM = 0.2  # Cramér's V
RARE_BELOW = 0.25  # of the count that independence predicts


@dataclass(frozen=True)
class Tie:
    """Two attributes, of n and m concepts."""

    pair: tuple[int, ...]
    unseen: np.ndarray  # (n, m) missing or rare, though seen combinations connect the two
    # (n,) and (m,): concepts have one number where a chain of seen combinations links them.
    parts: tuple[np.ndarray, np.ndarray]
    is_fragile: bool  # whether only rare combinations link some concepts


def find_ties(sample: Sample, sizes: tuple[int, ...]) -> list[Tie]:
    """The pairs that depend on each other, and that the seen combinations can tell apart."""
    ties, pairs = [], [*combinations(range(len(sizes)), 2)]
    _, sources, repeats = np.unique(sample.sources, return_inverse=True, return_counts=True)
    for first, second in pairs:
        rows, shape = (sample.codes[:, [first, second]] >= 0).all(1), (sizes[first], sizes[second])
        cells = np.ravel_multi_index(tuple(sample.codes[rows][:, [first, second]].T), shape)
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        # Like objects of one source are one piece of evidence, however many they are.
        distinct = np.unique(sources[rows] * counts.size + cells) % counts.size
        evidence = np.bincount(distinct, minlength=counts.size).reshape(shape)
        if not _is_tied(evidence if repeats.max() > 1 else counts, len(pairs)):
            continue
        parts = _parts(counts)
        is_linked = parts[: shape[0], None] == parts[shape[0] :]
        unseen = is_linked & (counts < RARE_BELOW * expected_freq(counts))
        # Where one attribute merely follows from the other, as a genus does, nothing is to be done.
        if (counts > 0).sum(0).max() > 1 and (counts > 0).sum(1).max() > 1:
            is_fragile = bool(_parts(counts * ~unseen).max() > parts.max())
            sides = parts[: shape[0]], parts[shape[0] :]
            ties.append(Tie((first, second), unseen, sides, is_fragile))
    return ties


def _parts(counts: np.ndarray) -> np.ndarray:
    """(n + m,) the connected part in which each concept lies."""
    links = csr_array(counts)
    return connected_components(block_array([[None, links], [links.T, None]]))[1]


def _is_tied(counts: np.ndarray, pairs: int) -> bool:
    table = counts[counts.any(1)][:, counts.any(0)]
    if min(table.shape) < 2:
        return False
    test = chi2_contingency(table, correction=False)
    strength = (max(test.statistic - test.dof, 0) / table.sum() / (min(table.shape) - 1)) ** 0.5
    has_gap = (table < RARE_BELOW * test.expected_freq) & (test.expected_freq >= 5)
    return test.pvalue * pairs < SIGNIFICANCE and (strength >= TIED_FROM or has_gap.any())
