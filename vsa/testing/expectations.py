"""What the checks share. Nothing here uses `assert`, which `python -O` would remove."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vsa.config import CfgNode, get_cfg

TOLERANCE = 1e-4


def expect(condition: Any, rule: str) -> None:
    if not condition:
        raise AssertionError(f"Broken contract: {rule}.")


def expect_json(value: Any, subject: str) -> None:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise AssertionError(f"Broken contract: {subject} must fit in JSON ({error}).") from error


def expect_loss(value: Any, subject: str) -> None:
    expect(isinstance(value, Tensor) and value.dim() == 0, f"{subject} must be a scalar tensor")
    expect(value.isfinite(), f"{subject} must be finite")


def expect_gradients(value: Tensor, inputs: Sequence[Tensor], subject: str, target: str) -> None:
    """`value`, a scalar, has finite gradients in `inputs`, and not all are zero."""
    gradients = []
    if value.requires_grad:
        found = torch.autograd.grad(value, inputs, allow_unused=True, retain_graph=True)
        gradients = [gradient for gradient in found if gradient is not None]
    expect(all(g.isfinite().all() for g in gradients), f"{subject} must have finite gradients")
    expect(any(g.any() for g in gradients), f"{subject} must pass gradients to {target}")


def snapshot(value: Any) -> Any:
    """A copy of the tensors, arrays and plain values in `value`, for `alike`."""
    if isinstance(value, Tensor):
        return value.detach().cpu().double().numpy().copy()
    if isinstance(value, np.ndarray):
        return value.copy()
    if is_dataclass(value):
        return {field.name: snapshot(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return dict(enumerate(map(snapshot, value)))
    return value


def alike(first: Any, second: Any) -> bool:
    """Whether two nests of tensors, arrays and plain values agree up to rounding."""

    def agree(a: Any, b: Any) -> bool:
        if isinstance(a, dict) and isinstance(b, dict):
            return a.keys() == b.keys() and all(agree(a[key], b[key]) for key in a)
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.dtype.kind == "f":
            return a.shape == b.shape and np.allclose(a, b, TOLERANCE, TOLERANCE)
        return np.array_equal(a, b)

    return agree(snapshot(first), snapshot(second))


@contextmanager
def seeded(cfg: CfgNode | None) -> Iterator[CfgNode]:
    """The config to check with, on the CPU. The caller's random numbers are left as they were."""
    cfg = get_cfg() if cfg is None else cfg.checked()
    cfg.MODEL.DEVICE = "cpu"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield cfg
