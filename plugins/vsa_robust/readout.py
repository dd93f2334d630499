"""A linear map from the encoder's features to scores, fitted after training."""

from dataclasses import replace

import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Examples, Scorer
from vsa.estimators import Readout
from vsa.structures import Scores


class ReadoutScorer(Scorer):
    """It takes the place of the chain's scores for the concepts that have been fitted."""

    needs_exclusive = True

    weight: Tensor  # (object_dim, C)
    bias: Tensor  # (C,)
    fitted: Tensor  # (C,) bool

    def __init__(self, space: ConceptSpace) -> None:
        super().__init__()
        concepts = len(space.vocabulary.concepts)
        self.register_buffer("weight", torch.zeros(space.mappings.in_features, concepts))
        self.register_buffer("bias", torch.zeros(concepts))
        self.register_buffer("fitted", torch.zeros(concepts, dtype=torch.bool))

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        self.fitted.zero_()  # a fit for earlier weights no longer holds

    def store(self, concepts: list[int], fit: Readout) -> None:
        """Keeps the weights of `fit`, whose columns are those `concepts`."""
        self.weight[:, concepts] = self.bias.new_tensor(fit.weight)
        self.bias[concepts] = self.bias.new_tensor(fit.bias)
        self.fitted[concepts] = True

    def read(self, features: Tensor, concepts: Tensor, space: ConceptSpace) -> Tensor:
        """(..., object_dim) and the chain's (..., C) scores -> (..., C) log-probabilities."""
        return space.normalize((features @ self.weight + self.bias).where(self.fitted, concepts))

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        if self.training or scores.features is None:
            return scores
        return replace(scores, concepts=self.read(scores.features, scores.concepts, space))
