"""Compositional risk minimisation (Mahajan et al., 2025).

The chain's scores are the negated energies: a combination z has -E(x, z), the sum of its concepts'.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from vsa.concepts import ConceptSpace, Examples, Pass, Scorer
from vsa.config import CfgNode, require
from vsa.distributed import global_mean
from vsa.limits import check_limit
from vsa.structures import IMPOSSIBLE, Scores
from vsa_robust.stored.groups import MAX_GROUPS, Groups

OBJECTS_AT_ONCE = 4096
OFFSET_SCALE = 30.0  # B must move by whole units in a few hundred of the optimiser's small steps


def all_combinations(space: ConceptSpace) -> Tensor:
    """(Z, K) every combination of concepts, seen or not."""
    concepts = [row.nonzero()[:, 0] for row in space.membership]
    check_limit("For CRM, the data", math.prod(map(len, concepts)), "combinations", MAX_GROUPS)
    return torch.cartesian_prod(*concepts).view(-1, len(concepts))


def extrapolated_offsets(every: Tensor, seen_logits: Tensor) -> Tensor:
    """(Z,) B*, but for the mean's divisor, from -E (M, Z) and the training logits s (M, G)."""
    return (every - seen_logits.logsumexp(-1, keepdim=True)).logsumexp(0)


class CrmScorer(Scorer):
    needs_exclusive = True

    extrapolated: Tensor  # (MAX_GROUPS,) B* of `all_combinations`

    def __init__(self) -> None:
        super().__init__()
        self.offsets = nn.Parameter(torch.zeros(MAX_GROUPS))  # B of the seen groups
        self.register_buffer("extrapolated", torch.zeros(MAX_GROUPS))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        require(not cfg.CURRICULUM.LESSON1.FRACTION, "CURRICULUM.LESSON1.FRACTION", "0 for CRM")

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        self.groups = Groups(examples, "CRM")
        self.extrapolated.zero_()
        all_combinations(space)  # refuses too many, before training

    def seen_logits(self, concepts: Tensor) -> Tensor:
        """(..., C) -> (..., G) s = -E(x, z) + log p(z) - B(z), for groups with every label."""
        groups = self.groups
        is_whole = (groups.concepts >= 0).all(1)
        log_prior = (groups.counts / groups.counts[is_whole].sum()).log()
        offsets = OFFSET_SCALE * self.offsets[: len(groups)]
        logits = concepts[..., groups.concepts].sum(-1) + log_prior - offsets
        return logits.where(is_whole, IMPOSSIBLE)

    def losses(self, step: Pass) -> dict[str, Tensor]:
        groups = self.groups.of(step.batch.images)
        losses = cross_entropy(
            self.seen_logits(step.scores.concepts[:, 0]), groups, reduction="none"
        )
        return {"crm": global_mean(losses * (self.groups.concepts[groups] >= 0).all(1))}

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        every, scores = all_combinations(space), examples.survey().scores.to(self.offsets.device)
        parts = [
            extrapolated_offsets(part[:, every].sum(-1), self.seen_logits(part))
            for part in scores.split(OBJECTS_AT_ONCE)
        ]
        self.extrapolated[: len(every)] = torch.stack(parts).logsumexp(0) - math.log(len(scores))

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        """A concept scores as its best combination does, by -E - B*."""
        if self.training:
            return scores
        every = all_combinations(space)
        logits = scores.concepts[..., every].sum(-1) - self.extrapolated[: len(every)]  # (B, N, Z)
        holds = one_hot(every, scores.concepts.shape[-1]).any(1)  # (Z, C)
        best = logits[..., None].where(holds, IMPOSSIBLE).amax(-2)
        return replace(scores, concepts=space.normalize(best))
