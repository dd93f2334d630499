"""The line reader's network: convolutions only, so a symbol is read from what lies near it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from vsa_reading.stored.symbols import BLANK, FRAME_WIDTH, STRIP_HEIGHT

_WIDTH = 128  # features of a frame


class LineNetwork(nn.Module):
    """A frame sees 33 pixels of the strip, and 8 more for each unit of `dilations`."""

    def __init__(self, dilations: Sequence[int]) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(1, 16, 5, stride=2, padding=2),
            _layer(16, 32, 3, stride=2, padding=1),
            _layer(32, 48, 3, padding=1),
            _layer(48, 64, 3, stride=(2, 1), padding=1),
            _layer(64, 96, 3, stride=(2, 1), padding=1),
            _layer(96, _WIDTH, (3, 1)),
        )
        self.context = nn.ModuleList(
            _layer(_WIDTH, _WIDTH, (1, 3), padding=(0, step), dilation=(1, step))
            for step in dilations
        )
        self.head = nn.Linear(_WIDTH, BLANK + 1 + 4)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        """(STRIP_HEIGHT, W) -> (frames, classes) log probabilities, and (frames, 4) boxes."""
        features = self.shapes(strip[None, None])
        for layer in self.context:
            features = features + layer(features)
        logits, offsets = self.head(features[0, :, 0].T).float().split([BLANK + 1, 4], dim=1)
        x = FRAME_WIDTH * torch.arange(len(logits), device=strip.device)
        centres = torch.stack([x, torch.full_like(x, STRIP_HEIGHT // 2)], dim=1).repeat(1, 2)
        return logits.log_softmax(1), centres + offsets * STRIP_HEIGHT / 4


def _layer(inputs: int, outputs: int, kernel: int | tuple[int, int], **shape: Any) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
