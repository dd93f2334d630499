"""Communication between training processes. With one process, each function is the identity."""

from typing import Any, TypeVar

import torch
import torch.distributed as dist

__all__ = ["gather", "gather_tensor", "global_mean", "is_main_process", "rank", "world_size"]

T = TypeVar("T")


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def is_main_process() -> bool:
    return rank() == 0


def gather(value: T) -> list[T]:
    """Every process's picklable `value`, by rank."""
    if world_size() == 1:
        return [value]
    values: list[Any] = [None] * world_size()
    dist.all_gather_object(values, value)
    return values


def gather_tensor(tensor: torch.Tensor) -> torch.Tensor:
    """(processes, ...) every process's `tensor`, which has one shape in all. It has no gradient."""
    if world_size() == 1:
        return tensor.detach()[None]
    parts = [torch.empty_like(tensor) for _ in range(world_size())]
    dist.all_gather(parts, tensor.detach().contiguous())
    return torch.stack(parts)


def global_mean(terms: torch.Tensor) -> torch.Tensor:
    """A loss whose gradient, averaged over processes, is that of the mean of all their `terms`.

    Processes hold different numbers of questions, so a mean of local means would be skewed.
    """
    if world_size() == 1:
        return terms.sum() / max(terms.numel(), 1)
    count = torch.full((), terms.numel(), device=terms.device)
    dist.all_reduce(count)
    return terms.sum() * world_size() / count.clamp(min=1)
