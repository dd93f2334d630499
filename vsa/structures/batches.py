"""Batches of B images with M objects in all, padded to N slots each, and their Q questions."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from vsa.structures.compiler import ProgramBatch


@dataclass(frozen=True)
class ObjectBatch:
    """The objects of B images, as an encoder takes them."""

    inputs: Tensor  # what `Preparer.collate` made of the images
    boxes: Tensor  # (M, 4) as shares of the image's width and height
    valid: Tensor  # (B, N) False for padding; N is at least 1
    slots: Tensor  # (M,) each object's position among the B * N slots
    counts: np.ndarray  # (B,) objects in each image
    seeds: np.ndarray  # (B,) one for each image, drawn from (seed, step, sample)
    aspects: Tensor | None = None  # (B,) each image's width over its height

    @classmethod
    def build(
        cls,
        inputs: Tensor,
        boxes: Sequence[np.ndarray],
        seeds: Sequence[int],
        aspects: ArrayLike | None = None,
    ) -> ObjectBatch:
        counts = np.array([len(image_boxes) for image_boxes in boxes])
        valid = np.arange(max(counts.max(), 1)) < counts[:, None]
        return cls(
            inputs,
            torch.from_numpy(np.concatenate(boxes)).float(),
            torch.from_numpy(valid),
            torch.from_numpy(np.flatnonzero(valid)),
            counts,
            np.array(seeds),
            None if aspects is None else torch.from_numpy(np.array(aspects, np.float32)),
        )

    @property
    def images(self) -> Tensor:
        """(M,) the image that each object is in."""
        return self.slots // self.valid.shape[1]

    def pad(self, rows: Tensor) -> Tensor:
        """(M, ...) -> (B, N, ...), with zeros for padding."""
        padded = rows.new_zeros(self.valid.numel(), *rows.shape[1:])
        return padded.index_copy(0, self.slots, rows).unflatten(0, self.valid.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """(B, N, ...) -> (M, ...)."""
        return padded.flatten(0, 1).index_select(0, self.slots)

    def uniform(self, purpose: str, width: int, per_image: bool = False) -> Tensor:
        """(M, width), or (B, width), draws in [0, 1) that do not depend on the other images."""
        salt = zlib.crc32(purpose.encode())
        draws = [
            np.random.default_rng([seed, salt]).random((1 if per_image else count, width), "f")
            for seed, count in zip(self.seeds, self.counts, strict=True)
        ]
        return torch.from_numpy(np.concatenate(draws)).to(self.boxes.device, non_blocking=True)


@dataclass(frozen=True)
class QuestionBatch:
    """What a concept learner trains on in one step."""

    objects: ObjectBatch  # of B images
    programs: ProgramBatch  # of Q questions about them
    targets: np.ndarray  # (Q,) as `Answers.decide` codes them; -1 where unknown
    images: np.ndarray  # (B,) positions in the dataset
    questions: np.ndarray  # (Q,) positions in the dataset's question table


def to_device(batch: Any, device: torch.device) -> Any:
    """Moves the tensors inside dataclasses, dicts, lists and tuples."""
    if device.type == "cpu":
        return batch
    if isinstance(batch, Tensor):
        return batch.to(device, non_blocking=True)
    if is_dataclass(batch) and not isinstance(batch, type):
        moved = {f.name: to_device(getattr(batch, f.name), device) for f in fields(batch)}
        return replace(batch, **moved)
    if isinstance(batch, dict):
        return {key: to_device(value, device) for key, value in batch.items()}
    if isinstance(batch, list | tuple):
        items = [to_device(item, device) for item in batch]
        return getattr(type(batch), "_make", type(batch))(items)
    return batch
