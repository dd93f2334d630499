"""Lowers a concept's score by the object's distance from the cluster of that concept."""

from dataclasses import replace
from typing import Self

import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Pass, Scorer
from vsa.config import CfgNode, require
from vsa.distributed import gather_tensor
from vsa.structures import Scores

POSITIVE = 0.5  # an object is a sample of a concept above this probability


def most_confident(probabilities: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 5: each concept's likeliest positive sample in all processes, by the model's judgement.

    (M, C) and (M, C, D) -> the samples (C, D), and (C,) 1 where there is one.
    """
    concepts = torch.arange(points.shape[1], device=points.device)
    best, objects = probabilities.max(0)
    candidates = gather_tensor(torch.cat([best[:, None], points[objects, concepts]], dim=1))
    winners = candidates[candidates[..., 0].argmax(0), concepts]  # (C, 1 + D)
    found = winners[:, 0] > POSITIVE
    return winners[:, 1:] * found[:, None], found.long()


def updated_centers(centers: Tensor, counts: Tensor, sums: Tensor, added: Tensor) -> Tensor:
    """Eq. 6: the means (C, D) of `counts` (C,) samples, after `added` more that total `sums`."""
    return (counts[:, None] * centers + sums) / (counts + added).clamp(min=1)[:, None]


def center_distances(points: Tensor, centers: Tensor) -> Tensor:
    """Eq. 7: (..., C, D) -> (..., C)."""
    return torch.linalg.vector_norm(points - centers, dim=-1)


def decayed_scores(log_p: Tensor, distances: Tensor, alpha: float) -> Tensor:
    """Eq. 8."""
    return log_p - alpha * distances


def in_own_subspaces(embeddings: Tensor, space: ConceptSpace) -> Tensor:
    """(..., K, D) -> (..., C, D) each object as seen in each concept's superordinate."""
    return embeddings.index_select(-2, space.membership.long().argmax(0))


class QuasiCenterScorer(Scorer):
    needs_exclusive = True

    centers: Tensor  # (C, D) u of Eq. 5
    counts: Tensor  # (C,) the samples behind each

    def __init__(self, concepts: int, dim: int, alpha: float, min_samples: int) -> None:
        super().__init__()
        self.alpha, self.min_samples = alpha, min_samples
        self.register_buffer("centers", torch.zeros(concepts, dim))
        self.register_buffer("counts", torch.zeros(concepts, dtype=torch.long))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.QUASI_CENTER
        require(keys.MIN_SAMPLES > 0, "QUASI_CENTER.MIN_SAMPLES", "at least 1")
        require(keys.ALPHA >= 0, "QUASI_CENTER.ALPHA", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        keys, concepts = cfg.QUASI_CENTER, len(space.vocabulary.concepts)
        return cls(concepts, space.dim, keys.ALPHA, keys.MIN_SAMPLES)

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        distances = center_distances(in_own_subspaces(scores.embeddings, space), self.centers)
        waiting = (space.membership & (self.counts < self.min_samples)).any(1, keepdim=True)
        ready = (space.membership & ~waiting).any(0)  # (C,)
        decayed = decayed_scores(scores.concepts, distances * ready, self.alpha)
        return replace(scores, concepts=space.normalize(decayed))

    def observe(self, step: Pass) -> None:
        objects, space = step.batch.objects, step.learner.space
        probabilities = objects.unpad(space.normalize(step.scores.concepts)).exp()
        points = in_own_subspaces(objects.unpad(step.scores.embeddings), space)
        sums, added = most_confident(probabilities, points)
        self.centers = updated_centers(self.centers, self.counts, sums, added)
        self.counts = self.counts + added
