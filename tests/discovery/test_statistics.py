import numpy as np
import pytest
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.metrics import mutual_info_score

from vsa.discovery.statistics import Classes, tie_sizes


@pytest.mark.parametrize("seed", range(5))
def test_information_and_its_test_agree_with_the_libraries(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(3, size=2000)
    words = np.where(rng.random(2000) < 0.15, codes, rng.integers(4, size=2000))
    nats, p_value = Classes(codes, np.arange(2000)).information(words)
    theirs = chi2_contingency(crosstab(codes, words).count, lambda_="log-likelihood")
    assert nats == pytest.approx(mutual_info_score(codes, words) - theirs.dof / 4000, abs=0.002)
    assert theirs.pvalue * 0.999 <= p_value <= theirs.pvalue * 100


def test_a_noisy_copy_tells_nothing_beyond_its_original():
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=1000)
    cause = codes ^ (rng.random(1000) < 0.1)
    echo, classes = cause ^ (rng.random(1000) < 0.1), Classes(codes, np.arange(1000))
    assert classes.information(echo)[1] < 1e-20 and classes.information(echo, cause)[1] > 0.01


def test_copies_of_an_object_are_one_vote():
    codes, words = np.repeat([[0, 0], [1, 1], [0, 1], [1, 0]], [6, 6, 2, 2], axis=0).T
    copies = Classes(codes.repeat(30), np.arange(16).repeat(30)).information(words.repeat(30))
    once = chi2_contingency([[6, 2], [2, 6]], correction=False, lambda_="log-likelihood")
    assert copies[1] == pytest.approx(once.pvalue)


def test_cohens_h_by_hand_and_none_from_a_handful():
    table = np.array([[75.0, 25.0], [25.0, 75.0]])
    assert tie_sizes(table) == pytest.approx(np.eye(2) * np.pi / 3)
    assert not tie_sizes(table / 25).any()
