"""The encoder `siglip`: the backbone's crops and its text tower."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from vsa.config import CfgNode
from vsa.features import Backbone, Crop, Extractor, TextTower
from vsa.modeling import pick_device
from vsa_open_world.parts import MatchingEncoder

MARGIN = 0.1  # around a box, as a share of its sides


class Siglip(MatchingEncoder):
    """It touches no file until it is used, so a refused question downloads nothing."""

    defining_keys = ("PRETRAINED.SIZE",)

    def __init__(self, backbone: Backbone, device: torch.device) -> None:
        super().__init__()
        self.backbone, self.device = backbone, device

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls(Backbone.from_config(cfg), pick_device(cfg))

    @cached_property
    def tower(self) -> TextTower:
        return TextTower(self.backbone, self.device)

    @property
    def dim(self) -> int:
        return self.tower.backbone.dims[-1]

    def keys(self, image: Crop, boxes: np.ndarray) -> np.ndarray:
        if not len(boxes):
            return np.empty((0, self.dim), np.float32)
        margins = MARGIN * np.tile(boxes[:, 2:] - boxes[:, :2], 2) * (-1, -1, 1, 1)
        windows = (boxes + margins).clip(0, image.box[2:] * 2).round().astype(int).tolist()
        tower, crops = self.tower, [image._replace(box=window) for window in windows]
        return tower.scale * tower.images(Extractor(self.backbone, self.device).extract(crops))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self.tower.embed([f"{text}." for text in texts])

    def get_extra_state(self) -> dict[str, Any]:
        return self.backbone.pin()

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.backbone = self.backbone.pinned(state)
        self.__dict__.pop("tower", None)
