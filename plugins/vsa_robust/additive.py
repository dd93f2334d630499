"""Our remedy: an attribute that is tied to others is read again, apart from their effects."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Self

import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Examples, Survey
from vsa.config import CfgNode, require
from vsa.evaluation import count_pairs, measure_dependence
from vsa.plugins import registries
from vsa_robust.effects import Effects, discriminate, fit_effects
from vsa_robust.readout import Readout

logger = logging.getLogger(__name__)

HIDES_BELOW = 0.6  # an intervention that leaves less of the separation hides the attribute itself
CHANGE_SCALE = 2**0.5  # an intervention's changes count with twice their variance
LARGEST_GAP = 8.0  # in logits, as in Eq. 3; the model's own gaps would claim certainty everywhere
BOOST_STEPS = 6


class AdditiveScorer(Readout):
    """It needs no label: where answers state no concept, the learner's judgement stands in."""

    defining_keys = ("ROBUST.",)

    unseen: Tensor  # (C, C) whether two concepts of a tied pair are missing or rare together
    gaps: Tensor  # (C, C) `Discriminant.gaps` within each fitted attribute
    boost: Tensor  # ()

    def __init__(self, space: ConceptSpace, keys: CfgNode) -> None:
        super().__init__(space)
        self.keys = keys
        self.choices: dict[str, Any] = {}  # for each fitted attribute, what it was given
        self.register_buffer("unseen", torch.zeros(2 * self.bias.shape, dtype=torch.bool))
        self.register_buffer("gaps", torch.zeros(2 * self.bias.shape))
        self.register_buffer("boost", torch.zeros(()))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        keys = cfg.ROBUST
        for name in keys.INTERVENTIONS:
            registries(cfg).interventions.get(name)
        require(keys.INTERVENED_OBJECTS > 0, "ROBUST.INTERVENED_OBJECTS", "at least 1")
        require(0 <= keys.BOOST < 1, "ROBUST.BOOST", "at least 0 and below 1")
        for key in ("SHRINKAGE", "TOLERANCE"):
            require(keys[key] >= 0, f"ROBUST.{key}", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(space, cfg.ROBUST)

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        super().prepare(examples, space)
        self.unseen.zero_()
        self.gaps.zero_()
        self.choices = {}

    def read(self, features: Tensor, concepts: Tensor, space: ConceptSpace) -> Tensor:
        """An unseen combination shows only part of a concept's effect, so it is met part way."""
        log_p = super().read(features, concepts, space)
        is_unseen = self.unseen[space.log_distributions(log_p).argmax(-1)].any(-2)  # (..., C)
        best_seen = space.log_distributions(log_p - 1e3 * is_unseen).argmax(-1)  # (..., K)
        return space.normalize(log_p + self.boost * is_unseen * self.gaps[best_seen].sum(-2))

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        found = examples.survey(with_features=True)
        if not (ties := self._find_ties(found, examples.are_stated, space)):
            logger.info("The remedy finds no pair that it can treat, and changes nothing.")
            return
        validation = examples.validation()
        held_out = validation.survey(with_features=True) if validation else found
        objects = self.keys.INTERVENED_OBJECTS
        changes = {
            name: examples.feature_changes(name, objects) for name in self.keys.INTERVENTIONS
        }
        for attribute, partners in ties.items():
            self._fit(attribute, partners, found, changes, examples.depth_dims, space)
        self._choose_boost(held_out, space)

    def _find_ties(self, found: Survey, exact: bool, space: ConceptSpace) -> dict[str, list[str]]:
        """Each attribute's tied partners. Also notes their unseen combinations."""
        names, words = space.vocabulary.attributes, space.vocabulary.concepts
        every = dict.fromkeys(names, words)
        ties: dict[str, list[str]] = {}
        for pair in measure_dependence(every, count_pairs(every, found.concepts.numpy()), exact):
            first, second = pair["attributes"]
            if pair["biased"] and pair["connected"]:
                ties.setdefault(first, []).append(second)
                ties.setdefault(second, []).append(first)
                for combination in (*pair["missing"], *pair["rare"]):
                    a, b = map(words.index, combination)
                    self.unseen[a, b] = self.unseen[b, a] = True
        return ties

    def _fit(
        self,
        attribute: str,
        partners: Sequence[str],
        found: Survey,
        changes: Mapping[str, Tensor],
        depth_dims: Sequence[int],
        space: ConceptSpace,
    ) -> None:
        columns = [
            found.concepts[:, space.vocabulary.attributes.index(n)] for n in (attribute, *partners)
        ]
        own, *tied = ((column[:, None] == column.unique()).float() for column in columns)
        std = found.features.std(0) + 1e-6
        mean = found.features.mean(0)
        parts = zip(
            *(t.split(list(depth_dims), -1) for t in (found.features, mean, std)), strict=True
        )
        effects = [fit_effects((part - m) / s, own, tied) for part, m, s in parts]
        by_depth = {name: (each / std).split(list(depth_dims), 1) for name, each in changes.items()}
        whole = self._separation(effects)
        kept = [
            name
            for name in by_depth
            if self._separation(effects, by_depth[name]) >= HIDES_BELOW * whole
        ]
        fits = [
            discriminate(each, self.keys.SHRINKAGE, [CHANGE_SCALE * by_depth[n][d] for n in kept])
            for d, each in enumerate(effects)
        ]
        # The depths' logits are averaged, so a depth counts by how well it separates the concepts.
        gaps = torch.stack([fit.gaps for fit in fits])
        typical = gaps.mean(0).sum() / (own.shape[1] * (own.shape[1] - 1))
        scale = min(1, LARGEST_GAP / float(typical + 1e-9)) / len(fits)
        weight = scale * torch.cat([fit.weight for fit in fits]) / std[:, None]
        bias = scale * torch.stack([fit.bias for fit in fits]).sum(0) - mean @ weight
        concepts = columns[0].unique()
        self.store(concepts, weight, bias)
        self.gaps[concepts[:, None], concepts] = scale * gaps.sum(0).to(self.gaps)
        shares = (gaps.sum((1, 2)) / gaps.sum()).tolist()
        self.choices[attribute] = {
            "tied_to": list(partners),
            "ignores": kept,
            "depth_shares": [round(share, 2) for share in shares],
        }
        logger.info("The remedy reads %s apart from %s.", attribute, ", ".join([*partners, *kept]))

    def _separation(self, effects: Sequence[Effects], changes: Sequence[Tensor] = ()) -> float:
        """How far apart the concepts lie over all depths, if each ignores its part of `changes`."""
        fits = (
            discriminate(each, self.keys.SHRINKAGE, changes[depth : depth + 1])
            for depth, each in enumerate(effects)
        )
        return float(sum(fit.gaps.sum() for fit in fits)) ** 0.5

    def _choose_boost(self, held_out: Survey, space: ConceptSpace) -> None:
        """The largest that costs at most `TOLERANCE` on objects like training's."""
        features, scores, true = (
            part.to(self.boost.device)
            for part in (held_out.features, held_out.scores, held_out.concepts)
        )

        def accuracy(boost: float) -> float:
            self.boost.fill_(boost)
            judged = space.log_distributions(self.read(features, scores, space)).argmax(-1)
            return 100 * float((judged == true).all(1).float().mean())

        least = accuracy(0) - self.keys.TOLERANCE
        for step in range(BOOST_STEPS, -1, -1):
            if accuracy(self.keys.BOOST * step / BOOST_STEPS) >= least:
                break

    def summary(self, space: ConceptSpace) -> dict[str, Any]:
        return {"remedy": {"attributes": self.choices, "boost": round(float(self.boost), 4)}}

    def get_extra_state(self) -> dict[str, Any]:
        return self.choices

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.choices = state
