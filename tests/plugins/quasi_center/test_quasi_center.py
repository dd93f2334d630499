import math

import numpy as np
import pytest
import torch

from support import learner_and_batch, plane_space, scores_of
from vsa_quasi_center.scorer import (
    QuasiCenterScorer,
    center_distances,
    most_confident,
    updated_centers,
)


def test_the_incremental_centre_of_equation_6_is_the_mean_of_equation_5():
    rng = np.random.default_rng(0)
    steps = [torch.from_numpy(rng.normal(size=(size, 1, 3))) for size in (0, 1, 4, 0, 2, 7)]
    centers, counts = torch.zeros(1, 3), torch.zeros(1)
    for points in steps:
        added = torch.tensor([len(points)])
        centers, counts = updated_centers(centers, counts, points.sum(0), added), counts + added
    torch.testing.assert_close(centers, torch.cat(steps).mean(0))


def test_equation_7():
    assert center_distances(torch.tensor([[4.0, 6]]), torch.tensor([[1.0, 2]])).tolist() == [5]


def test_equation_8_applies_once_a_whole_superordinate_has_its_samples():
    space = plane_space()
    scorer = QuasiCenterScorer(5, 2, alpha=math.log(2), min_samples=50)
    scorer.centers = torch.tensor([[1.0, 0], [-1, 0], [1, 0], [0, 1], [-1, 0]])
    scorer.counts = torch.tensor([50, 50, 50, 50, 49])
    scores = scorer(scores_of(space, [[[1, 0], [1, 0]]], [[0.5, 0.5, 0.2, 0.3, 0.5]]), space)
    # Distances 0 and 2 turn 1:1 into 1:1/4. Shape still waits for its third concept.
    assert scores.concepts[0, 0].exp().tolist() == pytest.approx([0.8, 0.2, 0.2, 0.3, 0.5], 1e-5)


def test_equation_5():
    probabilities = torch.tensor([[0.6, 0.4], [0.9, 0.1], [0.3, 0.2]])
    points = torch.tensor([1.0, 10, 100]).view(3, 1, 1).expand(3, 2, 1)
    assert [t.tolist() for t in most_confident(probabilities, points)] == [[[10], [0]], [1, 0]]


def test_a_step_adds_one_sample_at_most_and_a_test_adds_none():
    learner, batch = learner_and_batch("MODEL.SCORERS", "nscl,superordinate,quasi_center")
    scorer = learner.scorers["quasi_center"]
    sum(learner(batch).values()).backward()  # recolouring runs the chain a second time
    assert scorer.counts.max() == 1
    assert not scorer.centers.requires_grad
    before = scorer.counts.clone()
    learner.eval().predict(batch)
    assert torch.equal(scorer.counts, before)
