import numpy as np
import pytest
from scipy.stats import chi2_contingency, fisher_exact

from vsa.evaluation import count_pairs, is_connected, is_tied, measure_dependence
from vsa.evaluation.dependence import cramers_v
from vsa.evaluation.findings import describe_bias

CONCEPTS = {"color": ["red", "blue", "green"], "shape": ["cube", "ball", "cone"]}


def measure(table, exact=True):
    counts = np.zeros((3, 3), int)
    counts[: len(table), : len(table[0])] = table
    return measure_dependence(CONCEPTS, {("color", "shape"): counts}, exact)[0]


def test_cramers_v_worked_out_by_hand():
    # χ² = 4 * 15² / 25 = 36, of which chance gives 1.
    assert cramers_v([[40, 10], [10, 40]]) == pytest.approx((35 / 100) ** 0.5)
    assert cramers_v([[10, 20], [30, 60]]) == 0
    assert cramers_v([[10, 20], [0, 0]]) == 0


def test_pairs_are_counted_without_the_missing_labels():
    codes = np.array([[0, 1], [0, 1], [2, 0], [-1, 0], [1, -1]])
    assert count_pairs(CONCEPTS, codes)["color", "shape"].tolist() == [
        [0, 2, 0],
        [0, 0, 0],
        [1, 0, 0],
    ]


def test_p_values_agree_with_scipy_and_grow_with_the_number_of_pairs():
    large, small = [[60, 40], [40, 60]], [[5, 1], [1, 5]]
    p_value = chi2_contingency(large, correction=False).pvalue
    assert measure(large)["p_value"] == pytest.approx(p_value, 1e-3)
    assert measure(small)["p_value"] == pytest.approx(fisher_exact(small).pvalue, abs=0.02)
    assert is_tied([[61, 39], [39, 61]]) and not is_tied([[61, 39], [39, 61]], pairs=10)


def test_only_a_combination_that_never_occurs_is_missing():
    pair = measure([[2000, 1000, 35], [0, 1000, 2000]])
    assert pair["missing"] == [["blue", "cube"]] and pair["rare"] == [["red", "cone"]]
    warning = describe_bias(pair)
    assert "Never seen: blue cube. Rare: red cone (35)." in warning
    assert "labels/robust.yaml treats this" in warning


def test_the_combinations_to_collect_connect_a_table_that_falls_apart():
    table = np.diag([50, 40, 30])
    pair = measure(table)
    assert pair["biased"] and not pair["connected"] and not is_connected(table)
    assert "no method can separate" in describe_bias(pair)
    for color, shape in pair["collect"][:2]:
        table[CONCEPTS["color"].index(color), CONCEPTS["shape"].index(shape)] += 1
    assert is_connected(table)


def test_a_few_of_a_model_s_judgements_connect_nothing():
    table = [[500, 3], [0, 500]]
    assert measure(table)["connected"] and not measure(table, exact=False)["connected"]


def test_a_slight_dependence_is_no_bias_unless_it_leaves_a_gap():
    assert not is_tied([[5200, 4800], [4800, 5200]])
    table = np.full((8, 8), 100)
    table[0, 0] = 0
    assert cramers_v(table) < 0.2 and is_tied(table)


@pytest.mark.parametrize("rows", [30, 100, 1000, 10_000])
def test_independent_tables_raise_at_most_one_false_alarm_in_twenty(rows):
    rng, alarms = np.random.default_rng(rows), []
    for _ in range(100):
        sizes = rng.integers(2, 9, 3)
        concepts = {str(k): list(range(size)) for k, size in enumerate(sizes)}
        codes = np.stack([rng.choice(n, rows, p=rng.dirichlet(np.ones(n))) for n in sizes], 1)
        pairs = measure_dependence(concepts, count_pairs(concepts, codes))
        alarms.append(any(pair["biased"] for pair in pairs))
    assert np.mean(alarms) <= 0.05


def test_a_tie_shows_in_thirty_objects():
    assert is_tied([[14, 1], [1, 14]]) and is_tied([[9, 1, 0], [0, 9, 1], [1, 0, 9]], pairs=6)
