"""Rates with their counts and intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vsa.evaluation.sources import effective_counts

CONFIDENCE = 0.95
MOST_SLACK = 0.3  # of a hit; at 0.5 the interval is Jeffreys's, which can cover too seldom


def interval(hits: ArrayLike, count: ArrayLike, slack: Any = 0) -> np.ndarray:
    """(..., 2) Clopper and Pearson's 95% interval for `hits` of `count`, in percent.

    It covers the true rate at least that often, however small the count. `slack` gives up
    some of its caution.
    """
    from scipy.special import betaincinv  # here, so that commands start quickly

    hits, misses, tail = np.asarray(hits), np.subtract(count, hits), (1 - CONFIDENCE) / 2
    low = np.where(hits > 0, betaincinv(hits + slack, misses + 1 - slack, tail), 0)
    high = np.where(misses > 0, betaincinv(hits + 1 - slack, misses + slack, 1 - tail), 1)
    return np.round(100 * np.stack([low, high], -1), 4)


def rates(
    hits: np.ndarray, groups: np.ndarray, sources: np.ndarray | None, name: str = "accuracy"
) -> list[dict[str, Any]]:
    """`rate` for each code in `groups`. The arrays are (N,).

    Where objects share `sources`, the interval is that of their effective number (Korn and
    Graubard). The caution of an exact interval would then come on top of that number's own.
    """
    counts, found = np.bincount(groups), np.bincount(groups, hits)
    kept = 1 if sources is None else effective_counts(hits, groups, sources) / counts
    bounds = interval(found * kept, counts * kept, MOST_SLACK * (1 - kept))
    return [
        {name: round(100 * right / count, 4), "count": count, "interval": ends}
        for right, count, ends in zip(found.tolist(), counts.tolist(), bounds.tolist(), strict=True)
    ]


def rate(
    hits: ArrayLike, name: str = "accuracy", sources: np.ndarray | None = None
) -> dict[str, Any]:
    """The share of true values in a non-empty sequence, with its `count` and `interval`."""
    flags = np.ravel(hits).astype(bool)
    return rates(flags, np.zeros(len(flags), int), sources, name)[0]


def describe_rate(figure: Mapping[str, Any], name: str = "accuracy") -> str:
    """As in "35.0% of 120 (95% interval 26.5 to 44.2)"."""
    low, high = figure["interval"]
    bounds = f"{CONFIDENCE:.0%} interval {low:.1f} to {high:.1f}"
    return f"{figure[name]:.1f}% of {figure['count']:,} ({bounds})"
