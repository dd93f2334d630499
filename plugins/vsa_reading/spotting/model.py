"""The reader's networks as the trainer sees them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from vsa.config import CfgNode
from vsa.distributed import global_mean
from vsa.modeling import Model, has_bf16
from vsa_reading.spotting.network import Finder, Maps, Namer, close_ups
from vsa_reading.spotting.spots import Spot, View, spot
from vsa_reading.symbols import BAR, ROOT, SYMBOLS

if TYPE_CHECKING:
    from vsa_reading.spotting.dataset import ExerciseBatch

SMOOTHING = 0.02
BOX_JITTER = 0.05  # of a box's longer side, as the namer meets it in training
CLOSE_UPS = 32  # the namer takes a multiple of this, since PyTorch prepares for each shape


class SymbolReader(Model):
    task = "symbol_reading"

    def __init__(self) -> None:
        super().__init__()
        self.finder, self.namer = Finder(), Namer()

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: dict[str, Any]) -> Self:
        return cls()

    def forward(self, batch: ExerciseBatch) -> dict[str, Tensor]:
        maps = self.finder(batch.picture)
        steps, ends = batch.steps[batch.on_bar].split([2, 1], dim=1)
        off_course = (maps.steps[batch.on_bar] - steps).abs() @ steps.new_tensor([0.05, 0.2])
        last = functional.binary_cross_entropy_with_logits(
            maps.ends[batch.on_bar], ends[:, 0], reduction="none"
        )
        return {
            **self._vote_losses(maps, batch),
            "bars": 0.5 * global_mean(off_course.float() + last),
            "close_ups": self._close_up_loss(batch),
        }

    def freeze(self) -> Self:
        """Makes it fast, and no longer fit for training."""
        for layer in (each for each in self.eval().modules() if isinstance(each, nn.Sequential)):
            first, second, *_ = layer
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                layer[0], layer[1] = fuse_conv_bn_eval(first, second), nn.Identity()
        dtype = torch.bfloat16 if has_bf16(self.device) else torch.float32
        return self.to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def predict(self, batch: ExerciseBatch) -> list[Spot]:

        return spot(self, [View(self, batch.picture.cpu().numpy())])

    def _vote_losses(self, maps: Maps, batch: ExerciseBatch) -> dict[str, Tensor]:
        voting, count = batch.owners >= 0, len(batch.names)
        owners, shares, logs = batch.owners[voting], batch.votes[voting], maps.votes.clamp(max=2)

        def by_symbol(terms: Tensor) -> Tensor:
            return terms.new_zeros(count).index_add(0, owners, terms)

        guesses = self.finder.guess(maps, voting.nonzero().flip(1))
        names = functional.cross_entropy(
            guesses.names, batch.names[owners], reduction="none", label_smoothing=SMOOTHING
        )
        roles = functional.cross_entropy(guesses.roles, batch.roles[owners], reduction="none")
        boxes = batch.boxes[owners]
        leeway = 4 + (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2) / 4
        # The Poisson deviance, whose least lies at the expected number of symbols in each cell.
        deviance = logs.exp().sum() / count - 1 + by_symbol(shares * (shares.log() - logs[voting]))
        totals = by_symbol(logs[voting].exp())
        return {
            "votes": 2 * global_mean(deviance + 0.5 * (totals - 1).square()),
            "names": global_mean(by_symbol(shares * names)),
            "roles": global_mean(by_symbol(shares * roles)),
            "boxes": 2
            * global_mean(by_symbol(shares * ((guesses.boxes - boxes).abs() / leeway).mean(1))),
        }

    def _close_up_loss(self, batch: ExerciseBatch) -> Tensor:
        is_long = (batch.names == SYMBOLS.index(BAR)) | (batch.names == SYMBOLS.index(ROOT))
        count = max(int((~is_long).sum()) // CLOSE_UPS, 1) * CLOSE_UPS
        order = (torch.rand(len(is_long), device=self.device) + is_long).argsort()
        chosen = order.repeat(CLOSE_UPS)[:count]
        boxes = batch.boxes[chosen]
        sides = (boxes[:, 2:] - boxes[:, :2]).amax(1, keepdim=True)
        boxes = boxes + torch.randn_like(boxes) * (0.3 + BOX_JITTER * sides)
        logits = self.namer(close_ups(batch.picture, boxes))
        return global_mean(
            functional.cross_entropy(
                logits, batch.names[chosen], reduction="none", label_smoothing=SMOOTHING
            )
        )
