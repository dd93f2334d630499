"""What the trainer needs of a model."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from vsa.config import CfgNode
from vsa.data import Dataset, Feed, build_dataset
from vsa.errors import UserError
from vsa.plugins import registries


@dataclass(frozen=True)
class Stage:
    """A stretch of training on one feed."""

    name: str  # for the log
    steps: int  # how many it takes
    feed: Feed  # what it draws samples from
    finish: Callable[[], None] | None = None  # runs after the last step, before any checkpoint
    # Gives (len(feed),) how often to draw each sample, in proportion. It is called when the stage
    # begins or resumes, so it may read only the data and the model's `state_dict`.
    weights: Callable[[], np.ndarray] | None = None


class Model(nn.Module, ABC):
    """A trainable model, chosen by `MODEL.META_ARCHITECTURE`.

    `state_dict` must hold all that changes in training. PyTorch's generator is seeded anew at
    each step, so dropout and sampling resume exactly. A submodule with the attribute
    `rate_factor` learns at that multiple of the learning rate.
    """

    # Looked up in `Dataset.evaluators`, and else among the registered evaluators.
    task: ClassVar[str]
    # False for a model that is ready once `initialize` has run. It is tested with no checkpoint.
    needs_training: ClassVar[bool] = True
    # Entries of `state_dict` that older checkpoints lack, and that then stay as they were built.
    added_state: ClassVar[tuple[str, ...]] = ()

    # Both are set when the model is built, and stored in its checkpoints.
    cfg: CfgNode
    stored_vocabulary: dict[str, Any]

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        """Raises `UserError` for a config that cannot work, before any data is read."""

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        """The same, for what only training needs."""

    @classmethod
    def defining_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        """Keys, or their prefixes, that testing must not change even if the weights would fit."""
        return ()

    @classmethod
    def training_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        """The model's own keys, or their prefixes, that mean nothing once training has ended."""
        return ()

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        """The words or class names that shape the model, in JSON's types."""
        return {}

    @classmethod
    def grow_vocabulary(
        cls, stored: dict[str, Any], found: dict[str, Any]
    ) -> dict[str, Any] | None:
        """For training from `MODEL.WEIGHTS`: its words and the data's, or None if it cannot grow.

        New words come last, so that the stored weights fill the start of each larger tensor.
        """
        return None

    @classmethod
    @abstractmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        """The untrained model. `vocabulary` comes from `read_vocabulary` or from a checkpoint."""

    def initialize(self) -> None:
        """Loads pretrained parts. Called only when there is no checkpoint to start from."""

    def feed(self, dataset: Dataset, training: bool) -> Feed:
        """The dataset as this model reads it."""
        if not isinstance(dataset, Feed):
            raise UserError(f"{type(self).__name__} cannot read the dataset {dataset.name}.")
        return dataset

    def stages(self, dataset: Dataset) -> list[Stage]:
        """The stages of training, whose steps add up to `SOLVER.MAX_ITER`.

        There are none for a model that is fitted whole in `conclude`.
        """
        return [Stage("training", self.cfg.SOLVER.MAX_ITER, self.feed(dataset, training=True))]

    def parameter_groups(self) -> list[list[nn.Parameter]]:
        """Parameters whose gradients are clipped together."""
        return [list(self.parameters())]

    @abstractmethod
    def forward(self, batch: Any) -> dict[str, Tensor]:
        """The named scalar losses of a training batch. See `vsa.distributed.global_mean`."""

    @abstractmethod
    def predict(self, batch: Any) -> Any:
        """What the task's evaluator reads. Called in eval mode, without gradients."""

    def conclude(self, dataset: Dataset) -> None:
        """Runs once after training on `dataset`, in eval mode, before the model is saved."""

    def calibrate(self, validate: Callable[[], float]) -> None:
        """Makes the choices that need no training; `validate()` is the score on `DATASETS.VAL`.

        Runs after `conclude`, and again before a loaded model is tested, since settings may differ.
        """

    def summary(self) -> dict[str, Any]:
        """What the model has learned, as entries for the top level of results.json."""
        return {}

    @property
    def device(self) -> torch.device:
        first = next(self.parameters(), None)
        return pick_device(self.cfg) if first is None else first.device


def model_class(cfg: CfgNode) -> type[Model]:
    """The registered class, or the one that a registered function picks for `cfg`."""
    found = registries(cfg).models.get(cfg.MODEL.META_ARCHITECTURE)
    return found if isinstance(found, type) else found(cfg)


def build_model(cfg: CfgNode, vocabulary: dict[str, Any]) -> Model:
    model = model_class(cfg).from_config(cfg, vocabulary)
    model.cfg, model.stored_vocabulary = cfg, vocabulary
    return model.to(pick_device(cfg))


def build_ready_model(cfg: CfgNode) -> Model:
    """A model that needs no training, in eval mode, with the words of the first dataset named."""
    dataset = build_dataset(cfg, (*cfg.DATASETS.TRAIN, *cfg.DATASETS.TEST)[0])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(cfg.SEED)
        model = build_model(cfg, model_class(cfg).read_vocabulary(cfg, dataset))
        model.initialize()
    return model.eval()


def pick_device(cfg: CfgNode) -> torch.device:
    """The device that `MODEL.DEVICE` means for this process."""
    name = cfg.MODEL.DEVICE
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(
            f"MODEL.DEVICE {cfg.MODEL.DEVICE} is not available here. Use auto or cpu."
        ) from error


def has_bf16(device: torch.device) -> bool:
    """Whether the device computes in bf16 natively; emulating it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
