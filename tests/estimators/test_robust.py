"""The remedy, on features whose effects are known."""

import numpy as np
import pytest

from vsa.estimators import Plain, Robust, Sample, describe_choices
from vsa.estimators.effects import Moments
from vsa.estimators.problem import Problem
from worlds import CHAIN, EVERY, UNSEEN, additive_world, effects


@pytest.mark.parametrize("seed", range(6))
def test_it_beats_plain_training_on_unseen_combinations_and_keeps_the_seen(seed):
    width, noise = [(20, 0.4), (200, 1.5), (900, 3.0)][seed % 3]
    train, seen, unseen = (
        additive_world(seed, pairs, each, width, noise)
        for pairs, each in [(CHAIN, 40), (CHAIN, 100), (UNSEEN, 100)]
    )
    robust, plain = Robust().fit(*train), Plain().fit(*train)
    assert robust.score(*unseen) > max(plain.score(*unseen) + 0.1, 0.75)
    assert robust.score(*seen) > plain.score(*seen) - 0.1
    assert "reads 0 apart from 1" in describe_choices(robust.choices_)[0]


def test_least_squares_finds_the_effects_from_a_chain_of_combinations():
    X, codes = additive_world(0, CHAIN, each=2000)
    found = Moments.of(Sample(X, codes, codes), (3, 3)).effects().reshape(2, 3, -1)
    np.testing.assert_allclose(np.diff(found, axis=1), np.diff(effects(0), axis=1), atol=0.06)


@pytest.mark.parametrize(
    "combinations", [EVERY, [(0, 0), (1, 1), (2, 2)], [(0, 0), (1, 0), (2, 1)]], ids=str
)
def test_without_a_tie_that_can_be_treated_it_is_plain_training(combinations):
    X, codes = additive_world(0, combinations)
    robust = Robust().fit(X, codes)
    np.testing.assert_array_equal(robust.readout_.weight, Plain().fit(X, codes).readout_.weight)
    assert "plain training" in describe_choices(robust.choices_)[0]


def test_like_objects_of_a_few_photographs_make_no_tie():
    X, codes = additive_world(0, EVERY + [(0, 0), (1, 1), (2, 2)] * 2, each=30)
    assert "rehearsal" in Robust().fit(X, codes).choices_
    assert "rehearsal" not in Robust().fit(X, codes, sources=np.arange(len(X)) // 30).choices_


def test_an_attribute_that_is_tied_to_none_keeps_its_place_between_two_that_are():
    def with_free(X, codes):
        free = np.arange(len(X)) % 2
        return np.c_[X, free], np.c_[codes[:, 0], free, codes[:, 1]]

    model = Robust().fit(*with_free(*additive_world(0, CHAIN)))
    assert model.choices_["attributes"].keys() == {"0", "2"}
    assert model.score(*with_free(*additive_world(0, UNSEEN))) > 0.85


def test_a_change_that_hides_an_attribute_is_dropped_for_it_alone():
    X, codes = additive_world(0, CHAIN)
    (own, _), signs = effects(0), np.random.default_rng(0).normal(size=(40, 2))
    found = Robust().fit(X, codes, changes={"swap": signs @ np.diff(own, axis=0)}).choices_
    assert [each["ignores"] for each in found["attributes"].values()] == [[], ["swap"]]


def test_more_combinations_than_can_be_listed_are_read_attribute_by_attribute():
    rng = np.random.default_rng(0)
    first = rng.integers(70, size=6000)
    codes = np.c_[first, (first + rng.integers(4, size=6000)) % 70]
    world = rng.normal(size=(2, 70, 160))

    def features(codes):
        return world[0, codes[:, 0]] + world[1, codes[:, 1]] + rng.normal(size=(len(codes), 160))

    model, unseen = Robust().fit(features(codes), codes), rng.integers(70, size=(300, 2))
    assert model.readout_.offsets is None and model.score(features(unseen), unseen) > 0.8


def test_folds_keep_a_source_whole_and_give_every_fold_some_of_a_rare_group():
    codes = np.repeat([[0], [1]], [400, 8], axis=0)
    sample = Sample(np.zeros((408, 1)), codes, np.arange(408) // 2)
    folds = Problem(sample, None, (2,), ("a",), {}, 0).folds()
    assert (folds[::2] == folds[1::2]).all() and sorted(folds[400::2]) == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("are_real", [False, True])
def test_a_few_wrong_labels_are_not_taken_for_counterexamples(seed, are_real):
    X, codes = additive_world(seed, [(0, 0), (1, 1)] * 40 + [(0, 1), (1, 0)] * are_real, each=10)
    labels = codes.copy()
    labels[::40, 1] ^= not are_real
    model = Robust().fit(X, labels)
    assert ("slips" in model.choices_) != are_real and model.score(X, codes) > 0.95
