"""The smallest task: y = 3x, with noise from both the sample's and PyTorch's generator."""

from typing import ClassVar

import torch

from vsa.data import Dataset, Feed
from vsa.evaluation import Evaluator
from vsa.modeling import Model
from vsa.plugins import hookimpl


class Points(Dataset, Feed):
    evaluators: ClassVar = {"regression": "closeness"}

    def __len__(self):
        return 11

    def sample(self, index, rng):
        return torch.tensor([index / 10, 0.3 * index + rng.normal(0, 0.01)])


class Line(Model):
    task = "regression"

    def __init__(self):
        super().__init__()
        self.slope = torch.nn.Parameter(torch.randn(()))

    @classmethod
    def from_config(cls, cfg, vocabulary):
        return cls()

    def forward(self, batch):
        return {"fit": (self.predict(batch) + 0.01 * torch.randn(()) - batch[:, 1]).square().mean()}

    def predict(self, batch):
        return self.slope * batch[:, 0]


class Closeness(Evaluator):
    def process(self, batch, outputs):
        return [{"error": error} for error in (outputs - batch[:, 1]).abs().tolist()]

    def summarize(self, records):
        return {"accuracy": 100 - max(record["error"] for record in records), "n": len(records)}


@hookimpl
def register_components(registries):
    registries.datasets.register("points", lambda cfg, name: Points())
    registries.models.register("line", Line)
    registries.evaluators.register("closeness", Closeness)
