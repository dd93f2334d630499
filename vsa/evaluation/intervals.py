"""Rates with their counts and intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


def interval(hits: ArrayLike, count: ArrayLike) -> np.ndarray:
    """(..., 2) Clopper and Pearson's 95% interval for `hits` of `count`, in percent.

    It covers the true rate at least that often, however small the count.
    """
    from scipy.special import betaincinv  # here, so that commands start quickly

    hits, misses, tail = np.asarray(hits), np.subtract(count, hits), (1 - CONFIDENCE) / 2
    low = np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses, 1 - tail), 1)
    return np.round(100 * np.stack([low, high], -1), 4)


def rate(hits: ArrayLike, name: str = "accuracy") -> dict[str, Any]:
    """The share of true values in a non-empty sequence, with its `count` and `interval`."""
    found, count = int(np.count_nonzero(hits)), int(np.size(hits))
    return {
        name: round(100 * found / count, 4),
        "count": count,
        "interval": interval(found, count).tolist(),
    }


def describe_rate(figure: Mapping[str, Any], name: str = "accuracy") -> str:
    """As in "35.0% of 120 (95% interval 26.5 to 44.2)"."""
    low, high = figure["interval"]
    bounds = f"{CONFIDENCE:.0%} interval {low:.1f} to {high:.1f}"
    return f"{figure[name]:.1f}% of {figure['count']:,} ({bounds})"
