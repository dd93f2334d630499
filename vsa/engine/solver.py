"""The optimiser, its learning-rate schedule and its precision."""

import math
from collections.abc import Callable
from typing import Any

import torch

from vsa.config import CfgNode, require
from vsa.modeling import Model, has_bf16

# How much of the decay is still to come, by the share of it that has passed.
DECAYS: dict[str, Callable[[float], float]] = {
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "step": lambda done: 0.0,
}
CHOICES = {"OPTIMIZER": ("adamw", "sgd"), "DECAY": tuple(DECAYS), "AMP": ("off", "bf16", "auto")}


def check_solver(solver: CfgNode) -> None:
    for key, choices in CHOICES.items():
        require(solver[key] in choices, f"SOLVER.{key}", f"one of {', '.join(choices)}")
    for key in ("MAX_ITER", "IMS_PER_BATCH", "CHECKPOINT_PERIOD"):
        require(solver[key] > 0, f"SOLVER.{key}", "at least 1")
    for key in ("BASE_LR", "WEIGHT_DECAY", "CLIP_NORM", "PATIENCE"):
        require(solver[key] >= 0, f"SOLVER.{key}", "at least 0")
    for key in ("WARMUP_FRACTION", "DECAY_START", "GAMMA"):
        require(0 <= solver[key] <= 1, f"SOLVER.{key}", "between 0 and 1")
    require(0 <= solver.MOMENTUM < 1, "SOLVER.MOMENTUM", "at least 0 and below 1")


def build_optimizer(solver: CfgNode, model: Model) -> torch.optim.Optimizer:
    parameters = _by_rate_factor(model)
    shared = {"lr": solver.BASE_LR, "weight_decay": solver.WEIGHT_DECAY}
    if solver.OPTIMIZER == "sgd":
        return torch.optim.SGD(parameters, momentum=solver.MOMENTUM, **shared)
    return torch.optim.AdamW(parameters, betas=(solver.MOMENTUM, 0.999), fused=True, **shared)


def _by_rate_factor(model: Model) -> list[dict[str, Any]]:
    """The optimiser's parameter groups: one, unless a module has a `rate_factor`."""
    factors = {
        parameter: module.rate_factor
        for module in model.modules()
        if hasattr(module, "rate_factor")
        for parameter in module.parameters()
    }
    groups: dict[Any, list[torch.nn.Parameter]] = {1.0: []}
    for parameter in (each for each in model.parameters() if each.requires_grad):
        groups.setdefault(factors.get(parameter, 1.0), []).append(parameter)
    return [{"params": group, "factor": factor} for factor, group in groups.items() if group]


def learning_rate(solver: CfgNode, step: int) -> float:
    """The rate of a step, counted from 0. It depends on nothing else, so it needs no saving."""
    progress = step / solver.MAX_ITER
    factor = min(1, (step + 1) / max(solver.WARMUP_FRACTION * solver.MAX_ITER, 1))
    if progress >= solver.DECAY_START:
        left = DECAYS[solver.DECAY]((progress - solver.DECAY_START) / (1 - solver.DECAY_START))
        factor *= solver.GAMMA + (1 - solver.GAMMA) * left
    return solver.BASE_LR * factor


def autocast(solver: CfgNode, device: torch.device) -> torch.autocast:
    enabled = solver.AMP == "bf16" or (solver.AMP == "auto" and has_bf16(device))
    return torch.autocast(device.type, torch.bfloat16, enabled)
