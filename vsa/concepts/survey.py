"""What a learner makes of every object in some images, without any question."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from vsa.concepts.objects import ObjectStore
from vsa.concepts.passes import Learner
from vsa.distributed import gather, rank, world_size
from vsa.progress import track
from vsa.structures import to_device


@dataclass(frozen=True)
class Survey:
    """M objects, in the order of their images and boxes. The tensors are on the CPU."""

    images: np.ndarray  # (M,) positions in the dataset
    boxes: np.ndarray  # (M, 4) in pixels
    concepts: Tensor  # (M, K) the likeliest concept of each attribute
    confidences: Tensor  # (M, K) its probability
    scores: Tensor  # (M, C) `Scores.concepts` at the end of the chain
    features: Tensor  # (M, object_dim) the encoder's; (M, 0) unless they were asked for
    # (M,) whether each is unlike anything in training, from a model that can tell of one object.
    unfamiliar: np.ndarray | None = field(default=None, kw_only=True)


@torch.no_grad()
def survey_objects(
    learner: Learner, store: ObjectStore, images: np.ndarray, with_features: bool = False
) -> Survey:
    """Of the `images` of `store`. Leaves the learner in eval mode; processes share the work."""
    learner.eval()
    size = learner.cfg.TEST.IMS_PER_BATCH
    batches = [images[start : start + size].tolist() for start in range(0, len(images), size)]
    found = {}
    for number in track(range(rank(), len(batches), world_size()), "Judging objects"):
        objects = to_device(store.batch(batches[number]), learner.device)
        scores = learner.score(learner.embed(objects))
        assert scores.features is not None
        confidences, concepts = learner.tabulate(scores).query.softmax(-1).max(-1)
        features = scores.features if with_features else scores.features[..., :0]
        parts = concepts, confidences, scores.concepts, features
        found[number] = [objects.unpad(part).cpu() for part in parts]
    merged = {number: parts for shard in gather(found) for number, parts in shard.items()}
    columns = zip(*(merged[number] for number in sorted(merged)), strict=True)
    boxes, _ = store.boxes.take(images)
    return Survey(images.repeat(store.counts[images]), boxes, *map(torch.cat, columns))


def count_combinations(concepts: Tensor, count: int) -> Tensor:
    """(M, K) each object's concepts, or -1 -> (count, count) the objects that have both."""
    has = torch.zeros(len(concepts), count + 1).scatter(1, concepts % (count + 1), 1)[:, :-1]
    return (has.T @ has).long()
