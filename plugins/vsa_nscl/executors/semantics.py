"""What the operations mean, for all executors. Leading dimensions are free."""

import torch
from torch import Tensor

from vsa.structures import CERTAIN


def choose(sets: Tensor, soft: bool) -> Tensor:
    """(..., N) logits -> (..., N) weights on "the" object."""
    if soft:
        return sets.softmax(-1)
    return torch.zeros_like(sets).scatter(-1, sets.argmax(-1, keepdim=True), 1)


def count(sets: Tensor, soft: bool) -> Tensor:
    return (sets.sigmoid() if soft else (sets > 0).to(sets.dtype)).sum(-1)


def exclude_self(pairs: Tensor) -> Tensor:
    """(..., N, N): no object is left of itself, or another of its own colour."""
    diagonal = torch.eye(pairs.shape[-1], dtype=torch.bool, device=pairs.device)
    return pairs.masked_fill(diagonal, -CERTAIN)


def most(sets: Tensor, pairs: Tensor) -> Tensor:
    """The members i of `sets` (..., N) with no member j for which `pairs` (..., i, j) holds."""
    beaten = torch.minimum(pairs, sets.unsqueeze(-2)).amax(-1)
    return torch.minimum(sets, -beaten)


def greater(difference: Tensor) -> Tensor:
    """The logit that one count exceeds another, from their difference."""
    return 4 * (difference - 0.5)


def equal(difference: Tensor) -> Tensor:
    """The logit that two counts are equal, from their difference."""
    return 4 - 8 * difference.abs()
