"""The first three stages of a timm ResNet, and images as it takes them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import timm
import torch
from PIL import Image
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.models import FeatureListNet
from torch import Tensor

from vsa.config import CfgNode, require
from vsa.data import file_stamp
from vsa.errors import UserError
from vsa.files import local_path
from vsa.structures import to_device

STRIDES = (4, 8, 16)
IMAGENET_STATISTICS = torch.tensor([IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD])[..., None, None]


@dataclass(frozen=True)
class Backbone:
    name: str
    pretrained: bool
    weights: str
    short_side: int

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.NSCL.BACKBONE
        require(timm.is_model(keys.NAME), "NSCL.BACKBONE.NAME", "a timm model, such as resnet18")
        require(keys.SHORT_SIDE >= 32, "NSCL.BACKBONE.SHORT_SIDE", "at least 32")

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.NSCL.BACKBONE
        return cls(keys.NAME, keys.PRETRAINED or bool(keys.WEIGHTS), keys.WEIGHTS, keys.SHORT_SIDE)

    @property
    def cache_key(self) -> list[object]:
        file = local_path(self.weights)
        stamp = file_stamp(file) if file.is_file() else self.weights
        return [self.name, self.pretrained, stamp, self.short_side]

    def build(self, load: bool) -> FeatureListNet:
        """A network that gives one map for each of `STRIDES`; with `load`, pretrained if asked."""
        source = {"file": str(local_path(self.weights))} if self.weights else None
        try:
            network: Any = timm.create_model(
                self.name,
                pretrained=load and self.pretrained,
                pretrained_cfg_overlay=source,
                features_only=True,
                out_indices=(1, 2, 3),
            )
        except Exception as error:  # the hub, the file reader and timm each have their own kinds
            raise UserError(
                f"Cannot load the backbone {self.weights or self.name}: {error} Put its weights in "
                "a file and set NSCL.BACKBONE.WEIGHTS, or set NSCL.BACKBONE.PRETRAINED false."
            ) from error
        return network.to(memory_format=torch.channels_last)

    def resize(self, image: np.ndarray, like: tuple[int, int] | None = None) -> np.ndarray:
        """(H, W, 3) -> (3, h, w) uint8, in its own proportions or in those of `like`."""
        height, width = like or image.shape[:2]
        scale = self.short_side / min(height, width)
        size = round(width * scale), round(height * scale)
        resized = Image.fromarray(image).resize(size, Image.Resampling.BILINEAR)
        return np.array(resized).transpose(2, 0, 1)


def normalize_pixels(images: Tensor) -> Tensor:
    """(B, 3, H, W) in 0..255 -> as ImageNet models take them."""
    mean, std = to_device(IMAGENET_STATISTICS, images.device)
    return ((images / 255 - mean) / std).contiguous(memory_format=torch.channels_last)
