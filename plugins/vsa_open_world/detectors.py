"""The detector `owlvit`, and the wrapper that lets any other detector take nouns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from vsa.config import CfgNode, require
from vsa.features import Crop, ProposalNetwork, Proposals, whole_images
from vsa.limits import MAX_OBJECTS
from vsa.modeling import Detector, pick_device
from vsa.structures import Detections, clip_boxes
from vsa_open_world.captions import PHOTO, PHOTO_MARGIN, of_noun
from vsa_open_world.geometry import distinct, overlaps
from vsa_open_world.lexicon import Lexicon
from vsa_open_world.parts import MatchingEncoder, PromptedDetector

KEY = "OPEN_WORLD.DETECTOR_WEIGHTS"
FIT = 10  # logits that a perfect overlap with a given box is worth


class OwlVit(PromptedDetector):
    """Without nouns, as in `detect`, it looks for the things that the lexicon lists."""

    judges_looks = True

    def __init__(self, network: ProposalNetwork, min_score: float) -> None:
        self.network, self.min_score = network, min_score

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        keys = cfg.OPEN_WORLD
        require(0 < keys.MIN_SCORE < 1, "OPEN_WORLD.MIN_SCORE", "above 0 and below 1")
        require(bool(keys.DETECTOR_WEIGHTS), KEY, "the name or the folder of a model")
        name, revision = keys.DETECTOR_WEIGHTS, keys.DETECTOR_REVISION
        return cls(ProposalNetwork(name, revision, KEY, pick_device(cfg)), keys.MIN_SCORE)

    @property
    def dim(self) -> int:
        return self.network.dim

    @property
    def fingerprint(self) -> Any:
        return [self.network.cache_key, Lexicon().things]

    def propose(self, image: Crop, boxes: np.ndarray | None = None) -> Proposals:
        found = self.network.propose(image)
        shifts = found.shifts - math.log(self.min_score / (1 - self.min_score))
        if boxes is None:
            return found._replace(shifts=shifts)
        # A given box takes the key of the proposal on it that is most surely some thing.
        rows = (FIT * overlaps(boxes, found.boxes) + self._peaks(found)).argmax(1)
        return Proposals(boxes, found.keys[rows], shifts[rows])

    def embed(self, nouns: Sequence[str]) -> np.ndarray:
        return self.network.embed([*map(of_noun, nouns)])

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        detections = []
        for found in map(self.network.propose, whole_images(images)):
            peaks = self._peaks(found)
            rows = distinct(found.boxes, np.argsort(-peaks)[:MAX_OBJECTS])
            scores = 1 / (1 + np.exp(-peaks[rows]))
            detections.append(Detections(found.boxes[rows], np.zeros(len(rows), np.int64), scores))
        return detections

    def pin(self) -> dict[str, Any]:
        return {"name": self.network.name, "commit": self.network.source.commit}

    def use_pin(self, pin: dict[str, Any]) -> None:
        if pin["name"] == self.network.name and not self.network.revision:
            self.network = replace(self.network, revision=pin["commit"])

    def _peaks(self, found: Proposals) -> np.ndarray:
        return (found.keys @ self._things.T).max(1) + found.shifts

    @cached_property
    def _things(self) -> np.ndarray:
        return self.embed(Lexicon().things)


class NamedByCrops(PromptedDetector):
    """The boxes of a detector that knows no words, whose crops the encoder matches with nouns."""

    def __init__(self, detector: Detector, encoder: MatchingEncoder) -> None:
        self.detector, self.encoder, self.name = detector, encoder, detector.name

    @property
    def dim(self) -> int:
        return self.encoder.dim

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        return self.detector.detect(images)

    def propose(self, image: Crop, boxes: np.ndarray | None = None) -> Proposals:
        if boxes is None:
            (found,) = self.detect([image.read()])
            boxes, has_area = clip_boxes(found.boxes, *image.box[2:])
            boxes = boxes[has_area & (found.scores >= self.detector.min_score)]
        keys = self.encoder.keys(image, boxes)
        return Proposals(boxes, keys, -keys @ self.encoder.embed([PHOTO])[0] - PHOTO_MARGIN)

    def embed(self, nouns: Sequence[str]) -> np.ndarray:
        return self.encoder.embed([*map(of_noun, nouns)])
