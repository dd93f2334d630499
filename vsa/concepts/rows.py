"""Work on the rows of a large table that matter, which on a CPU is much less than on all of them.

With one question to an image, half of a batch's pairs are padding, and half of the rest get no
gradient, because their question names no relation.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

SKIP_FROM = 2**19  # numbers in a table; in a smaller one, skipping saves nothing
CHUNK = 512  # rows that stay in the processor's cache


def is_worth_skipping(table: Tensor) -> bool:
    """On a GPU it never is: to find the rows, a step would have to wait."""
    return table.is_cpu and table.dtype == torch.float32 and table.numel() >= SKIP_FROM


def map_rows(mapping: nn.Linear, table: Tensor, wanted: Tensor) -> Tensor:
    """(..., X) -> (..., D). Where `wanted` (...) is False, the result is of no meaning."""
    if not is_worth_skipping(table):
        return mapping(table)
    rows = wanted.flatten().nonzero()[:, 0]
    mapped = _MapRows.apply(table.flatten(0, -2), mapping.weight, mapping.bias, rows)
    return mapped.unflatten(0, wanted.shape)


def live_rows(gradient: Tensor) -> tuple[Tensor, ...]:
    """The positions of the rows of (n, X) that are not all zero, in chunks."""
    return torch.linalg.vector_norm(gradient, dim=1).nonzero()[:, 0].split(CHUNK)


def zeros(*shape: int) -> Tensor:
    """NumPy asks the system for zeroed pages, where PyTorch writes every zero itself."""
    return torch.from_numpy(np.zeros(shape, np.float32))


class _MapRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, weight: Tensor, bias: Tensor, rows: Tensor) -> Tensor:
        mapped = zeros(len(table), len(weight))
        for chunk in rows.split(CHUNK):
            mapped.index_copy_(0, chunk, torch.addmm(bias, table.index_select(0, chunk), weight.T))
        ctx.save_for_backward(table, weight, rows)
        return mapped

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, Tensor, None]:
        table, weight, rows = ctx.saved_tensors
        to_table = zeros(*table.shape) if ctx.needs_input_grad[0] else None
        to_weight, to_bias = torch.zeros_like(weight), weight.new_zeros(len(weight))
        for chunk in rows[torch.linalg.vector_norm(gradient, dim=1)[rows] != 0].split(CHUNK):
            part = gradient.index_select(0, chunk)
            to_weight.addmm_(part.T, table.index_select(0, chunk))
            to_bias += part.sum(0)
            if to_table is not None:
                to_table.index_copy_(0, chunk, part @ weight)
        return to_table, to_weight, to_bias, None
