"""Whether an image is like any of those that a model trained on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

KEPT = 2000  # training objects
USUAL = 0.95  # the quantile of their distances to each other that counts as usual
LEEWAY = 0.65  # of the way from a usual distance to that of a picture of nothing


def pictures_of_nothing() -> np.ndarray:
    """(6, 64, 64, 3) uint8 noise and stripes, which show what a large distance is to a backbone."""
    rng = np.random.default_rng(0)
    grains = [(64, 64), (16, 16), (4, 4), (1, 16), (16, 1), (2, 2)]
    blocks = (rng.integers(256, size=(*grain, 3), dtype=np.uint8) for grain in grains)
    return np.stack([b.repeat(64 // len(b), 0).repeat(64 // b.shape[1], 1) for b in blocks])


@dataclass(frozen=True)
class Familiarity:
    """An object is unfamiliar if its cosine distance to every reference is above `limit`.

    Only the backbone's last depth counts, since the earlier ones change with light and style.
    """

    references: np.ndarray  # (M, width of the last depth) float16, of unit length
    limit: float

    @classmethod
    def learn(
        cls, features: np.ndarray, sources: np.ndarray, nothing: np.ndarray, width: int
    ) -> Familiarity:
        """`nothing` holds the features of `pictures_of_nothing`."""
        rows = np.random.default_rng(0).permutation(len(features))[:KEPT]
        references = _directions(features[rows], width)
        sources = sources[rows] if len(set(sources[rows])) > 1 else rows
        alike = np.where(sources[:, None] != sources, references @ references.T, -1)
        usual = np.quantile(1 - alike.max(1), USUAL)
        far = np.median(1 - (_directions(nothing, width) @ references.T).max(1))
        limit = usual + max(LEEWAY * (far - usual), 0.1 * usual, 1e-3)
        return cls(references.astype(np.float16), float(limit))

    def is_unfamiliar(self, features: np.ndarray) -> np.ndarray:
        """(N, F) -> (N,)."""
        references, parts = self.references.astype(np.float32).T, len(features) // 4096 + 1
        directions = np.array_split(_directions(features, len(references)), parts)
        return 1 - np.concatenate([(part @ references).max(1) for part in directions]) > self.limit


def _directions(features: np.ndarray, width: int) -> np.ndarray:
    last = features[:, -width:].astype(np.float32)
    return last / np.linalg.norm(last, axis=1, keepdims=True).clip(1e-12)
