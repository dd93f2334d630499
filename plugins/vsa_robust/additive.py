"""The remedy for scenes and questions: `Robust`, fitted to the learner's own judgements."""

import logging
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Examples
from vsa.config import CfgNode, require
from vsa.estimators import Labels, Readout, Robust, describe_choices
from vsa.evaluation import find_ties
from vsa.modeling import build_interventions
from vsa_robust.readout import ReadoutScorer

logger = logging.getLogger(__name__)


class AdditiveScorer(ReadoutScorer):
    """It needs no label: where answers state no concept, the learner's judgement stands in."""

    defining_keys = ("ROBUST.",)

    # Release 0.2 moved the boundaries by these three, where `Readout.offsets` now does.
    unseen: Tensor  # (C, C) whether two concepts of a tied pair are missing or rare together
    gaps: Tensor  # (C, C) by how much a concept's mean scores above each other concept
    boost: Tensor  # ()

    def __init__(self, space: ConceptSpace, cfg: CfgNode) -> None:
        super().__init__(space)
        self.cfg = cfg
        self.choices: dict[str, Any] = {"attributes": {}}  # `Robust.choices_`
        self.joint: dict[str, Any] = {}  # the readout's last steps, and its concepts' positions
        self.register_buffer("unseen", torch.zeros(2 * self.bias.shape, dtype=torch.bool))
        self.register_buffer("gaps", torch.zeros(2 * self.bias.shape))
        self.register_buffer("boost", torch.zeros(()))

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        build_interventions(cfg, cfg.ROBUST.INTERVENTIONS)
        require(cfg.ROBUST.INTERVENED_OBJECTS > 0, "ROBUST.INTERVENED_OBJECTS", "at least 1")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        return cls(space, cfg)

    def prepare(self, examples: Examples, space: ConceptSpace) -> None:
        super().prepare(examples, space)
        self.boost.zero_()
        self.choices, self.joint = {"attributes": {}}, {}

    def read(self, features: Tensor, concepts: Tensor, space: ConceptSpace) -> Tensor:
        log_p = super().read(features, concepts, space)
        if self.joint:
            columns, steps = self.joint["columns"], self.joint["steps"]
            identity = np.eye(len(columns)), np.zeros(len(columns)), self.joint["sizes"]
            offsets, sharpness = (None if each is None else np.array(each) for each in steps)
            readout = Readout(*identity, offsets, sharpness)
            rows = log_p[..., columns].detach().flatten(0, -2).cpu().numpy()
            decoded = log_p.new_tensor(np.hstack(readout.log_probabilities(rows)))
            log_p[..., columns] = decoded.view_as(log_p[..., columns])
        if not self.boost:
            return log_p
        is_unseen = self.unseen[space.log_distributions(log_p).argmax(-1)].any(-2)  # (..., C)
        best_seen = space.log_distributions(log_p - 1e3 * is_unseen).argmax(-1)  # (..., K)
        return space.normalize(log_p + self.boost * is_unseen * self.gaps[best_seen].sum(-2))

    def conclude(self, examples: Examples, space: ConceptSpace) -> None:
        found, words = examples.survey(with_features=True), space.vocabulary
        codes, sources = found.concepts.numpy(), examples.sources[found.images]
        every = dict.fromkeys(words.attributes, words.concepts)
        # Among judgements, a rare combination may be only a few mistakes, and connects nothing.
        pairs = find_ties(every, codes, sources, examples.are_stated)
        names = sorted(
            {a for p in pairs if p["biased"] and p["connected"] for a in p["attributes"]}
        )
        if names:
            keys, tied = self.cfg.ROBUST, [*map(words.attributes.index, names)]
            changes = {
                name: examples.feature_changes(name, keys.INTERVENED_OBJECTS).numpy()
                for name in keys.INTERVENTIONS
            }
            labels = Labels(codes[:, tied], names)
            remedy = Robust(random_state=self.cfg.SEED % 2**32)
            remedy.fit(found.features.numpy(), labels, changes=changes, sources=sources)
            self.choices = remedy.choices_
            if self.choices["attributes"]:
                self._keep(remedy.readout_, np.concatenate(remedy.classes_).tolist())
        for line in describe_choices(self.choices):
            logger.info(line)

    def _keep(self, readout: Readout, columns: list[int]) -> None:
        self.store(columns, readout)
        steps = [None if s is None else s.tolist() for s in (readout.offsets, readout.sharpness)]
        self.joint = {"columns": columns, "sizes": readout.sizes, "steps": steps}

    def treats(self, first: str, second: str) -> bool:
        return second in self.choices["attributes"].get(first, {}).get("tied_to", ())

    def summary(self, space: ConceptSpace) -> dict[str, Any]:
        boost = {} if self.joint else {"boost": round(float(self.boost), 4)}
        return {"remedy": self.choices | boost}

    def get_extra_state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.choices, self.joint

    def set_extra_state(self, state: Any) -> None:
        self.choices, self.joint = (
            state if isinstance(state, tuple) else ({"attributes": state}, {})
        )
