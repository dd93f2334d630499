"""Encodes every object again in another colour. It needs no label, but it is a prior."""

from dataclasses import replace
from typing import Self

import torch
from torch import Tensor

from vsa.concepts import ConceptSpace, Loss, Pass
from vsa.config import CfgNode, require
from vsa.distributed import global_mean
from vsa.errors import UserError, suggest
from vsa.plugins import registries
from vsa_recolor.interventions import DRAWS, Recolor


class RecolorLoss(Loss):
    needs_pixels = True

    def __init__(
        self, attribute: int, weight: float, answer_weight: float, answer_loss: Loss
    ) -> None:
        super().__init__()
        self.attribute, self.weight = attribute, weight
        self.answer_weight, self.answer_loss = answer_weight, answer_loss

    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        registries(cfg).losses.get("answer").check_config(cfg)
        for key in ("WEIGHT", "ANSWER_WEIGHT"):
            require(cfg.RECOLOR[key] >= 0, f"RECOLOR.{key}", "at least 0")

    @classmethod
    def from_config(cls, cfg: CfgNode, space: ConceptSpace) -> Self:
        keys, attributes = cfg.RECOLOR, space.vocabulary.attributes
        if keys.ATTRIBUTE not in attributes:
            raise UserError(
                f"RECOLOR.ATTRIBUTE {keys.ATTRIBUTE!r} is not an attribute of the training data. "
                f"{suggest(keys.ATTRIBUTE, attributes)} Or drop recolor from MODEL.LOSSES."
            )
        answer_loss = registries(cfg).losses.get("answer").from_config(cfg, space)
        return cls(attributes.index(keys.ATTRIBUTE), keys.WEIGHT, keys.ANSWER_WEIGHT, answer_loss)

    def forward(self, step: Pass) -> Tensor:
        learner, objects, original = step.learner, step.batch.objects, step.scores.embeddings
        pixels = objects.inputs.float()  # (objects or images, 3, H, W)
        per_image = len(pixels) != len(objects.boxes)
        recolored = Recolor()(pixels, objects.uniform("recolor", DRAWS, per_image))
        scores = learner.embed(replace(objects, inputs=recolored))

        # The counterfactual object: its own colour, and all else as seen in the other one.
        keeps = torch.arange(original.shape[2], device=original.device) == self.attribute
        embeddings = original.where(keeps[:, None], scores.embeddings)  # (B, N, K, D)
        distances = objects.unpad(1 - (embeddings * original).sum(-1)).sum(-1)
        consistency = global_mean(distances) / max(len(keeps) - 1, 1)
        answered = learner.answer(step.batch, learner.score(replace(scores, embeddings=embeddings)))
        return self.weight * consistency + self.answer_weight * self.answer_loss(answered)
