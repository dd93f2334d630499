"""The reader's two networks. One finds and names symbols; the other names each again, close up."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vsa_reading.symbols import SYMBOLS, Role

CELL = 4  # pixels; cell (i, j) is centred on pixel (4i, 4j)
COARSEST = 16  # pixels; the sides of a picture are multiples of it
DIGIT_HEIGHT = 21  # pixels, at which the networks read best
REACH = 16  # pixels that one step follows a bar
CROP, CROP_MARGIN, SMALLEST_CROP = 32, 1.4, 18  # pixels; times a box's longer side; pixels
_FAINT = 0.6  # the lower, the more that faint ink is strengthened


def as_input(ink: np.ndarray, darkest: float) -> np.ndarray:
    """`ink` scaled so that `darkest` is 1, and pencil still shows beside print."""
    share = (ink / max(darkest, 1e-3)).clip(0, 1.2).astype(np.float32)
    return (1 + _FAINT) * share / (share + _FAINT)


class Maps(NamedTuple):
    """What the finder makes of a picture of h x w cells."""

    votes: Tensor  # (h, w) the log of each cell's vote; the votes for one symbol add up to 1
    steps: Tensor  # (h, w, xy) from a cell on a bar to REACH further along it, or to its end
    ends: Tensor  # (h, w) the logit of that step being the last
    features: tuple[Tensor, ...]  # (h, w, C), and again at a half and a quarter of that


class Guesses(NamedTuple):
    """What N cells vote for."""

    names: Tensor  # (N, len(SYMBOLS)) logits
    roles: Tensor  # (N, len(Role)) logits
    boxes: Tensor  # (N, 4) x0, y0, x1, y1; of a root, its hook, and of a bar, its left end


class Finder(nn.Module):
    """Convolutions only, so a cell sees about four digits' heights to each side."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(1, 16, 2, 5), _layer(16, 48, 2), _Residual(48))
        self.middle = nn.Sequential(_layer(48, 96, 2), _Residual(96), _Residual(96))
        self.coarse = nn.Sequential(_layer(96, 128, 2), _Residual(128), _Residual(128))
        self.coarse_up, self.middle_up = _layer(128, 96, 1, 1), _layer(96, 48, 1, 1)
        self.middle_out, self.fine_out = _Residual(96), _Residual(48)
        self.dense = nn.Conv2d(48, 4, 1)
        self.sparse = nn.Sequential(
            nn.Linear(48 + 96 + 128, 256), nn.ReLU(), nn.Linear(256, len(SYMBOLS) + len(Role) + 4)
        )
        with torch.no_grad():
            self.dense.weight *= 0.1
            self.dense.bias[0] = -5  # type: ignore[index]  # few cells vote
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, picture: Tensor) -> Maps:
        """`picture` is (H, W) ink."""
        fine = self.fine(picture.to(self.dense.weight)[None, :, :, None].permute(0, 3, 1, 2))
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.middle_out(middle + _doubled(self.coarse_up(coarse)))
        fine = self.fine_out(fine + _doubled(self.middle_up(middle)))
        dense = self.dense(fine).permute(0, 2, 3, 1)[0].float()
        features = tuple(level.permute(0, 2, 3, 1).squeeze(0) for level in (fine, middle, coarse))
        return Maps(dense[..., 0], dense[..., 1:3] * REACH / 2, dense[..., 3], features)

    def guess(self, maps: Maps, cells: Tensor) -> Guesses:
        """`cells` is (N, xy)."""
        x, y = cells.T
        gathered = [
            level.flatten(0, 1).index_select(0, (y >> n) * level.shape[1] + (x >> n))
            for n, level in enumerate(maps.features)
        ]
        outputs = self.sparse(torch.cat(gathered, dim=1)).float()
        names, roles, offsets = outputs.split([len(SYMBOLS), len(Role), 4], dim=1)
        return Guesses(names, roles, CELL * cells.repeat(1, 2) + offsets * DIGIT_HEIGHT / 2)


class Namer(nn.Module):
    """Sees each symbol at one size, so that a shape is learned once for all sizes."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(2, 32, 2, 5),
            _Residual(32),
            _layer(32, 64, 2),
            _Residual(64),
            _layer(64, 128, 2),
            _Residual(128),
        )
        self.head = nn.Sequential(
            nn.Linear(128 * (CROP // 8) ** 2, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
            nn.Linear(256, len(SYMBOLS)),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, crops: Tensor) -> Tensor:
        """The `close_ups` of N symbols -> (N, len(SYMBOLS)) logits."""
        shapes = self.shapes(crops.to(next(self.parameters())))
        return self.head(shapes.permute(0, 2, 3, 1).flatten(1)).float()


def close_ups(picture: Tensor, boxes: Tensor) -> Tensor:
    """(N, 2, CROP, CROP): the ink around each of `boxes` (N, 4), and where the box lies."""
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    sides = (CROP_MARGIN * sizes.amax(1)).clamp(min=SMALLEST_CROP)
    steps = torch.linspace(-0.5, 0.5, CROP, device=boxes.device)
    offsets = sides[:, None, None] * steps  # (N, 1, CROP)
    limits = torch.tensor(picture.shape[::-1], device=boxes.device)[:, None] - 1
    x, y = (2 * (centres[..., None] + offsets) / limits - 1).unbind(1)
    grid = torch.stack(torch.broadcast_tensors(x[:, None, :], y[:, :, None]), dim=3)
    ink, is_large = picture.new_empty(len(boxes), CROP, CROP), sides > 1.7 * CROP
    for chosen in (~is_large, is_large):
        if chosen.any():
            source, rows = picture[None, None], grid[chosen].flatten(0, 1)[None]
            if chosen is is_large:  # or thin strokes would break up
                source = 1.5 * functional.avg_pool2d(source, 3, 1, 1)
            sampled = functional.grid_sample(source, rows, align_corners=True)
            ink[chosen] = sampled.view(-1, CROP, CROP)
    wide, high = (sizes[..., None] / 2 + 1.5 - offsets.abs()).clamp(0, 1).unbind(1)
    return torch.stack([ink, 0.5 * high[:, :, None] * wide[:, None, :]], dim=3).permute(0, 3, 1, 2)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = _layer(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)
