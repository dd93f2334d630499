"""Equal group weights, and JTT (Liu et al., 2021)."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch

from vsa.concepts import Examples, Sampler
from vsa.config import CfgNode, require
from vsa.modeling import Stage
from vsa_robust.stored.groups import Groups

logger = logging.getLogger(__name__)


class BalancedSampler(Sampler):
    """Draws every group equally often."""

    def stages(self, lesson: Stage, examples: Examples) -> list[Stage]:
        groups = Groups(examples, "The sampler balanced")
        return [replace(lesson, weights=lambda: 1 / groups.counts.cpu().numpy()[groups.of_samples])]


class JttSampler(Sampler):
    """Trains briefly, and then afresh with the images that the first model got wrong repeated."""

    def __init__(self, fraction: float, repeats: float) -> None:
        super().__init__()
        self.fraction, self.repeats = fraction, repeats
        # The first parameters until the errors are known, and then the errors.
        self.memory: dict[str, Any] = {}

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.BASELINES
        require(0 < keys.JTT_FRACTION < 1, "BASELINES.JTT_FRACTION", "between 0 and 1")
        require(keys.JTT_REPEATS > 0, "BASELINES.JTT_REPEATS", "above 0")
        require(not cfg.CURRICULUM.LESSON1.FRACTION, "CURRICULUM.LESSON1.FRACTION", "0 for JTT")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls(cfg.BASELINES.JTT_FRACTION, cfg.BASELINES.JTT_REPEATS)

    def stages(self, lesson: Stage, examples: Examples) -> list[Stage]:
        Groups(examples, "JTT")  # refuses data without labels
        if "start" not in self.memory:
            self.memory["start"] = [p.detach().clone() for p in examples.learner.parameters()]
        brief = max(1, round(self.fraction * lesson.steps))
        return [
            Stage("finding errors", brief, lesson.feed, partial(self._start_afresh, examples)),
            replace(lesson, steps=lesson.steps - brief, weights=partial(self._weights, examples)),
        ]

    @torch.no_grad()
    def _start_afresh(self, examples: Examples) -> None:
        errors = examples.misjudged()
        logger.info("JTT repeats %d of %d training images.", len(errors), len(examples.images))
        for parameter, start in zip(
            examples.learner.parameters(), self.memory["start"], strict=True
        ):
            parameter.copy_(start)
        self.memory = {"errors": errors.tolist()}

    def _weights(self, examples: Examples) -> np.ndarray:
        self.memory.pop("start", None)  # a run that resumes here has no more use for it
        return np.where(np.isin(examples.images, self.memory["errors"]), self.repeats, 1.0)

    def get_extra_state(self) -> dict[str, Any]:
        return self.memory

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.memory = dict(state)
