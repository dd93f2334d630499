"""Means over seeds, and t-tests between them."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
HYPOTHESES = ("greater", "different", "equal")


def summarize(values: Sequence[float]) -> dict[str, Any]:
    """The mean, the sample standard deviation and Student's interval. One value has no spread."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return {"mean": mean, "std": None, "interval": None}
    reach = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * stats.sem(values))
    std = float(np.std(values, ddof=1))
    return {"mean": mean, "std": std, "interval": [mean - reach, mean + reach]}


def compare(
    a: Sequence[float], b: Sequence[float], hypothesis: str, paired: bool, margin: float = 0.0
) -> dict[str, Any]:
    """Tests the difference of means, a - b, with a paired t-test or else Welch's.

    `greater` claims that it is above -margin, `different` that it is not 0, and `equal` that it
    is within ±margin (two one-sided tests). The interval is always two-sided.
    """
    difference = float(np.mean(a) - np.mean(b)) if len(a) and len(b) else None
    if min(len(a), len(b)) < 2:
        untested = dict.fromkeys(("interval", "effect_size", "p_value"))
        return {"difference": difference, **untested, "verdict": "untested"}

    def test(alternative: str, null: float) -> Any:
        with warnings.catch_warnings(action="ignore"):  # SciPy warns when all seeds agree
            if paired:
                return stats.ttest_rel(np.subtract(a, null), b, alternative=alternative)
            return stats.ttest_ind(
                np.subtract(a, null), b, equal_var=False, alternative=alternative
            )

    nulls = {
        "greater": [("greater", -margin)],
        "different": [("two-sided", 0.0)],
        "equal": [("greater", -margin), ("less", margin)],
    }
    # Seeds that all sit exactly on the null give 0 / 0, which is no evidence.
    p_value = max(float(np.nan_to_num(test(*null).pvalue, nan=1.0)) for null in nulls[hypothesis])
    interval = test("two-sided", 0.0).confidence_interval(CONFIDENCE)
    return {
        "difference": difference,
        "interval": np.nan_to_num(interval, nan=np.mean(a) - np.mean(b)).tolist(),
        "effect_size": cohens_d(a, b, paired),
        "p_value": p_value,
        "verdict": "supported" if p_value < 1 - CONFIDENCE else "not supported",
    }


def cohens_d(a: Sequence[float], b: Sequence[float], paired: bool) -> float | None:
    """The difference of means in standard deviations: of the differences, if they are paired."""
    if paired:
        spread = np.std(np.subtract(a, b), ddof=1)
    else:
        spread = np.sqrt((np.var(a, ddof=1) + np.var(b, ddof=1)) / 2)
    return None if np.isclose(spread, 0) else float((np.mean(a) - np.mean(b)) / spread)
