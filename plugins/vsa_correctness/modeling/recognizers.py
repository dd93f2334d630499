"""The paper's CNN, which reads a whole strip at once, and the remedy, which reads cell by cell."""

from __future__ import annotations

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from vsa import UserError
from vsa.config import CfgNode, require
from vsa.data import Dataset, Feed
from vsa.distributed import global_mean, world_size
from vsa.modeling import Model
from vsa_correctness.data.strips import StripBatch
from vsa_correctness.data.strokes import GLYPH_SIZE
from vsa_correctness.modeling.layers import Trunk, channels_first


class SymbolCNN(Model):
    """Convolutions, then dense layers that see every cell and so can learn how cells relate."""

    task = "recognition"

    def __init__(
        self,
        trunk: Trunk,
        dense: tuple[int, ...],
        dropout: float,
        distortion: float,
        cells: int,
        positions: int,
        classes: int,
    ) -> None:
        super().__init__()
        self.distortion, self.cells = distortion, cells
        layers = [trunk.build(1), nn.Flatten(), nn.Dropout(dropout)]
        width = trunk.channels[-1] * cells * (GLYPH_SIZE // trunk.stride) ** 2
        for units in dense:
            layers += [nn.Linear(width, units), nn.BatchNorm1d(units), nn.ReLU()]
            width = units
        layers += [nn.Linear(width, positions * classes), nn.Unflatten(1, (positions, classes))]
        self.network = nn.Sequential(*layers)

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        node, key = cfg.CORRECTNESS.CNN, "CORRECTNESS.CNN"
        stride = Trunk.from_config(node, key).stride
        require(GLYPH_SIZE % stride == 0, f"{key}.STRIDES", "numbers whose product divides 28")
        require(all(units > 0 for units in node.DENSE), f"{key}.DENSE", "positive numbers")
        for name in ("DROPOUT", "DISTORTION"):
            require(0 <= node[name] < 1, f"{key}.{name}", "at least 0 and below 1")
        batch = cfg.SOLVER.IMS_PER_BATCH // world_size()
        require(batch > 1, "SOLVER.IMS_PER_BATCH", "at least 2 in each process, for batch norm")

    @classmethod
    def read_vocabulary(cls, cfg: CfgNode, dataset: Any) -> dict[str, Any]:
        return {
            "classes": list(dataset.class_names),
            "cells": dataset.cells,
            "positions": dataset.positions,
        }

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        node = cfg.CORRECTNESS.CNN
        return cls(
            Trunk.from_config(node, "CORRECTNESS.CNN"),
            node.DENSE,
            node.DROPOUT,
            node.DISTORTION,
            *cls.view(vocabulary["cells"], vocabulary["positions"]),
            len(vocabulary["classes"]),
        )

    @staticmethod
    def view(cells: int, positions: int) -> tuple[int, int]:
        """How many of a strip's cells the network sees at once, and how many symbols it gives."""
        return cells, positions

    def feed(self, dataset: Dataset, training: bool) -> Feed:
        if self.read_vocabulary(self.cfg, dataset) != self.stored_vocabulary:
            raise UserError(
                f"The strips of {dataset.name} have other cells or symbols than the training set's."
                " Stage 1's subtraction_question_* sets do not mix with the others."
            )
        return super().feed(dataset, training)

    def logits(self, glyphs: Tensor) -> Tensor:
        """(B, C, 28, 28) ink in [0, 1] -> (B, P, classes)."""
        if glyphs.shape[1] != self.cells:
            raise UserError(
                f"This symbol_cnn reads lines of {self.cells} symbols, not {glyphs.shape[1]}. "
                "A run of correctness/remedy.yaml reads any number."
            )
        strips = glyphs.transpose(1, 2).flatten(2)
        return self.network(channels_first(strips[..., None]))

    def forward(self, batch: StripBatch) -> dict[str, Tensor]:
        logits = self.logits(distort(split_cells(batch.images), self.distortion))
        losses = functional.cross_entropy(logits.mT, batch.targets, reduction="none")
        return {"symbols": global_mean(losses)}

    def predict(self, batch: StripBatch) -> Tensor:
        return self.logits(split_cells(batch.images)).softmax(-1)


class IsolatedSymbolCNN(SymbolCNN):
    """The same network on one cell at a time: arithmetic has no path to what it reads."""

    @staticmethod
    def view(cells: int, positions: int) -> tuple[int, int]:
        if cells != positions:
            raise UserError(
                "isolated_symbol_cnn reads only what is written, so it cannot learn to subtract. "
                "Set MODEL.META_ARCHITECTURE symbol_cnn."
            )
        return 1, 1

    def logits(self, glyphs: Tensor) -> Tensor:
        alone = glyphs.flatten(0, 1)[:, None]
        return super().logits(alone).view(*glyphs.shape[:2], -1)


def split_cells(strips: Tensor) -> Tensor:
    """(B, 28, 28 C) uint8 -> (B, C, 28, 28) in [0, 1]."""
    return strips.unflatten(2, (-1, GLYPH_SIZE)).transpose(1, 2).contiguous() / 255


def distort(glyphs: Tensor, strength: float) -> Tensor:
    """Gives each of `glyphs` (B, C, 28, 28) its own random affine map."""
    if not strength:
        return glyphs
    alone = glyphs.flatten(0, 1)[:, None]
    change = alone.new_empty(len(alone), 2, 3).uniform_(-strength, strength)
    affine = torch.eye(2, 3, device=alone.device) + change
    grid = functional.affine_grid(affine, list(alone.shape), align_corners=False)
    return functional.grid_sample(alone, grid, align_corners=False).view_as(glyphs)
