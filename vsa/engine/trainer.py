"""The training loop. All that is not a gradient step happens in hooks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vsa.data.loaders import training_batches
from vsa.distributed import rank, world_size
from vsa.engine.solver import autocast, build_optimizer, learning_rate
from vsa.modeling import Model, Stage
from vsa.progress import track
from vsa.structures import to_device


class Hook:
    def after_step(self, trainer: Trainer) -> None:
        """Runs when `trainer.step` steps are done."""

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


class Trainer:
    def __init__(self, model: Model, stages: Sequence[Stage], hooks: Sequence[Hook] = ()) -> None:
        self.cfg, self.model, self.hooks = model.cfg, model, hooks
        self.stages = [stage for stage in stages if stage.steps > 0]
        self.stage = self.stages[0]
        self.optimizer = build_optimizer(self.cfg.SOLVER, model)
        self.step = 0
        self.stage_ended = False  # by the last step
        self.stopped = False  # a hook sets it to end training early
        self.losses: dict[str, Tensor] = {}  # of the last step, still on the device
        self._groups = [group for group in model.parameter_groups() if group]
        self._forward: nn.Module = model
        if world_size() > 1:
            # Stages and question types leave different parameters unused.
            self._forward = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)

    def train(self) -> None:
        """Runs the steps that are left."""
        end = 0
        for stage in self.stages:
            self.stage, start, end = stage, end, end + stage.steps
            steps = range(max(start, self.step), end)
            if self.stopped or not steps:
                continue
            weights = stage.weights() if stage.weights else None
            batches = training_batches(self.cfg, stage.feed, start, steps, weights)
            for batch in track(batches, stage.name.capitalize(), len(steps)):
                self.run_step(batch)
                self.stage_ended = self.step == end
                for hook in self.hooks:
                    hook.after_step(self)
                if self.stopped:
                    break

    def run_step(self, batch: Any) -> None:
        solver, device = self.cfg.SOLVER, self.model.device
        self._enter_training_mode()
        _seed_step(self.cfg.SEED, self.step, device)
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate(solver, self.step) * group.get("factor", 1.0)
        self.optimizer.zero_grad()
        with autocast(solver, device):
            losses = self._forward(to_device(batch, device))
        torch.stack([loss.float() for loss in losses.values()]).sum().backward()
        if solver.CLIP_NORM:
            foreach = device.type != "mps"  # Apple's GPUs lack it
            for parameters in self._groups:
                nn.utils.clip_grad_norm_(parameters, solver.CLIP_NORM, foreach=foreach)
        self.optimizer.step()
        self.losses = {name: loss.detach() for name, loss in losses.items()}
        self.step += 1

    def _enter_training_mode(self) -> None:
        if self.losses and self.model.training:
            return
        self.model.train()
        if self.cfg.MODEL.FREEZE_BATCH_NORM:
            for module in self.model.modules():
                if isinstance(module, nn.modules.batchnorm._BatchNorm):
                    module.eval()

    def state_dict(self) -> dict[str, Any]:
        """All that a resumed run needs beside the model."""
        return {
            "step": self.step,
            "stopped": self.stopped,
            "optimizer": self.optimizer.state_dict(),
            "hooks": {type(hook).__name__: hook.state_dict() for hook in self.hooks},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.step, self.stopped = state["step"], state["stopped"]
        self.optimizer.load_state_dict(state["optimizer"])
        for hook in self.hooks:
            if hook_state := state["hooks"].get(type(hook).__name__):
                hook.load_state_dict(hook_state)


def _seed_step(seed: int, step: int, device: torch.device) -> None:
    value = int(np.random.SeedSequence([seed, step, rank()]).generate_state(1)[0])
    if device.type == "cpu":
        torch.default_generator.manual_seed(value)  # torch.manual_seed costs a millisecond
    else:
        torch.manual_seed(value)
