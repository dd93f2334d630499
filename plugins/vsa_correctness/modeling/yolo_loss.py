"""YOLOv1's grid coding and loss (Redmon et al., 2016), with one box for each cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vsa.distributed import gather_tensor

COORDINATE_WEIGHT = 5.0  # λ_coord
EMPTY_CELL_WEIGHT = 0.5  # λ_noobj
EMPTY = -1


class GridPrediction(NamedTuple):
    """For each cell of B grids. Lengths are in cells."""

    centres: Tensor  # (B, rows, columns, 2) from the cell's top left corner
    root_sizes: Tensor  # (B, rows, columns, 2) square roots of width and height
    confidence: Tensor  # (B, rows, columns) P(object) times IoU
    probabilities: Tensor  # (B, rows, columns, classes) P(class | object)


class GridTarget(NamedTuple):
    """For each of the n cells in which an object is centred."""

    cells: Tensor  # (n,) positions among the B * rows * columns cells
    centres: Tensor  # (n, 2)
    root_sizes: Tensor  # (n, 2)
    classes: Tensor  # (n,)


def encode_targets(
    boxes: Sequence[np.ndarray], classes: Sequence[np.ndarray], grid: tuple[int, int]
) -> GridTarget:
    """Gives each box (in cells) to the cell of its centre. Of two in one cell, one is lost."""
    coded = np.zeros((len(boxes), *grid, 4), np.float32)
    labels = np.full((len(boxes), *grid), EMPTY)
    for image, corners in enumerate(boxes):
        cells, offsets = np.divmod((corners[:, :2] + corners[:, 2:]) / 2, 1)
        columns, rows = cells.astype(int).T
        coded[image, rows, columns] = np.hstack([offsets, np.sqrt(corners[:, 2:] - corners[:, :2])])
        labels[image, rows, columns] = classes[image]
    occupied = labels != EMPTY  # chosen here, since a mask on a GPU would make the step wait
    parts = np.flatnonzero(occupied), *np.hsplit(coded[occupied], 2), labels[occupied]
    return GridTarget(*map(torch.from_numpy, parts))


def box_corners(centres: Tensor, root_sizes: Tensor) -> Tensor:
    """Two (..., 2) -> (..., 4)."""
    half = root_sizes.square() / 2
    return torch.cat([centres - half, centres + half], dim=-1)


def paired_iou(first: Tensor, second: Tensor) -> Tensor:
    """(n,) overlaps of two sets of boxes (n, 4), row by row."""
    sides = torch.minimum(first[:, 2:], second[:, 2:]) - torch.maximum(first[:, :2], second[:, :2])
    shared = sides.clamp(min=0).prod(-1)
    areas = sum((boxes[:, 2:] - boxes[:, :2]).prod(-1) for boxes in (first, second))
    return shared / (areas - shared)


def yolo_loss(predicted: GridPrediction, target: GridTarget) -> dict[str, Tensor]:
    """The five sums of squares of YOLOv1's Eq. 3, for each image on average."""
    cells, true_centres, true_root_sizes, classes = target
    centres, root_sizes, confidence, probabilities = (p.flatten(0, 2)[cells] for p in predicted)
    in_empty_cells = predicted.confidence.flatten().index_fill(0, cells, 0)
    iou = paired_iou(box_corners(centres, root_sizes), box_corners(true_centres, true_root_sizes))
    squares = {
        "centre": COORDINATE_WEIGHT * (centres - true_centres).square(),
        "size": COORDINATE_WEIGHT * (root_sizes - true_root_sizes).square(),
        "object": (confidence - iou.detach()).square(),
        "no_object": EMPTY_CELL_WEIGHT * in_empty_cells.square(),
        "class": (probabilities - functional.one_hot(classes, probabilities.shape[-1])).square(),
    }
    # Processes may hold different numbers of images, and their gradients are averaged.
    images = gather_tensor(confidence.new_full((), len(predicted.confidence))).mean()
    return {name: terms.sum() / images for name, terms in squares.items()}
