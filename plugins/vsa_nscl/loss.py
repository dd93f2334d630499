"""Eq. 2 and 4: the loss on answers."""

from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vsa.concepts import ConceptSpace, Loss, Pass
from vsa.config import CfgNode, require
from vsa.distributed import global_mean
from vsa.structures import Type, to_device

COUNT_LOSSES = {"squared": functional.mse_loss, "absolute": functional.l1_loss}


class AnswerLoss(Loss):
    """Cross-entropy for words, logistic for yes and no, and a distance for counts."""

    def __init__(self, count_loss: str = "squared") -> None:
        super().__init__()
        self.count_loss = COUNT_LOSSES[count_loss]

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        require(cfg.NSCL.COUNT_LOSS in COUNT_LOSSES, "NSCL.COUNT_LOSS", " or ".join(COUNT_LOSSES))

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(cfg.NSCL.COUNT_LOSS)

    def forward(self, step: Pass) -> Tensor:
        values, words, targets = step.answers.values, step.answers.words, step.batch.targets
        types = np.where(targets >= 0, step.batch.programs.answer_types, -1)
        columns = [targets, np.where(types == Type.WORD, targets, -1), types]
        numbers, concepts, kinds = to_device(torch.from_numpy(np.stack(columns)), values.device)
        numbers = numbers.to(values.dtype)
        counts = self.count_loss(values, numbers, reduction="none")
        truths = functional.binary_cross_entropy_with_logits(values, numbers, reduction="none")
        queries = functional.cross_entropy(words, concepts, ignore_index=-1, reduction="none")
        is_count, is_truth = kinds == int(Type.NUMBER), kinds == int(Type.TRUTH)
        return global_mean(counts.where(is_count, truths.where(is_truth, queries)))
