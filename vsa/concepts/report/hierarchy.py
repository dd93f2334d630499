"""A concept learner's hierarchy."""

from __future__ import annotations

from vsa.concepts.learner import ConceptLearner
from vsa.report.blocks import Block, heat_map
from vsa.report.run import Run


def learner(run: Run) -> ConceptLearner:
    assert isinstance(run.model, ConceptLearner)
    return run.model


def hierarchy(run: Run) -> list[Block]:
    space = learner(run).space
    words = [word for group in space.hierarchy().values() for word in group]
    positions = [space.vocabulary.concepts.index(word) for word in words]
    prior = space.log_prior().exp().cpu().numpy()[:, positions]
    return [
        "The prior b: how likely each concept is to belong to each attribute. It is learned from "
        "questions and answers, and each concept goes to the attribute that it favours.",
        heat_map(prior, space.vocabulary.attributes, words),
    ]
