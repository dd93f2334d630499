"""The hierarchy loss. It is our addition, so that b does not wait for the encoder to learn."""

import torch
from torch import Tensor

from vsa.concepts import Loss, Pass
from vsa.distributed import global_mean
from vsa.structures import OPERATIONS, Column, to_device


class HierarchyLoss(Loss):
    """-log b[answer word, queried attribute]: what answers "what colour?" is a colour.

    It uses nothing but the question and its answer.
    """

    def forward(self, step: Pass) -> Tensor:
        programs, targets = step.batch.programs, step.batch.targets
        is_query = programs.last_nodes[:, Column.OPERATION] == OPERATIONS["query"].code
        is_query &= targets >= 0
        log_prior = step.learner.space.log_prior()  # (K, C)
        cells = (
            programs.last_nodes[is_query, Column.ARGUMENT] * log_prior.shape[1] + targets[is_query]
        )
        chosen = to_device(torch.from_numpy(cells), log_prior.device)
        return global_mean(-log_prior.flatten().index_select(0, chosen))
