"""What boxes decide. A pair table holds in entry (i, j) how j stands to the landmark i."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from torch import Tensor

from vsa.structures import StepTables, Type, operation

SAME_OBJECT = 0.35  # boxes of one noun that overlap more, over their union, show one object
# As shares of the image's sides:
NEAR, FAR, CONTACT = 0.17, 0.1, 0.02
# As shares of a box's area:
WITHIN, INSIDE, TOUCHING = 0.85, 0.7, 0.15
PER_LENGTH, PER_AREA = 20, 10  # logits
EPSILON = 1e-9
EXACT = ("left", "right", "above", "below")  # the relations that boxes alone decide


@operation([Type.OBJECT, Type.SET], Type.TRUTH, question_type="relation")
def member(tables: StepTables, chosen: Tensor, objects: Tensor) -> Tensor:
    """Whether the object is in the set."""
    return (chosen * objects).sum(1)


def relations(boxes: np.ndarray) -> dict[str, np.ndarray]:
    """(N, N) logits of each relation, from boxes (N, 4) as shares of the image's sides."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    right, below = np.moveaxis(PER_LENGTH * (centres[None] - centres[:, None]), 2, 0)
    front = PER_LENGTH * (boxes[None, :, 3] - boxes[:, None, 3])  # what is nearer reaches lower
    gaps = -_shared_sides(boxes, boxes)
    gap, shared = gaps.max(2), _shared_areas(boxes, boxes) / (_areas(boxes) + EPSILON)
    inside = PER_AREA * (shared - INSIDE)
    touching = PER_AREA * (np.maximum(shared, shared.T) - TOUCHING)
    # Seen from above, what lies on a table is wholly inside the table's box.
    lies_on = np.minimum(PER_AREA * (shared - 0.95), -inside.T)
    on = np.maximum(np.minimum(-below, PER_LENGTH * (CONTACT - gap)), lies_on)
    return {
        "left": -right,
        "right": right,
        "above": -below,
        "below": below,
        "front": front,
        "behind": -front,
        "near": PER_LENGTH * (NEAR - gap),
        "far": PER_LENGTH * (gap - FAR),
        "in": inside,
        "around": inside.T,
        "outside": -inside,
        "on": on,
        "off": -np.maximum(on, touching),
        "under": np.maximum(on.T, np.minimum(below, -PER_LENGTH * gaps[..., 0])),
        "touching": touching,
        "with": touching,
    }


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) each intersection over the union."""
    shared = _shared_areas(first, second)
    return shared / (_areas(first)[:, None] + _areas(second) - shared + EPSILON)


def distinct(boxes: np.ndarray, ranked: Iterable[int]) -> list[int]:
    """The rows of `ranked` that do not show the same object as one that is kept before them."""
    rows, kept = list(ranked), list[int]()
    for place, is_same in enumerate(overlaps(boxes[rows], boxes[rows]) > SAME_OBJECT):
        if not is_same[kept].any():
            kept.append(place)
    return [int(rows[place]) for place in kept]


def are_groups(boxes: np.ndarray) -> np.ndarray:
    """(n,) which hold two of the others, as a box around a whole herd does."""
    return (_shared_areas(boxes, boxes) > WITHIN * _areas(boxes)).sum(1) > 2


def _shared_sides(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m, 2) the width and height that two boxes share, or minus the gap between them."""
    far = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return far - np.maximum(first[:, None, :2], second[None, :, :2])


def _shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _shared_sides(first, second).clip(0).prod(2)


def _areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1)
