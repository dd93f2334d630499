"""A run folder as release 0.1 wrote it. Never write these files again: users have their like."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import vsa
from vsa.cli import main
from vsa.modeling import load_model
from vsa.structures import ObjectBatch

STORED = Path(__file__).with_name("format_1")


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(STORED / "run", tmp_path / "run")


def scores_on_noise(learner):
    image = np.random.RandomState(0).randint(256, size=(40, 60, 3)).astype(np.uint8)
    boxes = np.array([[5, 5, 25, 30], [20, 10, 55, 38]], np.float32)
    inputs = torch.from_numpy(learner.encoder.preparer(image, boxes))
    objects = ObjectBatch.build(inputs, [boxes / [60, 40, 60, 40]], [0])
    with torch.no_grad():
        tables = learner.tabulate(learner.score(learner.embed(objects)))
    return [*tables.concepts.flatten().tolist(), *tables.relations.flatten().tolist()]


def test_the_checkpoint_opens_and_scores_as_it_did():
    learner = load_model(STORED / "run").cpu()
    results = json.loads((STORED / "run/results.json").read_text())
    assert learner.summary()["hierarchy"] == results["hierarchy"]
    assert learner.summary()["shortcut"]["strength"] == results["shortcut"]["strength"]
    expected = json.loads((STORED / "scores_on_noise.json").read_text())
    assert scores_on_noise(learner) == pytest.approx(expected, abs=0.01)


def test_the_config_evaluates_the_checkpoint_to_the_stored_results(run):
    before = json.loads((run / "results.json").read_text())["datasets"]["rendered_valA"]
    results = vsa.evaluate(vsa.get_cfg(run / "config.yaml", ["OUTPUT_DIR", run]))
    after = results["datasets"]["rendered_valA"]
    assert before.keys() <= after.keys()
    assert after["accuracy"] == pytest.approx(before["accuracy"], abs=1.3)  # one question


def test_the_unfinished_checkpoint_resumes(run):
    (run / "model_final.pth").unlink()
    vsa.train(vsa.get_cfg(run / "config.yaml", ["OUTPUT_DIR", run]), resume=True)
    assert "Resuming from" in (run / "log.txt").read_text()
    assert scores_on_noise(load_model(run).cpu()) == pytest.approx(
        scores_on_noise(load_model(STORED / "run").cpu()), abs=0.2
    )


def test_the_results_make_a_report(run):
    accuracy = json.loads((run / "results.json").read_text())["datasets"]["rendered_valA"][
        "accuracy"
    ]
    assert main(["report", str(run)]) == 0
    assert f"{accuracy:.2f}" in (run / "report.html").read_text()
