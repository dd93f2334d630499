"""What turns an image and its boxes into an encoder's input."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vsa.data import ImageDataset, Ragged


class Preparer(ABC):
    """The part of an encoder that never learns. It runs in the loader, so it must pickle."""

    # If set, outputs are kept on disk under this key, which must name every setting they depend
    # on. They may then differ in their first dimension only.
    cache_key: Any = None

    @abstractmethod
    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """The encoder's input for an image (H, W, 3) and its boxes (n, 4) in pixels."""

    def prepare_dataset(self, dataset: ImageDataset, boxes: Ragged) -> Ragged | None:
        """All inputs at once, from a preparer that works in batches and keeps its own cache.

        It is asked only if `cache_key` is None, in every process. None prepares image by image.
        """
        return None

    def collate(self, prepared: list[np.ndarray]) -> Tensor:
        """`ObjectBatch.inputs`. By default, one row for each object."""
        return torch.from_numpy(np.concatenate(prepared))
