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
from vsa_robust.readout import Readout
from vsa_robust.tied import TiedAttribute

logger = logging.getLogger(__name__)

HIDES_BELOW = 0.6  # an intervention that leaves less of the separation hides the attribute...
CLEARLY = 1.25  # ...unless it leaves this many times what it leaves of a partner's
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
        self._fit(ties, found, changes, examples.depth_dims, space)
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
        ties: Mapping[str, list[str]],
        found: Survey,
        changes: Mapping[str, Tensor],
        depth_dims: Sequence[int],
        space: ConceptSpace,
    ) -> None:
        models, left = {}, {}
        for attribute, partners in ties.items():
            columns = [*map(space.vocabulary.attributes.index, (attribute, *partners))]
            model = models[attribute] = TiedAttribute(
                found.features, found.concepts[:, columns], depth_dims, self.keys.SHRINKAGE
            )
            left[attribute] = {name: model.retention(each) for name, each in changes.items()}
        for attribute, partners in ties.items():
            # In clean data every intervention costs much, so a partner's loss is the yardstick.
            ignored = [
                name
                for name, share in left[attribute].items()
                if share >= min(HIDES_BELOW, *(CLEARLY * left[other][name] for other in partners))
            ]
            fit, shares = models[attribute].fit([changes[name] for name in ignored])
            concepts = models[attribute].concepts
            self.store(concepts, fit.weight, fit.bias)
            self.gaps[concepts[:, None], concepts] = fit.gaps.to(self.gaps)
            self.choices[attribute] = {
                "tied_to": partners,
                "ignores": ignored,
                "depth_shares": [round(share, 2) for share in shares],
            }
            apart = ", ".join([*partners, *ignored])
            logger.info("The remedy reads %s apart from %s.", attribute, apart)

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

    def treats(self, first: str, second: str) -> bool:
        return first in self.choices and second in self.choices[first]["tied_to"]

    def summary(self, space: ConceptSpace) -> dict[str, Any]:
        return {"remedy": {"attributes": self.choices, "boost": round(float(self.boost), 4)}}

    def get_extra_state(self) -> dict[str, Any]:
        return self.choices

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.choices = state
