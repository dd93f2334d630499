"""Whole runs of the configs in labels/, on a small table of drawn swatches."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import vsa
from photographs import CHAIN, COLORS, PATTERNS, label_cfg, read_rows, write_rows
from vsa import UserError, engine
from vsa.classifier.estimator import build_estimator
from vsa.classifier.evaluator import calibration_error
from vsa.cli import main
from vsa.labels.datasets import LabelledObjects

BIASED = ["LABELS.HOLD_OUT", CHAIN]


def entry(results):
    return results["datasets"]["labels_test"]


@pytest.fixture(scope="module")
def run(swatches, tmp_path_factory):
    vsa.train(label_cfg("robust", swatches, folder := tmp_path_factory.mktemp("run"), *BIASED))
    return folder


@pytest.mark.parametrize(
    "method", ["erm", "balanced", "logit_adjustment", "group_dro", "jtt", "dfr", "crm"]
)
def test_a_baseline_trains_with_no_question_and_no_gradient_step(
    method, swatches, tmp_path, monkeypatch
):
    monkeypatch.setattr(LabelledObjects, "questions", None)
    monkeypatch.setattr("vsa.engine.runs.Trainer", None)
    found = entry(engine.train(label_cfg(method, swatches, tmp_path, *BIASED)))
    assert found["seen"]["accuracy"] > 70 and found["unseen"]["count"] == 16
    assert entry(engine.train(label_cfg(method, swatches, tmp_path, *BIASED), resume=True)) == found


def test_test_labels_play_no_part_in_training(swatches, run, tmp_path):
    header, *body = read_rows(swatches / "labels.csv")
    wrong = [[*row[:2], "red", "bands"] if row[1] == "test" else row for row in body]
    table = ["LABELS.FILE", write_rows(tmp_path / "a.csv", [header, *wrong]), "LABELS.IMAGE_ROOT"]
    engine.train(label_cfg("robust", swatches, tmp_path / "run", *BIASED, *table, swatches))
    images = sorted((swatches / "images/test").glob("*/0.png"))
    assert vsa.Predictor(tmp_path / "run").predict(images) == vsa.Predictor(run).predict(images)


def test_the_remedy_says_what_it_treats_and_plain_training_what_would(swatches, run, tmp_path):
    plain = entry(engine.train(label_cfg("erm", swatches, tmp_path, *BIASED)))
    results = json.loads((run / "results.json").read_text())
    assert entry(results)["unseen"]["accuracy"] == 100
    [advice], [notice] = plain["warnings"], entry(results)["warnings"]
    assert notice == advice.replace("The config labels/robust.yaml", "This run") != advice
    assert "recolor" not in results["estimator"]["choices"]["attributes"]["color"]["ignores"]
    assert entry(results)["calibration_error"].keys() == {"seen", "unseen"}
    for text in (run / "report.html").read_text(), (run / "log.txt").read_text():
        assert "reads color apart from pattern" in text and "could not be drawn" not in text


def test_a_report_without_the_data_does_not_replace_the_full_one(run, tmp_path):
    before = (shutil.copytree(run, tmp_path / "run") / "report.html").read_bytes()
    assert main(["report", str(tmp_path / "run"), "LABELS.FILE", "gone.csv"]) == 0
    assert (tmp_path / "run/report.html").read_bytes() == before


def test_without_a_bias_the_remedy_is_plain_training(swatches, tmp_path):
    for method in ("erm", "robust"):
        engine.train(label_cfg(method, swatches, tmp_path / method))
    first, second = (tmp_path / m / "predictions/labels_test.jsonl" for m in ("erm", "robust"))
    assert first.read_text() == second.read_text()


def test_combinations_that_nothing_can_separate_get_a_message(swatches, tmp_path, caplog):
    off_diagonal = [[c, p] for i, c in enumerate(COLORS) for j, p in enumerate(PATTERNS) if i != j]
    results = engine.train(label_cfg("robust", swatches, tmp_path, "LABELS.HOLD_OUT", off_diagonal))
    assert not results["estimator"]["choices"]["attributes"]
    assert entry(results)["seen"]["accuracy"] == 100 and "no method can" in caplog.text.lower()


def test_a_run_predicts_on_paths_images_arrays_and_bytes(swatches, run):
    path = swatches / "images/test/red-stripes/0.png"
    found = vsa.Predictor(run).predict(
        [path, Image.open(path), np.array(Image.open(path)), path.read_bytes()]
    )
    assert [each.image for each in found] == [0, 1, 2, 3]
    for each in found:
        assert each.concepts == {"color": "red", "pattern": "stripes"} and each.unfamiliar is False


def test_an_image_unlike_training_is_marked_and_not_asked_about(swatches, run, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(28, 28, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    images = [str(tmp_path / "noise.png"), str(swatches / "images/test/red-stripes")]
    assert main(["predict", *images, "--run", str(run), "--output", str(tmp_path / "out.csv")]) == 0
    assert [row[-1] for row in read_rows(tmp_path / "out.csv")] == [
        "unfamiliar",
        "yes",
        *["no"] * 4,
    ]
    with pytest.raises(UserError, match="outside the model's world"):
        vsa.Predictor(run).ask(noise, "What color is the object?")


def test_a_run_answers_questions_about_given_boxes(swatches, run):
    pair = [
        Image.open(swatches / f"images/test/{name}/0.png") for name in ("red-stripes", "blue-plain")
    ]
    predictor, image, boxes = vsa.Predictor(run), np.hstack(pair), [[0, 0, 28, 28], [28, 0, 56, 28]]
    assert predictor.ask(image, "What pattern is the blue object?", boxes).answer == "plain"
    assert predictor.ask(image, "How many red objects are there?", boxes).answer == "1"
    assert predictor.ask(image, "How many red objects are there?", []).answer == "0"
    assert predictor.describe(image, boxes).objects[0].concepts["pattern"] == "stripes"


def test_an_audit_of_a_run_on_another_table_knows_what_the_run_has_seen(swatches, run, tmp_path):
    own = entry(json.loads((run / "results.json").read_text()))
    copy, options = shutil.copy(swatches / "labels.csv", tmp_path), {"run": run, "leaks": False}
    found = vsa.audit(copy, overrides=["LABELS.IMAGE_ROOT", swatches], **options)
    assert found["unseen"] == own["unseen"]
    assert vsa.audit(swatches / "labels.csv", "color", **options)["objects"]["count"] == 36


def test_another_table_is_matched_across_capitals_and_its_new_labels_are_named(
    swatches, run, tmp_path
):
    header, *body = read_rows(swatches / "labels.csv")
    rows = [[*row[:2], row[2].title().replace("Blue", "Navy"), row[3]] for row in body]
    table = ["LABELS.FILE", write_rows(tmp_path / "a.csv", [header, *rows]), "LABELS.IMAGE_ROOT"]
    cfg = label_cfg("robust", swatches, tmp_path / "out", *table, swatches, "MODEL.WEIGHTS", run)
    found = entry(engine.evaluate(cfg))
    assert found["accuracy"] == pytest.approx(200 / 3) and "color Navy." in found["warnings"][-1]


@pytest.mark.parametrize(("text", "value"), [("[1e-3, 0.1]", [0.001, 0.1]), ("1e-2", [0.01])])
def test_an_option_takes_the_kind_of_its_default(text, value):
    cfg = vsa.get_cfg("labels/erm.yaml", ["ESTIMATOR.OPTIONS", [f"penalties {text}"]])
    assert build_estimator(cfg).penalties == value


def test_a_plugin_registers_a_classifier_of_scikit_learn(swatches, tmp_path):
    (tmp_path / "svm.py").write_text(
        "from vsa.plugins import hookimpl\n@hookimpl\ndef register_components(registries):\n"
        "    registries.estimators.register('svm', 'sklearn.svm:LinearSVC')\n"
        "    registries.estimators.register('tree', 'sklearn.tree:DecisionTreeClassifier')\n"
    )
    plugin = ["PLUGINS", tmp_path / "svm.py", "ESTIMATOR.NAME"]
    options = ["ESTIMATOR.OPTIONS", ["C 1e-1"]]
    found = engine.train(label_cfg("erm", swatches, tmp_path / "run", *plugin, "svm", *options))
    assert entry(found)["accuracy"] == 100
    image = swatches / "images/test/red-stripes/0.png"  # the run needs the plugin no more
    assert vsa.Predictor(tmp_path / "run").predict([image])[0].concepts["color"] == "red"
    with pytest.raises(UserError, match="DecisionTreeClassifier has no `coef_`"):
        engine.train(label_cfg("erm", swatches, tmp_path / "other", *plugin, "tree"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (["ESTIMATOR.NAME", "robst"], "Did you mean robust"),
        (["ESTIMATOR.OPTIONS", ["unseen 0.1"]], "Did you mean unseen_share"),
        (["MODEL.SAMPLER", "balanced"], "MODEL.SAMPLER is for a concept learner"),
        (["BASELINES.DFR_C", 3], "BASELINES.DFR_C is for a concept learner"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(swatches, tmp_path, setting, message):
    with pytest.raises(UserError, match=message):
        engine.train(label_cfg("robust", swatches, tmp_path / "run", *setting))
    assert not (tmp_path / "run").exists()


def test_the_calibration_error_by_hand():
    confidences, right = np.array([0.95, 0.95, 0.6, 1.0]), np.array([True, False, True, True])
    assert calibration_error(confidences, right) == pytest.approx((0.9 + 0.4) / 4)
