"""Eq. 3: a concept is judged in its own subspace only, against the others that live there."""

from dataclasses import replace

from vsa.concepts import ConceptSpace, Scorer
from vsa.structures import Scores


class SuperordinateScorer(Scorer):
    """Leaves relations as they are, since "left" and "front" can hold together."""

    makes_exclusive = True

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        # Eq. 3. Its shift γ cancels in the softmax.
        logits = space.own_subspace(space.cosines(scores.embeddings)) / space.tau
        return replace(scores, concepts=space.normalize(logits), exclusive=True)
