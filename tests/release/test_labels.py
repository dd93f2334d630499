"""A study of a label table, a grown run and an audit, as release 0.2 wrote them.

Never write these files again. The images are drawn swatches, and the backbone has random weights.
"""

import json
import shutil
from pathlib import Path

import pytest

import vsa
from photographs import read_rows
from support import assert_holds, read_json
from vsa import engine
from vsa.cli import main

STORED = Path(__file__).with_name("format_1") / "labels"
STUDY = read_json(STORED / "study/study.json")
RUNS = {run["variant"]: Path("study", run["folder"]) for run in STUDY["runs"]}
RUNS["grown"] = Path("grown")  # erm, taught green
RUNS["classifier"] = Path("classifier")  # labels/robust.yaml, as release 0.3 wrote it


@pytest.fixture(scope="module", autouse=True)
def full_precision():
    """As the stored features had, whatever this processor can do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vsa.features.crops.has_bf16", lambda device: False)
        yield


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A copy to work in. Every backbone is the stored one, so features are cached only once."""
    folder = shutil.copytree(
        STORED, tmp_path / "project", ignore=shutil.ignore_patterns("backbone")
    )
    (folder / "backbone").symlink_to(STORED / "backbone")
    monkeypatch.chdir(folder)
    return folder


def config_of(run):
    return vsa.get_cfg(run / "config.yaml", ["OUTPUT_DIR", run])


def assert_stored_predictions(run):
    found, stored = (
        [*map(json.loads, (root / run / "predictions/labels_test.jsonl").read_text().splitlines())]
        for root in (Path(), STORED)
    )
    assert_holds(found, stored, tolerance=5e-3)


def forget_results(run):
    (run / "results.json").unlink()
    shutil.rmtree(run / "predictions")


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_its_stored_predictions_and_figures(name):
    shutil.rmtree(RUNS[name] / "predictions")
    found = engine.evaluate(config_of(RUNS[name]))
    assert_stored_predictions(RUNS[name])
    stored = read_json(STORED / RUNS[name] / "results.json")
    del stored["datasets"]["labels_test"]["warnings"]  # their wording may change
    stored["data_keys"] = {"labels_test": stored["data_keys"]["labels_test"]}
    assert_holds(found, stored)


@pytest.mark.parametrize("name", ["crm", "group_dro", "jtt", "grown"])
def test_an_unfinished_run_resumes_to_its_stored_predictions(name):
    (RUNS[name] / "model_final.pth").unlink()
    forget_results(RUNS[name])
    engine.train(config_of(RUNS[name]), resume=True)
    assert "Resuming from" in (RUNS[name] / "log.txt").read_text()
    assert_stored_predictions(RUNS[name])


def test_a_grown_run_keeps_its_new_word_last():
    concepts = vsa.Predictor("grown").learner.vocabulary.concepts
    assert concepts == ("bands", "blue", "plain", "red", "stripes", "green")


def test_the_remedy_s_run_makes_a_report_from_another_folder(project, monkeypatch):
    run = project / RUNS["robust"]
    config = (run / "config.yaml").read_text()
    moved = config.replace("STARTED_IN: /data/labels", f"STARTED_IN: {project}")
    (run / "config.yaml").write_text(moved)
    monkeypatch.chdir(project.parent)
    assert main(["report", str(run)]) == 0
    page = (run / "report.html").read_text()
    assert "could not be drawn" not in page and "reads color apart from pattern" in page
    unseen = read_json(run / "results.json")["datasets"]["labels_test"]["unseen"]
    assert f"{unseen['accuracy']:.1f}% of {unseen['count']}" in page


def test_predict_replaces_its_stored_table_with_the_same_labels():
    def cells(root):
        header, *rows = read_rows(root / "predictions.csv")
        return [header, *([*row[:1], *row[1::2], *map(float, row[2::2])] for row in rows)]

    stored = cells(STORED)
    images = [row[0] for row in stored[:1:-1]]  # in another order, and one fewer
    assert main(["predict", *images, "--run", str(RUNS["robust"])]) == 0
    assert_holds(cells(Path()), [stored[0], *stored[:1:-1]], tolerance=5e-3)


def test_a_study_finds_its_runs_done_and_knows_its_exports_for_its_own(monkeypatch):
    monkeypatch.setattr(engine, "train", None)
    monkeypatch.setattr(engine, "evaluate", None)
    assert main(["study", "--config-file", "study.yaml"]) == 0
    found = read_json(Path("study/study.json"))
    assert_holds(found, {key: STUDY[key] for key in ("cells", "notes", "runs")})
    assert read_rows(Path("study/study.csv")) == read_rows(STORED / "study/study.csv")


@pytest.mark.parametrize("is_finished", [True, False])
def test_an_audit_gives_its_stored_figures_and_continues_only_if_unfinished(is_finished):
    if not is_finished:
        Path("audit/audit.json").unlink()
    held_out = ["LABELS.HOLD_OUT", "[[blue, stripes], [red, bands]]"]
    command = ["audit", "labels.csv", "--model", "model.py:predict", "--no-leaks", *held_out]
    assert main([*command, "--output", "audit"]) == 0
    found, stored = (read_json(root / "audit/audit.json") for root in (Path(), STORED))
    del stored["findings"], stored["warnings"]  # their wording may change
    assert_holds(found, stored)
    journal, before = (
        (root / "audit/audit-answers.jsonl").read_text() for root in (Path(), STORED)
    )
    assert journal.startswith(before) != is_finished
