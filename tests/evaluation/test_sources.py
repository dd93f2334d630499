"""Ties and intervals when objects come in sources. tools/benchmark_audit.py measures more."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import pearson3, skew

from vsa.evaluation import Records, find_ties, group_figures, rate
from vsa.evaluation.sources import MARGIN, source_p_value

CONCEPTS = dict.fromkeys("ab", ("x", "y", "z"))
SIZES = {"equal": [10] * 60, "few": [10] * 15, "unequal": [100, *range(1, 30), *[1] * 30]}


def test_the_p_value_has_the_moments_of_all_choices_of_signs():
    rng = np.random.default_rng(1)
    sources = np.repeat(np.arange(10), 3)
    a = rng.integers(3, size=30)
    b = np.where(rng.random(30) < 0.5, a, rng.integers(3, size=30))
    x, y = ((hot - hot.mean(0)) / np.sqrt(hot.mean(0)) for hot in (np.eye(3)[a], np.eye(3)[b]))
    terms = (x[:, :, None] * y[:, None]).reshape(10, 3, 9).mean(1)
    squares = ((np.array([*product((1, -1), repeat=10)]) @ terms) ** 2).sum(1)
    excess = squares[0] - squares.mean() * 10 / 9
    expected = MARGIN * pearson3.sf(excess / squares.std(), skew(squares))
    assert source_p_value(a, b, sources) == pytest.approx(expected) and 0.002 < expected < 0.5


@pytest.mark.parametrize("name", SIZES)
def test_sources_of_like_objects_raise_few_false_alarms(name):
    rng, sizes = np.random.default_rng(0), SIZES[name]
    sources = np.repeat(np.arange(len(sizes)), sizes)
    tables = rng.integers(3, size=(200, len(sizes), 2))[:, sources]
    assert sum(source_p_value(*codes.T, sources) < 0.01 for codes in tables) <= 4
    fooled = [codes for codes in tables[:10] if find_ties(CONCEPTS, codes)[0]["biased"]]
    assert len(fooled) > 3 and not any(find_ties(CONCEPTS, c, sources)[0]["biased"] for c in fooled)
    assert find_ties(CONCEPTS, tables[0][:, [0, 0]], sources)[0]["biased"]


@pytest.mark.parametrize("likeness", [1, 0.6, 0])
def test_intervals_cover_the_true_rate_as_often_as_they_say(likeness):
    rng, covered = np.random.default_rng(0), []
    sources = np.repeat(np.arange(60), rng.integers(2, 20, 60))
    for true in rng.uniform(0.5, 0.9, 1000):
        shared, own, lots = rng.random((3, len(sources)))
        low, high = rate(np.where(lots < likeness, shared[sources], own) < true, sources=sources)[
            "interval"
        ]
        covered.append(low <= 100 * true <= high)
    assert 0.93 <= np.mean(covered) <= 0.98


def test_copies_narrow_no_interval_and_lone_objects_keep_the_exact_one():
    truth, said = np.random.default_rng(0).integers(2, size=(2, 80))

    def figures(copies, by_source=True):
        rows = np.repeat(np.arange(80), copies)
        return group_figures(
            Records({"a": "xy"}, truth[rows, None], {"a": said[rows]}, rows if by_source else None)
        )

    assert figures(1) == figures(1, by_source=False)
    for once, copied in zip(figures(1)["groups"], figures(10)["groups"], strict=True):
        assert copied["interval"] == pytest.approx(once["interval"], abs=1)


def test_a_huge_table_is_tested_and_told_in_little_room():
    rng = np.random.default_rng(0)
    concepts = dict.fromkeys("ab", tuple(map(str, range(300))))
    codes = np.stack([np.arange(3000) % 300, rng.permutation(3000) % 300], 1)
    (free,), (tied,) = find_ties(concepts, codes), find_ties(concepts, codes[:, [0, 0]])
    assert tied["biased"] and not free["biased"]
    assert len(free["missing"]) == 10_000 and sum(map(len, free["counts"].values())) <= 3000
