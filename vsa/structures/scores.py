"""What flows from the encoder through the scorers to the executor.

Shapes: B images, N object slots, C concepts, R relations, K attributes (one subspace each),
D subspace dimensions, Q questions.
"""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from vsa.structures.operations import Type
from vsa.structures.vocabulary import Vocabulary

CERTAIN = 10.0  # the logit of a plain fact, such as being in the scene
IMPOSSIBLE = -1e4  # the logit of padding: finite, so that no gradient turns NaN


@dataclass(frozen=True)
class Features:
    """What an encoder gives."""

    objects: Tensor  # (B, N, object_dim)
    pairs: Tensor  # (B, N, N, pair_dim); entry (i, j) describes j as seen from i


@dataclass(frozen=True)
class Scores:
    """What a scorer takes and gives. Change fields with `dataclasses.replace`."""

    valid: Tensor  # (B, N) False for padding
    embeddings: Tensor  # (B, N, K, D) f_k(v), of unit length
    pair_embeddings: Tensor  # (B, N, N, D) of any length
    # (B, N, C) log-odds of each concept; or, if `exclusive`, log-probabilities up to a constant
    # for each superordinate, which the core normalises.
    concepts: Tensor
    relations: Tensor  # (B, N, N, R) log-odds that j is <relation> of i
    # (..., K, C) log of the share of a concept's score that comes from each subspace.
    # It starts as log b, and routes queries until scores are exclusive.
    log_shares: Tensor
    exclusive: bool = False  # whether an object has exactly one concept of each superordinate
    features: Tensor | None = None  # (B, N, object_dim) the encoder's, for a scorer that reads them


@dataclass(frozen=True)
class ScoreTables:
    """All that an executor reads: logits derived from the last scorer's `Scores`."""

    valid: Tensor  # (B, N)
    concepts: Tensor  # (B, N, C) object has the concept
    relations: Tensor  # (B, N, N, R) j is <relation> of i
    same: Tensor  # (B, N, N, K) i and j share the attribute
    query: Tensor  # (B, N, K, C) over the concepts that answer a query on each attribute
    boxes: Tensor | None = None  # (B, N, 4) as shares of the image's width and height
    aspects: Tensor | None = None  # (B,) each image's width over its height; None for squares


@dataclass(frozen=True)
class Answers:
    """An executor's output. Entries that do not fit a question's answer type are zero."""

    values: Tensor  # (Q,) a count, or the logit of "yes"
    words: Tensor  # (Q, C) logits over concepts

    def decide(self, answer_types: np.ndarray) -> np.ndarray:
        """(Q,) each answer as a count, as 0 or 1, or as a concept's index."""
        values = self.values.detach().float().cpu().numpy()
        words = self.words.argmax(-1).cpu().numpy()
        return np.choose(answer_types, [values.round(), values > 0, words]).astype(np.int64)

    def spell(self, answer_types: np.ndarray, vocabulary: Vocabulary) -> list[str]:
        """The answers as text: "2", "yes", "red"."""
        spellings = {Type.TRUTH: ("no", "yes"), Type.WORD: vocabulary.concepts}
        return [
            spellings[kind][value] if kind in spellings else str(value)
            for kind, value in zip(answer_types, self.decide(answer_types), strict=True)
        ]
