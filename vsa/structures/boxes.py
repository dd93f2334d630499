"""Boxes are float32 rows (x0, y0, x1, y1), in pixels unless stated."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

Boxes = TypeVar("Boxes", np.ndarray, torch.Tensor)

MIN_SIDE = 1.0  # pixels


@dataclass(frozen=True)
class Detections:
    """The objects in one image: a detector's output, or the truth with scores of 1."""

    boxes: np.ndarray  # (n, 4)
    classes: np.ndarray  # (n,) int64
    scores: np.ndarray  # (n,)


def clip_boxes(boxes: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Boxes (n, 4) cut to the image, and (n,) which of them still have an area."""
    clipped = np.clip(boxes.reshape(-1, 4), 0, [width, height, width, height]).astype(np.float32)
    return clipped, (clipped[:, 2:] - clipped[:, :2] >= MIN_SIDE).all(axis=1)


def jitter_boxes(boxes: Boxes, shifts: Boxes) -> Boxes:
    """Moves each edge of `boxes` (n, 4) by `shifts` (n, 4) times the box's width or height."""
    return boxes + shifts * (boxes[:, [2, 3, 2, 3]] - boxes[:, [0, 1, 0, 1]])


def match_boxes(found: np.ndarray, true: np.ndarray, min_iou: float = 0.5) -> np.ndarray:
    """(pairs, 2) rows (found, true), one to one, with the best overlaps taken first."""
    near = np.maximum(found[:, None, :2], true[None, :, :2])
    far = np.minimum(found[:, None, 2:], true[None, :, 2:])
    overlap = (far - near).clip(0).prod(-1)
    found_area, true_area = ((boxes[:, 2:] - boxes[:, :2]).prod(-1) for boxes in (found, true))
    iou = overlap / (found_area[:, None] + true_area - overlap).clip(1e-9)
    pairs = []
    while iou.size and iou.max() >= min_iou:
        row, column = np.unravel_index(iou.argmax(), iou.shape)
        pairs.append((row, column))
        iou[row, :] = iou[:, column] = -1
    return np.array(pairs, np.int64).reshape(-1, 2)
