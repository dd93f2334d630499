"""What a detector is, and which one a dataset gets."""

from __future__ import annotations

import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from vsa.config import CfgNode, require
from vsa.data import ImageDataset, cached_rows
from vsa.errors import UserError
from vsa.modeling.weights import load_model
from vsa.plugins import registries
from vsa.progress import track
from vsa.structures import Detections

logger = logging.getLogger(__name__)

IMAGES_PER_CALL = 8


class Detector(ABC):
    """Finds the objects in images, chosen by `MODEL.DETECTOR`."""

    name: str = ""  # `build_detector` sets it
    # Detections that score less are kept for mAP, but not taken for objects.
    min_score: float = 0.5

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        """The detector, ready to detect."""
        return cls()

    @property
    def fingerprint(self) -> Any:
        """A cache key that changes whenever detections would. None turns caching off."""
        return None

    def covers(self, dataset: ImageDataset | None) -> bool:
        """Whether it can serve `dataset`, or with None a lone image."""
        return True

    @abstractmethod
    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        """The objects in each (H, W, 3) uint8 RGB image, in its own pixels."""

    def locate(self, dataset: ImageDataset) -> Sequence[np.ndarray]:
        """The boxes (n, 4) that reach `min_score` in each image of `dataset`."""

        def find() -> Iterator[np.ndarray]:
            indices = range(len(dataset))
            for start in track(indices[::IMAGES_PER_CALL], f"Detecting in {dataset.name}"):
                with torch.no_grad():
                    found = self.detect([*map(dataset.image, indices[start:][:IMAGES_PER_CALL])])
                yield from (f.boxes[f.scores >= self.min_score].astype(np.float32) for f in found)

        if (fingerprint := self.fingerprint) is None:
            return list(find())
        rows = cached_rows("detections", [dataset.fingerprint, fingerprint, self.min_score], find)
        return [rows[index] for index in range(len(rows))]


class AnnotatedDetector(Detector):
    """The dataset's own boxes."""

    def covers(self, dataset: ImageDataset | None) -> bool:
        return dataset is not None and dataset.boxes(0) is not None

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        raise UserError("A lone image has no annotated boxes. Set MODEL.DETECTOR.")

    def locate(self, dataset: ImageDataset) -> Sequence[np.ndarray]:
        boxes = map(dataset.boxes, range(len(dataset)))
        return [np.empty((0, 4), np.float32) if rows is None else rows for rows in boxes]


class WholeImageDetector(Detector):
    """Takes each image for one object, as a label table without boxes does."""

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        boxes = (np.array([[0, 0, *image.shape[1::-1]]], np.float32) for image in images)
        return [Detections(box, np.zeros(1, np.int64), np.ones(1, np.float32)) for box in boxes]

    def locate(self, dataset: ImageDataset) -> Sequence[np.ndarray]:
        return [np.array([[0, 0, *dataset.image_size(i)]], np.float32) for i in range(len(dataset))]


class TrainableDetector(Detector, nn.Module):
    """A detector that `MODEL.META_ARCHITECTURE detector` can train."""

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        """Raises a `UserError`, before any data is read, if it cannot be trained."""

    @classmethod
    @abstractmethod
    def untrained(cls, cfg: CfgNode, class_names: Sequence[str]) -> Self: ...

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        """The detector in the checkpoint `MODEL.DETECTOR_WEIGHTS`."""
        weights = cfg.MODEL.DETECTOR_WEIGHTS
        require(bool(weights), "MODEL.DETECTOR_WEIGHTS", "the checkpoint of a trained detector")
        detector = getattr(load_model(weights, cfg), "detector", None)
        if not isinstance(detector, cls):
            raise UserError(f"MODEL.DETECTOR_WEIGHTS {weights} holds no {cls.__name__}.")
        return detector

    def initialize(self) -> None:
        """Loads pretrained weights. Called only when training starts without a checkpoint."""

    @abstractmethod
    def losses(
        self, images: Sequence[np.ndarray], targets: Sequence[Detections]
    ) -> dict[str, Tensor]:
        """The named losses of a batch. Augmentation draws from PyTorch's generator only."""

    @property
    def fingerprint(self) -> Any:
        """A hash of the weights. Extend it with any setting that changes detections."""
        weights = hashlib.sha256()
        for tensor in self.state_dict().values():
            weights.update(tensor.detach().cpu().double().numpy().tobytes())
        return [type(self).__name__, weights.hexdigest()]


def build_detector(cfg: CfgNode, dataset: ImageDataset | None = None) -> Detector:
    """`MODEL.DETECTOR`, or `MODEL.FALLBACK_DETECTOR` where that cannot serve `dataset`."""
    for name in filter(None, (cfg.MODEL.DETECTOR, cfg.MODEL.FALLBACK_DETECTOR)):
        detector: Detector = registries(cfg).detectors.get(name).from_config(cfg)
        detector.name = name
        if detector.covers(dataset):
            if dataset is not None and name != cfg.MODEL.DETECTOR:
                logger.info("%s has no boxes: using the detector %s.", dataset.name, name)
            return detector
    raise UserError(f"{getattr(dataset, 'name', 'The image')} has no boxes. Set MODEL.DETECTOR.")
