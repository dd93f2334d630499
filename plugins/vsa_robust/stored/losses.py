"""Logit adjustment (Menon et al., 2021) and group DRO (Sagawa et al., 2020)."""

from dataclasses import replace
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from vsa.concepts import ConceptSpace, Examples, Loss, Pass
from vsa.config import CfgNode, require
from vsa.distributed import gather_tensor, world_size
from vsa.plugins import registries
from vsa.structures import Type, to_device
from vsa_robust.stored.groups import MAX_GROUPS, Groups


def conditional_counts(concepts: Tensor, counts: Tensor, size: int) -> Tensor:
    """(G, size): for each group, the objects that have a concept and the group's other concepts.

    `concepts` is (G, K) and `counts` (G,). A concept that a group lacks, -1, is no condition.
    """
    agrees = (concepts[:, None] == concepts) | (concepts[:, None] < 0)  # (G, G, K)
    total = torch.zeros(len(concepts), size + 1, device=concepts.device)
    for k in range(concepts.shape[1]):
        on_others = agrees[..., :k].all(-1) & agrees[..., k + 1 :].all(-1)
        total.index_add_(1, concepts[:, k] % (size + 1), (on_others * counts).float())
    return total[:, :size]


class AdjustedAnswerLoss(Loss):
    """The answer loss, with log p(concept | the object's other concepts) added to each score.

    The bias then explains what it can, and the scores, tested without it, learn only the rest.
    """

    def __init__(self, answer_loss: Loss) -> None:
        super().__init__()
        self.answer_loss = answer_loss

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        registries(cfg).losses.get("answer").check_config(cfg)

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(registries(cfg).losses.get("answer").from_config(cfg, space))

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        self.groups = groups = Groups(examples, "Logit adjustment")
        size = len(space.vocabulary.concepts)
        # One more of each keeps the logarithm finite. The softmax normalises the counts.
        self.adjustments = conditional_counts(groups.concepts, groups.counts, size).log1p()

    def forward(self, step: Pass) -> Tensor:
        adjustments = self.adjustments[self.groups.of(step.batch.images)][:, None]  # (B, 1, C)
        adjusted = replace(step.scores, concepts=step.scores.concepts + adjustments)
        return self.answer_loss(step.learner.answer(step.batch, adjusted))


class GroupDroLoss(Loss):
    """Σ q_g L_g, where each step multiplies q_g by exp(η L_g). Draw the groups equally."""

    log_weights: Tensor  # (MAX_GROUPS,) log q, up to a constant

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.register_buffer("log_weights", torch.zeros(MAX_GROUPS))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        require(cfg.BASELINES.DRO_RATE >= 0, "BASELINES.DRO_RATE", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(cfg.BASELINES.DRO_RATE)

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        self.groups = Groups(examples, "Group DRO")

    def forward(self, step: Pass) -> Tensor:
        batch, words = step.batch, step.answers.words
        asked = (batch.programs.answer_types == Type.WORD) & (batch.targets >= 0)
        rows, targets = (torch.from_numpy(a) for a in (asked.nonzero()[0], batch.targets[asked]))
        rows, targets = to_device((rows, targets), words.device)
        losses = cross_entropy(words[rows], targets, reduction="none")
        groups = self.groups.of(batch.images[batch.programs.images[asked]])
        members = one_hot(groups, len(self.groups)).float()  # (questions, G)
        counts = gather_tensor(members.sum(0)).sum(0).clamp(min=1)
        shares = (losses[:, None] * members).sum(0) / counts  # this process's part of each L_g
        log_weights = self.log_weights[: len(self.groups)]
        log_weights += self.rate * gather_tensor(shares).sum(0)
        return world_size() * (log_weights.softmax(0) * shares).sum()
