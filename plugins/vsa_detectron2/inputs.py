"""Turns images and boxes into what a Detectron2 model takes, following its `INPUT` keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.data import transforms
from detectron2.structures import Boxes, Instances
from torch import Tensor

from vsa.structures import Detections

MIN_SHARE_IN_CROP = 0.3  # of a box's area; a smaller remnant is not an object to find


def inference_input(keys: CfgNode, image: np.ndarray) -> dict[str, Any]:
    height, width = image.shape[:2]
    if keys.MIN_SIZE_TEST:
        size = transforms.ResizeShortestEdge.get_output_shape(
            height, width, keys.MIN_SIZE_TEST, keys.MAX_SIZE_TEST
        )
        new_height, new_width = (max(side, 1) for side in size)  # a thin strip rounds to 0
        image = transforms.ResizeTransform(height, width, new_height, new_width).apply_image(image)
    return {"image": _as_tensor(image, keys.FORMAT), "height": height, "width": width}


def training_inputs(
    keys: CfgNode, images: Sequence[np.ndarray], targets: Sequence[Detections], color_jitter: float
) -> list[dict[str, Any]]:
    inputs = []
    with _numpy_seeded(int(torch.randint(2**31, ()))):
        augment = _augmentations(keys)
        for image, target in zip(images, targets, strict=True):
            sample = transforms.AugInput(image, boxes=target.boxes.copy())
            augment(sample)
            pixels = _as_tensor(sample.image, keys.FORMAT)
            inputs.append(
                {
                    "image": jitter_colors(pixels, color_jitter) if color_jitter else pixels,
                    "instances": _as_instances(sample, target.classes),
                }
            )
    return inputs


def jitter_colors(pixels: Tensor, strength: float) -> Tensor:
    """(3, H, W) in 0..255 with its channels shuffled, and its tones and noise drawn anew."""
    saturation, contrast, brightness = 1 + strength * (2 * torch.rand(3) - 1)
    tint = 1 + strength / 4 * (2 * torch.rand(3, 1) - 1)
    mixing = tint * torch.lerp(
        torch.full((3, 3), 1 / 3), torch.eye(3)[torch.randperm(3)], saturation
    )
    mean = pixels.mean()
    toned = (contrast * mixing @ (pixels - mean).flatten(1)).view(pixels.shape) + brightness * mean
    noise = torch.rand(pixels.shape[1:]).sub_(0.5).mul_(40 * strength * torch.rand(()))
    return toned.add_(noise).clamp_(0, 255)


def _augmentations(keys: CfgNode) -> transforms.AugmentationList:
    # One size for the whole batch, so that no time goes into padding.
    sizes = keys.MIN_SIZE_TRAIN
    if keys.MIN_SIZE_TRAIN_SAMPLING == "range":
        sizes = range(sizes[0], sizes[1] + 1)
    steps = [transforms.ResizeShortestEdge(int(np.random.choice(sizes)), keys.MAX_SIZE_TRAIN)]
    if keys.CROP.ENABLED:
        steps.insert(0, transforms.RandomCrop(keys.CROP.TYPE, keys.CROP.SIZE))
    if keys.RANDOM_FLIP != "none":
        vertical = keys.RANDOM_FLIP == "vertical"
        steps.append(transforms.RandomFlip(horizontal=not vertical, vertical=vertical))
    return transforms.AugmentationList(steps)


@contextmanager
def _numpy_seeded(seed: int) -> Iterator[None]:
    """Detectron2's transforms draw from NumPy's global generator, which no checkpoint holds."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def _as_tensor(image: np.ndarray, channel_order: str) -> Tensor:
    ordered = image[..., ::-1] if channel_order == "BGR" else image
    return torch.from_numpy(ordered.transpose(2, 0, 1).astype(np.float32, order="C"))


def _as_instances(sample: transforms.AugInput, classes: np.ndarray) -> Instances:
    size, boxes = sample.image.shape[:2], Boxes(torch.tensor(sample.boxes))
    whole_areas = boxes.area()
    boxes.clip(size)
    instances = Instances(size, gt_boxes=boxes, gt_classes=torch.tensor(classes))
    return instances[boxes.area() > MIN_SHARE_IN_CROP * whole_areas]
