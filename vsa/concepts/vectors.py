"""Unit vectors and cosines, which a zero vector does not turn into NaN."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable


def unit(vectors: Tensor) -> Tensor:
    """(..., D) scaled to length 1."""
    return vectors * _inverse_length(vectors)


def cosines(vectors: Tensor, directions: Tensor) -> Tensor:
    """(..., D) many vectors and (R, D) a few directions, of any length -> (..., R)."""
    flat = _Cosines.apply(vectors.flatten(0, -2), unit(directions))
    return flat.unflatten(0, vectors.shape[:-1])


def _inverse_length(vectors: Tensor) -> Tensor:
    return 1 / (torch.linalg.vector_norm(vectors, dim=-1, keepdim=True) + 1e-9)


class _Cosines(torch.autograd.Function):
    """Writes one array as large as `vectors` in the backward pass, where autograd writes five."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, units: Tensor) -> Tensor:
        scales = _inverse_length(vectors)
        result = vectors @ units.T * scales
        ctx.save_for_backward(vectors, units, scales, result)
        return result

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        vectors, units, scales, result = ctx.saved_tensors
        scaled = gradient * scales  # (n, R)
        along = (scaled * result).sum(1, keepdim=True) * scales  # a vector's length does not count
        return (vectors * -along).addmm_(scaled, units), scaled.T @ vectors
