"""The estimators that are given no true groups."""

import numpy as np
import pytest

from vsa.estimators import XRM, Clusters, Guided, Plain
from vsa.estimators.guided import _is_linked
from vsa.estimators.problem import Sample


def world(seed, counts):
    """Features with a faint class and a strong shortcut; `counts` is by class and shortcut."""
    rng = np.random.default_rng(seed)
    own, cue = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], counts, axis=0).T
    X = rng.normal(0, 1, (len(own), 60))
    X[:, :10] += 1.3 * own[:, None]
    X[:, 10:50] += 2.5 * cue[:, None]
    return X, own, cue


FIELD = world(99, [200] * 4)[:2]
BIASED = [200, 6, 6, 200]


@pytest.mark.parametrize("seed", range(3))
def test_guessed_groups_beat_plain_training_and_stay_calibrated(seed):
    X, own, cue = world(seed, BIASED)
    model = Guided().fit(X, np.c_[own, cue ^ (np.arange(len(cue)) % 150 == 7)])
    assert model.choices_["method"] == "groups"
    assert model.score(*FIELD) > Plain().fit(X, own).score(*FIELD) + 0.05
    seen, truth, _ = world(50, [1000, 30, 30, 1000])
    assert model.predict_proba(seen).max(1).mean() == pytest.approx(
        model.score(seen, truth), abs=0.04
    )


def test_without_counterexamples_shifts_and_a_start_each_help():
    X, own, cue = world(0, [200, 0, 0, 200])
    y, columns = np.c_[own, cue], np.arange(60)
    X, field = (
        np.c_[a + (b - 0.5)[:, None] * (columns < 10), b * 0 + 1] for a, b in ((X, own), FIELD)
    )
    assert Guided().fit(X, y).score(field, FIELD[1]) < 0.6
    shifts = np.r_[2.5 * ((columns >= 10) & (columns < 50)), 0][None]
    assert Guided(shifts=shifts).fit(X, y).score(field, FIELD[1]) > 0.9
    start = np.outer(np.r_[columns < 10, -6.5], [-1, 1])
    assert Guided(start=start).fit(X, y).score(field, FIELD[1]) > 0.85
    assert Guided(start=-start).fit(X, y).choices_["names_weight"] == 0


def test_a_guess_that_is_the_class_itself_leaves_plain_training():
    X, own, _ = world(0, [200, 0, 200, 0])
    model = Guided(shifts=1.3 * (np.arange(60) < 10)[None], embedding=55).fit(X, np.c_[own, own])
    assert model.choices_["method"] == "plain"
    assert (model.predict(FIELD[0]) == Plain().fit(X, own).predict(FIELD[0])).all()


@pytest.mark.parametrize(("odd", "is_linked"), [(0, False), (1, False), (2, True)])
def test_two_counterexamples_link_the_classes(odd, is_linked):
    X, own, cue = world(0, [100, odd, 0, 100])
    assert _is_linked(Sample(X, np.c_[own, cue], own), (2, 2), 1) == is_linked


@pytest.mark.parametrize("estimator", [XRM(), Clusters(2)], ids=["xrm", "clusters"])
def test_inferred_environments_are_the_minority_and_help(estimator):
    X, own, cue = world(0, [300, 20, 20, 300])
    found = estimator._environments((X - X.mean(0)) / X.std(0), own, 0)
    for code in (0, 1):
        agreement = np.mean(found[own == code] == (own != cue)[own == code])
        assert max(agreement, 1 - agreement) > 0.98
    assert estimator.fit(X, own).score(*FIELD) > Plain().fit(X, own).score(*FIELD)
