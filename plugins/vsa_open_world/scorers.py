"""The scorers of open words, after Eq. 1, 9 and 3 of paper 1."""

from __future__ import annotations

import math
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from vsa.config import CfgNode
from vsa_open_world.parts import Contest, WordScorer

EPSILON = 1e-6  # keeps the log-odds of a probability finite


class Similarity(WordScorer):
    """Eq. 1: each word is judged alone, by its vector's likeness to the box."""

    starts_chain = True

    def forward(self, logits: Tensor, contest: Contest) -> Tensor:
        return contest.keys @ contest.vectors.T + contest.shifts[:, None]


class ContextShortcut(WordScorer):
    """Eq. 9, subtracted in log space: what the context alone says of each word.

    The towers already map a noun into the space of its colours, so there is no h to learn.
    """

    def __init__(self, strength: float) -> None:
        super().__init__()
        self.strength = strength

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls(cfg.OPEN_WORLD.SHORTCUT_STRENGTH)

    def forward(self, logits: Tensor, contest: Contest) -> Tensor:
        suggested = contest.vectors.detach() @ contest.context
        return logits - self.strength * (suggested - suggested.mean())


class Family(WordScorer):
    """Eq. 3: a softmax over a family's words.

    A bus may be red and white at once, so a word need not beat all of its rivals together.
    """

    def __init__(self, leeway: float) -> None:
        super().__init__()
        self.leeway = leeway

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        return cls(cfg.OPEN_WORLD.LEEWAY)

    def forward(self, logits: Tensor, contest: Contest) -> Tensor:
        words = logits.shape[1]
        if not contest.rivalry or words == 1:
            return logits
        options = logits if contest.exhaustive else pad(logits, (0, 1))  # "none of them" scores 0
        log_p = options.log_softmax(1)[:, :words]
        return log_p - torch.log(EPSILON - torch.expm1(log_p)) + self.leeway * math.log(words - 1)
