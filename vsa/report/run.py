"""A finished run, as the sections of its report read it."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vsa.config import CfgNode
from vsa.data import Dataset, Feed, build_dataset
from vsa.distributed import world_size
from vsa.engine.results import read_results
from vsa.errors import UserError
from vsa.evaluation import Evaluation
from vsa.modeling import Model
from vsa.modeling.model import build_ready_model, model_class
from vsa.modeling.weights import FINAL_NAME, read_checkpoint, restore_model
from vsa.structures import to_device


@contextmanager
def _quietly() -> Iterator[None]:
    """The run has already said all that there is to say about its data."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


class Run:
    """The model and the data load on first use. Look at `cfg` or `results` before asking."""

    def __init__(self, folder: Path, cfg: CfgNode) -> None:
        self.folder, self.cfg = folder, cfg
        self.results: dict[str, Any] = read_results(folder / "results.json")
        self._datasets: dict[str, Dataset] = {}
        self._feeds: dict[str, Feed] = {}

    @property
    def test_sets(self) -> list[str]:
        return list(self.results["datasets"])

    @cached_property
    def model(self) -> Model:
        """The evaluated weights under `cfg`, in eval mode."""
        if not (self.cfg.MODEL.WEIGHTS or model_class(self.cfg).needs_training):
            return build_ready_model(self.cfg)
        own = self.folder / FINAL_NAME
        # Where a run has trained, MODEL.WEIGHTS is only what it started from.
        trained = own.exists() or (self.folder / "metrics.json").exists()
        weights = own if trained else self.cfg.MODEL.WEIGHTS or own
        model = restore_model(self.cfg, read_checkpoint(weights), weights)
        if world_size() == 1:  # validation would wait for the other processes, which are done
            model.calibrate(lambda: Evaluation(self.cfg, model, self.cfg.DATASETS.VAL[0]).score())
        return model

    @_quietly()
    def dataset(self, name: str) -> Any:
        if name not in self._datasets:
            self._datasets[name] = build_dataset(self.cfg, name)
        return self._datasets[name]

    @_quietly()
    def feed(self, name: str) -> Any:
        """The dataset as the model reads it."""
        if name not in self._feeds:
            self._feeds[name] = self.model.feed(self.dataset(name), training=False)
        return self._feeds[name]

    @torch.no_grad()
    def predict(self, name: str, samples: Sequence[int]) -> tuple[Any, Any]:
        """A batch of the feed's samples, drawn as in evaluation, and the model's output."""
        feed = self.feed(name)
        batch = feed.collate([feed.sample(i, np.random.default_rng([i])) for i in samples])
        batch = to_device(batch, self.model.device)
        return batch, self.model.predict(batch)

    def predictions(self, name: str) -> Iterator[dict[str, Any]]:
        """The lines of predictions/<name>.jsonl."""
        return self._lines(self.folder / "predictions" / f"{name}.jsonl")

    def metrics(self) -> Iterator[dict[str, Any]]:
        """The lines of metrics.json; none for a run that only evaluated."""
        return self._lines(self.folder / "metrics.json")

    @staticmethod
    def _lines(path: Path) -> Iterator[dict[str, Any]]:
        if path.exists():
            with path.open("rb") as stream:
                try:
                    yield from map(json.loads, stream)
                except ValueError as error:
                    raise UserError(f"{path} is damaged or cut short.") from error
