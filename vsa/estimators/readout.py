"""What every estimator ends with.

Shapes: N objects, F features, K attributes, C concepts of all attributes, Z combinations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

MAX_COMBINATIONS = 4096  # with more, each attribute is read on its own
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Readout:
    """A linear map from features to the scores of concepts.

    Parameters
    ----------
    weight : (F, C) array
        The concepts stand attribute after attribute.
    bias : (C,) array
    sizes : tuple of int
        The number of concepts of each attribute.
    offsets : array that broadcasts to `sizes`, optional
        With it, a combination scores the sum of its concepts' scores and its offset, and a
        concept scores as its best combination does. An attribute of length 1 is read on its own.
    sharpness : (K,) array, optional
        Multiplies each attribute's scores last, which calibrates its confidences.
    hidden : int
        So many of the last attributes are only guesses. They help to read the others, and have no
        probabilities or predictions of their own.

    Examples
    --------
    >>> import numpy as np
    >>> readout = Readout(np.array([[-1.0, 1.0]]), np.zeros(2), sizes=(2,))
    >>> readout.predict(np.array([[-3.0], [2.0]]))
    array([[0],
           [1]])
    """

    weight: np.ndarray
    bias: np.ndarray
    sizes: tuple[int, ...]
    offsets: np.ndarray | None = None
    sharpness: np.ndarray | None = None
    hidden: int = 0

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(N, F) -> (N, C), without the offsets."""
        return features @ self.weight.astype(features.dtype) + self.bias

    def log_probabilities(self, features: np.ndarray) -> list[np.ndarray]:
        """(N, F) -> for each attribute, (N, its concepts)."""
        parts = np.array_split(self.scores(features), len(features) // ROWS_AT_ONCE + 1)
        scores = map(np.concatenate, zip(*map(self._decode, parts), strict=True))
        factors = np.ones(len(self.sizes)) if self.sharpness is None else self.sharpness
        shown = zip(factors[: len(factors) - self.hidden], scores, strict=False)
        return [log_softmax(factor * each, axis=1) for factor, each in shown]

    def predict(self, features: np.ndarray) -> np.ndarray:
        """(N, F) -> (N, K) each attribute's likeliest concept."""
        return np.stack([each.argmax(1) for each in self.log_probabilities(features)], axis=1)

    def _decode(self, scores: np.ndarray) -> list[np.ndarray]:
        parts = split(scores, self.sizes)
        if self.offsets is None:
            return parts
        joined = [k for k, length in enumerate(self.offsets.shape) if length > 1]
        others = {k: tuple(1 + j for j in range(len(parts)) if j != k) for k in joined}
        joint = self.offsets + sum(np.expand_dims(parts[k], others[k]) for k in joined)
        return [joint.max(others[k]) if k in joined else part for k, part in enumerate(parts)]


def split(columns: np.ndarray, sizes: tuple[int, ...]) -> list[np.ndarray]:
    """(..., C) -> a view of each attribute's columns."""
    return np.split(columns, np.cumsum(sizes)[:-1], axis=-1)


def one_hot(codes: np.ndarray, sizes: tuple[int, ...]) -> np.ndarray:
    """(N, K) -> (N, C). A missing label, -1, gives zeros."""
    parts = [column[:, None] == np.arange(n) for column, n in zip(codes.T, sizes, strict=True)]
    return np.hstack(parts).astype(np.float32)


def every_combination(sizes: tuple[int, ...]) -> np.ndarray:
    """(Z, K), in the order of `np.ravel_multi_index`."""
    return np.indices(sizes).reshape(len(sizes), -1).T


def side_by_side(readouts: Sequence[Readout]) -> Readout:
    """One readout of the attributes of all, less their offsets and sharpness."""
    weights, biases, sizes = zip(*((r.weight, r.bias, r.sizes) for r in readouts), strict=True)
    return Readout(np.hstack(weights), np.concatenate(biases), sum(sizes, ()))
