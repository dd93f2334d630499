"""One tied attribute, modelled at every depth of the features."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vsa_robust.effects import Discriminant, discriminate, fit_effects

CHANGE_SCALE = 2**0.5  # an ignored intervention's changes count with twice their variance
LARGEST_GAP = 8.0  # in logits, as in Eq. 3; the model's own gaps would claim certainty everywhere


class TiedAttribute:
    def __init__(
        self, features: Tensor, concepts: Tensor, depth_dims: Sequence[int], shrinkage: float
    ) -> None:
        """`concepts` (M, ·) has the attribute's column first, and then those tied to it."""
        self.concepts = concepts[:, 0].unique()  # (n,)
        self._dims, self._shrinkage = list(depth_dims), shrinkage
        self._mean, self._std = features.mean(0), features.std(0) + 1e-6
        own, *tied = ((column[:, None] == column.unique()).float() for column in concepts.T)
        depths = zip(
            *(t.split(self._dims, -1) for t in (features, self._mean, self._std)), strict=True
        )
        self._effects = [fit_effects((part - mean) / std, own, tied) for part, mean, std in depths]
        self._separation = self._separate([])

    def retention(self, changes: Tensor) -> float:
        """The share of the concepts' separation that is left when `changes` are ignored."""
        return self._separate([changes]) / self._separation

    def fit(self, ignored: Sequence[Tensor]) -> tuple[Discriminant, list[float]]:
        """The discriminant of the raw features, and each depth's share in it.

        The depths' logits are averaged, so a depth counts by how well it separates the concepts.
        """
        fits = self._discriminate([CHANGE_SCALE * changes for changes in ignored])
        gaps, count = torch.stack([fit.gaps for fit in fits]), len(self.concepts)
        typical = float(gaps.mean(0).sum()) / (count * (count - 1)) + 1e-9
        scale = min(1, LARGEST_GAP / typical) / len(fits)
        weight = scale * torch.cat([fit.weight for fit in fits]) / self._std[:, None]
        bias = scale * torch.stack([fit.bias for fit in fits]).sum(0) - self._mean @ weight
        shares = gaps.sum((1, 2)) / (gaps.sum() + 1e-9)
        return Discriminant(weight, bias, scale * gaps.sum(0)), shares.tolist()

    def _separate(self, ignored: Sequence[Tensor]) -> float:
        return max(float(sum(fit.gaps.sum() for fit in self._discriminate(ignored))), 1e-9) ** 0.5

    def _discriminate(self, ignored: Sequence[Tensor]) -> list[Discriminant]:
        parts = [(changes / self._std).split(self._dims, 1) for changes in ignored]
        return [
            discriminate(effects, self._shrinkage, [each[depth] for each in parts])
            for depth, effects in enumerate(self._effects)
        ]
