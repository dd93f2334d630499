"""The contract of `vsa.modeling.Detector`."""

from collections.abc import Sequence

import numpy as np
import torch

from vsa.config import CfgNode
from vsa.data import ImageDataset, build_dataset
from vsa.modeling import Detector, TrainableDetector
from vsa.plugins import registries
from vsa.structures import Detections
from vsa.testing.datasets import SAMPLES, expect_boxes
from vsa.testing.expectations import (
    alike,
    expect,
    expect_gradients,
    expect_json,
    expect_loss,
    seeded,
    snapshot,
)

# Height, width and boxes. Each box is further from the origin than it is wide, so that a detector
# that gives widths in place of right edges is caught.
PICTURES: tuple[tuple[int, int, list[list[int]]], ...] = (
    (96, 128, [[40, 30, 60, 50], [80, 55, 110, 85]]),
    (120, 90, [[45, 60, 75, 100]]),
    (64, 64, []),
)


def check_detector(name: str, cfg: CfgNode | None = None, dataset: str | None = None) -> None:
    """Runs the detector on bright rectangles, and on the registered `dataset` if one is named.

    A `TrainableDetector` is checked untrained. How well it detects is not checked.
    """
    with seeded(cfg) as cfg:
        kind = registries(cfg).detectors.get(name)
        expect(issubclass(kind, Detector), "a detector must subclass vsa.modeling.Detector")
        images, targets = zip(*(_draw(*picture) for picture in PICTURES), strict=True)
        detector, twin = _build(kind, cfg), _build(kind, cfg)
        expect_json(detector.fingerprint, "fingerprint")
        expect(detector.fingerprint == twin.fingerprint, "equal detectors need equal fingerprints")
        if isinstance(detector, TrainableDetector):
            _check_training(detector, images, targets)
        expect(detector.covers(None) or dataset, "to check a detector of datasets only, name one")
        if detector.covers(None):
            _check_detections(detector, images)
        if dataset:
            _check_on_dataset(detector, build_dataset(cfg, dataset))


def _build(kind: type[Detector], cfg: CfgNode) -> Detector:
    torch.manual_seed(0)
    if issubclass(kind, TrainableDetector):
        return kind.untrained(cfg, ImageDataset.class_names)
    return kind.from_config(cfg)


def _draw(height: int, width: int, boxes: list[list[int]]) -> tuple[np.ndarray, Detections]:
    image = np.zeros((height, width, 3), np.uint8)
    for x0, y0, x1, y1 in boxes:
        image[y0:y1, x0:x1] = (250, 200, 150)
    rows = np.array(boxes, np.float32).reshape(-1, 4)
    return image, Detections(rows, np.zeros(len(rows), np.int64), np.ones(len(rows), np.float32))


def _check_training(
    detector: TrainableDetector, images: Sequence[np.ndarray], targets: Sequence[Detections]
) -> None:
    losses = detector.train().losses(images, targets)
    expect(isinstance(losses, dict) and losses, "losses must return a dict of named losses")
    for name, loss in losses.items():
        expect_loss(loss, f"the loss {name}")
    trained = [parameter for parameter in detector.parameters() if parameter.requires_grad]
    expect_gradients(torch.stack([*losses.values()]).sum(), trained, "the losses", "the detector")
    for name, loss in detector.losses([images[-1]] * 2, [targets[-1]] * 2).items():
        expect_loss(loss, f"the loss {name} of images with no objects")
    detector.eval()


@torch.no_grad()
def _check_detections(detector: Detector, images: Sequence[np.ndarray]) -> None:
    before = snapshot(images)
    found = detector.detect(images)
    expect(alike(before, images), "detect must not change the images")
    expect(len(found) == len(images), "detect must return one Detections for each image")
    for image, detections in zip(images, found, strict=True):
        expect(isinstance(detections, Detections), "detect must return a list of Detections")
        boxes, classes, scores = detections.boxes, detections.classes, detections.scores
        expect_boxes(boxes, classes)
        expect(scores.shape == (len(boxes),), "there must be one score for each box")
        expect(((scores >= 0) & (scores <= 1)).all(), "scores must lie between 0 and 1")
        [alone] = detector.detect([image])
        # Rounding may reorder near ties, so only the sorted scores of the objects are compared.
        objects = (np.sort(d.scores[d.scores >= detector.min_score]) for d in (alone, detections))
        expect(alike(*objects), "an image's detections must not depend on the batch, or on chance")


def _check_on_dataset(detector: Detector, dataset: object) -> None:
    if not isinstance(dataset, ImageDataset) or not detector.covers(dataset):
        raise AssertionError("Name a dataset of images that the detector covers.")
    if detector.covers(None):
        _check_detections(detector, [*map(dataset.image, range(len(dataset))[:SAMPLES])])
    located = detector.locate(dataset)
    expect(len(located) == len(dataset), "locate must return boxes for each image")
    for boxes in located:
        expect_boxes(boxes, np.zeros(len(boxes), np.int64))
