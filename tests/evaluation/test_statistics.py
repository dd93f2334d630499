"""Critical values are from a printed table of Student's t."""

import json

import numpy as np
import pytest
from pytest import approx

from vsa.evaluation.statistics import compare, summarize


def test_summary_by_hand():
    reach = 4.303 * 2 / 3**0.5
    found = summarize([88.0, 90.0, 92.0])
    assert (found["mean"], found["std"]) == (90, 2)
    assert found["interval"] == approx([90 - reach, 90 + reach], abs=1e-3)


def test_paired_test_by_hand():
    # The differences are 1, 2, 3, so t = 2 √3. With 2 degrees, p = (1 - t / √(t² + 2)) / 2.
    found = compare([11, 52, 93], [10, 50, 90], "greater", paired=True)
    assert found["p_value"] == approx((1 - (12 / 14) ** 0.5) / 2)
    assert found["interval"] == approx([2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5], abs=1e-3)
    assert (found["difference"], found["effect_size"], found["verdict"]) == (2, 2, "supported")
    assert compare([11, 52, 93], [10, 50, 90], "greater", False)["verdict"] == "not supported"


def test_welch_does_not_pool_variances():
    # b has no variance, so Welch has 2 degrees of freedom where Student would have 5.
    found = compare([1, 2, 3], [0, 0, 0, 0], "different", paired=False)
    assert found["p_value"] == approx(1 - (12 / 14) ** 0.5)
    assert found["effect_size"] == approx(2 / 0.5**0.5)


@pytest.mark.parametrize(("margin", "verdict"), [(1.68, "not supported"), (1.69, "supported")])
def test_equality_needs_the_90_percent_interval_inside_the_margin(margin, verdict):
    # That interval is ± 2.920 / √3 = ± 1.686.
    assert compare([4, 5, 6], [5, 5, 5], "equal", True, margin)["verdict"] == verdict


def test_a_margin_makes_greater_mean_not_much_worse():
    a, b = [9.9, 9.91, 9.89], [10, 10, 10]
    assert compare(a, b, "greater", True, 0.15)["verdict"] == "supported"
    assert compare(a, b, "greater", True, 0.05)["verdict"] == "significant loss"


def test_one_seed_gives_no_spread_and_no_test():
    assert summarize([7.0]) == {"mean": 7, "std": None, "interval": None}
    found = compare([7], [4], "greater", paired=False)
    assert (found["difference"], found["p_value"], found["verdict"]) == (3, None, "untested")
    assert compare([], [4, 5], "greater", paired=False)["difference"] is None


@pytest.mark.parametrize("paired", [True, False])
def test_seeds_that_agree_exactly_give_valid_json(paired):
    same = compare([100, 100], [100, 100], "different", paired)
    assert (same["p_value"], same["interval"], same["effect_size"]) == (1, [0, 0], None)
    assert compare([100, 100], [100, 100], "equal", paired, 0.1)["verdict"] == "supported"
    json.dumps(compare([100, 100], [99, 99], "greater", paired), allow_nan=False)


@pytest.mark.parametrize("paired", [True, False])
def test_rounding_is_no_evidence(paired):
    assert compare([0.1 + 0.2] * 2, [0.3] * 2, "different", paired)["p_value"] == 1
    # The difference is exactly the margin, but 99.4 + 0.2 > 99.6 in floating point.
    assert compare([99.4] * 3, [99.6] * 3, "greater", paired, 0.2)["p_value"] == 1
    assert compare([99.4] * 3, [99.6] * 3, "greater", paired, 0.21)["p_value"] < 1e-6


@pytest.mark.parametrize("paired", [True, False])
def test_the_interval_excludes_zero_exactly_when_a_difference_is_supported(paired):
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(30):
        found = compare(rng.normal(1.5, 1, 4), rng.normal(0, 1, 4), "different", paired)
        assert (np.prod(found["interval"]) > 0) == (found["verdict"] == "supported")
        verdicts.add(found["verdict"])
    assert len(verdicts) == 2
