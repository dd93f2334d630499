"""The interface of an evaluator, and the loop that runs it."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from vsa.config import CfgNode, require
from vsa.data import Dataset, Feed, build_dataset
from vsa.data.loaders import evaluation_batches, evaluation_draws
from vsa.distributed import gather, is_main_process
from vsa.errors import UserError, suggest
from vsa.files import atomic_write
from vsa.modeling import Model
from vsa.modeling.model import model_class
from vsa.plugins import registries
from vsa.progress import track
from vsa.structures import to_device


class Evaluator(ABC):
    """Scores one model on one dataset. It keeps no state between batches, so it can be sharded."""

    metric: ClassVar[str] = "accuracy"  # the entry of `summarize` that choices maximise
    # Registered under a task's name, it tests that task on every dataset of this class.
    dataset_type: ClassVar[type[Dataset] | None] = None

    def __init__(self, dataset: Any, model: Any, feed: Any) -> None:
        self.dataset, self.model, self.feed = dataset, model, feed

    @classmethod
    def from_config(cls, cfg: CfgNode, dataset: Dataset, model: Model, feed: Feed) -> Self:
        return cls(dataset, model, feed)

    @property
    def can_score(self) -> bool:
        """Whether the dataset has the truth that `metric` needs."""
        return True

    @abstractmethod
    def process(self, batch: Any, outputs: Any) -> list[Any]:
        """Picklable records of a batch and of what `Model.predict` made of it."""

    @abstractmethod
    def summarize(self, records: list[Any]) -> dict[str, Any]:
        """The dataset's entry in results.json, from all records in the feed's order."""

    def predictions(self, records: list[Any]) -> Iterable[dict[str, Any]]:
        """The lines of predictions/<dataset>.jsonl."""
        return records


class Evaluation:
    """A model and a dataset, checked and prepared once and then scored as often as needed."""

    def __init__(self, cfg: CfgNode, model: Model, name: str) -> None:
        self.cfg, self.model = cfg, model
        self.dataset = load_dataset(cfg, name)
        kind = find_evaluator(cfg, self.dataset, model.task)
        self.feed = model.feed(self.dataset, training=False)
        self.evaluator: Evaluator = kind.from_config(cfg, self.dataset, model, self.feed)
        self.metric: str = cfg.TEST.METRIC or self.evaluator.metric

    def run(self, predictions: Path | None = None) -> dict[str, Any]:
        """The dataset's results. Leaves the model in eval mode."""
        records = self._collect()
        if predictions is not None and is_main_process():
            with atomic_write(predictions) as stream:
                for line in self.evaluator.predictions(records):
                    stream.write(json.dumps(line).encode() + b"\n")
        return self.evaluator.summarize(records) | self.dataset.describe()

    def score(self) -> float:
        """`TEST.METRIC`, or else the evaluator's main metric."""
        found: Any = self.run()
        for key in self.metric.split(".") if self.metric not in found else [self.metric]:
            if not isinstance(found, dict) or key not in found:
                hint = suggest(key, found if isinstance(found, dict) else ())
                raise UserError(f"{self.dataset.name} has no result {self.metric}. {hint}")
            found = found[key]
        require(isinstance(found, Real), "TEST.METRIC", "the path of one number")
        return found

    @torch.no_grad()
    def _collect(self) -> list[Any]:
        self.model.eval()
        draws, by_first_sample = evaluation_draws(self.cfg, self.feed), {}
        batches = track(evaluation_batches(self.cfg, self.feed), self.dataset.name, len(draws))
        for batch, (_, indices) in zip(batches, draws, strict=True):
            batch = to_device(batch, self.model.device)
            by_first_sample[indices[0]] = self.evaluator.process(batch, self.model.predict(batch))
        merged = {key: value for shard in gather(by_first_sample) for key, value in shard.items()}
        return [record for key in sorted(merged) for record in merged[key]]


def find_evaluator(cfg: CfgNode, dataset: Dataset, task: str) -> type[Evaluator]:
    """The one that the dataset names for `task`, or else the task's own if it takes the dataset."""
    evaluators = registries(cfg).evaluators
    if task in dataset.evaluators:
        return evaluators.get(dataset.evaluators[task])
    if task in evaluators and isinstance(dataset, evaluators.get(task).dataset_type or ()):
        return evaluators.get(task)
    raise UserError(
        f"The dataset {dataset.name} is for {' or '.join(dataset.evaluators)}, but "
        f"MODEL.META_ARCHITECTURE {cfg.MODEL.META_ARCHITECTURE} does {task}."
    )


def load_dataset(cfg: CfgNode, name: str) -> Dataset:
    """The dataset `name`, provided that it suits the task of the config's model."""
    dataset = build_dataset(cfg, name)
    find_evaluator(cfg, dataset, model_class(cfg).task)
    if not len(dataset):
        raise UserError(f"The dataset {name} is empty.")
    return dataset


def percent(hits: Any) -> float:
    """The share of true values in a non-empty sequence, as a percentage."""
    return round(100 * float(np.mean(hits)), 4)
