"""The model that trains and tests a detector alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from torch import Tensor

from vsa.config import CfgNode, require
from vsa.data import Dataset, Feed, ImageDataset
from vsa.errors import UserError
from vsa.modeling.detection import TrainableDetector
from vsa.modeling.model import Model
from vsa.plugins import registries
from vsa.structures import Detections, clip_boxes


@dataclass(frozen=True)
class DetectionBatch:
    indices: Sequence[int]  # positions in the dataset
    images: Sequence[np.ndarray]
    targets: Sequence[Detections]


class DetectionFeed(Feed):
    def __init__(self, dataset: ImageDataset) -> None:
        self.dataset = dataset

    def __len__(self) -> int:
        return len(self.dataset)

    def sample(self, index: int, rng: np.random.Generator) -> tuple[int, np.ndarray, Detections]:
        image, boxes = self.dataset.image(index), self.dataset.boxes(index)
        boxes = np.empty((0, 4)) if boxes is None else boxes
        boxes, kept = clip_boxes(boxes, image.shape[1], image.shape[0])
        scores = np.ones(kept.sum(), np.float32)
        return index, image, Detections(boxes[kept], self.dataset.classes(index)[kept], scores)

    def collate(self, samples: list[Any]) -> DetectionBatch:
        return DetectionBatch(*zip(*samples, strict=True))


class DetectorModel(Model):
    """Trains `MODEL.DETECTOR` alone. It predicts a `Detections` for each image of a batch."""

    task = "detection"

    def __init__(self, detector: TrainableDetector, class_names: Sequence[str]) -> None:
        super().__init__()
        self.detector, self.class_names = detector, tuple(class_names)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        kind = registries(cfg).detectors.get(cfg.MODEL.DETECTOR)
        require(issubclass(kind, TrainableDetector), "MODEL.DETECTOR", "a trainable detector")

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        registries(cfg).detectors.get(cfg.MODEL.DETECTOR).check_training_config(cfg)

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Dataset) -> dict[str, Any]:
        assert isinstance(dataset, ImageDataset)
        return {"classes": list(dataset.class_names)}

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        kind = registries(cfg).detectors.get(cfg.MODEL.DETECTOR)
        return cls(kind.untrained(cfg, vocabulary["classes"]), vocabulary["classes"])

    def initialize(self) -> None:
        self.detector.initialize()

    def feed(self, dataset: Dataset, training: bool) -> Feed:
        assert isinstance(dataset, ImageDataset)
        if tuple(dataset.class_names) != self.class_names:
            raise UserError(f"{dataset.name} has other classes than the detector was built for.")
        if training and dataset.boxes(0) is None:
            raise UserError(f"{dataset.name} has no boxes to train a detector on.")
        return DetectionFeed(dataset)

    def forward(self, batch: DetectionBatch) -> dict[str, Tensor]:
        return self.detector.losses(batch.images, batch.targets)

    def predict(self, batch: DetectionBatch) -> list[Detections]:
        return self.detector.detect(batch.images)
