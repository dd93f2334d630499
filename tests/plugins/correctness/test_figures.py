"""The figures of docs/correctness.md, on full MNIST. About 90 minutes of CPU time in all."""

import json
from pathlib import Path

import pytest

from vsa.cli import main

pytestmark = pytest.mark.acceptance


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """One folder for all studies, so that they share their runs."""
    return tmp_path_factory.mktemp("studies")


@pytest.fixture
def study(test_data, workspace, monkeypatch):
    """Runs a shipped study, and returns the means of one metric by (variant, dataset)."""
    monkeypatch.chdir(workspace)

    def run(name, metric, *overrides):
        settings = ["MNIST.ROOT", str(test_data / "mnist"), *overrides]
        assert main(["study", "--config-file", f"studies/{name}.yaml", *settings]) == 0
        cells = json.loads(Path(f"output/studies/{name}/study.json").read_text())["cells"]
        return {(c["variant"], c["dataset"]): c["mean"] for c in cells if c["metric"] == metric}

    return run


def test_the_cnn_learns_to_subtract(study):
    means = study("subtraction_arithmetic", "answer_accuracy")
    assert means["train_correct", "subtraction_question_test"] >= 95


def test_every_cell_of_table_2_reaches_the_paper_s(study):
    means = study("subtraction_recognition", "accuracy")
    assert means["train_correct", "subtraction_correct_test"] >= 96.65
    assert means["train_correct", "subtraction_random_test"] >= 93.44
    assert means["train_random", "subtraction_correct_test"] >= 95.46
    assert means["train_random", "subtraction_random_test"] >= 95.46


def test_the_remedy_keeps_up_with_random_training(study):
    means = study("subtraction_remedy", "accuracy")
    for test in ("subtraction_random_test", "subtraction_near_miss_test"):
        assert means["remedy", test] >= means["train_random", test] - 0.15


@pytest.mark.parametrize(("model", "seeds"), [("yolo", "0,1,2"), ("detectron2", "0")])
@pytest.mark.parametrize("task", ["subtraction", "algebra", "particles"])
def test_a_detector_holds_under_its_training_condition(study, task, model, seeds):
    if model == "detectron2":
        pytest.importorskip("detectron2")
    config = f"correctness/{task}_{model}.yaml"
    means = study(f"{task}_detection", "mAP", "CONFIG", config, "SEEDS", seeds)
    matched = [mean for (v, dataset), mean in means.items() if v.removeprefix("train") in dataset]
    assert len(matched) == 2
    assert min(matched) >= 99
