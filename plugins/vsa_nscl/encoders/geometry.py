"""Features of where boxes are, for encoders that see each object on its own."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from vsa.structures import Features, ObjectBatch, jitter_boxes

OBJECT_DIM = 256
PAIR_DIM = 32


def training_shifts(objects: ObjectBatch, jitter: float) -> Tensor:
    """(M, 4) shifts for `jitter_boxes`. Each image draws how rough its boxes are, up to `jitter`.

    Exact boxes give a shape away by their outline, but rough ones alone would blur relations.
    """
    roughness = (2 * objects.uniform("roughness", 1, per_image=True) - 0.5).clamp(0, 1)
    return (2 * objects.uniform("jitter", 4) - 1) * jitter * roughness[objects.images]


def training_boxes(objects: ObjectBatch, jitter: float) -> Tensor:
    return jitter_boxes(objects.boxes, training_shifts(objects, jitter))


def describe_boxes(boxes: Tensor) -> Tensor:
    """(M, 4) -> (M, 6): the corners and the logs of the sides, all near unit scale."""
    sides = (boxes[:, 2:] - boxes[:, :2]).clamp(min=1e-3)
    return torch.cat([4 * boxes - 2, 2 * sides.log() + 4], dim=1)


def _mlp(*widths: int) -> nn.Sequential:
    layers = [(nn.Linear(a, b), nn.SiLU()) for a, b in pairwise(widths)]
    return nn.Sequential(*[layer for pair in layers for layer in pair][:-1])


class GeometryHead(nn.Module):
    """Joins each object's appearance with its box, and relates objects by their places."""

    def __init__(self, appearance_dim: int) -> None:
        super().__init__()
        self.appearance = nn.Linear(appearance_dim, OBJECT_DIM)
        self.box = _mlp(6, 64, OBJECT_DIM)
        # Statistics over a lone object do not exist, hence no BatchNorm1d.
        self.norm = nn.LayerNorm(OBJECT_DIM)
        self.place = _mlp(6, 64, 64, PAIR_DIM)
        self.place_directly = nn.Linear(6, PAIR_DIM)
        self.offset = nn.Linear(OBJECT_DIM, 6)
        nn.init.zeros_(self.offset.weight)

    def forward(self, objects: ObjectBatch, appearance: Tensor, boxes: Tensor) -> Features:
        """`appearance` is (M, appearance_dim), as seen in `boxes` (M, 4)."""
        geometry = describe_boxes(boxes)
        features = self.norm(self.appearance(appearance) + self.box(geometry))
        # Where an object stands depends on its shape and on where it sits in a rough box.
        geometry = geometry + 0.02 * self.offset(features)
        places = objects.pad(self.place(geometry) + self.place_directly(geometry))
        # A relation is a matter of order, not of distance, so the differences saturate.
        return Features(objects.pad(features), (4 * (places[:, None] - places[:, :, None])).tanh())
