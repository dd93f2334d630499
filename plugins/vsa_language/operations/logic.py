"""Logic on logits, in which "and" is a minimum, "or" a maximum and "not" a change of sign."""

import torch
from torch import Tensor

from vsa.structures import CERTAIN


def graded(margins: Tensor) -> Tensor:
    """Logits that are positive where `margins` are, and nearly certain beyond a margin of 1.

    They stay below `CERTAIN`, so that a filter keeps their order and "the" finds the best fit.
    """
    return CERTAIN * margins / (1 + margins.abs())


def diagonal(pairs: Tensor) -> Tensor:
    """(N, N) True where an object meets itself."""
    return torch.eye(pairs.shape[-1], dtype=torch.bool, device=pairs.device)


def to_any(landmarks: Tensor, pairs: Tensor) -> Tensor:
    """The objects that stand in the relation to some landmark other than themselves."""
    return torch.minimum(pairs.masked_fill(diagonal(pairs), -CERTAIN), landmarks[..., None]).amax(1)


def to_all(landmarks: Tensor, pairs: Tensor) -> Tensor:
    """The other objects that stand in the relation to every landmark, if there is one."""
    pairs = pairs.masked_fill(diagonal(pairs), -CERTAIN)
    every = torch.maximum(pairs, -landmarks[..., None]).amin(1)
    return torch.minimum(every, landmarks.amax(1, keepdim=True))


def highest(objects: Tensor, scores: Tensor) -> Tensor:
    """The members whose score (G, N) no other member exceeds."""
    exceeds = scores[:, :, None] > scores[:, None]
    return torch.minimum(objects, -objects[..., None].where(exceeds, -CERTAIN).amax(1))


def pick(table: Tensor, arguments: Tensor) -> Tensor:
    """(G, ..., X) -> (G, ...) each step's entry of the last dimension."""
    return table[torch.arange(len(table), device=table.device), ..., arguments]
