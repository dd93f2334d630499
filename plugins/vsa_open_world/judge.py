"""Scores words on the boxes of one image. Shapes: P proposals, n boxes, W words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from vsa.features import Crop, Proposals
from vsa_open_world import captions
from vsa_open_world.lexicon import IMAGE, KIND, THING, Lexicon
from vsa_open_world.parts import Contest, MatchingEncoder, PromptedDetector
from vsa_open_world.pixels import color_evidence

LOOKS = ("color", "material", "pattern", "shape")  # the detector's key knows them too
# How much the crop, the whole image, the detector's key and the pixels each say of such a family.
CROP_WEIGHT, IMAGE_WEIGHT, DETECTOR_WEIGHT, PIXEL_WEIGHT = 0.25, 0.55, 1.2, 0.35
# Of a crop's log-odds, beside the detector's. A small crop is blurred, and seldom wins outright.
OPINION_WEIGHT, OPINION_LEEWAY = 0.3, 2.0
LARGEST_NUMERAL = 10  # the encoder tells no larger ones apart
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
        words, rivals = self._sides(noun)
        contest = self._noun_contest([*words, *rivals], slice(None), rivalry=bool(rivals))
        likeness = (contest.keys @ contest.vectors[: len(words)].T).amax(1) + contest.shifts
        logits = self._score(contest)[:, : len(words)].amax(1)
        return logits - THING_MARGIN * (noun == THING), likeness

    def second_opinion(self, noun: str, row: int) -> Tensor:
        """What the encoder's view of one box adds to the logit of the noun."""
        if noun in self.noun_offsets.rows and not self.lexicon.is_listed(noun):
            return self._tensor(np.zeros(()))  # answers taught this word to the detector alone
        words, rivals = self._sides(noun)
        texts = [*map(captions.of_noun, [*words, *rivals]), captions.PHOTO]
        keys, vectors = self._keys([row]), self._tensor(self.encoder.embed(texts))
        shifts = -keys @ vectors[-1] - captions.PHOTO_MARGIN
        no_context = torch.zeros_like(keys[0])
        contest = Contest(keys, shifts, vectors[:-1], no_context, rivalry=True, exhaustive=True)
        return OPINION_WEIGHT * (self._score(contest)[0, : len(words)].max() + OPINION_LEEWAY)

    def numerals(self, noun: str, most: int) -> Tensor:
        """(most,) how well the whole image fits "one dog", "two dogs" and so on."""
        texts = [captions.of_number(noun, min(n + 1, LARGEST_NUMERAL)) for n in range(most)]
        return self._tensor(self.encoder.embed(texts)) @ self._keys([-1])[0]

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

    def _sides(self, noun: str) -> tuple[list[str], list[str]]:
        """The words that stand for the noun, and its rivals."""
        rivals = [] if noun == THING else self.lexicon.rivals(noun, KIND)
        if len(rivals) == len(self.lexicon.things):  # a "poodle" would lose to "dog"
            rivals.pop(int((self.detector.embed(rivals) @ self.detector.embed([noun]).T).argmax()))
        return [*dict.fromkeys([noun] * (noun != THING) + [*self.lexicon.examples(noun)])], rivals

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
        texts = [*(captions.of_property(noun, word) for word in words), captions.of_noun(noun)]
        keys = self._keys(rows)
        if is_look:
            # The whole image cannot tell several boxes apart, so it then leaves more to each crop.
            shared = IMAGE_WEIGHT / len(rows)
            keys = (CROP_WEIGHT + IMAGE_WEIGHT - shared) * keys + shared * self._keys([-1])
        vectors = self.property_offsets([*words, ""], self.encoder.embed(texts), keys)
        # The noun's text takes the place of the box, as a key of the same length.
        context = vectors[-1] * keys.norm(dim=1).mean()
        # Further evidence adds to the logits by making the keys and the vectors longer.
        if is_look and self.detector.judges_looks:
            phrases = [*(f"{word} {THING}" for word in words), THING]
            vectors = torch.cat([vectors, self._tensor(self.detector.embed(phrases))], 1)
            keys = torch.cat([keys, DETECTOR_WEIGHT * self._tensor(self.proposals.keys[rows])], 1)
        if is_look and family == "color":
            vectors = torch.cat([vectors, torch.eye(len(texts), len(words)).to(vectors)], 1)
            keys = torch.cat([keys, PIXEL_WEIGHT * self._pixels(noun, rows, words)], 1)
        context = pad(context, (0, keys.shape[1] - len(context)))
        shifts = -keys @ vectors[-1] - captions.PHOTO_MARGIN * (noun == IMAGE)
        return Contest(keys, shifts, vectors[:-1], context, rivalry=True, exhaustive=True)

    def _pixels(self, noun: str, rows: list[int], colors: Sequence[str]) -> Tensor:
        """(n, W). The box of a setting, such as the sky, mostly holds some thing in front of it."""
        boxes = self.boxes([-1] * len(rows) if noun in self.lexicon.settings else rows)
        basic = [self.lexicon.basic_word(color, "color") for color in colors]
        image = self.image.read()
        found = [color_evidence(image, box) for box in boxes]
        return self._tensor(np.array([[shares.get(c, 0) for c in basic] for shares in found]))

    def _keys(self, rows: Sequence[int]) -> Tensor:
        return self._tensor(self.encoder.keys(self.image, self.boxes(rows)))

    def _score(self, contest: Contest) -> Tensor:
        logits = contest.keys.new_zeros(len(contest.keys), len(contest.vectors))
        for scorer in self.scorers:
            logits = scorer(logits, contest)
        return logits

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.noun_offsets.weight.device)
