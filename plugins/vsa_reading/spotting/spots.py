"""From the networks' votes to symbols: where each is, and what it may be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import ndimage

from vsa_reading.spotting.network import CELL, COARSEST, DIGIT_HEIGHT, Maps, close_ups
from vsa_reading.symbols import BAR, ROOT, SYMBOLS

if TYPE_CHECKING:
    from vsa_reading.spotting.model import SymbolReader

LEAST_VOTE, LEAST_PRESENCE = 0.015, 0.15
FULL_FROM, FULL_AT = 0.8, 1.3  # votes that make a symbol certain, and the most that it takes
SAME_FROM = 0.5  # the IoU of two votes for one symbol
PADDING = 0.15  # of a digit's height, around boxes that are compared
TALL_ROOT = 0.7  # of a digit's height
MARGIN = 8  # blank pixels, at the least, below and after a view
ROUND_SHAPE, ROUND_COUNT = (16, 64), 8  # few shapes, since PyTorch prepares for each
NAMER_SHARE = 0.55  # of the two networks' say in a name


@dataclass(frozen=True, eq=False)
class Spot:
    """A symbol that may be on the sheet."""

    box: np.ndarray  # x0, y0, x1, y1
    names: np.ndarray  # (len(SYMBOLS),) probabilities
    roles: np.ndarray  # (len(Role),) probabilities
    presence: float = 1.0  # the probability that it is there at all
    sureness: float = 1.0  # below 1 where it may be part of another symbol
    path: np.ndarray | None = None  # (n, xy) along the level stroke of a bar or a root

    @cached_property
    def name(self) -> str:
        return SYMBOLS[self.names.argmax()]

    @property
    def anchor(self) -> np.ndarray:
        """(xy,) the point at which it was found."""
        return (self.box[:2] + self.box[2:]) / 2 if self.path is None else self.path[0]

    def chance(self, names: str) -> float:
        return float(sum(self.names[SYMBOLS.index(name)] for name in names))


class View:
    """The finder's votes on (H, W) `ink`, in which a pixel is `zoom` of the sheet's."""

    @torch.inference_mode()
    def __init__(self, model: SymbolReader, ink: np.ndarray, zoom: float = 1.0) -> None:
        padding = [
            (COARSEST, MARGIN + -(side + COARSEST + MARGIN) % step)
            for side, step in zip(ink.shape, ROUND_SHAPE, strict=True)
        ]
        self.picture, self.zoom = torch.from_numpy(np.pad(ink, padding)).to(model.device), zoom
        maps: Maps = model.finder(self.picture)
        voting = maps.votes > np.log(LEAST_VOTE)
        guesses = model.finder.guess(maps, voting.nonzero().flip(1))
        self.votes = maps.votes[voting].exp().cpu().numpy()
        self.boxes = self.on_sheet(guesses.boxes.cpu().numpy())
        self.names, self.roles = (logits.softmax(1).cpu().numpy() for logits in guesses[:2])
        self._steps, self._ends = maps.steps.cpu().numpy(), maps.ends.cpu().numpy()

    def on_sheet(self, points: np.ndarray) -> np.ndarray:
        return (points - COARSEST + 0.5) * self.zoom

    def in_view(self, points: np.ndarray) -> np.ndarray:
        return points / self.zoom + COARSEST - 0.5

    def follow(self, start: np.ndarray) -> np.ndarray:
        """(n, xy) along the bar that begins at `start`."""
        path, last = [self.in_view(start)], np.array(self._ends.shape[::-1]) - 1
        while True:
            x, y = cell = np.rint(path[-1] / CELL).astype(int).clip(0, last)
            path.append(CELL * cell + self._steps[y, x])
            if self._ends[y, x] > 0 or path[-1][0] < path[-2][0] + CELL or x == last[0]:
                path[-1][0] = max(path[-1][0], path[-2][0] + 1)
                return self.on_sheet(np.array(path))

    def hook(self, corner: np.ndarray) -> np.ndarray:
        """The box of the ink that hangs from a root's `corner`, which may be too tall to see."""
        x, y = np.rint(self.in_view(corner)).astype(int).clip(3)
        left, top = max(x - 3 * DIGIT_HEIGHT, 0), y - 3
        ink = self.picture[top : y + 10 * DIGIT_HEIGHT, left : x + 4].cpu().numpy()
        if not (start := ink[:8, -7:]).size:
            return np.r_[corner, corner]
        labels, _ = ndimage.label(ink > 0.5 * start.max(), np.ones((3, 3)))
        rows, columns = np.nonzero(labels == labels[:8, -7:].flat[start.argmax()])
        return self.on_sheet(np.array([columns.min() + left, y, x, rows.max() + top]))


