"""Loaders whose batches depend only on the seed and the step."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from vsa.config import CfgNode
from vsa.data.datasets import Feed
from vsa.distributed import rank, world_size
from vsa.errors import UserError
from vsa.plugins import load_plugins

Draw = tuple[tuple[int, ...], list[int]]  # the seed of a batch, and its samples


def training_batches(
    cfg: CfgNode, feed: Feed, first_step: int, steps: range, weights: np.ndarray | None = None
) -> Iterator[Any]:
    """This process's share of the batch of each of `steps`, in a stage begun at `first_step`."""
    batch_size = cfg.SOLVER.IMS_PER_BATCH
    if weights is None:
        draws = shuffled_draws(len(feed), batch_size, cfg.SEED, first_step, steps)
    elif np.shape(weights) != (len(feed),) or not (np.min(weights) >= 0 < np.sum(weights) < np.inf):
        raise UserError("A stage needs one weight for each sample: none negative, and not all 0.")
    else:
        draws = weighted_draws(weights, batch_size, cfg.SEED, steps)
    return _load(cfg, feed, ((seed, batch[rank() :: world_size()]) for seed, batch in draws))


def evaluation_draws(cfg: CfgNode, feed: Feed) -> list[Draw]:
    """This process's batches. Those of all processes hold each sample once."""
    size, samples = cfg.TEST.IMS_PER_BATCH, range(len(feed))
    starts = samples[::size][rank() :: world_size()]
    return [((), list(samples[start : start + size])) for start in starts]


def evaluation_batches(cfg: CfgNode, feed: Feed) -> Iterator[Any]:
    return _load(cfg, feed, iter(evaluation_draws(cfg, feed)))


def shuffled_draws(
    size: int, batch_size: int, seed: int, first_step: int, steps: range
) -> Iterator[Draw]:
    """Walks through shuffled epochs. The step fixes the position, so there is none to save."""
    epoch, order = -1, np.arange(0)
    for step in steps:
        batch = []
        start = (step - first_step) * batch_size
        for position in range(start, start + batch_size):
            if position // size != epoch:
                epoch = position // size
                order = np.random.default_rng([seed, first_step, epoch]).permutation(size)
            batch.append(int(order[position % size]))
        yield (seed, step), batch


def weighted_draws(weights: np.ndarray, batch_size: int, seed: int, steps: range) -> Iterator[Draw]:
    """Draws each sample in proportion to its weight, with replacement."""
    bounds = np.cumsum(weights, dtype=float)
    for step in steps:
        points = np.random.default_rng([seed, step]).random(batch_size) * bounds[-1]
        yield (seed, step), np.searchsorted(bounds, points, "right").tolist()


class _Batches(torch.utils.data.Dataset[Any]):
    def __init__(self, plugins: tuple[str, ...], feed: Feed) -> None:
        self.plugins, self.feed = plugins, feed

    def __getitem__(self, draw: Draw) -> Any:
        seed, indices = draw
        try:
            samples = [self.feed.sample(i, np.random.default_rng([i, *seed])) for i in indices]
            return _Loaded(self.feed.collate(samples))
        except UserError as error:
            return error  # raised in a worker, it would come back wrapped in a traceback

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_in_worker, (self.plugins, pickle.dumps(self.feed))


class _Loaded:
    """Keeps DataLoader from converting the arrays of a finished batch."""

    def __init__(self, batch: Any) -> None:
        self.batch = batch


def _rebuild_in_worker(plugins: tuple[str, ...], pickled_feed: bytes) -> _Batches:
    load_plugins(plugins)  # a plugin's classes unpickle only once it is loaded
    return _Batches(plugins, pickle.loads(pickled_feed))


def end_with_parent(worker: int = 0) -> None:
    """In a child process: ends it when its parent ends, even by `kill -9`."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _load(cfg: CfgNode, feed: Feed, draws: Iterator[Draw]) -> Iterator[Any]:
    loader = DataLoader(
        _Batches(tuple(cfg.PLUGINS), feed),
        batch_size=None,
        sampler=draws,
        num_workers=cfg.DATALOADER.NUM_WORKERS,
        worker_init_fn=end_with_parent,
        generator=torch.Generator(),  # leaves the global generator to the model
    )
    for loaded in loader:
        if isinstance(loaded, UserError):
            raise loaded
        yield loaded.batch
