"""What a plugin outside the repository can ask of the engine."""

import dataclasses
import json

import numpy as np
import pytest

import vsa
from support import tiny_cfg, tiny_overrides, toy_cfg
from vsa import UserError, engine
from vsa.data import build_dataset
from vsa.data.loaders import weighted_draws
from vsa.modeling import Model

COUNTING = """
from vsa.data import Feed, ImageDataset
from vsa.evaluation import Evaluator, percent
from vsa.modeling import Model
from vsa.plugins import hookimpl

class Counts(Feed):
    def __init__(self, dataset):
        self.dataset = dataset
    def __len__(self):
        return len(self.dataset)
    def sample(self, index, rng):
        return len(self.dataset.boxes(index))

class Guess(Model):
    task, needs_training = "counting", False
    @classmethod
    def from_config(cls, cfg, vocabulary):
        return cls()
    def feed(self, dataset, training):
        return Counts(dataset)
    def forward(self, batch):
        return {}
    def predict(self, batch):
        return self.cfg.GUESS.COUNT

class CountsRight(Evaluator):
    dataset_type = ImageDataset
    def process(self, batch, outputs):
        return [{"right": count <= outputs} for count in batch.tolist()]
    def summarize(self, records):
        return {"accuracy": percent([record["right"] for record in records])}

@hookimpl
def register_config(cfg):
    cfg.GUESS = type(cfg)({"COUNT": 6})

@hookimpl
def register_components(registries):
    registries.models.register("guess", Guess)
    registries.evaluators.register("counting", CountsRight)
"""


@pytest.fixture
def counting(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING)
    plugin = ["PLUGINS", tmp_path / "counting.py", "MODEL.META_ARCHITECTURE", "guess"]
    return lambda *more: vsa.get_cfg(None, tiny_overrides(tmp_path / "run", *plugin, *more))


def test_a_new_task_is_tested_on_an_existing_dataset_with_no_checkpoint(counting, tmp_path):
    dataset = build_dataset(counting(), "rendered_valA")
    expected = 100 * np.mean([len(dataset.boxes(i)) <= 6 for i in range(len(dataset))])
    assert vsa.evaluate(counting())["datasets"]["rendered_valA"]["accuracy"] == expected
    assert f"{expected:.2f}" in (tmp_path / "run/report.html").read_text()
    with pytest.raises(UserError, match=r"measured with another GUESS\.COUNT"):
        vsa.evaluate(counting("GUESS.COUNT", 3))


def test_a_new_task_refuses_other_datasets_and_training(counting):
    with pytest.raises(UserError, match=r"is for recognition, but .* does counting"):
        vsa.evaluate(counting("DATASETS.TEST", "subtraction_correct_val"))
    with pytest.raises(UserError, match="nothing to train"):
        vsa.train(counting("DATASETS.TRAIN", "rendered_trainA"))


def test_samples_are_drawn_by_their_weights_and_by_the_step_alone():
    weights = np.array([0, 1, 3, 0, 4])
    draws = list(weighted_draws(weights, 50, 0, range(80)))
    shares = np.bincount([i for _, batch in draws for i in batch]) / 4000
    assert shares == pytest.approx(weights / 8, abs=0.03) and shares[0] == shares[3] == 0
    assert list(weighted_draws(weights, 50, 0, range(70, 80))) == draws[70:]


def test_the_trainer_draws_by_a_stages_weights(tmp_path, monkeypatch):
    """Sample 0 is the point x = 0, from which no slope can be learned."""
    stages = Model.stages
    only_zero = lambda *given: [  # noqa: E731
        dataclasses.replace(stage, weights=lambda: np.eye(11)[0]) for stage in stages(*given)
    ]
    monkeypatch.setattr(Model, "stages", only_zero)
    engine.train(toy_cfg(tmp_path))
    assert json.loads((tmp_path / "metrics.json").read_text().splitlines()[0])["loss_fit"] < 0.01


def test_choosing_on_a_test_set_is_warned_of(tmp_path, caplog):
    engine.train(tiny_cfg(tmp_path / "apart"))
    assert "overlap" not in caplog.text
    engine.train(tiny_cfg(tmp_path / "same", "DATASETS.VAL", "rendered_valA"))
    assert "DATASETS.VAL (rendered_valA) and DATASETS.TEST (rendered_valA) overlap" in caplog.text
