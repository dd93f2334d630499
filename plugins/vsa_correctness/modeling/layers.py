"""The convolutional trunk that the recognisers and YOLOv1 share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from vsa.config import CfgNode, require


@dataclass(frozen=True)
class Trunk:
    """The layout of a stack of convolutions. Each divides the image's sides by its stride."""

    channels: tuple[int, ...]
    kernels: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def from_config(cls, node: CfgNode, key: str) -> Trunk:
        """The layout in `node`, whose full name is `key`."""
        lists = node.CHANNELS, node.KERNELS, node.STRIDES
        require(
            len(set(map(len, lists))) == 1 and all(values and min(values) > 0 for values in lists),
            f"{key}.CHANNELS, KERNELS and STRIDES",
            "lists of positive numbers, all of one length",
        )
        covers = all(k >= s for k, s in zip(node.KERNELS, node.STRIDES, strict=True))
        odd = all(k % 2 for k, s in zip(node.KERNELS, node.STRIDES, strict=True) if s == 1)
        require(covers and odd, f"{key}.KERNELS", "at least the strides, and odd at stride 1")
        return cls(*lists)

    @property
    def stride(self) -> int:
        return math.prod(self.strides)

    def build(self, in_channels: int) -> nn.Sequential:
        """Convolution, batch norm and ReLU for each entry."""
        layers: list[nn.Module] = []
        for width, kernel, stride in zip(self.channels, self.kernels, self.strides, strict=True):
            padding = (kernel - stride + 1) // 2
            conv = nn.Conv2d(in_channels, width, kernel, stride, padding, bias=False)
            layers += [conv, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
            in_channels = width
        return nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def channels_first(pixels: Tensor) -> Tensor:
    """(B, H, W, C) -> (B, C, H, W), left channels-last in memory, which is faster on a CPU."""
    return pixels.contiguous().permute(0, 3, 1, 2)
