"""Eq. 1: every concept is scored in every subspace, and the prior b weighs the subspaces."""

from dataclasses import replace
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from vsa.concepts import ConceptSpace, Scorer
from vsa.config import CfgNode
from vsa.structures import Scores


def margin_logits(cosines: Tensor, gamma: float, tau: float) -> Tensor:
    """The argument of Eq. 1's sigmoid, with γ as a margin, as NS-CL has it."""
    return (cosines - (1 - gamma)) / (gamma * tau)


def literal_logits(cosines: Tensor, gamma: float, tau: float) -> Tensor:
    """The argument of Eq. 1's sigmoid, as printed."""
    return (cosines - gamma) / tau


class NsclScorer(Scorer):
    starts_chain = True
    defining_keys = ("NSCL.LITERAL",)

    def __init__(self, literal: bool = False) -> None:
        super().__init__()
        self.literal = literal

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(cfg.NSCL.LITERAL)

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        logits = literal_logits if self.literal else margin_logits
        z = logits(space.cosines(scores.embeddings), space.gamma, space.tau)  # (B, N, K, C)
        terms = scores.log_shares + (logsigmoid(z) if self.literal else z)
        total = terms.logsumexp(-2)  # Eq. 1: log Σ b σ(z) as printed, or log Σ b exp(z)
        return replace(
            scores,
            concepts=torch.logit(total.exp(), 1e-6) if self.literal else total,
            relations=logits(
                space.relation_cosines(scores.pair_embeddings), space.gamma, space.tau
            ),
            log_shares=terms - total.unsqueeze(-2),
        )
