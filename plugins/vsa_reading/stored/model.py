"""The line reader as the trainer sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from vsa.config import CfgNode, require
from vsa.distributed import global_mean
from vsa.modeling import Model
from vsa_reading.stored.network import LineNetwork
from vsa_reading.stored.symbols import BLANK, FRAME_WIDTH, spell

if TYPE_CHECKING:
    from vsa_reading.stored.dataset import LineBatch

CENTRE_WEIGHT, BOX_WEIGHT = 0.3, 0.02


class LineReader(Model):
    task = "line_reading"

    def __init__(self, network: LineNetwork) -> None:
        super().__init__()
        self.network = network

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        whole = all(isinstance(step, int) and step > 0 for step in cfg.READING.DILATIONS)
        require(whole, "READING.DILATIONS", "positive whole numbers")

    @classmethod
    def defining_keys(cls, cfg: CfgNode) -> tuple[str, ...]:
        return ("READING.DILATIONS",)

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        return cls(LineNetwork(cfg.READING.DILATIONS))

    def forward(self, batch: LineBatch) -> dict[str, Tensor]:
        scores, boxes = self.network(batch.strip)
        lines = pad_sequence(scores[: int(batch.frames.sum())].split(batch.frames.tolist()))
        texts = functional.ctc_loss(
            lines, batch.classes, batch.frames, batch.lengths, BLANK, "none", zero_infinity=True
        )
        # CTC alone is slow to start, and may name a symbol at any frame that sees it.
        centres = (batch.boxes[:, ::2].mean(1) / FRAME_WIDTH).round().long()
        near = (centres[:, None] + torch.arange(-1, 2, device=self.device)).clamp(0, len(boxes) - 1)
        return {
            "text": global_mean(texts / batch.lengths.float().mean()),
            "centres": CENTRE_WEIGHT * global_mean(-scores[centres, batch.classes]),
            "boxes": BOX_WEIGHT * global_mean((boxes[near] - batch.boxes[:, None]).abs()),
        }

    def predict(self, batch: LineBatch) -> list[str]:
        texts = []
        for start, frames in zip(batch.starts.tolist(), batch.frames.tolist(), strict=True):
            strip = batch.strip[:, FRAME_WIDTH * start : FRAME_WIDTH * (start + frames)]
            path = self.network(strip)[0].argmax(1).unique_consecutive()
            texts.append(spell(path[path != BLANK].tolist()))
        return texts
