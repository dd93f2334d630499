"""The small model's convolutions, which need nothing of Detectron2."""

from collections.abc import Mapping
from itertools import accumulate
from operator import mul
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pad

from vsa.config import require

OUTPUT = "merged"
STAGE_KEYS = ("WIDTHS", "KERNELS", "STRIDES", "DEPTHS")  # lists with one entry for each stage


class Pyramid(nn.Module):
    """Stages of falling resolution, merged from the top down into one map at `OUT_STRIDE`."""

    def __init__(self, keys: Mapping[str, Any], channels: int) -> None:
        """`keys` is the node `MODEL.SMALL_BACKBONE`."""
        super().__init__()
        node = "Detectron2's MODEL.SMALL_BACKBONE"
        widths, strides = keys["WIDTHS"], list(accumulate(keys["STRIDES"], mul))
        for key in STAGE_KEYS:
            require(len(keys[key]) == len(widths), f"{node}.{key}", "as long as WIDTHS")
        require(keys["OUT_STRIDE"] in strides, f"{node}.OUT_STRIDE", f"one of {strides}")
        inputs = (channels, *widths)
        self.stages = nn.ModuleList(map(_Stage, inputs, *(keys[key] for key in STAGE_KEYS)))
        output = strides.index(keys["OUT_STRIDE"])
        coarser = range(len(widths) - 1, output, -1)
        self.narrowings = nn.ModuleList(_convolution(widths[i], widths[i - 1], 1) for i in coarser)
        self._scales = [keys["STRIDES"][i] for i in coarser]
        self.width, self.stride = widths[output], keys["OUT_STRIDE"]

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        maps = [images.contiguous(memory_format=torch.channels_last)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        merged = maps.pop()
        for narrowing, scale in zip(self.narrowings, self._scales, strict=True):
            fine, coarse = maps.pop(), interpolate(narrowing(merged), scale_factor=scale)
            # Where a stride does not divide the map, this pads or cuts the difference.
            rows, columns = (fine.shape[axis] - coarse.shape[axis] for axis in (2, 3))
            merged = fine + pad(coarse, (0, columns, 0, rows))
        return {OUTPUT: merged}


class _Stage(nn.Module):
    """A strided convolution, then `depth` - 1 residual ones of size 3."""

    def __init__(self, channels: int, width: int, kernel: int, stride: int, depth: int) -> None:
        super().__init__()
        self.entry = _convolution(channels, width, kernel, stride)
        self.residuals = nn.ModuleList(_convolution(width, width, 3) for _ in range(depth - 1))

    def forward(self, features: Tensor) -> Tensor:
        features = self.entry(features)
        for residual in self.residuals:
            features = features + residual(features)
        return features


def _convolution(before: int, after: int, kernel: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))
