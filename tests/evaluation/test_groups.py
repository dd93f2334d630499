import numpy as np
import pytest
from scipy.stats import binom, binomtest

from vsa.evaluation import Records, count_pairs, group_figures, measure_dependence
from vsa.evaluation.intervals import interval
from vsa.evaluation.mistakes import suggested_errors

CONCEPTS = {"color": ["red", "blue"], "shape": ["cube", "ball", "cone"]}


def records(*objects):
    """Each object is its true color and shape, and then the predicted ones."""
    codes = np.array(objects)
    return Records(CONCEPTS, codes[:, :2], {"color": codes[:, 2], "shape": codes[:, 3]})


def training(table):
    return measure_dependence(CONCEPTS, {("color", "shape"): np.array(table)})


def test_intervals_are_scipy_s_exact_ones():
    for hits, count in (0, 5), (5, 5), (1, 1), (35, 120):
        expected = binomtest(hits, count).proportion_ci()
        assert interval(hits, count) == pytest.approx(100 * np.array(expected), abs=1e-3)


@pytest.mark.parametrize("count", [1, 5, 30, 1000, 10_000])
def test_intervals_cover_the_true_rate_as_often_as_they_say(count):
    hits = np.arange(count + 1)
    low, high = interval(hits, count).T / 100
    for true in np.linspace(0.005, 0.995, 100):
        assert binom.pmf(hits, count, true)[(low <= true) & (true <= high)].sum() >= 0.95


def test_group_figures_equal_fairlearn_s():
    metrics = pytest.importorskip("fairlearn.metrics")
    rng = np.random.default_rng(0)
    concepts = CONCEPTS | {"place": ["land", "water"]}
    truth = np.stack([rng.integers(len(words), size=900) for words in concepts.values()], 1)
    guess = np.where(rng.random((900, 2)) < 0.2 + 0.2 * truth[:, 2:], 0, truth[:, :2])
    ours = group_figures(Records(concepts, truth, {"color": guess[:, 0], "shape": guess[:, 1]}))
    frame = metrics.MetricFrame(
        metrics={"accuracy": lambda a, b: 100 * np.mean(a == b), "count": metrics.count},
        y_true=truth[:, :2] @ [3, 1],
        y_pred=guess @ [3, 1],
        sensitive_features={a: np.array(concepts[a])[truth[:, k]] for k, a in enumerate(concepts)},
    )
    assert len(ours["groups"]) == len(frame.by_group) == 12
    for group in ours["groups"]:
        theirs = frame.by_group.loc[tuple(group["group"].values())]
        assert [group["accuracy"], group["count"]] == pytest.approx(list(theirs), abs=1e-4)
    assert ours["worst_group"]["accuracy"] == pytest.approx(frame.group_min()["accuracy"], abs=1e-4)
    assert ours["objects"]["accuracy"] == pytest.approx(frame.overall["accuracy"], abs=1e-4)


def test_unseen_covers_missing_and_rare_combinations():
    tested = records((0, 0, 0, 0), (1, 1, 1, 1), (0, 2, 0, 0), (0, 2, 0, 2), (1, 0, 1, -1))
    figures = group_figures(tested, training([[300, 300, 3], [0, 300, 300]]))
    assert (figures["seen"]["accuracy"], figures["seen"]["count"]) == (100, 2)
    assert figures["unseen"]["count"] == 3
    assert figures["unseen"]["by_attribute"] == {"color": 100, "shape": 33.3333}
    assert figures["worst_group"] == {
        "group": {"color": "blue", "shape": "cube"},
        "accuracy": 0,
        "count": 1,
        "interval": [0, 97.5],
        "seen": False,
    }


def test_a_concept_that_training_lacks_is_unseen_and_no_counts_give_no_verdict():
    tested = records((0, 2, 0, 0))
    assert "seen" not in group_figures(tested, training([[9, 9, 0], [9, 9, 0]]))
    assert "unseen" in group_figures(tested, training([[9, 9, 0], [9, 9, 0]]))
    assert "unseen" not in group_figures(tested, training(np.zeros((2, 3), int)))


def test_an_object_that_lacks_a_label_is_scored_on_the_rest_and_is_in_no_group():
    figures = group_figures(records((0, 0, 0, 1), (0, -1, 0, 1), (-1, -1, 0, 0)))
    assert (figures["objects"]["accuracy"], figures["objects"]["count"]) == (50, 2)
    assert figures["ungrouped"] == 1 and len(figures["groups"]) == 1
    assert group_figures(records((-1, -1, 0, 0))) == {}


def test_the_share_of_errors_that_the_training_data_suggests():
    seen = np.repeat([[0, 0], [1, 1], [1, 2]], [100, 100, 50], 0)
    tested = records((0, 1, 0, 0), (0, 1, 0, 0), (0, 1, 0, 2), (1, 0, 1, 1), (0, 0, 0, 0))
    (shape,) = suggested_errors(tested, measure_dependence(CONCEPTS, count_pairs(CONCEPTS, seen)))
    assert (shape["attribute"], shape["given"]) == ("shape", "color")
    assert (shape["share"], shape["count"]) == (75, 4)
    assert shape["by_chance"] == 40  # four objects of five could err so, in one way of two


def test_two_concepts_that_are_about_as_common_are_both_suggested():
    tested = records((0, 2, 0, 0), (0, 2, 0, 1), (0, 2, 0, -1), (0, 0, 0, 2))
    (shape,) = suggested_errors(tested, training([[100, 90, 0], [0, 100, 100]]))
    assert (shape["share"], shape["by_chance"]) == (50, 87.5)
