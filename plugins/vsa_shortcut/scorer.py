"""Learns shortcuts beside the model in training, and blocks them at test time."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any, Self, cast

import torch
from torch import Tensor, nn

from vsa.concepts import ConceptSpace, Examples, Loss, Pass, Scorer
from vsa.config import CfgNode, require
from vsa.errors import UserError, suggest
from vsa.evaluation import is_tied
from vsa.plugins import registries
from vsa.structures import Scores
from vsa_shortcut.correction import CORRECTIONS
from vsa_shortcut.shortcut import Shortcut

logger = logging.getLogger(__name__)

AUTO = (("auto",),)  # as `SHORTCUT.PAIRS auto` is read
STRENGTH_STEPS = 10  # strengths tried between zero and `SHORTCUT.STRENGTH`


class ShortcutScorer(Scorer):
    needs_exclusive = True
    defining_keys = ("SHORTCUT.PAIRS",)

    def __init__(self, shortcuts: Sequence[Shortcut], cfg: CfgNode, answer_loss: Loss) -> None:
        super().__init__()
        self.shortcuts = cast(Sequence[Shortcut], nn.ModuleList(shortcuts))
        self.answer_loss = answer_loss
        self.keys, self.validation_sets = cfg.SHORTCUT, list(cfg.DATASETS.VAL)
        self.chosen: dict[str, Any] = {}  # a strength, and the settings it was chosen under
        self.untied: list[list[int]] = []

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        registries(cfg).losses.get("answer").check_config(cfg)
        keys = cfg.SHORTCUT
        require(keys.HIDDEN_DIM > 0, "SHORTCUT.HIDDEN_DIM", "at least 1")
        for key in ("STRENGTH", "TOLERANCE"):
            require(keys[key] >= 0, f"SHORTCUT.{key}", "at least 0")
        require(keys.SPACE in CORRECTIONS, "SHORTCUT.SPACE", " or ".join(CORRECTIONS))
        require(0 < keys.FLOOR < 1, "SHORTCUT.FLOOR", "between 0 and 1")
        require(
            bool(cfg.DATASETS.VAL) or not keys.CHOOSE_STRENGTH,
            "DATASETS.VAL",
            "set to choose the shortcut's strength, unless SHORTCUT.CHOOSE_STRENGTH is false",
        )
        is_pairs = keys.PAIRS and all(len(set(pair)) == len(pair) == 2 for pair in keys.PAIRS)
        expected = "auto, or a list of pairs such as [[color, shape]]"
        require(bool(is_pairs) or keys.PAIRS == AUTO, "SHORTCUT.PAIRS", expected)

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        keys, attributes = cfg.SHORTCUT, space.vocabulary.attributes
        pairs = [*permutations(attributes, 2)] if keys.PAIRS == AUTO else keys.PAIRS
        for name in (name for pair in pairs for name in pair if name not in attributes):
            raise UserError(
                f"SHORTCUT.PAIRS: {name!r} is no attribute. {suggest(name, attributes)}"
            )
        shortcuts = [
            Shortcut(attributes.index(source), attributes.index(target), space.dim, keys.HIDDEN_DIM)
            for source, target in pairs
        ]
        return cls(shortcuts, cfg, registries(cfg).losses.get("answer").from_config(cfg, space))

    @property
    def blocked(self) -> list[Shortcut]:
        """With `auto`, a shortcut is learned for every pair, and those of tied pairs are kept."""
        return [s for s in self.shortcuts if [s.source, s.target] not in self.untied]

    @property
    def strength(self) -> float:
        """Zero from training until `calibrate`, so that the bias audit sees the bias."""
        if self.chosen.get("pending"):
            return 0.0
        return self.chosen.get("strength", 0.0) if self.keys.CHOOSE_STRENGTH else self.keys.STRENGTH

    def forward(self, scores: Scores, space: ConceptSpace) -> Scores:
        if self.training or not self.strength:
            return scores
        correct, concepts = CORRECTIONS[self.keys.SPACE], space.normalize(scores.concepts)
        for shortcut in self.blocked:
            guess = shortcut(scores.concepts, space)
            corrected = correct(concepts, guess, self.strength, self.keys.FLOOR)
            concepts = space.normalize(corrected.where(space.membership[shortcut.target], concepts))
        return replace(scores, concepts=concepts)

    def observe(self, step: Pass) -> None:
        self.chosen = {"pending": True}  # a strength chosen for earlier weights no longer holds

    def losses(self, step: Pass) -> dict[str, Tensor]:
        fixed = _detached(step.scores)
        terms = [self._fit_to_answers(shortcut, step, fixed) for shortcut in self.shortcuts]
        return {"shortcut": torch.stack(terms).sum()} if terms else {}

    def _fit_to_answers(self, shortcut: Shortcut, step: Pass, fixed: Scores) -> Tensor:
        """Answers the questions again, with Eq. 9 in place of the target's scores."""
        space = step.learner.space
        guess = shortcut(fixed.concepts, space)
        concepts = guess.where(space.membership[shortcut.target], fixed.concepts)
        return self.answer_loss(step.learner.answer(step.batch, replace(fixed, concepts=concepts)))

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        if self.keys.PAIRS == AUTO:
            counts, inside = examples.combinations(), space.membership.cpu()
            by_source = examples.source_p_values().tolist()
            self.untied = [
                [s.source, s.target]
                for s in self.shortcuts
                if not is_tied(
                    counts[inside[s.source]][:, inside[s.target]],
                    len(self.shortcuts) // 2,
                    by_source[s.source][s.target],
                )
            ]

    def calibrate(self, validate: Callable[[], float]) -> None:
        self.chosen.pop("pending", None)
        settings = {key: self.keys[key] for key in ("SPACE", "FLOOR", "STRENGTH", "TOLERANCE")}
        settings["VAL"] = self.validation_sets
        if not self.keys.CHOOSE_STRENGTH or self.chosen.get("settings") == settings:
            return
        self.chosen = {}
        least = validate() - self.keys.TOLERANCE
        for step in range(STRENGTH_STEPS, -1, -1):
            strength = round(self.keys.STRENGTH * step / STRENGTH_STEPS, 6)
            self.chosen = {"strength": strength, "settings": settings}
            if not step or validate() >= least:
                break
        logger.info("Chose a shortcut strength of %g on the validation set.", self.strength)

    def summary(self, space: ConceptSpace) -> dict[str, Any]:
        names, words = space.vocabulary.attributes, space.vocabulary.concepts
        pairs = []
        for shortcut in self.blocked:
            table = shortcut.table(space).exp().tolist()
            rows, columns = (
                space.membership[k].nonzero()[:, 0].tolist()
                for k in (shortcut.source, shortcut.target)
            )
            learned = {words[r]: {words[c]: round(table[r][c], 4) for c in columns} for r in rows}
            source, target = names[shortcut.source], names[shortcut.target]
            pairs.append({"source": source, "target": target, "probabilities": learned})
        return {"shortcut": {"space": self.keys.SPACE, "strength": self.strength, "pairs": pairs}}

    def get_extra_state(self) -> dict[str, Any]:
        return self.chosen | ({"untied": self.untied} if self.untied else {})

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.chosen = dict(state)
        self.untied = self.chosen.pop("untied", [])


def _detached(scores: Scores) -> Scores:
    """The stop-gradient of Figure 4."""
    tensors: dict[str, Any] = {k: v.detach() for k, v in vars(scores).items() if torch.is_tensor(v)}
    return replace(scores, **tensors)
