"""The baselines against scikit-learn's solver, and against their equations by hand."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from vsa.estimators import (
    CRM,
    DFR,
    JTT,
    Balanced,
    GroupDRO,
    LogitAdjustment,
    Plain,
    Readout,
    Sample,
)
from vsa.estimators.baselines import conditional_counts, extrapolated_offsets
from vsa.estimators.calibration import calibrated
from worlds import CHAIN, EVERY, UNSEEN, additive_world

RARE = [(0, 0)] * 20 + [(1, 1)] * 20 + [(0, 1), (1, 0)]


def worst_group(model, X, codes):
    right = (model.predict(X) == codes).all(1)
    return min(right[(codes == group).all(1)].mean() for group in np.unique(codes, axis=0))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("kind", "class_weight"), [(Plain, None), (Balanced, "balanced")])
def test_the_solver_reaches_scikit_learns_optimum(kind, class_weight):
    X, codes = additive_world(0, CHAIN, width=150, noise=4)
    ours = kind([0.1]).fit(X, codes[:, 0]).readout_
    theirs = LogisticRegression(C=1 / (0.1 * len(X)), class_weight=class_weight, tol=1e-8)
    expected = theirs.fit(scale(X), codes[:, 0]).predict_proba(scale(X))
    np.testing.assert_allclose(np.exp(log_softmax(ours.scores(X), axis=1)), expected, atol=0.02)


@pytest.mark.parametrize("kind", [Balanced, LogitAdjustment, GroupDRO, JTT, DFR])
def test_a_baseline_lifts_the_rare_groups_that_plain_training_fails(kind):
    train, (X, codes) = (
        additive_world(1, *given, noise=1.5)
        for given in [(RARE, 20), (RARE[19:21] + RARE[-2:], 300)]
    )
    validation = X[::3], codes[::3]
    plain = Plain([0.1]).fit(*train)
    assert (
        worst_group(kind().fit(*train, validation=validation), X, codes)
        > worst_group(plain, X, codes) + 0.2
    )


def test_group_dro_evens_out_the_groups_losses():
    X, codes = additive_world(1, RARE, 20, noise=2)
    scores = GroupDRO([0.01], [0.0]).fit(X, codes).readout_.scores(X).reshape(-1, 2, 2)
    losses = -np.take_along_axis(log_softmax(scores, axis=2), codes[..., None], 2).sum((1, 2))
    by_group = [losses[(codes == group).all(1)].mean() for group in set(RARE)]
    assert np.ptp(by_group) < 0.15


def test_crm_extrapolates_to_combinations_that_it_never_saw():
    train, test = additive_world(0, CHAIN), additive_world(0, UNSEEN)
    assert CRM([0.001]).fit(*train).score(*test) > 0.8 > 0.5 > Plain().fit(*train).score(*test)


def test_crms_extrapolated_offset_by_hand():
    every, seen = np.log([[1.0, 2], [3, 8]]), np.log([[1.0, 1], [2, 2]])
    expected = np.log([(1 / 2 + 3 / 4) / 2, (2 / 2 + 8 / 4) / 2])
    assert extrapolated_offsets(every, seen) == pytest.approx(expected)


def test_logit_adjustment_counts_each_concept_among_objects_that_share_the_others():
    codes = np.repeat([[0, 0], [0, 1], [1, 1]], [5, 2, 7], axis=0)
    counts = conditional_counts(Sample(codes, codes, np.arange(14)), (2, 2))
    assert counts[[0, 5, 7]].tolist() == [[5, 0, 5, 2], [2, 7, 5, 2], [2, 7, 0, 7]]


def test_dfr_refuses_validation_objects_that_lack_a_concept():
    X, codes = additive_world(0, EVERY)
    with pytest.raises(ValueError, match="lack some concept"):
        DFR().fit(X, codes, validation=(X[:50], codes[:50]))


def test_a_baseline_ignores_a_change_unless_it_hides_the_attribute():
    X, codes = additive_world(0, EVERY, width=60)
    harmless = np.random.default_rng(0).normal(0, 0.1, (30, 60))
    swaps = X[codes[:, 0] == 0][:30] - X[codes[:, 0] == 1][:30]  # the second attribute stays
    chosen = Balanced().fit(X, codes, changes={"noise": harmless, "swap": swaps}).choices_
    assert "noise" in chosen["ignores"]["0"] and "swap" not in chosen["ignores"]["0"]


def test_calibration_finds_the_factor_by_which_scores_are_too_sure():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, (20_000, 1))
    labels = (rng.random(odds.shape) < 1 / (1 + np.exp(-odds))).astype(int)
    too_sure = Readout(np.array([[0, 5.0]]), np.zeros(2), (2,))
    assert calibrated(too_sure, odds, labels).sharpness == pytest.approx([0.2], rel=0.05)
