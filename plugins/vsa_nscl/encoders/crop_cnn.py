"""A small CNN on each object's crop, trained from scratch in about a minute on a CPU."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import grid_sample

from vsa.concepts import Encoder, Preparer
from vsa.config import CfgNode, require
from vsa.structures import Features, ObjectBatch, jitter_boxes
from vsa_nscl.encoders.geometry import OBJECT_DIM, PAIR_DIM, GeometryHead, training_shifts

CROP_MARGIN = 0.1  # on each side, as a share of the box
FAINT_SLOPE = 0.04  # per pixel; steeper slopes all look alike
TINT_DIM = 128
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


class Tint(nn.Module):
    """A short route for colour: the mean of the visible middle of a crop, which has no shape.

    Without it, the convolutions learn to tell similar colours apart by the shapes they come with.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(3, TINT_DIM)

    def forward(self, colors: Tensor, hidden: Tensor) -> Tensor:
        """(M, 3, S, S) and (M, 1, S, S) -> (M, TINT_DIM)."""
        bell = torch.hann_window(colors.shape[-1], periodic=False, device=colors.device)
        weights = bell[:, None] * bell * (1.02 - hidden)
        mean = (colors * weights).sum((2, 3)) / weights.sum((2, 3))
        return 2 * self.layer(2 * mean).relu()


class CropCnn(Encoder):
    object_dim, pair_dim = OBJECT_DIM, PAIR_DIM
    defining_keys = ("NSCL.CROP_CNN.SIZE",)

    def __init__(
        self, size: int, widths: Sequence[int], jitter: float, mirror: bool = True
    ) -> None:
        super().__init__()
        self.size, self.jitter, self.mirror = size, jitter, mirror
        self.preparer = Patches(round(size * (1 + 2 * PATCH_MARGIN) / (1 + 2 * CROP_MARGIN)))
        layers: list[nn.Module] = []
        side = size
        for before, after in pairwise((6, *widths)):  # `describe_pixels`, and the occlusion mask
            stride = 2 if side > SMALLEST_MAP else 1
            side = -(-side // stride)
            convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        self.convolutions = nn.Sequential(*layers)
        self.tint = Tint()
        self.head = GeometryHead(widths[-1] * side * side + TINT_DIM)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.NSCL.CROP_CNN
        require(keys.SIZE >= 8, "NSCL.CROP_CNN.SIZE", "at least 8")
        require(min(keys.WIDTHS, default=0) > 0, "NSCL.CROP_CNN.WIDTHS", "positive numbers")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.NSCL.CROP_CNN
        return cls(keys.SIZE, keys.WIDTHS, cfg.INPUT.BOX_JITTER, keys.MIRROR)

    def forward(self, objects: ObjectBatch) -> Features:
        boxes = objects.boxes
        shifts = training_shifts(objects, self.jitter) if self.training else torch.zeros_like(boxes)
        boxes = jitter_boxes(boxes, shifts)
        pixels = self.crop(objects.inputs.float(), shifts)
        hidden = occlusion_masks(objects, boxes, self.size)
        seen = describe_pixels(pixels) * (1 - hidden / 2)
        crops = torch.cat([seen, hidden], dim=1)
        if self.training and self.mirror:
            mirrored = objects.uniform("mirror", 1)[..., None, None] < 0.5
            crops = crops.where(mirrored, mirror_crops(crops))
        maps = self.convolutions(crops.contiguous(memory_format=torch.channels_last))
        appearance = [maps.permute(0, 2, 3, 1).flatten(1), self.tint(seen[:, :3], hidden)]
        return self.head(objects, torch.cat(appearance, dim=1), boxes)

    def crop(self, patches: Tensor, shifts: Tensor) -> Tensor:
        """(M, 3, size, size) the shifted boxes with their margin."""
        # In the patch's coordinates, -1 to 1, the box's edges lie at ±1 / (1 + 2 PATCH_MARGIN).
        edges = torch.cat([2 * shifts[:, :2] - 1, 2 * shifts[:, 2:] + 1], dim=1) / (
            1 + 2 * PATCH_MARGIN
        )
        x, y = cell_centers(edges, self.size).unbind(1)
        grid = torch.stack(torch.broadcast_tensors(x[:, None], y[:, :, None]), dim=-1)
        return grid_sample(patches, grid, padding_mode="border", align_corners=False)


def cell_centers(boxes: Tensor, size: int) -> Tensor:
    """(..., 4) -> (..., 2, size) the x and the y of the pixels of each box's crop."""
    near, far = boxes[..., :2, None], boxes[..., 2:, None]
    steps = (torch.arange(size, device=boxes.device) + 0.5) / size
    return near + (far - near) * (steps * (1 + 2 * CROP_MARGIN) - CROP_MARGIN)


def describe_pixels(pixels: Tensor) -> Tensor:
    """(M, 3, S, S) RGB -> (M, 5, S, S): brightness, two hues, and brightness's slopes in x and y.

    The slopes hardly depend on a surface's colour, and bring out faint edges and slow curves.
    """
    red, green, blue = (pixels + 10).unbind(1)
    total = red + green + blue
    brightness = (total / 360).log()
    slopes = [2 * s / (s.abs() + FAINT_SLOPE) for s in torch.gradient(brightness, dim=(2, 1))]
    hues = 8 * (red - green) / total, 5 * (red + green - 2 * blue) / total
    return torch.stack([2 * brightness, *hues, *slopes], dim=1)


def mirror_crops(crops: Tensor) -> Tensor:
    """Left and right exchanged, which also turns the slope along x around."""
    mirrored = crops.flip(3)
    mirrored[:, 3].neg_()
    return mirrored


def occlusion_masks(objects: ObjectBatch, boxes: Tensor, size: int) -> Tensor:
    """(M, 1, size, size) where a box that ends lower in the image, and so is nearer, covers a crop.

    A half-hidden object's crop shows mostly its neighbour. This tells the two apart.
    """
    others = objects.pad(boxes)[objects.images]  # (M, N, 4)
    centers = cell_centers(boxes, size)[:, None]  # (M, 1, 2, size)
    inside = (centers > others[..., :2, None]) & (centers < others[..., 2:, None])
    nearer = others[..., 3] > boxes[:, None, 3]
    columns, rows = (inside & nearer[..., None, None]).float().unbind(2)  # each (M, N, size)
    return (rows.transpose(1, 2) @ columns).clamp(max=1)[:, None]
