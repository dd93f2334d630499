"""A toy concept learner and its batches, around the scorer or loss being checked."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from torch import nn

from vsa.concepts import ConceptLearner, ConceptSpace, Encoder, Scorer
from vsa.config import CfgNode
from vsa.plugins import registries
from vsa.structures import Features, ObjectBatch, ProgramBatch, QuestionBatch, Scores, Vocabulary
from vsa.testing.scenes import Scene, concepts_of

PATCH = (3, 4, 4)
COUNTS = (4, 2, 0, 1)  # objects in each image


class ToyEncoder(Encoder):
    object_dim = pair_dim = 8

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(int(np.prod(PATCH)), self.object_dim)
        self.calls = 0

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls()

    def forward(self, objects: ObjectBatch) -> Features:
        self.calls += 1
        features = objects.pad(self.linear(objects.inputs.flatten(1) / 64 - 2))
        return Features(features, features[:, None] - features[:, :, None])


class ToyScorer(Scorer):
    """Stands for whatever comes before in a chain."""

    def __init__(self, exclusive: bool) -> None:
        super().__init__()
        self.exclusive = exclusive

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        concepts = (space.cosines(scores.embeddings) / space.tau + scores.log_shares).logsumexp(-2)
        return replace(
            scores,
            concepts=space.normalize(concepts) if self.exclusive else concepts,
            relations=space.relation_cosines(scores.pair_embeddings) / space.tau,
            exclusive=self.exclusive,
        )


def toy_space(cfg: CfgNode, vocabulary: Vocabulary) -> ConceptSpace:
    """Its hierarchy is frozen."""
    space = ConceptSpace.from_config(cfg, vocabulary, ToyEncoder.object_dim, ToyEncoder.pair_dim)
    for k, row in enumerate(space.prior_logits.detach()):
        row[[vocabulary.concepts.index(word) for word in concepts_of(vocabulary, k)]] = 0.2
    space.freeze_hierarchy()
    return space


def toy_learner(cfg: CfgNode, space: ConceptSpace, chain: Sequence[Scorer]) -> ConceptLearner:
    scorers = {str(position): scorer for position, scorer in enumerate(chain)}
    executor = registries(cfg).executors.get(cfg.MODEL.EXECUTOR).from_config(cfg)
    learner = ConceptLearner(ToyEncoder(), space, scorers, ([*scorers], [*scorers]), executor, {})
    learner.cfg = cfg
    return learner


def toy_batch(
    vocabulary: Vocabulary, counts: Sequence[int] = COUNTS, padding: int = 0
) -> QuestionBatch:
    """Images of `counts` objects, with `padding` spare slots. A count fixes all of its image."""
    patches, boxes, programs, images, targets = [], [], [], [], []
    for image, count in enumerate(counts):
        rng, pixels = random.Random(count), np.random.default_rng(count)
        patches.append(pixels.integers(0, 256, (count, *PATCH), np.uint8))
        boxes.append(pixels.uniform(0, 0.4, (count, 4)) + np.array([0, 0, 0.5, 0.5]))
        asked = Scene.sample(count, vocabulary, rng).ask(vocabulary, rng, 5) if count else {}
        for program, answer in asked.items():
            programs.append(program)
            images.append(image)
            targets.append(vocabulary.concepts.index(answer) if type(answer) is str else answer)
    objects = ObjectBatch.build(torch.from_numpy(np.concatenate(patches)), boxes, counts)
    valid = nn.functional.pad(objects.valid, (0, padding))
    return QuestionBatch(
        replace(objects, valid=valid, slots=valid.flatten().nonzero()[:, 0]),
        ProgramBatch.compile(programs, images, vocabulary),
        np.array(targets, np.int64),
        np.arange(len(counts)),
        np.arange(len(programs)),
    )
