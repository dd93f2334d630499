"""Unit vectors and cosines, which a zero vector does not turn into NaN."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from vsa.concepts.rows import is_worth_skipping, live_rows, zeros


def unit(vectors: Tensor) -> Tensor:
    """(..., D) scaled to length 1."""
    if is_worth_skipping(vectors):
        return _Unit.apply(vectors)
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
        if not is_worth_skipping(vectors):
            return _cosine_gradients(units, vectors, scales, result, gradient)
        to_vectors, to_units = zeros(*vectors.shape), torch.zeros_like(units)
        for chunk in live_rows(gradient):
            parts = (part.index_select(0, chunk) for part in (vectors, scales, result, gradient))
            to_chunk, to_units_too = _cosine_gradients(units, *parts)
            to_vectors.index_copy_(0, chunk, to_chunk)
            to_units += to_units_too
        return to_vectors, to_units


def _cosine_gradients(
    units: Tensor, vectors: Tensor, scales: Tensor, result: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    scaled = gradient * scales  # (n, R)
    along = (scaled * result).sum(1, keepdim=True) * scales  # a vector's length does not count
    return (vectors * -along).addmm_(scaled, units), scaled.T @ vectors


class _Unit(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor) -> Tensor:
        scales = _inverse_length(vectors)
        result = vectors * scales
        ctx.save_for_backward(scales, result)
        return result

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        scales, result = ctx.saved_tensors
        gradient = gradient.clone(memory_format=torch.contiguous_format)
        along = torch.linalg.vecdot(gradient, result)[..., None]
        return gradient.addcmul_(result, along, value=-1).mul_(scales)
