"""Scores words on the boxes of one image. Shapes: P proposals, n boxes, W words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from vsa.features import Crop, Proposals
from vsa_open_world import captions
from vsa_open_world.lexicon import IMAGE, KIND, THING, Lexicon
from vsa_open_world.parts import Contest, MatchingEncoder, PromptedDetector

LOOKS = ("color", "material", "pattern", "shape")  # they look alike on any noun
# How much the crop, the whole image and the detector's key each say of such a family.
CROP_WEIGHT, IMAGE_WEIGHT, DETECTOR_WEIGHT = 0.35, 0.35, 1.4
THING_MARGIN = 0.8  # logits: the best of all nouns scores well at many a box


class Offsets(nn.Module):
    """What answers have added to some words' vectors. Every other word keeps its own."""

    def __init__(self, words: Sequence[str], dim: int) -> None:
        super().__init__()
        self.rows = {word: row for row, word in enumerate(words)}
        self.weight = nn.Parameter(torch.zeros(len(words), dim))

    def forward(self, words: Sequence[str], vectors: np.ndarray, keys: Tensor) -> Tensor:
        """(W, D) from the words' text vectors, for use with `keys` (n, D).

        An offset is in logits whatever the keys' length, so one learning rate suits both towers.
        """
        tuned = torch.tensor(vectors, device=self.weight.device)
        if places := [place for place, word in enumerate(words) if word in self.rows]:
            offsets = self.weight[[self.rows[words[place]] for place in places]]
            tuned[places] += offsets / keys.norm(dim=1).mean()
        return tuned


@dataclass
class Judge:
    """A row is a proposal's position, and -1 is the whole image."""

    image: Crop
    given: np.ndarray | None  # boxes that take the place of the detector's
    detector: PromptedDetector
    encoder: MatchingEncoder
    scorers: Sequence[nn.Module]  # each a `WordScorer`
    lexicon: Lexicon
    noun_offsets: Offsets
    property_offsets: Offsets

    @cached_property
    def proposals(self) -> Proposals:
        return self.detector.propose(self.image, self.given)

    def boxes(self, rows: Sequence[int]) -> np.ndarray:
        """(n, 4) in pixels."""
        found = [self.image.box if row < 0 else self.proposals.boxes[row] for row in rows]
        return np.array(found, np.float32).reshape(-1, 4)

    def noun(self, noun: str) -> tuple[Tensor, Tensor]:
        """(P,) the noun's logit among its rivals, and (P,) its likeness, which ranks boxes."""
        own = self.lexicon.examples(noun)
        rivals = [] if noun == THING else self.lexicon.rivals(noun, KIND)
        if len(rivals) == len(self.lexicon.things):  # a "poodle" would lose to "dog"
            rivals.pop(int((self.detector.embed(rivals) @ self.detector.embed([noun]).T).argmax()))
        words = [*dict.fromkeys([noun] * (noun != THING) + list(own))]
        contest = self._noun_contest([*words, *rivals], slice(None), rivalry=bool(rivals))
        likeness = (contest.keys @ contest.vectors[: len(words)].T).amax(1) + contest.shifts
        logits = self._score(contest)[:, : len(words)].amax(1)
        return logits - THING_MARGIN * (noun == THING), likeness

    def family(self, noun: str, rows: list[int], family: str) -> Tensor:
        """(n, W) logits of the family's words. A query's own softmax makes them compete."""
        words = self.lexicon.families[family]
        if family in self.lexicon.noun_families and noun != IMAGE:
            return self._score(self._noun_contest(words, rows, rivalry=False))
        return self._score(replace(self._contest(noun, rows, words, family), rivalry=False))

    def said_of(self, noun: str, rows: list[int], word: str) -> Tensor:
        """(n,) log-odds of something that is said of the noun."""
        family = self.lexicon.family_of(word)
        words = [word, *(self.lexicon.rivals(word, family) if family else ())]
        return self._score(self._contest(noun, rows, words, family))[:, 0]

    def relation(self, pair: tuple[str, str, str], boxes: np.ndarray) -> Tensor:
        """(n,) log-odds of a noun, a relation and a landmark, in boxes that hold both."""
        noun, relation, landmark = pair
        texts = [captions.of_relation(noun, link, landmark) for link in (relation, "and")]
        keys = self._tensor(self.encoder.keys(self.image, boxes))
        stated, neutral = self.property_offsets([relation, ""], self.encoder.embed(texts), keys)
        return keys @ (stated - neutral)

    def _noun_contest(
        self, words: Sequence[str], rows: slice | list[int], rivalry: bool
    ) -> Contest:
        keys, shifts = self._tensor(self.proposals.keys), self._tensor(self.proposals.shifts)
        vectors = self.noun_offsets(words, self.detector.embed(words), keys)
        context = keys.sum(0) / max(len(keys), 1)
        return Contest(keys[rows], shifts[rows], vectors, context, rivalry, exhaustive=False)

    def _contest(
        self, noun: str, rows: list[int], words: Sequence[str], family: str | None
    ) -> Contest:
        """A word holds on its own if its caption fits better than the bare noun's."""
        is_look = family in LOOKS and noun != IMAGE
        carrier = THING if is_look else noun
        texts = [captions.of_property(carrier, word) for word in words]
        embedded = self.encoder.embed([*texts, captions.of_noun(carrier), captions.of_noun(noun)])
        keys = self._tensor(self.encoder.keys(self.image, self.boxes(rows)))
        if is_look:
            whole = self._tensor(self.encoder.keys(self.image, self.boxes([-1])))
            keys = CROP_WEIGHT * keys + IMAGE_WEIGHT * whole
        vectors = self.property_offsets([*words, "", ""], embedded, keys)
        # The noun's text takes the place of the box, as a key of the same length.
        context = vectors[-1] * keys.norm(dim=1).mean()
        if is_look and self.detector.judges_looks:
            phrases = [*(f"{word} {THING}" for word in words), THING, noun]
            vectors = torch.cat([vectors, self._tensor(self.detector.embed(phrases))], 1)
            keys = torch.cat([keys, DETECTOR_WEIGHT * self._tensor(self.proposals.keys[rows])], 1)
            context = torch.cat([context, torch.zeros_like(keys[0, len(context) :])])
        shifts = -keys @ vectors[-2] - captions.PHOTO_MARGIN * (noun == IMAGE)
        return Contest(keys, shifts, vectors[:-2], context, rivalry=True, exhaustive=True)

    def _score(self, contest: Contest) -> Tensor:
        logits = contest.keys.new_zeros(len(contest.keys), len(contest.vectors))
        for scorer in self.scorers:
            logits = scorer(logits, contest)
        return logits

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.noun_offsets.weight.device)
