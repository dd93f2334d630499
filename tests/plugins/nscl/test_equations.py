import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support import WORDS, plane_space, scores_of
from vsa.concepts.tables import derive_tables
from vsa.structures import Answers, Program, ProgramBatch
from vsa_nscl.loss import AnswerLoss
from vsa_nscl.scorer import NsclScorer


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


@pytest.fixture
def space():
    """b is (0.75, 0.25) for every concept."""
    space = plane_space()
    space.prior_logits.data = torch.tensor([[0.75], [0.25]]).log().expand(2, 5) / space.prior_scale
    return space


# One object whose cosine with "red" is 1 in the first subspace and 0.6 in the second.
OBJECT = [[[1, 0], [0.6, 0.8]]]


def test_equation_1_with_a_margin(space):
    scores = NsclScorer()(scores_of(space, OBJECT), space)
    first, second = 0.85 / 0.2125, 0.45 / 0.2125
    red = math.log(0.75 * math.exp(first) + 0.25 * math.exp(second))
    assert scores.concepts[0, 0, 0].item() == pytest.approx(red)
    assert scores.relations[0, 0, 0].tolist() == pytest.approx([4, -0.15 / 0.2125])
    query = derive_tables(scores, space).query[0, 0, :, 0]
    assert query.tolist() == pytest.approx([first + math.log(0.75), second + math.log(0.25)], 1e-5)


def test_equation_1_as_printed(space):
    scores = NsclScorer(literal=True)(scores_of(space, OBJECT), space)
    red = 0.75 * sigmoid(0.6) + 0.25 * sigmoid(-1)
    assert scores.concepts[0, 0, 0].sigmoid().item() == pytest.approx(red)


def test_sameness_is_a_cosine_with_a_margin(space):
    scores = NsclScorer()(scores_of(space, [*OBJECT, [[1, 0], [1, 0]]]), space)
    assert derive_tables(scores, space).same[0, 0, 1].tolist() == pytest.approx([4, 0.8], 1e-5)


def test_equation_2():
    texts = "count(scene)", "exist(scene)", "query[color](unique(scene))", "count(scene)"
    programs = ProgramBatch.compile([Program.parse(text) for text in texts], [0] * 4, WORDS)
    words = torch.zeros(4, 5)
    words[2, 1] = math.log(6)  # so p(blue) = 6 / 10
    step = SimpleNamespace(
        batch=SimpleNamespace(programs=programs, targets=np.array([7, 0, 1, -1])),
        answers=Answers(torch.tensor([6.5, math.log(3), 0, 9]), words),
    )
    expected = (0.25 - math.log(1 / 4) - math.log(0.6)) / 4
    assert AnswerLoss()(step).item() == pytest.approx(expected)
