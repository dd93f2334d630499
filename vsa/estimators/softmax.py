"""Penalised softmax regression, with the offsets and penalties that scikit-learn's lacks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.utils.extmath import randomized_svd

from vsa.estimators.problem import Sample
from vsa.estimators.readout import Readout, one_hot, split

STEPS = 100
STIFF_DIRECTIONS = 96  # the features' strongest, along which steps are shortened
CURVATURE = 0.03  # about that of the loss near its minimum, for each unit of variance
CHANGE_WEIGHT = 0.5  # the mean squared response to ignored changes is penalised this much

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]  # (N, C) scores -> value and gradient
Ignored = Sequence[np.ndarray]  # for each attribute, (m, F) changes that it should not respond to


class Solver:
    """Minimises a loss of the scores plus `penalty` / 2 times the squared weights, by L-BFGS."""

    def __init__(self, features: np.ndarray, sizes: tuple[int, ...], ignored: Ignored = ()) -> None:
        self.features, self.sizes, self.ignored = features, sizes, ignored
        self.fits: dict[float, Readout] = {}  # plain ones by their penalty, for a method to keep
        some = features[:: len(features) // 2000 + 1]
        rank = min(STIFF_DIRECTIONS, *some.shape)
        _, spread, self._directions = randomized_svd(some, rank, n_iter=1, random_state=0)
        self._variances = spread**2 / len(some)

    def __call__(self, loss: Loss, penalty: float, constants: int = 0) -> Readout:
        """The scores may end with `constants` more columns, which have a bias and no weights."""
        concepts = sum(self.sizes)
        shape = self.features.shape[1] + 1, concepts + constants  # the last row is the bias
        stiffness = CURVATURE * self._variances + penalty
        floor = stiffness[-1] if len(stiffness) < shape[0] - 1 else CURVATURE + penalty
        stretch = ((floor / stiffness) ** 0.5 - 1).astype(np.float32)[:, None]

        def precondition(rows: np.ndarray) -> np.ndarray:
            """Makes the curvature about 1 in every direction. It is its own transpose."""
            rows = rows.astype(np.float32)
            rows[:-1] += self._directions.T @ (stretch * (self._directions @ rows[:-1]))
            rows[:-1] /= floor**0.5
            rows[:-1, concepts:] = 0
            rows[-1] /= CURVATURE**0.5
            return rows

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            fit = precondition(flat.reshape(shape))
            weight, pull = fit[:-1], penalty * self._penalised(fit[:-1])
            value, slopes = loss(self.features @ weight + fit[-1])
            slopes = slopes.astype(np.float32, copy=False)
            gradient = np.vstack([(slopes.T @ self.features).T + pull, slopes.sum(0)])
            total = value + float((weight * pull).sum()) / 2
            return total, precondition(gradient).ravel().astype(float)

        options = {"maxiter": STEPS, "ftol": 1e-5, "gtol": 0}
        start = np.zeros(np.prod(shape))
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
        fit = precondition(found.reshape(shape))
        return Readout(fit[:-1], fit[-1], self.sizes)

    def _penalised(self, weight: np.ndarray) -> np.ndarray:
        """(I + the ignored changes' second moments) times each attribute's weights."""
        pulled = weight.copy()
        for part, changes in zip(split(pulled, (*self.sizes, 0)), self.ignored, strict=False):
            part += CHANGE_WEIGHT / max(len(changes), 1) * (changes.T @ (changes @ part))
        return pulled


def cross_entropies(
    sample: Sample, sizes: tuple[int, ...]
) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """From (N, C) scores to each object's loss (N,), summed over its labels, and its gradient."""
    targets, is_labelled = one_hot(sample.codes, sizes), np.repeat(sample.codes >= 0, sizes, axis=1)

    def measure(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Concept by concept in memory, where NumPy's reductions are several times quicker.
        parts = split(np.asfortranarray(scores), sizes)
        log_p = np.hstack([log_softmax(part, axis=1) for part in parts])
        return -np.einsum("nc,nc->n", targets, log_p), np.exp(log_p) * is_labelled - targets

    return measure


def mean_loss(
    sample: Sample,
    sizes: tuple[int, ...],
    weights: np.ndarray | None = None,
    offsets: np.ndarray | float = 0.0,
) -> Loss:
    """The cross-entropy, averaged by `weights` (N,), of the scores plus `offsets` (N, C)."""
    weights = np.ones(len(sample)) if weights is None else weights
    shares, measure = (weights / weights.sum()).astype(np.float32), cross_entropies(sample, sizes)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        losses, slopes = measure(scores + offsets)
        return float(np.dot(shares, losses.astype(float))), shares[:, None] * slopes

    return loss
