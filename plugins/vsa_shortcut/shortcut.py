"""Eq. 9: what one superordinate alone says about another."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from vsa.concepts import ConceptSpace
from vsa.structures import IMPOSSIBLE


class Shortcut(nn.Module):
    """h, from the subspace `source` to the subspace `target`. No gradient passes it to θ."""

    def __init__(self, source: int, target: int, dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.source, self.target = source, target
        self.h = nn.Sequential(nn.Linear(dim, hidden_dim), nn.ReLU(), nn.Linear(hidden_dim, dim))

    def table(self, space: ConceptSpace) -> Tensor:
        """Eq. 9: (C, C) log p(column | row), for a source row and a target column."""
        embeddings = space.concept_embeddings().detach()
        guesses = normalize(self.h(embeddings[self.source]), dim=-1)
        logits = guesses @ embeddings[self.target].T / space.tau
        return logits.where(space.membership[self.target], IMPOSSIBLE).log_softmax(-1)

    def forward(self, concepts: Tensor, space: ConceptSpace) -> Tensor:
        """(B, N, C) log p(target concept | the object's likeliest source concept)."""
        likeliest = concepts.where(space.membership[self.source], -torch.inf).argmax(-1)
        return nn.functional.embedding(likeliest, self.table(space))
