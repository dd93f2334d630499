"""Pretrained features, computed once and cached, under a small trained head."""

from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np
import torch
from torch import nn
from torchvision.ops import roi_align

from vsa.concepts import Encoder, Preparer
from vsa.config import CfgNode, require
from vsa.structures import Features, ObjectBatch, jitter_boxes
from vsa_nscl.encoders.backbone import Backbone
from vsa_nscl.encoders.geometry import OBJECT_DIM, PAIR_DIM, GeometryHead, training_boxes

GRID = 4  # cells along each side of a box
REDUCED_CHANNELS = 64
DROPOUT = 0.5


@cache
def _network(backbone: Backbone) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)  # random weights must be the same for every dataset and process
        return backbone.build(load=True).eval()


class RoiFeatures(Preparer):
    """(n, views, GRID * GRID, channels) float16 features of three stages. View 0 is the box."""

    def __init__(self, backbone: Backbone, views: int, jitter: float) -> None:
        self.backbone, self.views, self.jitter = backbone, views, jitter
        self.cache_key = ["roi features", backbone.cache_key, views, jitter, GRID]

    @torch.no_grad()
    def __call__(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        pixels = torch.from_numpy(self.backbone.resize(image))
        maps = _network(self.backbone)(self.backbone.normalize(pixels[None]))
        rng = np.random.default_rng(boxes.view(np.uint32).ravel())
        shifts = rng.uniform(-self.jitter, self.jitter, (len(boxes), self.views, 4))
        shifts[:, 0] = 0
        views = jitter_boxes(boxes.repeat(self.views, axis=0), shifts.reshape(-1, 4))
        regions = [torch.from_numpy(views * pixels.shape[1] / image.shape[0]).float()]
        pooled = [
            roi_align(level, regions, GRID, 1 / stride, sampling_ratio=2, aligned=True)
            for level, stride in zip(maps, self.backbone.layout.strides, strict=True)
        ]
        cells = torch.cat(pooled, dim=1).flatten(2).transpose(1, 2)
        return cells.unflatten(0, (len(boxes), self.views)).half().numpy()


class FrozenRoi(Encoder):
    reads_pixels = False
    defining_keys = ("NSCL.BACKBONE.NAME", "NSCL.BACKBONE.PRETRAINED", "NSCL.FROZEN_ROI.CENTERED")
    object_dim, pair_dim = OBJECT_DIM, PAIR_DIM
    preparer: RoiFeatures

    def __init__(self, backbone: Backbone, views: int, jitter: float, centered: bool) -> None:
        super().__init__()
        self.centered = centered
        self.preparer, self.jitter = RoiFeatures(backbone, views, jitter), jitter
        # A plain 1x1 convolution. With BatchNorm and a ReLU, the head learns to read shape from
        # colour far more readily.
        self.reduce = nn.Linear(sum(backbone.layout.channels), REDUCED_CHANNELS)
        self.head = GeometryHead(GRID * GRID * REDUCED_CHANNELS)
        self.register_load_state_dict_pre_hook(  # release 0.2 kept no commit
            lambda _, state, prefix, *rest: state.setdefault(f"{prefix}_extra_state", "") and None
        )

    def get_extra_state(self) -> str:
        """The backbone is not in the checkpoint, so its commit on the hub is."""
        source = self.preparer.backbone.source
        return source.commit if source else ""

    def set_extra_state(self, commit: str) -> None:
        backbone = replace(self.preparer.backbone, commit=commit)
        self.preparer = RoiFeatures(backbone, self.preparer.views, self.jitter)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        Backbone.check_config(cfg)
        require(cfg.NSCL.FROZEN_ROI.VIEWS > 0, "NSCL.FROZEN_ROI.VIEWS", "at least 1")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.NSCL.FROZEN_ROI
        return cls(Backbone.from_config(cfg), keys.VIEWS, cfg.INPUT.BOX_JITTER, keys.CENTERED)

    def forward(self, objects: ObjectBatch) -> Features:
        cached, boxes = objects.inputs, objects.boxes
        cells = cached[:, 0].float()  # (M, GRID * GRID, channels)
        if self.training:
            # The exact box half of the time, and otherwise one of the jittered ones.
            draws = 2 * objects.uniform("view", 1)[:, 0] - 1
            views = (draws * (cached.shape[1] - 1)).ceil().clamp(min=0).long()
            cells = cached[torch.arange(len(cached), device=cached.device), views].float()
            boxes = training_boxes(objects, self.jitter)
        if self.centered:
            if self.training:  # so that the head cannot rely on the few channels that tell colour
                kept = objects.uniform("dropout", cells.shape[-1])[:, None] > DROPOUT
                cells = cells * kept / (1 - DROPOUT)
            cells = cells - cells.mean(1, keepdim=True)  # what varies over the box
        return self.head(objects, self.reduce(cells).flatten(1), boxes)
