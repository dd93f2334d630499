"""A dataset unlike CLEVR, from config alone."""

import json

import pytest

import vsa
from manual import HAS_DETECTRON2, reader, run_script
from vsa.data import build_dataset
from vsa.modeling import build_parser
from vsa.structures import normalize_answer
from vsa.testing.scenes import Scene

HIERARCHY = {
    "form": ["cross", "diamond", "disc", "star", "triangle"],
    "pattern": ["dotted", "plain", "striped"],
    "tone": ["bright", "dark", "pale"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """What is left by following docs/own-data.md at reduced size."""
    folder = tmp_path_factory.mktemp("own data")
    with reader(folder) as user:
        user.follow("docs/own-data.md")
    return folder


def config(folder, *overrides):
    return vsa.get_cfg("files/base.yaml", ["FILES.ROOT", folder / "data/shapes", *overrides])


def test_a_short_run_finds_the_hierarchy(folder):
    results = json.loads((folder / "output/mine/results.json").read_text())
    assert results["hierarchy"] == HIERARCHY
    assert list(results["datasets"]) == ["files_test", "files_shifted"]
    test = results["datasets"]["files_test"]
    assert (test["parser"], test["refused"]) == ("grammar", 0)
    assert test["audit"]["hierarchy_accuracy"] == 100
    assert test["audit"]["by_attribute"].keys() == HIERARCHY.keys()


def test_the_parsed_questions_give_the_written_answers_on_the_labels(folder):
    cfg = config(folder)
    dataset = build_dataset(cfg, "files_test")
    labels = dataset.labels()
    assert max(map(len, labels.objects)) > 10
    for question in build_parser(cfg, dataset.vocabulary).parse_all(dataset):
        boxes = dataset.boxes(question.image)
        x, y = (boxes[:, :2] + boxes[:, 2:]).T
        ranks = {"left": -x, "right": x, "above": -y, "below": y}
        answer = Scene(labels.objects[question.image], ranks).answer(question.program)
        assert normalize_answer(answer) == question.answer, question


@pytest.mark.skipif(not HAS_DETECTRON2, reason="Detectron2 is not installed")
def test_a_detector_stands_in_for_missing_boxes(folder):
    results = json.loads((folder / "output/detected/results.json").read_text())
    assert results["datasets"]["files_test"]["detector"] == "detectron2"


@pytest.mark.acceptance
def test_the_full_run_reaches_97_percent(tmp_path):
    run_script("examples/flat_shapes.py", tmp_path / "data/shapes")
    results = vsa.train(config(tmp_path, "OUTPUT_DIR", tmp_path / "run"))
    assert results["hierarchy"] == HIERARCHY
    assert results["datasets"]["files_test"]["accuracy"] >= 97
    assert "striped" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
