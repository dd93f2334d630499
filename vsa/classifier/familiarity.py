"""Whether an image is like any of those that a model trained on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

KEPT = 2000  # training objects
USUAL = 0.95  # the quantile of their distances from which the limit is set
MARGIN = 1.5


@dataclass(frozen=True)
class Familiarity:
    """An object is unfamiliar if its nearest training object is further than `limit`."""

    references: np.ndarray  # (M, F) float16, as `_directions` gives them
    dims: tuple[int, ...]  # of the features' depths
    limit: float

    @classmethod
    def learn(cls, features: np.ndarray, sources: np.ndarray, dims: tuple[int, ...]) -> Familiarity:
        """The limit comes from how far each training object is from those of other sources."""
        rows = np.random.default_rng(0).permutation(len(features))[:KEPT]
        references, sources = _directions(features[rows], dims), sources[rows]
        if len(set(sources)) < 2:
            sources = np.arange(len(rows))
        is_other = sources[:, None] != sources
        distances = 1 - np.where(is_other, references @ references.T, -1).max(1)
        limit = max(MARGIN * float(np.quantile(distances, USUAL)), 1e-3)
        return cls(references.astype(np.float16), dims, limit)

    def is_unfamiliar(self, features: np.ndarray) -> np.ndarray:
        """(N, F) -> (N,)."""
        references, parts = self.references.astype(np.float32), len(features) // 4096 + 1
        nearest = [
            (_directions(part, self.dims) @ references.T).max(1)
            for part in np.array_split(features, parts)
        ]
        return 1 - np.concatenate(nearest) > self.limit


def _directions(features: np.ndarray, dims: tuple[int, ...]) -> np.ndarray:
    """Rows of unit length, in which each depth counts alike."""
    parts = np.split(features.astype(np.float32), np.cumsum(dims)[:-1], axis=1)
    units = [part / np.linalg.norm(part, axis=1, keepdims=True).clip(1e-12) for part in parts]
    return np.hstack(units) / len(dims) ** 0.5
