"""Every estimator keeps scikit-learn's contract, for one attribute and for several."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from vsa import UserError
from vsa.estimators import (
    CRM,
    DFR,
    JTT,
    XRM,
    Balanced,
    Clusters,
    GroupDRO,
    LogitAdjustment,
    Plain,
    Robust,
)
from worlds import CHAIN, additive_world

QUICK = [
    Plain(),
    Robust(),
    Balanced([0.01]),
    LogitAdjustment([0.01]),
    GroupDRO([0.01], [0.0]),
    JTT([0.01], [3.0], [5.0]),
    CRM([0.1]),
    DFR([1.0], fits=2),
    Clusters(2, [0.01]),
    XRM([0.3], 10, [0.01]),
]
every_estimator = pytest.mark.parametrize("estimator", QUICK, ids=lambda e: type(e).__name__)


def named(codes):
    return [[["blue", "green", "red"][a], 10 * int(b)] for a, b in codes]


@every_estimator
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks_pass_with_no_exception(estimator):
    check_estimator(estimator)


@every_estimator
def test_labels_come_back_as_they_were_given(estimator):
    X, codes = additive_world(0, CHAIN, each=12)
    rows = named(codes)
    for y in rows, pd.DataFrame(rows, columns=["color", "size"]):
        model = pickle.loads(pickle.dumps(clone(estimator).fit(X, y)))
        assert ["blue", 0] in model.predict(X).tolist()
        assert model.score(X, y) == (model.predict(X) == np.array(rows, object)).all(1).mean() > 0.8
        likeliest = [
            c[p.argmax(1)] for c, p in zip(model.classes_, model.predict_proba(X), strict=True)
        ]
        assert np.transpose(likeliest).tolist() == model.predict(X).tolist()


def test_a_grid_search_of_a_pipeline_takes_several_attributes():
    X, codes = additive_world(0, CHAIN)
    order = np.random.default_rng(0).permutation(len(X))
    search = GridSearchCV(
        make_pipeline(PCA(10), Robust()), {"robust__unseen_share": [0.1, 0.5]}, cv=2
    )
    assert search.fit(X[order], codes[order]).best_score_ > 0.9


@every_estimator
def test_an_object_with_a_missing_label_teaches_its_other_one(estimator):
    X, codes = additive_world(0, CHAIN)
    y = codes.astype(object)
    y[::3, 0] = y[1::3, 1] = None
    assert clone(estimator).fit(X, y).score(X, codes) > 0.85


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (np.where(X > 2, np.nan, X), y), "X contains NaN"),
        (lambda X, y: (X[:, 0], y), "2D array"),
        (lambda X, y: (X, y[1:]), "inconsistent numbers"),
        (lambda X, y: (X, y[:, :, None]), "one label for each attribute"),
        (lambda X, y: (X, [[0], *y[1:].tolist()]), "one label for each attribute"),
        (lambda X, y: (X, np.where(y == 2, np.nan, y)), "NaN"),
        (lambda X, y: (X, ["x", np.nan] * (len(y) // 2)), "0 of y contains NaN"),
        (lambda X, y: (X, y * [1, 0]), "Column 1 of y has only one class"),
        (lambda X, y: (X, y + 0.5), "continuous"),
    ],
)
def test_faulty_arrays_get_a_clear_error(change, message):
    with pytest.raises(ValueError, match=message):
        Robust().fit(*change(*additive_world(0, CHAIN, each=4)))


def test_a_data_frames_missing_text_is_a_missing_label():
    X, codes = additive_world(0, CHAIN)
    y = pd.DataFrame(named(codes), columns=["color", "size"])
    y.loc[::5, "color"] = None
    assert Plain().fit(X, y).score(X, y) > 0.95


def test_changes_of_another_width_are_refused():
    with pytest.raises(UserError, match="must have X's 20 columns"):
        Robust().fit(*additive_world(0, CHAIN), changes={"blur": np.ones((5, 3))})
