"""Regions of a feature map as grids of cells, with the cells in reading order."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

GRID = 7  # cells along each side of a region
SAMPLES = 2  # points along each side of a cell


def coverage(boxes: Tensor, regions: Tensor) -> Tensor:
    """M(box | region): (n, GRID * GRID, 1) the share of each cell of a region that a box covers."""
    cell = (regions[:, 2:] - regions[:, :2]) / GRID
    near, far = ((corner - regions[:, :2]) / cell for corner in boxes.split(2, dim=1))  # in cells
    starts = torch.arange(GRID, device=boxes.device)
    shares = (far[..., None] - starts).clamp(0, 1) - (near[..., None] - starts).clamp(0, 1)
    x, y = shares.unbind(1)
    return (y[:, :, None] * x[:, None]).flatten(1)[..., None]


def pool(maps: Tensor, images: Tensor, boxes: Tensor) -> Tensor:
    """P, RoIAlign: (n, GRID * GRID, channels), for `boxes` (n, 4) given as shares of `maps`.

    A cell is a weighted sum of pixels. torchvision's `roi_align` gives the same values, but on a
    CPU it finds the weights again for every channel, which costs a tenth of a training step.
    """
    channels, height, width = maps.shape[1:]
    x0, y0, x1, y1 = boxes.unbind(1)
    rows, row_weights = _taps(y0, y1, height)
    columns, column_weights = _taps(x0, x1, width)
    row_starts = (images[:, None, None] * height + rows) * width
    # (n, GRID, GRID, taps, taps)
    pixels = row_starts[:, :, None, :, None] + columns[:, None, :, None]
    weights = row_weights[:, :, None, :, None] * column_weights[:, None, :, None]
    cells = embedding_bag(
        pixels.flatten(3).flatten(0, 2),
        maps.float().permute(0, 2, 3, 1).flatten(0, 2),
        mode="sum",
        per_sample_weights=weights.flatten(3).flatten(0, 2),
    )
    return cells.view(len(boxes), GRID * GRID, channels)


def _taps(starts: Tensor, ends: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Along one axis, (n, GRID, 2 * SAMPLES): the pixels that a cell reads, and their weights."""
    steps = (torch.arange(GRID * SAMPLES, device=starts.device) + 0.5) / (GRID * SAMPLES)
    points = (starts[:, None] + (ends - starts)[:, None] * steps) * size - 0.5
    on_the_map = (points >= -1) & (points <= size)
    points = points.clamp(0, size - 1)
    pixels = torch.stack([points.floor(), points.ceil()], dim=-1).long()
    weights = torch.stack([1 - points.frac(), points.frac()], dim=-1) * on_the_map[..., None]
    shape = (len(starts), GRID, 2 * SAMPLES)
    return pixels.view(shape), weights.view(shape) / SAMPLES
