import numpy as np
import pytest

from support import WORDS
from vsa.evaluation.audit import audit_attributes, audit_dependence, cramers_v, describe_bias


def test_cramers_v_worked_out_by_hand():
    # χ² = 4 * 15² / 25 = 36, of which chance gives 1.
    assert cramers_v(np.array([[40, 10], [10, 40]])) == pytest.approx((35 / 100) ** 0.5)
    assert cramers_v(np.array([[10, 20], [30, 60]])) == 0
    assert cramers_v(np.array([[10, 20], [0, 0]])) == 0


def audit(table):
    counts = np.zeros((5, 5), int)
    counts[:2, 2:] = table
    hierarchy = {"color": ["red", "blue"], "shape": ["cube", "ball", "cone"]}
    return audit_dependence(counts, hierarchy, WORDS)[0]


def test_a_combination_that_only_mistakes_fill_is_missing():
    pair = audit([[200, 100, 2], [0, 100, 200]])
    assert pair["biased"]
    assert "Never seen: red cone, blue cube." in describe_bias(pair)


def test_independent_attributes_are_not_named():
    rng = np.random.default_rng(0)
    assert not any(audit(rng.poisson(80, (2, 3)))["biased"] for _ in range(100))


def test_accuracy_by_attribute_and_by_combination():
    cube, cone = {"color": "red", "shape": "cube"}, {"color": "red", "shape": "cone"}
    assert audit_attributes([(cube, cube), (cube, cone), (cone, cone), (cube, {})]) == {
        "by_attribute": {"color": 100, "shape": pytest.approx(200 / 3, 1e-5)},
        "by_combination": {"color/shape": {"red cone": 50, "red cube": 100}},
    }
