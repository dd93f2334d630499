"""The additive model of features, and the discriminant that reads one attribute from it.

Shapes: M objects, F features of one depth, n concepts of the attribute, m concepts of the
attributes that are tied to it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

ERASURE = 100.0  # the variance given to the tied attributes' effects, as a multiple of their own


class Effects(NamedTuple):
    """features = the effect of the concept + the effects of the tied concepts + noise."""

    means: Tensor  # (n, F) of each concept, with the tied attributes at their average
    tied: Tensor  # (m, F) less that average
    noise: Tensor  # (F, F) covariance


class Discriminant(NamedTuple):
    weight: Tensor  # (F, n)
    bias: Tensor  # (n,)
    gaps: Tensor  # (n, n) by how much a concept's mean scores above each other concept


def fit_effects(features: Tensor, own: Tensor, tied: Sequence[Tensor]) -> Effects:
    """Least squares on the one-hot concepts: `own` (M, n), and (M, ·) for each tied attribute.

    Only objects that differ in one attribute tell its effect from the others', so the seen
    combinations must be connected.
    """
    design = torch.cat([own, *tied], dim=1)
    gram = torch.linalg.pinv((design.T @ design).double(), rtol=1e-9, hermitian=True)
    effects = (gram @ (design.T @ features).double()).float()
    residuals = features - design @ effects
    first, *others = effects.split([part.shape[1] for part in (own, *tied)])
    return Effects(
        first + sum(part.mean(0) for part in others),
        torch.cat([part - part.mean(0) for part in others]),
        residuals.T @ residuals / len(residuals),
    )


def discriminate(effects: Effects, shrinkage: float, ignored: Sequence[Tensor]) -> Discriminant:
    """Fisher's discriminant, blind to the tied effects and to each (objects, F) of `ignored`."""
    means, tied, noise = effects
    covariance = noise + ERASURE * tied.T @ tied / len(tied)
    floor = shrinkage * noise.diagonal().mean() + 1e-4 * covariance.diagonal().mean() + 1e-12
    covariance.diagonal().add_(floor)
    for changes in ignored:
        covariance.addmm_(changes.T, changes, alpha=1 / len(changes))
    centre = means.mean(0)
    weight = torch.cholesky_solve((means - centre).T, torch.linalg.cholesky(covariance))
    products = (means - centre) @ weight
    lengths = products.diagonal()
    gaps = (lengths[:, None] + lengths) / 2 - products
    return Discriminant(weight, -centre @ weight - lengths / 2, gaps)
