"""A label table's objects, as the classifier reads them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.data import Feed, ImageDataset
from vsa.features import Crop, crops_of, cut


class Objects(NamedTuple):
    inputs: Tensor  # (B, F) features; or, to fine-tune on, (B, 3, size, size) pixels
    codes: Tensor  # (B, K) the labels to train on; -1 for none
    crops: list[Crop]


def labelled_crops(dataset: ImageDataset) -> list[Crop]:
    boxes = map(np.asarray, map(dataset.boxes, range(len(dataset))))
    return [crop for index, each in enumerate(boxes) for crop in crops_of(dataset, index, each)]


class ObjectFeed(Feed):
    """Gives each object's row of `features`, or without them its pixels."""

    def __init__(
        self, crops: list[Crop], codes: np.ndarray, features: np.ndarray | None, size: int
    ) -> None:
        self.crops, self.codes, self.features, self.size = crops, codes, features, size

    def __len__(self) -> int:
        return len(self.crops)

    def sample(self, index: int, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        crop = self.crops[index]
        if self.features is not None:
            return index, self.features[index]
        return index, cut(crop.read(), crop.box, self.size)

    def collate(self, samples: list[tuple[int, np.ndarray]]) -> Objects:
        rows, inputs = map(np.array, zip(*samples, strict=True))
        codes, crops = torch.from_numpy(self.codes[rows]), [self.crops[row] for row in rows]
        return Objects(torch.from_numpy(inputs), codes, crops)
