"""Three stages of a convolutional timm model, and images as it takes them."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from vsa.config import CfgNode, require
from vsa.data import file_stamp
from vsa.errors import UserError
from vsa.features import Source, create_timm, find_model, loading
from vsa.files import local_path
from vsa.structures import to_device

KEY = "NSCL.BACKBONE.WEIGHTS"
STAGES = (1, 2, 3)  # in timm's numbering; a ResNet has these at strides 4, 8 and 16


class Layout(NamedTuple):
    """What a backbone takes, and what it gives at each of `STAGES`."""

    mean: tuple[float, ...]
    std: tuple[float, ...]
    strides: tuple[int, ...]
    channels: tuple[int, ...]


@dataclass(frozen=True)
class Backbone:
    name: str
    pretrained: bool
    weights: str
    short_side: int
    commit: str = ""  # on the hub, if a checkpoint has pinned one

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.NSCL.BACKBONE
        require(keys.SHORT_SIDE >= 32, "NSCL.BACKBONE.SHORT_SIDE", "at least 32")
        _read_layout(keys.NAME, keys.SHORT_SIDE)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.NSCL.BACKBONE
        return cls(keys.NAME, keys.PRETRAINED or bool(keys.WEIGHTS), keys.WEIGHTS, keys.SHORT_SIDE)

    @property
    def layout(self) -> Layout:
        return _read_layout(self.name, self.short_side)

    @cached_property
    def source(self) -> Source | None:
        """Where on the hub the weights are, unless there are none or a file has them."""
        if self.weights or not self.pretrained:
            return None
        with loading(self.name, KEY):
            return find_model(self.name, self.commit)

    @property
    def cache_key(self) -> list[object]:
        file = local_path(self.weights)
        stamp = file_stamp(file) if file.is_file() else self.source and self.source.commit
        return [self.name, self.pretrained, stamp, self.short_side, self.layout]

    def build(self, load: bool) -> Any:
        """A network that gives one map for each of `STAGES`; with `load`, pretrained if asked."""
        overlay = {"file": str(local_path(self.weights))} if self.weights else None
        if load and self.source:
            overlay = {"hf_hub_id": f"{self.source.location}@{self.source.commit}"}
        options = {"pretrained": load and self.pretrained, "pretrained_cfg_overlay": overlay}
        with loading(self.weights or self.name, KEY):
            network = create_timm(self.name, features_only=True, out_indices=STAGES, **options)
        return network.to(memory_format=torch.channels_last)

    def resize(self, image: np.ndarray, like: tuple[int, int] | None = None) -> np.ndarray:
        """(H, W, 3) -> (3, h, w) uint8, in its own proportions or in those of `like`."""
        height, width = like or image.shape[:2]
        scale = self.short_side / min(height, width)
        size = round(width * scale), round(height * scale)
        resized = Image.fromarray(image).resize(size, Image.Resampling.BILINEAR)
        return np.array(resized).transpose(2, 0, 1)

    def normalize(self, images: Tensor) -> Tensor:
        """(B, 3, H, W) in 0..255 -> as this model was pretrained to take them."""
        statistics = torch.tensor([self.layout.mean, self.layout.std])[..., None, None]
        mean, std = to_device(statistics, images.device)
        return ((images / 255 - mean) / std).contiguous(memory_format=torch.channels_last)


@cache
def _read_layout(name: str, short_side: int) -> Layout:
    """The layout that timm states, once a trial image has shown that boxes can be pooled by it."""
    size = np.array([short_side, short_side * 3 // 2 + 1])  # images come in any proportions
    refusal = (
        f"NSCL.BACKBONE.NAME {name} cannot be used: it must be a timm model that takes images of "
        "any size, and gives maps that cover them, as resnet18 and convnext_atto do."
    )
    try:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"), torch.no_grad():
            network = create_timm(name, features_only=True, out_indices=STAGES)
            maps = network.eval()(torch.zeros(1, 3, *size))
    except UserError:
        raise
    except Exception as error:  # each family of models fails in its own way
        raise UserError(f"{refusal} timm says: {error}") from error
    stages, pretraining = network.feature_info, network.pretrained_cfg
    layout = Layout(
        *map(
            tuple, (pretraining["mean"], pretraining["std"], stages.reduction(), stages.channels())
        )
    )
    for level, stride, channels in zip(maps, layout.strides, layout.channels, strict=True):
        is_map = level.ndim == 4 and level.shape[1] == channels
        if not is_map or np.abs(size / stride - level.shape[2:]).max() >= 1:
            raise UserError(refusal)
    return layout
