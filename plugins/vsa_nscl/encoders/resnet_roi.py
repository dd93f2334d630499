"""The paper's encoder, as in NS-CL: a fine-tuned ResNet, with RoI heads for objects and pairs."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, normalize

from vsa.concepts import Encoder, Preparer
from vsa.config import CfgNode
from vsa.structures import Features, ObjectBatch, to_device
from vsa_nscl.encoders.backbone import Backbone
from vsa_nscl.encoders.geometry import training_boxes
from vsa_nscl.encoders.regions import GRID, coverage, pool

DIM = 256
PROPORTIONS = (2, 3)  # height to width, as in CLEVR


class WholeImages(Preparer):
    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone

    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """(1, 3, H, W). Boxes are shares of the image, so any shape can be stretched to one."""
        return self.backbone.resize(image, like=PROPORTIONS)[None]


def ordered_pairs(objects: ObjectBatch) -> Tensor:
    """(2, P) positions among the M objects of every i and j != i that share an image."""
    image = np.arange(len(objects.counts)).repeat(objects.counts)
    together = (image[:, None] == image) & ~np.eye(len(image), dtype=bool)
    return to_device(torch.from_numpy(np.stack(together.nonzero())), objects.boxes.device)


class ResnetRoi(Encoder):
    """A 1x1 convolution on pooled cells is written as a linear layer on their channels."""

    object_dim = pair_dim = DIM

    def __init__(self, backbone: Backbone, jitter: float) -> None:
        super().__init__()
        self.backbone, self.jitter, self.preparer = backbone, jitter, WholeImages(backbone)
        self.resnet = backbone.build(load=False)
        channels = backbone.layout.channels[-1]
        self.context = nn.Conv2d(channels, DIM, 1)
        self.object_fuse = nn.Linear(channels + DIM, DIM)
        self.object_output = nn.Linear(GRID * GRID * DIM, DIM)
        self.relation = nn.Conv2d(channels, 3 * DIM // 2, 1)
        # conv[G_i, G_j, R...] in two parts, so that the G parts run once for each object.
        self.pair_fuse_objects = nn.Linear(DIM, 2 * DIM, bias=False)
        self.pair_fuse_region = nn.Linear(3 * DIM // 2, DIM)
        self.pair_output = nn.Linear(GRID * GRID * DIM, DIM)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        Backbone.check_config(cfg)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls(Backbone.from_config(cfg), cfg.INPUT.BOX_JITTER)

    def initialize(self) -> None:
        self.resnet.load_state_dict(self.backbone.build(load=True).state_dict())
        # Features are normalised, so these gains hardly change them, but make each step gentler.
        # From PyTorch's small weights, Adam's first steps push thousands of positive inputs the
        # same way, and that one direction drowns what tells objects apart.
        gains = {
            self.object_fuse: 10,
            self.pair_fuse_region: 10,
            self.object_output: 100,
            self.pair_output: 100,
        }
        with torch.no_grad():
            for layer, gain in gains.items():
                layer.weight *= gain

    def forward(self, objects: ObjectBatch) -> Features:
        boxes = training_boxes(objects, self.jitter) if self.training else objects.boxes
        maps = self.resnet(self.backbone.normalize(objects.inputs))[-1]
        cells = self._object_cells(maps, objects.images, boxes)
        features = normalize(self.object_output(cells.relu().flatten(1)), dim=-1)
        return Features(objects.pad(features), self._pairs(maps, objects, boxes, cells))

    def _object_cells(self, maps: Tensor, images: Tensor, boxes: Tensor) -> Tensor:
        """G: (M, GRID * GRID, DIM)."""
        context = adaptive_avg_pool2d(self.context(maps), GRID).flatten(2).mT
        everywhere, masked = context.index_select(0, images).chunk(2, dim=-1)
        whole = torch.cat([torch.zeros_like(boxes[:, :2]), torch.ones_like(boxes[:, :2])], dim=1)
        parts = [pool(maps, images, boxes), everywhere, masked * coverage(boxes, whole)]
        return self.object_fuse(torch.cat(parts, dim=-1))

    def _pairs(self, maps: Tensor, objects: ObjectBatch, boxes: Tensor, cells: Tensor) -> Tensor:
        """(B, N, N, DIM), zero on the diagonal and for padding."""
        i, j = ordered_pairs(objects)
        near, far = torch.minimum(boxes[i], boxes[j]), torch.maximum(boxes[i], boxes[j])
        unions = torch.cat([near[:, :2], far[:, 2:]], dim=1)
        # Thirds of the channels see the whole union, the first box and the second.
        first, second = coverage(boxes[i], unions), coverage(boxes[j], unions)
        masks = torch.stack([torch.ones_like(first), first, second], dim=2)
        thirds = pool(self.relation(maps), objects.images[i], unions).unflatten(2, (3, DIM // 2))
        as_first, as_second = self.pair_fuse_objects(cells).chunk(2, dim=-1)
        fused = self.pair_fuse_region((thirds * masks).flatten(2))
        fused = fused + as_first.index_select(0, i) + as_second.index_select(0, j)
        features = normalize(self.pair_output(fused.relu_().flatten(1)), dim=-1)
        images, slots = objects.valid.shape
        places = objects.slots[i] * slots + objects.slots[j] % slots
        table = features.new_zeros(images * slots * slots, DIM).index_copy(0, places, features)
        return table.view(images, slots, slots, DIM)
