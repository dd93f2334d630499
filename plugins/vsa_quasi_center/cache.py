"""Which objects join a concept's cluster: always by the model's judgement, never by a label.

A rule takes `probabilities` (M, C) and `points` (M, C, D), each object in each concept's
subspace. It gives the sum (C, D) and the number (C,) of the samples of all processes.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from vsa.distributed import gather_tensor

POSITIVE = 0.5  # an object is a sample of a concept above this probability


def most_confident(probabilities: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's rule: the one likeliest positive sample of the whole batch."""
    concepts = torch.arange(points.shape[1], device=points.device)
    best, objects = probabilities.max(0)
    candidates = gather_tensor(torch.cat([best[:, None], points[objects, concepts]], dim=1))
    winners = candidates[candidates[..., 0].argmax(0), concepts]  # (C, 1 + D)
    found = winners[:, 0] > POSITIVE
    return winners[:, 1:] * found[:, None], found.long()


def all_positive(probabilities: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 5 as printed: every positive sample."""
    positive = probabilities > POSITIVE
    sums = (points * positive[..., None]).sum(0)
    return gather_tensor(sums).sum(0), gather_tensor(positive.sum(0)).sum(0)


Rule = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
RULES: dict[str, Rule] = {"most_confident": most_confident, "all_positive": all_positive}
