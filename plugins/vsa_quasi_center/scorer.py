"""Lowers a concept's score by the object's distance from the cluster of that concept."""

from dataclasses import replace
from typing import Self

import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Pass, Scorer
from vsa.config import CfgNode, require
from vsa.structures import Scores
from vsa_quasi_center.cache import RULES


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

    def __init__(self, concepts: int, dim: int, alpha: float, min_samples: int, rule: str) -> None:
        super().__init__()
        self.alpha, self.min_samples, self.rule = alpha, min_samples, RULES[rule]
        self.register_buffer("centers", torch.zeros(concepts, dim))
        self.register_buffer("counts", torch.zeros(concepts, dtype=torch.long))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.QUASI_CENTER
        require(keys.CACHE_RULE in RULES, "QUASI_CENTER.CACHE_RULE", " or ".join(RULES))
        require(keys.MIN_SAMPLES > 0, "QUASI_CENTER.MIN_SAMPLES", "at least 1")
        require(keys.ALPHA >= 0, "QUASI_CENTER.ALPHA", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        keys, concepts = cfg.QUASI_CENTER, len(space.vocabulary.concepts)
        return cls(concepts, space.dim, keys.ALPHA, keys.MIN_SAMPLES, keys.CACHE_RULE)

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
        sums, added = self.rule(probabilities, points)
        self.centers = updated_centers(self.centers, self.counts, sums, added)
        self.counts = self.counts + added
