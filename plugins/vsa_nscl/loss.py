"""Eq. 2 and 4: the loss on answers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vsa.concepts import Loss, Pass
from vsa.distributed import global_mean
from vsa.structures import Type, to_device


class AnswerLoss(Loss):
    """Cross-entropy for words, logistic for yes and no, and the squared error for counts."""

    def forward(self, step: Pass) -> Tensor:
        values, words, targets = step.answers.values, step.answers.words, step.batch.targets
        types = np.where(targets >= 0, step.batch.programs.answer_types, -1)
        columns = [targets, np.where(types == Type.WORD, targets, -1), types]
        numbers, concepts, kinds = to_device(torch.from_numpy(np.stack(columns)), values.device)
        numbers = numbers.to(values.dtype)
        counts = functional.mse_loss(values, numbers, reduction="none")
        truths = functional.binary_cross_entropy_with_logits(values, numbers, reduction="none")
        queries = functional.cross_entropy(words, concepts, ignore_index=-1, reduction="none")
        is_count, is_truth = kinds == int(Type.NUMBER), kinds == int(Type.TRUTH)
        return global_mean(counts.where(is_count, truths.where(is_truth, queries)))
