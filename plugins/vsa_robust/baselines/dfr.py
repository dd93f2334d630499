"""Deep feature reweighting (Kirichenko et al., 2023). It trains on the validation set."""

from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad, softshrink

from vsa.concepts import ConceptSpace, Examples
from vsa.config import CfgNode, require
from vsa.errors import UserError
from vsa.progress import track
from vsa.structures import IMPOSSIBLE
from vsa_robust.baselines.groups import Groups
from vsa_robust.readout import Readout

STEPS = 200


def fit_lasso(features: Tensor, concepts: Tensor, membership: Tensor, penalty: float) -> Tensor:
    """Minimises each attribute's summed cross-entropy + `penalty` |weights|, by FISTA.

    From `features` (M, F), `concepts` (M, K) and `membership` (K, C), it gives (F + 1, C): the
    weights, and a last row of biases.
    """
    design = pad(features, (0, 1), value=1)
    targets = one_hot(concepts, membership.shape[1]).sum(1)
    rate = 2 / float(torch.linalg.matrix_norm(design, 2)) ** 2
    fit = ahead = torch.zeros(design.shape[1], membership.shape[1])
    for step in range(STEPS):
        logits = (design @ ahead)[:, None].where(membership, IMPOSSIBLE)  # (M, K, C)
        moved = ahead - rate * design.T @ (logits.softmax(-1).sum(1) - targets)
        moved[:-1] = softshrink(moved[:-1], rate * penalty)
        fit, ahead = moved, moved + step / (step + 3) * (moved - fit)
    return fit


class DfrScorer(Readout):
    """Cuts each group to the smallest, fits an L1 logistic regression, and averages such fits."""

    def __init__(self, space: ConceptSpace, fits: int, inverse_penalty: float, seed: int) -> None:
        super().__init__(space)
        self.fits, self.penalty, self.seed = fits, 1 / inverse_penalty, seed

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        require(bool(cfg.DATASETS.VAL), "DATASETS.VAL", "set, since DFR trains on it")
        for key in ("DFR_FITS", "DFR_C"):
            require(cfg.BASELINES[key] > 0, f"BASELINES.{key}", "above 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(space, cfg.BASELINES.DFR_FITS, cfg.BASELINES.DFR_C, cfg.SEED)

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        super().prepare(examples, space)
        Groups(examples, "DFR")  # refuses data without labels, before training
        validation = examples.validation()
        assert validation is not None
        stated, words = set(validation.stated.ravel().tolist()), space.vocabulary.concepts
        if lacking := [word for concept, word in enumerate(words) if concept not in stated]:
            raise UserError(f"DFR trains on DATASETS.VAL, which has no {', '.join(lacking)}.")

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        validation = examples.validation()
        assert validation is not None
        found = validation.survey(with_features=True)
        last = examples.depth_dims[-1]  # the method retrains the last layer
        mean, std = found.features[:, -last:].mean(0), found.features[:, -last:].std(0) + 1e-6
        groups = found.concepts.unique(dim=0, return_inverse=True)[1].numpy()
        members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
        rng, smallest = np.random.default_rng(self.seed), min(map(len, members))
        total = torch.zeros(last + 1, len(self.bias))
        for _ in track(range(self.fits), "Reweighting features"):
            rows = np.concatenate([rng.choice(each, smallest, replace=False) for each in members])
            features = (found.features[rows, -last:] - mean) / std
            total += fit_lasso(features, found.concepts[rows], space.membership.cpu(), self.penalty)
        slopes = total[:-1] / self.fits / std[:, None]
        weight = pad(slopes, (0, 0, len(self.weight) - last, 0))
        self.store(torch.arange(len(self.bias)), weight, total[-1] / self.fits - mean @ slopes)
