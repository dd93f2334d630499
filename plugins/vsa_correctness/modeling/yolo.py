"""YOLOv1 with one box for each cell."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision.ops import batched_nms

from vsa.config import CfgNode, require
from vsa.modeling import TrainableDetector
from vsa.structures import Detections, to_device
from vsa_correctness.modeling.layers import Trunk, channels_first
from vsa_correctness.modeling.yolo_loss import (
    GridPrediction,
    box_corners,
    encode_targets,
    yolo_loss,
)

CONTEXT_CHANNELS = 8  # what each cell gives to the dense layers, and gets back
EMPTY_CELL = (0, 0, 1, 1, -2)  # where outputs start: a box of one cell, with a low confidence
LOWEST_SCORE = 0.002
NMS_IOU = 0.5


class GridDetector(TrainableDetector):
    """Convolutions down to the grid, then a head that gives each cell a box and a class."""

    def __init__(
        self, trunk: Trunk, dense: int, image_size: tuple[int, int], grayscale: bool, classes: int
    ) -> None:
        super().__init__()
        self.image_size, self.mode = image_size, "L" if grayscale else "RGB"
        self.grid = image_size[0] // trunk.stride, image_size[1] // trunk.stride
        self.trunk = trunk.build(Image.getmodebands(self.mode))
        self.build_head(trunk.channels[-1], dense, len(EMPTY_CELL) + classes)

    @abstractmethod
    def build_head(self, width: int, dense: int, outputs: int) -> None:
        """Adds the layers that `read_cells` uses."""

    @abstractmethod
    def read_cells(self, cells: Tensor) -> Tensor:
        """(B, rows, columns, width) -> (B, rows, columns, outputs)."""

    @classmethod
    def untrained(cls, cfg: CfgNode, class_names: Sequence[str]) -> Self:
        node, key = cfg.CORRECTNESS.YOLO, "CORRECTNESS.YOLO"
        trunk, size = Trunk.from_config(node, key), node.IMAGE_SIZE
        require(
            len(size) == 2 and all(side > 0 and side % trunk.stride == 0 for side in size),
            f"{key}.IMAGE_SIZE",
            f"a height and a width that are multiples of {trunk.stride}, the product of STRIDES",
        )
        require(max(size) > trunk.stride, f"{key}.IMAGE_SIZE", "larger than one cell")
        require(node.DENSE > 0, f"{key}.DENSE", "positive")
        return cls(trunk, node.DENSE, size, node.GRAYSCALE, len(class_names))

    def forward(self, images: Sequence[np.ndarray]) -> GridPrediction:
        size = self.image_size[::-1]
        resized = [Image.fromarray(image).convert(self.mode).resize(size) for image in images]
        pixels = torch.from_numpy(np.stack([np.atleast_3d(np.asarray(one)) for one in resized]))
        pixels = pixels.to(next(self.parameters()).device) / 255
        cells = self.trunk(channels_first(pixels)).permute(0, 2, 3, 1)
        raw = self.read_cells(cells).float()
        return GridPrediction(
            raw[..., :2].sigmoid(), raw[..., 2:4], raw[..., 4].sigmoid(), raw[..., 5:].softmax(-1)
        )

    def losses(
        self, images: Sequence[np.ndarray], targets: Sequence[Detections]
    ) -> dict[str, Tensor]:
        predicted = self(images)
        boxes = [t.boxes / self._cell_size(image) for image, t in zip(images, targets, strict=True)]
        coded = encode_targets(boxes, [target.classes for target in targets], self.grid)
        return yolo_loss(predicted, to_device(coded, predicted.confidence.device))

    @torch.no_grad()
    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        """As in YOLOv1, a box is scored for every class, and duplicates go class by class."""
        centres, root_sizes, confidence, probabilities = (part.cpu() for part in self(images))
        rows, columns = map(torch.arange, self.grid)
        origins = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1)
        all_boxes = box_corners(centres + origins, root_sizes).flatten(1, 2)
        all_scores = (confidence[..., None] * probabilities).flatten(1, 2)
        found = []
        for image, boxes, scores in zip(images, all_boxes, all_scores, strict=True):
            cells, classes = torch.where(scores >= LOWEST_SCORE)
            kept = batched_nms(boxes[cells], scores[cells, classes], classes, NMS_IOU)
            cells, classes = cells[kept], classes[kept]
            in_pixels = boxes[cells].numpy() * self._cell_size(image)
            found.append(Detections(in_pixels, classes.numpy(), scores[cells, classes].numpy()))
        return found

    def _cell_size(self, image: np.ndarray) -> np.ndarray:
        """(4,) what a box in cells is multiplied by to be in the pixels of `image`."""
        height, width = np.divide(image.shape[:2], self.grid)
        return np.array([width, height, width, height], np.float32)


class DenseYoloV1(GridDetector):
    """YOLOv1's own head: a dense layer predicts the whole grid, so every cell sees all others."""

    def build_head(self, width: int, dense: int, outputs: int) -> None:
        cells = self.grid[0] * self.grid[1]
        output = nn.Linear(dense, cells * outputs)
        self.head = nn.Sequential(
            nn.Linear(width, CONTEXT_CHANNELS),
            nn.Flatten(),
            nn.Linear(cells * CONTEXT_CHANNELS, dense),
            nn.LeakyReLU(0.1),
            output,
            nn.Unflatten(1, (*self.grid, outputs)),
        )
        with torch.no_grad():
            output.bias.view(cells, outputs)[:, : len(EMPTY_CELL)] = torch.tensor(EMPTY_CELL)

    def read_cells(self, cells: Tensor) -> Tensor:
        return self.head(cells)


class YoloV1(GridDetector):
    """A cell's own features skip the dense layers, so it need not lean on the rest of the image."""

    def build_head(self, width: int, dense: int, outputs: int) -> None:
        flat = CONTEXT_CHANNELS * self.grid[0] * self.grid[1]
        self.context = nn.Sequential(
            nn.Linear(width, CONTEXT_CHANNELS),
            nn.Flatten(),
            nn.Linear(flat, dense),
            nn.LeakyReLU(0.1),
            nn.Linear(dense, flat),
            nn.Unflatten(1, (*self.grid, CONTEXT_CHANNELS)),
        )
        output = nn.Linear(width, outputs)
        self.head = nn.Sequential(
            nn.Linear(width + CONTEXT_CHANNELS, width), nn.LeakyReLU(0.1), output
        )
        with torch.no_grad():
            output.bias[: len(EMPTY_CELL)] = torch.tensor(EMPTY_CELL)

    def read_cells(self, cells: Tensor) -> Tensor:
        return self.head(torch.cat([cells, self.context(cells)], dim=-1))
