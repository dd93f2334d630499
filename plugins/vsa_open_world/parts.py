"""The contracts of the model's swappable parts. Shapes: n boxes, W words, D dimensions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from torch import Tensor

from vsa.concepts import Component
from vsa.config import CfgNode
from vsa.features import Crop, Proposals
from vsa.modeling import Detector


@dataclass(frozen=True)
class Contest:
    """Boxes to be judged on the words of one family, or on one word that has none."""

    keys: Tensor  # (n, D) a box's product with a word's vector is a logit
    shifts: Tensor  # (n,) added to it, so that 0 is as likely as none of the words
    vectors: Tensor  # (W, D)
    # (D,) a key for what is known without looking at the box: its noun, or the rest of the image.
    context: Tensor
    rivalry: bool  # whether the words exclude each other
    exhaustive: bool  # whether one of them must hold


class TextPart(Component):
    """A component that only this model can use."""

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls()


class WordScorer(TextPart):
    """One link of `MODEL.SCORERS`."""

    starts_chain: ClassVar[bool] = False  # it scores from the keys; others refine its scores
    needs_exclusive = makes_exclusive = False  # every link takes and gives log-odds

    @abstractmethod
    def forward(self, logits: Tensor, contest: Contest) -> Tensor:
        """(n, W) log-odds of each word at each box, from those so far. They start at 0."""


class MatchingEncoder(TextPart):
    """`MODEL.ENCODER`: puts boxes and texts into one space. Its state names its weights."""

    @property
    @abstractmethod
    def dim(self) -> int: ...

    @abstractmethod
    def keys(self, image: Crop, boxes: np.ndarray) -> np.ndarray:
        """(n, D) of the boxes (n, 4) in pixels, scaled so that products with texts are logits."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, D) of unit length."""


class PromptedDetector(Detector):
    """A detector whose boxes any noun can score. The model wraps any other detector into one."""

    judges_looks = False  # whether its keys add to what the encoder knows of colour or material

    @property
    @abstractmethod
    def dim(self) -> int: ...

    @abstractmethod
    def propose(self, image: Crop, boxes: np.ndarray | None = None) -> Proposals:
        """Its own boxes, or else `boxes`. A noun's logit is above 0 where it is likely."""

    @abstractmethod
    def embed(self, nouns: Sequence[str]) -> np.ndarray:
        """(nouns, D) of unit length."""

    def pin(self) -> dict[str, Any]:
        """What a run stores, so that `use_pin` finds these very weights again."""
        return {}

    def use_pin(self, pin: dict[str, Any]) -> None:
        pass
