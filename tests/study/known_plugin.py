"""A task whose scores are known in advance: 10 * KNOWN.LEVEL + seed, plus 5 on the easy set."""

import os
from typing import ClassVar

import torch

from vsa.data import Dataset, Feed
from vsa.evaluation import Evaluator
from vsa.modeling import Model
from vsa.plugins import hookimpl


class Ones(Dataset, Feed):
    evaluators: ClassVar = {"known": "known"}

    def __len__(self):
        return 2

    def sample(self, index, rng):
        return torch.ones(())


class Known(Model):
    task = "known"

    def __init__(self, level):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.register_buffer("level", torch.tensor(float(level)))

    @classmethod
    def from_config(cls, cfg, vocabulary):
        return cls(10 * cfg.KNOWN.LEVEL + cfg.SEED)

    def forward(self, batch):
        if self.cfg.KNOWN.FAULT == "raise":
            raise RuntimeError("<b>broken</b> | on purpose")
        if self.cfg.KNOWN.FAULT == "die":
            os._exit(9)
        return {"fit": (self.weight - batch).square().mean()}

    def predict(self, batch):
        return self.level.item() + self.cfg.KNOWN.BONUS


class KnownEvaluator(Evaluator):
    def process(self, batch, outputs):
        return [{"score": outputs + 5 * (self.dataset.name == "easy")}]

    def summarize(self, records):
        score = records[0]["score"]
        return {"accuracy": score, "by_part": {"half": score / 2, "double": score * 2}}


@hookimpl
def register_config(cfg):
    cfg.KNOWN = type(cfg)({"LEVEL": 1, "BONUS": 0.0, "FAULT": ""})


@hookimpl
def register_components(registries):
    for name in ("easy", "hard"):
        registries.datasets.register(name, lambda cfg, name: Ones())
    registries.models.register("known", Known)
    registries.evaluators.register("known", KnownEvaluator)
