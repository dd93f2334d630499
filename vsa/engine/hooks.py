"""What happens between steps: watching losses, validating and saving."""

from __future__ import annotations

import copy
import logging
from typing import Any

import torch
from torch import Tensor

from vsa.distributed import gather
from vsa.engine.metrics import MetricsLog
from vsa.engine.processes import share_buffers
from vsa.engine.run_folder import RunFolder
from vsa.engine.trainer import Hook, Trainer
from vsa.errors import UserError
from vsa.evaluation import Evaluation
from vsa.modeling import Model

logger = logging.getLogger(__name__)

LOG_PERIOD = 20


class LossWatcher(Hook):
    """Records mean losses and stops at a NaN. It reads the device only every few steps."""

    def __init__(self, metrics: MetricsLog) -> None:
        self.metrics = metrics
        self._window: list[Tensor] = []

    def after_step(self, trainer: Trainer) -> None:
        self._window.append(torch.stack([loss.float() for loss in trainer.losses.values()]))
        periods = (LOG_PERIOD, trainer.cfg.SOLVER.CHECKPOINT_PERIOD, trainer.cfg.TEST.EVAL_PERIOD)
        if not (trainer.stage_ended or any(p and trainer.step % p == 0 for p in periods)):
            return
        window = torch.stack(gather(torch.stack(self._window).cpu())).mean(0)  # (steps, losses)
        self._window, names = [], list(trainer.losses)
        for row, column in (~window.isfinite()).nonzero().tolist():
            raise UserError(
                f"The loss {names[column]} became {window[row, column]} at step "
                f"{trainer.step - len(window) + row + 1}. Try a lower SOLVER.BASE_LR."
            )
        means = dict(zip((f"loss_{name}" for name in names), window.mean(0).tolist(), strict=True))
        rate = trainer.optimizer.param_groups[0]["lr"]
        scalars = {**means, "total_loss": sum(means.values()), "lr": rate}
        self.metrics.write(trainer.step, trainer.stage.name, scalars)


class StageFinisher(Hook):
    def after_step(self, trainer: Trainer) -> None:
        if trainer.stage_ended and trainer.stage.finish:
            trainer.stage.finish()


class Validator(Hook):
    """Scores the model on `DATASETS.VAL`, keeps the best weights and stops early."""

    def __init__(self, evaluation: Evaluation, metrics: MetricsLog) -> None:
        self.evaluation, self.metrics = evaluation, metrics
        self.best: dict[str, Any] = {}  # score, step, evaluations since, and perhaps weights

    def after_step(self, trainer: Trainer) -> None:
        solver, period = trainer.cfg.SOLVER, trainer.cfg.TEST.EVAL_PERIOD
        if not period or (trainer.step % period and trainer.step < solver.MAX_ITER):
            return
        share_buffers(trainer.model)
        score = self.evaluation.score()
        name = f"{self.evaluation.dataset.name}/{self.evaluation.metric}"
        logger.info("Step %d: %s %.2f", trainer.step, name, score)
        self.metrics.write(trainer.step, trainer.stage.name, {name: score})
        if trainer.stage is not trainer.stages[-1]:
            return
        # A tie goes to the later weights, which have trained longer, but does not renew patience.
        waited = 0 if not self.best or score > self.best["score"] else self.best["waited"] + 1
        if not self.best or score >= self.best["score"]:
            weights = copy.deepcopy(trainer.model.state_dict()) if solver.KEEP_BEST else {}
            self.best = {"score": score, "step": trainer.step, "weights": weights}
        self.best["waited"] = waited
        if 0 < solver.PATIENCE <= waited:
            logger.info("Stopping early: no gain in %d evaluations.", waited)
            trainer.stopped = True

    def restore_best(self, model: Model) -> None:
        if self.best.get("weights"):
            logger.info("Keeping the weights of step %d.", self.best["step"])
            model.load_state_dict(self.best["weights"])

    def state_dict(self) -> dict[str, Any]:
        return self.best

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best = state


class Checkpointer(Hook):
    """Comes last, so that it saves what the other hooks have done, and never a NaN."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder

    def after_step(self, trainer: Trainer) -> None:
        if trainer.stage_ended or trainer.step % trainer.cfg.SOLVER.CHECKPOINT_PERIOD == 0:
            if not all(weights.isfinite().all() for weights in trainer.model.parameters()):
                raise UserError(
                    f"The weights became NaN at step {trainer.step}. Try a lower SOLVER.BASE_LR."
                )
            self.folder.save_step(trainer.model, trainer.step, trainer.state_dict())
