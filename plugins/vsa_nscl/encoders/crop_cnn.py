"""A small CNN on each object's crop, trained from scratch in about a minute on a CPU."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import grid_sample

from vsa.config import CfgNode, require
from vsa.modeling import Encoder, Preparer
from vsa.structures import Features, ObjectBatch, jitter_boxes
from vsa_nscl.encoders.geometry import OBJECT_DIM, PAIR_DIM, GeometryHead, training_shifts

CROP_MARGIN = 0.1  # on each side, as a share of the box
SMALLEST_MAP = 4  # convolutions halve the crop until it is this small
PATCH_MARGIN = 0.25  # leaves room to jitter the crop inside a cached patch


class Patches(Preparer):
    """Cuts (n, 3, side, side) uint8 patches around the boxes, so training decodes no image."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.cache_key = ["patches", side, PATCH_MARGIN]

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        patches = np.empty((len(boxes), 3, self.side, self.side), np.uint8)
        regions = jitter_boxes(boxes, np.array([-1, -1, 1, 1]) * PATCH_MARGIN)
        for patch, (x0, y0, x1, y1) in zip(patches, regions.tolist(), strict=True):
            # Clipped indices repeat the edge where the region leaves the image.
            rows, columns = (
                np.arange(np.floor(a), np.ceil(b), dtype=int) for a, b in ((y0, y1), (x0, x1))
            )
            window = image.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
            inside = (x0 - columns[0], y0 - rows[0], x1 - columns[0], y1 - rows[0])
            resized = Image.fromarray(window).resize(
                patch.shape[1:], Image.Resampling.BILINEAR, inside
            )
            patch[:] = np.asarray(resized).transpose(2, 0, 1)
        return patches


class CropCnn(Encoder):
    object_dim, pair_dim = OBJECT_DIM, PAIR_DIM

    def __init__(self, size: int, widths: Sequence[int], jitter: float) -> None:
        super().__init__()
        self.size, self.jitter = size, jitter
        self.preparer = Patches(round(size * (1 + 2 * PATCH_MARGIN) / (1 + 2 * CROP_MARGIN)))
        layers: list[nn.Module] = []
        side = size
        for before, after in pairwise((3, *widths)):
            stride = 2 if side > SMALLEST_MAP else 1
            side = -(-side // stride)
            convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        self.convolutions = nn.Sequential(*layers)
        self.head = GeometryHead(widths[-1] * side * side)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.NSCL.CROP_CNN
        require(keys.SIZE >= 8, "NSCL.CROP_CNN.SIZE", "at least 8")
        require(min(keys.WIDTHS, default=0) > 0, "NSCL.CROP_CNN.WIDTHS", "positive numbers")
        return cls(keys.SIZE, keys.WIDTHS, cfg.INPUT.BOX_JITTER)

    def forward(self, objects: ObjectBatch) -> Features:
        boxes = objects.boxes
        shifts = training_shifts(objects, self.jitter) if self.training else torch.zeros_like(boxes)
        crops = self.crop(objects.inputs.float(), shifts).sub(128).div(64)
        maps = self.convolutions(crops.contiguous(memory_format=torch.channels_last))
        return self.head(objects, maps.permute(0, 2, 3, 1).flatten(1), jitter_boxes(boxes, shifts))

    def crop(self, patches: Tensor, shifts: Tensor) -> Tensor:
        """(M, 3, size, size) the shifted boxes with their margin."""
        # In the patch's coordinates, -1 to 1, the box's edges lie at ±1 / (1 + 2 PATCH_MARGIN).
        near, far = (2 * shifts[:, :2, None] - 1), (2 * shifts[:, 2:, None] + 1)
        steps = (torch.arange(self.size, device=patches.device) + 0.5) / self.size
        along = near + (far - near) * (steps * (1 + 2 * CROP_MARGIN) - CROP_MARGIN)
        x, y = (along / (1 + 2 * PATCH_MARGIN)).unbind(1)  # each (M, size)
        grid = torch.stack(torch.broadcast_tensors(x[:, None], y[:, :, None]), dim=-1)
        return grid_sample(patches, grid, padding_mode="border", align_corners=False)