@torch.inference_mode()
def spot(model: SymbolReader, views: Sequence[View], close_up: bool = True) -> list[Spot]:
    """The symbols that `views` of one sheet vote for. A misreading at one size is seldom at all."""
    votes, boxes, names, roles = (
        np.concatenate([getattr(view, field) for view in views])
        for field in ("votes", "boxes", "names", "roles")
    )
    votes = votes / len(views)
    padding = PADDING * DIGIT_HEIGHT * float(np.median([view.zoom for view in views]))
    if not (groups := list(_gather(votes, boxes + padding * np.array([-1, -1, 1, 1])))):
        return []
    totals = np.array([votes[group].sum() for group in groups])
    boxes, names, roles = (
        np.array([votes[group] @ values[group] for group in groups]) / totals[:, None]
        for values in (boxes, names, roles)
    )
    is_long = names[:, [SYMBOLS.index(BAR), SYMBOLS.index(ROOT)]].sum(axis=1) > 0.5
    if close_up and not is_long.all():
        names[~is_long] = _named_again(model, views, boxes[~is_long], names[~is_long])
    spots = []
    for box, name, role, total, long in zip(boxes, names, roles, totals, is_long, strict=True):
        path = None
        if long:
            paths = sorted((view.follow(box[[2, 1]]) for view in views), key=lambda p: p[-1, 0])
            path = paths[len(paths) // 2]
            corners = np.vstack([path, box[[0, 3]]])
            if SYMBOLS[name.argmax()] == ROOT and box[3] - box[1] > TALL_ROOT * padding / PADDING:
                corners = np.vstack([corners, views[0].hook(box[[2, 1]])[[0, 3]]])
            box = np.r_[corners.min(axis=0), corners.max(axis=0)] + padding / 3 * np.array(
                [-1, -1, 1, 1]
            )
        sureness = min(max(1 + 1.5 * (FULL_AT - total), 0.3), 1)  # too many votes are for two
        spots.append(Spot(box, name, role, min(total / FULL_FROM, 1), sureness, path))
    return spots


def _gather(votes: np.ndarray, boxes: np.ndarray) -> Iterator[np.ndarray]:
    """The indices of the votes for each symbol. Two symbols that overlap have too many for one."""
    is_free, by_x = np.ones(len(votes), bool), boxes[:, 0].argsort()
    lefts, areas = boxes[by_x, 0], (boxes[:, 2:] - boxes[:, :2]).clip(1e-3).prod(axis=1)
    for seed in np.argsort(-votes):
        if not is_free[seed]:
            continue
        box = boxes[seed]
        near = by_x[slice(*lefts.searchsorted((2 * box[0] - box[2] - 1, max(box[[0, 2]]) + 1)))]
        near = near[is_free[near] & (boxes[near, 1] < box[3]) & (boxes[near, 3] > box[1])]
        is_free[seed] = False
        if seed not in near:
            continue
        shared = np.minimum(boxes[near, 2:], box[2:]) - np.maximum(boxes[near, :2], box[:2])
        shared = shared.clip(0).prod(axis=1)
        overlaps = shared / (areas[near] + areas[seed] - shared)
        order = np.argsort(-overlaps)
        before = votes[near[order]].cumsum() - votes[near[order]]
        is_full = (before >= 1) & (votes[near[overlaps > SAME_FROM]].sum() > 1 + FULL_AT / 2)
        group = near[order][(overlaps[order] > SAME_FROM) & ~is_full]
        is_free[group] = False
        if votes[group].sum() >= LEAST_PRESENCE:
            yield group


def _named_again(
    model: SymbolReader, views: Sequence[View], boxes: np.ndarray, names: np.ndarray
) -> np.ndarray:
    """(N, len(SYMBOLS)) `names` joined with the namer's, in the views that show most detail."""
    crops = [
        close_ups(view.picture, torch.from_numpy(view.in_view(boxes)).to(view.picture))
        for view in sorted(views, key=lambda view: view.zoom)[:2]
    ]
    count = len(crops) * len(boxes)
    logits = model.namer(torch.cat([*crops, crops[0][[0] * (-count % ROUND_COUNT)]]))[:count]
    close = logits.softmax(1).view(len(crops), len(boxes), -1).mean(0).cpu().numpy()
    joined = close**NAMER_SHARE * names ** (1 - NAMER_SHARE)
    return joined / joined.sum(axis=1, keepdims=True)
