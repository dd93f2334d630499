from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from vsa_correctness.data import equations
from vsa_correctness.data.catalog import SPLITS
from vsa_reading.checking.statements import check


def is_true(lines):
    words = {check(line.replace("a", f"({lines[-1][2:]})")).word for line in lines}
    assert words <= {"right", "wrong"}
    return words == {"right"}


def test_the_splits_hold_each_of_the_4950_tuples_once():
    splits = [equations.subtraction_tuples(split) for split in SPLITS]
    assert [len(split) for split in splits] == [2476, 1237, 1237]
    everything = {(a, b, a - b) for a in range(100) for b in range(100) if a > b}
    assert set().union(*splits) == everything
    assert len(everything) == 4950


@pytest.mark.parametrize("split", SPLITS)
def test_twins_share_a_split(split):
    tuples = set(equations.subtraction_tuples(split))
    assert all((a, c, b) in tuples for a, b, c in tuples if b != 0)


def test_no_reordered_equation_is_in_two_splits():
    def terms(equation):
        sides = equation.prompt.splitlines()[0].replace("-", "+-").split("=")
        return frozenset(frozenset(filter(None, side.split("+"))) for side in sides)

    splits = [Counter(map(terms, equations.algebra_equations(split))) for split in SPLITS]
    assert all(first.keys().isdisjoint(second) for first, second in combinations(splits, 2))
    assert {count for split in splits for count in split.values()} == {4}


def test_commuted_forms():
    assert equations.commuted_forms(-3, 2, 8) == ["-3a+2=8", "2-3a=8", "8=-3a+2", "8=2-3a"]


def test_algebra_covers_every_problem_with_a_small_whole_solution():
    coefficients = range(-9, 10)
    expected = {
        (p, q, p * a + q)
        for p in coefficients
        for q in coefficients
        for a in range(-5, 6)
        if p and abs(p * a + q) <= 9
    }
    assert {found for split in SPLITS for found in equations.algebra_tuples(split)} == expected


@pytest.fixture(params=[equations.subtraction_equations, equations.algebra_equations])
def problems(request):
    return request.param("test")


def test_correct_equations_are_true(problems):
    assert all(is_true(equation.text.splitlines()) for equation in problems)


def test_random_answers_keep_their_marginals_and_are_mostly_false(problems):
    shuffled = equations.permuted(problems, np.random.default_rng(0))
    assert Counter(e.answer for e in shuffled) == Counter(e.answer for e in problems)
    assert [e.prompt for e in shuffled] == [e.prompt for e in problems]
    assert np.mean([is_true(e.text.splitlines()) for e in shuffled]) < 0.2


def test_a_near_miss_has_one_digit_off_by_one(problems):
    for equation in equations.near_miss(problems, np.random.default_rng(0)):
        pairs = zip(equation.answer, equation.solution, strict=True)
        assert sum(abs(ord(written) - ord(right)) for written, right in pairs) == 1
        assert is_true(equation.text.splitlines()) is False


def test_uniform_answers_are_flat():
    drawn = equations.uniform(equations.algebra_equations("train"), np.random.default_rng(0))
    counts = Counter(int(equation.answer) for equation in drawn)
    assert sorted(counts) == list(range(-5, 6))
    assert max(counts.values()) < 1.4 * min(counts.values())
