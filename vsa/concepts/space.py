"""The mappings f, the embeddings E, the prior b and the hierarchy, which all scorers share."""

from __future__ import annotations

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from vsa.config import CfgNode
from vsa.structures import IMPOSSIBLE, Features, Scores, Vocabulary


class ConceptSpace(nn.Module):
    """One subspace for each attribute that questions name, and one for relations."""

    membership: Tensor  # (K, C) whether a concept is in a superordinate; all False until frozen

    def __init__(
        self,
        vocabulary: Vocabulary,
        object_dim: int,
        pair_dim: int,
        dim: int = 64,
        gamma: float = 0.85,
        tau: float = 0.25,
        prior_scale: float = 5.0,
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.dim, self.gamma, self.tau, self.prior_scale = dim, gamma, tau, prior_scale
        subspaces, concepts = len(vocabulary.attributes), len(vocabulary.concepts)
        self.mappings = nn.Linear(object_dim, subspaces * dim)
        self.pair_mapping = nn.Linear(pair_dim, dim)
        # Short vectors, whose direction an optimiser's small steps can turn quickly.
        self.concept_vectors = nn.Parameter(torch.randn(subspaces, concepts, dim) / dim**0.5)
        self.relation_vectors = nn.Parameter(torch.randn(len(vocabulary.relations), dim) / dim**0.5)
        self.prior_logits = nn.Parameter(torch.zeros(subspaces, concepts))
        self.register_buffer("membership", torch.zeros(subspaces, concepts, dtype=torch.bool))
        self.frozen = False

    @classmethod
    def from_config(
        cls, cfg: CfgNode, vocabulary: Vocabulary, object_dim: int, pair_dim: int
    ) -> Self:
        keys = cfg.MODEL.CONCEPTS
        return cls(
            vocabulary, object_dim, pair_dim, keys.DIM, keys.GAMMA, keys.TAU, keys.PRIOR_SCALE
        )

    def embed(self, features: Features, valid: Tensor) -> Scores:
        """The start of a chain: f_k(v) for every object, and no opinion yet on any concept."""
        mapped = self.mappings(features.objects.float())
        pairs = self.pair_mapping(features.pairs.float())
        return Scores(
            valid=valid,
            embeddings=unit(mapped.unflatten(-1, (-1, self.dim))),
            pair_embeddings=pairs,
            concepts=mapped.new_zeros(*valid.shape, len(self.vocabulary.concepts)),
            relations=pairs.new_zeros(*pairs.shape[:-1], len(self.vocabulary.relations)),
            log_shares=self.log_prior(),
            features=features.objects.float(),
        )

    def concept_embeddings(self) -> Tensor:
        """(K, C, D) E_k(c), of unit length."""
        return unit(self.concept_vectors)

    def cosines(self, embeddings: Tensor) -> Tensor:
        """(B, N, K, D) -> (B, N, K, C) f_k(v) · E_k(c)."""
        # Objects come last in memory, here and below: rows of C numbers are too short to vectorise.
        products = self.concept_embeddings() @ embeddings.flatten(0, -3).permute(1, 2, 0)
        return products.permute(2, 0, 1).unflatten(0, embeddings.shape[:-2])

    def relation_cosines(self, pair_embeddings: Tensor) -> Tensor:
        """(B, N, N, D) -> (B, N, N, R)."""
        return pair_embeddings @ unit(self.relation_vectors).T * _inverse_length(pair_embeddings)

    def log_prior(self) -> Tensor:
        """(K, C) log b: how likely each concept is to belong to each subspace."""
        return (self.prior_scale * self.prior_logits).log_softmax(0)

    def own_subspace(self, values: Tensor) -> Tensor:
        """(..., K, C) -> (..., C) each concept's value in its own superordinate."""
        return (values * self.membership).sum(-2)

    def log_distributions(self, concepts: Tensor) -> Tensor:
        """(..., C) exclusive scores -> (..., K, C) a log-distribution for each superordinate."""
        rows = concepts.reshape(-1, concepts.shape[-1]).T.contiguous()  # (C, objects)
        normalized = torch.where(self.membership[..., None], rows, IMPOSSIBLE).log_softmax(1)
        return normalized.permute(2, 0, 1).reshape(*concepts.shape[:-1], *self.membership.shape)

    def normalize(self, concepts: Tensor) -> Tensor:
        """(..., C) exclusive scores -> (..., C) log-probabilities within each superordinate."""
        return self.own_subspace(self.log_distributions(concepts))

    def freeze_hierarchy(self) -> None:
        """Gives each concept, for good, to the subspace that b favours."""
        self.membership, self.frozen = self._favoured(), True

    def hierarchy(self) -> dict[str, list[str]]:
        """Each attribute's concepts: as frozen, or else as b now has them."""
        rows = (self.membership if self.frozen else self._favoured()).tolist()
        words = self.vocabulary.concepts
        return {
            attribute: [word for word, inside in zip(words, row, strict=True) if inside]
            for attribute, row in zip(self.vocabulary.attributes, rows, strict=True)
        }

    def _favoured(self) -> Tensor:
        return one_hot(self.prior_logits.argmax(0), len(self.prior_logits)).T.bool().contiguous()

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        super()._load_from_state_dict(*args, **kwargs)
        # Mirrored in Python, so that no step waits for the device to tell it.
        self.frozen = bool(self.membership.any())


def unit(vectors: Tensor) -> Tensor:
    """(..., D) scaled to length 1. A zero vector stays zero."""
    return vectors * _inverse_length(vectors)


def _inverse_length(vectors: Tensor) -> Tensor:
    return 1 / (torch.linalg.vector_norm(vectors, dim=-1, keepdim=True) + 1e-9)
