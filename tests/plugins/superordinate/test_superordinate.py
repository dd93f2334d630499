import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support import WORDS, plane_space, scores_of
from vsa.concepts.tables import derive_tables
from vsa.structures import Program, ProgramBatch
from vsa_superordinate.loss import HierarchyLoss
from vsa_superordinate.scorer import SuperordinateScorer


def test_equation_3():
    space = plane_space()
    scores = SuperordinateScorer()(scores_of(space, [[[0.6, 0.8], [1, 0]]]), space)
    colors, shapes = np.exp([2.4, 3.2]), np.exp([4, 0, -4])  # cosines over τ = 0.25
    expected = [*colors / colors.sum(), *shapes / shapes.sum()]
    assert scores.concepts[0, 0].exp().tolist() == pytest.approx(expected, 1e-5)


def test_tables_of_exclusive_scores():
    space = plane_space()
    probabilities = [[0.8, 0.2, 0.5, 0.25, 0.25], [0.5, 0.5, 0.2, 0.4, 0.4]]
    tables = derive_tables(scores_of(space, [[[1, 0]] * 2] * 2, probabilities), space)
    assert tables.concepts[0, 0].sigmoid().tolist() == pytest.approx(probabilities[0], 1e-4)
    assert tables.same[0, 0, 1].sigmoid().tolist() == pytest.approx([0.5, 0.3])
    assert tables.query[0, 0, 0].exp().tolist() == pytest.approx([0.8, 0.2, 0, 0, 0])


def test_certain_scores_keep_gradients_finite():
    space = plane_space()
    scores = scores_of(space, [[[1, 0]] * 2], [[1, 1e-30, 1, 1e-30, 1e-30]])
    scores.concepts.requires_grad_()
    tables = derive_tables(scores, space)
    (tables.concepts.sum() + tables.same.sum()).backward()
    assert scores.concepts.grad.isfinite().all()


def test_the_hierarchy_loss_reads_only_queries_and_their_answers():
    space = plane_space()
    space.prior_logits.data = torch.zeros(2, 5)
    space.prior_logits.data[1, 3] = math.log(4) / space.prior_scale  # b[ball, shape] = 0.8
    texts = "query[shape](unique(scene))", "count(scene)", "query[color](unique(scene))"
    programs = ProgramBatch.compile([Program.parse(text) for text in texts], [0] * 3, WORDS)
    batch = SimpleNamespace(programs=programs, targets=np.array([3, 3, 0]))
    loss = HierarchyLoss()(SimpleNamespace(batch=batch, learner=SimpleNamespace(space=space)))
    assert loss.item() == pytest.approx(-(math.log(0.8) + math.log(0.5)) / 2)
