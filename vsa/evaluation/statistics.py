"""Means over seeds, and t-tests between them."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from vsa.evaluation.intervals import CONFIDENCE

HYPOTHESES = ("greater", "different", "equal")
ROUNDING = 1e-9  # a smaller spread or gap is an artefact of floating point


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
    is within ±margin (two one-sided tests). The interval is always two-sided. If the seeds do not
    vary, p is the t-test's limit, 0 or 1, and there is no effect size.
    """
    if min(len(a), len(b)) < 2:
        gap = float(np.mean(a) - np.mean(b)) if len(a) and len(b) else None
        untested = dict.fromkeys(("interval", "effect_size", "p_value"))
        return {"difference": gap, **untested, "verdict": "untested"}
    difference, spread = float(np.mean(a) - np.mean(b)), _spread(a, b, paired)
    varies = spread > ROUNDING

    def test(alternative: str, null: float) -> Any:
        t_test = stats.ttest_rel if paired else partial(stats.ttest_ind, equal_var=False)
        with warnings.catch_warnings(action="ignore"):  # SciPy warns when all seeds agree
            return t_test(np.subtract(a, null), b, alternative=alternative)

    def p(alternative: str, null: float) -> float:
        on_the_null = not varies and abs(difference - null) <= ROUNDING  # t is 0 / 0: no evidence
        return 1.0 if on_the_null else float(test(alternative, null).pvalue)

    nulls = {
        "greater": [("greater", -margin)],
        "different": [("two-sided", 0.0)],
        "equal": [("greater", -margin), ("less", margin)],
    }
    p_value = max(p(*null) for null in nulls[hypothesis])
    bounds = test("two-sided", 0.0).confidence_interval(CONFIDENCE) if varies else [difference] * 2
    interval = [float(bound) for bound in bounds]
    return {
        "difference": difference,
        "interval": interval,
        "effect_size": difference / spread if varies else None,  # Cohen's d
        "p_value": p_value,
        "verdict": "supported" if p_value < 1 - CONFIDENCE else unsupported(interval),
    }


def unsupported(interval: Sequence[float]) -> str:
    """The verdict on a claim that fails, which says so if A is significantly below or above B."""
    if interval[1] < -ROUNDING:
        return "significant loss"
    return "significant gain" if interval[0] > ROUNDING else "not supported"


def _spread(a: Sequence[float], b: Sequence[float], paired: bool) -> float:
    """The standard deviation of the differences if they are paired, or else that within a side."""
    if paired:
        return float(np.std(np.subtract(a, b), ddof=1))
    return float(np.sqrt((np.var(a, ddof=1) + np.var(b, ddof=1)) / 2))
