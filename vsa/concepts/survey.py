"""Counts which concepts occur together in the training data, by the model's own judgement."""

from __future__ import annotations

import torch
from torch import Tensor

from vsa.concepts.feed import QuestionFeed
from vsa.data.loaders import evaluation_batches
from vsa.distributed import gather
from vsa.modeling import Model
from vsa.structures import to_device

SURVEYED_IMAGES = 1000  # thousands of objects: enough to see a bias, whatever the dataset's size


def count_combinations(learner: Model, feed: QuestionFeed) -> Tensor:
    """(C, C) the number of objects that have both concepts."""
    stride = -(-len(feed.objects.counts) // SURVEYED_IMAGES)
    concepts = len(feed.vocabulary.concepts)
    counts = torch.zeros(concepts, concepts, dtype=torch.long)
    for batch in evaluation_batches(learner.cfg, feed.only(feed.table.images % stride == 0, 1)):
        step = learner.predict(to_device(batch, learner.device))
        chosen = step.batch.objects.unpad(step.tables.query.argmax(-1)).cpu()  # (M, K)
        has = counts.new_zeros(len(chosen), len(counts)).scatter(1, chosen, 1)
        counts += has.T @ has
    return torch.stack(gather(counts)).sum(0).to(learner.device)
