"""The additive model of features, and the discriminant that reads each attribute from it.

features = the effects of the object's concepts, one for each attribute, + noise.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from vsa.estimators.problem import Sample
from vsa.estimators.readout import Readout, one_hot, split
from vsa.estimators.ties import Tie

SHRINKAGE = 8.0  # of the noise towards equal variances; see `Discriminant.shrunk`
HIDES_BELOW = 0.85  # a change that leaves less of the concepts' separation hides the attribute
ERASURE = 100.0  # the variance given to a tied attribute's effects, as a multiple of their own
CHANGE_WEIGHT = 4.0  # the same for an ignored intervention's changes
ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Moments:
    """All that the model needs of some objects. Those of a fold can be taken away again."""

    design: np.ndarray  # (C, C) the objects that have both concepts
    sums: np.ndarray  # (C, F) of the features of each concept's objects
    products: np.ndarray  # (F, F) of the features
    count: int

    @classmethod
    def of(cls, sample: Sample, sizes: tuple[int, ...]) -> Moments:
        design, sums, products = 0.0, 0.0, 0.0
        for start in range(0, len(sample), ROWS_AT_ONCE):
            features = sample.features[start : start + ROWS_AT_ONCE]
            concepts = one_hot(sample.codes[start : start + ROWS_AT_ONCE], sizes)
            design = design + (concepts.T @ concepts).astype(float)
            sums = sums + (concepts.T @ features).astype(float)
            products = products + features.T @ features
        return cls(np.asarray(design), np.asarray(sums), np.asarray(products), len(sample))

    def __sub__(self, other: Moments) -> Moments:
        return Moments(*(ours - vars(other)[name] for name, ours in vars(self).items()))

    def effects(self) -> np.ndarray:
        """(C, F) by least squares. Only objects that differ in one attribute tell its effect."""
        return np.linalg.pinv(self.design, rcond=1e-9, hermitian=True) @ self.sums

    def noise(self, effects: np.ndarray) -> np.ndarray:
        """(F, F) the covariance of what `effects` leave unexplained."""
        explained = effects.T.astype(np.float32) @ self.sums.astype(np.float32)
        return (self.products - explained) / self.count


class Discriminant:
    """Fisher's, for each attribute. `width` is the number of features before any projection."""

    def __init__(
        self, moments: Moments, sizes: tuple[int, ...], ties: Sequence[Tie], width: int
    ) -> None:
        effects, self.sizes = moments.effects(), sizes
        self._noise = moments.noise(effects)
        self._unit = max(np.trace(self._noise) / width, 1e-4)  # the noise of a typical feature
        own = [part.T for part in split(effects.T, sizes)]
        shares = split(moments.design.diagonal() / moments.count, sizes)
        # Each concept's mean with the other attributes at their average, and what ties add to it.
        centres = [share @ part for share, part in zip(shares, own, strict=True)]
        self._means = [part + sum(centres) - centres[k] for k, part in enumerate(own)]
        self._tied: list[list[np.ndarray]] = [[] for _ in sizes]
        for tie in ties:
            for (k, other), (ours, theirs) in (
                (tie.pair, tie.parts),
                (tie.pair[::-1], tie.parts[::-1]),
            ):
                self._means[k] += _mean_of_part(ours, theirs, own[other]) - centres[other]
                moves = own[other] - _mean_of_part(theirs, theirs, own[other])
                self._tied[k].append(moves * (ERASURE / len(moves)) ** 0.5)

    def shrunk(self, shrinkage: float) -> Whitened:
        """With `shrinkage` times a typical feature's variance added to the noise of each."""
        covariance = self._noise.copy()
        covariance.flat[:: len(covariance) + 1] += shrinkage * self._unit
        factor, _ = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        return Whitened(factor, self._means, self._tied)


@dataclass(frozen=True)
class Whitened:
    factor: np.ndarray  # (F, F) Cholesky's, of the noise
    means: list[np.ndarray]  # for each attribute, (its concepts, F)
    tied: list[list[np.ndarray]]  # for each attribute, the (·, F) effects of each partner
    _changes: dict[str, np.ndarray] = field(default_factory=dict)  # whitened, by name

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        """(m, F) -> (m, F), in units of the noise."""
        columns = rows.T.astype(self.factor.dtype)
        return solve_triangular(self.factor, columns, lower=True, check_finite=False).T

    def read(self, k: int, erase: bool, ignored: Mapping[str, np.ndarray]) -> tuple[Readout, float]:
        """Attribute k's scores, blind to the `ignored` changes, and its concepts' separation.

        The scores are scaled so that a concept's mean leads another concept by 1 on average.
        """
        centre = self.means[k].mean(0)
        means = directions = self.whiten(self.means[k] - centre).astype(float)
        for name, moves in ignored.items():
            if name not in self._changes:
                self._changes[name] = self.whiten(moves) * (CHANGE_WEIGHT / len(moves)) ** 0.5
        blind = [self._changes[name] for name in ignored]
        blind += map(self.whiten, self.tied[k] if erase else ())
        if blind:
            rows = np.vstack(blind).astype(float)  # Woodbury's identity spares another factor
            inner = cho_factor(rows @ rows.T + np.eye(len(rows)))
            directions = means - cho_solve(inner, rows @ means.T).T @ rows
        lengths = (means * directions).sum(1)
        lead = max(lengths.sum() / (len(means) - 1), 1e-12)
        columns = directions.T.astype(self.factor.dtype)
        weight = solve_triangular(self.factor, columns, "T", lower=True, check_finite=False)
        bias = -centre @ weight - lengths / 2
        return Readout(weight / lead, bias / lead, (len(means),)), lead**0.5


def harmless_changes(model: Whitened, changes: Mapping[str, np.ndarray]) -> list[list[str]]:
    """For each attribute, the changes that do not hide it, as recolouring hides colour."""
    return [
        [
            name
            for name, moves in changes.items()
            if model.read(k, True, {name: moves})[1] >= HIDES_BELOW * model.read(k, True, {})[1]
        ]
        for k in range(len(model.means))
    ]


def _mean_of_part(asked: np.ndarray, parts: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """For each part in `asked`, the mean of the `effects` whose concepts lie in it."""
    members = asked[:, None] == parts
    return members @ effects / members.sum(1, keepdims=True).clip(1)
