"""The optimiser, its learning-rate schedule and its precision."""

import math
from collections.abc import Callable

import torch

from vsa.config import CfgNode, require
from vsa.modeling import Model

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
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    shared = {"lr": solver.BASE_LR, "weight_decay": solver.WEIGHT_DECAY}
    if solver.OPTIMIZER == "sgd":
        return torch.optim.SGD(parameters, momentum=solver.MOMENTUM, **shared)
    return torch.optim.AdamW(parameters, betas=(solver.MOMENTUM, 0.999), fused=True, **shared)


def learning_rate(solver: CfgNode, step: int) -> float:
    """The rate of a step, counted from 0. It depends on nothing else, so it needs no saving."""
    progress = step / solver.MAX_ITER
    factor = min(1, (step + 1) / max(solver.WARMUP_FRACTION * solver.MAX_ITER, 1))
    if progress >= solver.DECAY_START:
        left = DECAYS[solver.DECAY]((progress - solver.DECAY_START) / (1 - solver.DECAY_START))
        factor *= solver.GAMMA + (1 - solver.GAMMA) * left
    return solver.BASE_LR * factor


def has_bf16(device: torch.device) -> bool:
    """Whether the device computes in bf16 natively; emulating it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def autocast(solver: CfgNode, device: torch.device) -> torch.autocast:
    enabled = solver.AMP == "bf16" or (solver.AMP == "auto" and has_bf16(device))
    return torch.autocast(device.type, torch.bfloat16, enabled)
