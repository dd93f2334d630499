"""A tiny run of every other kind, as release 0.1 wrote it. Never write these files again."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

import vsa
from support import assert_same_weights
from vsa import engine
from vsa.cli import main
from vsa.concepts.objects import ObjectStore
from vsa.data import Ragged

STORED = Path(__file__).with_name("format_1")
LOSSES = json.loads((STORED / "losses.json").read_text())
NEEDS_DETECTRON2 = pytest.mark.skipif(not find_spec("detectron2"), reason="needs Detectron2")
KINDS = [
    *("seq2seq", "yolo_v1", "recognizer", "frozen_roi"),
    pytest.param("detectron2", marks=NEEDS_DETECTRON2),
]


@pytest.fixture(params=KINDS)
def run(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / request.param)


def config_of(run):
    return vsa.get_cfg(run / "config.yaml", ["OUTPUT_DIR", run])


def figures(results, like=None):
    ((name, entry),) = results["datasets"].items()
    return {k: entry[k] for k in like or entry if isinstance(entry[k], float)} | {"on": name}


def stored_figures(run):
    return figures(json.loads((STORED / run.name / "results.json").read_text()))


def test_a_run_evaluates_to_its_stored_figures_and_makes_a_report(run):
    stored = stored_figures(run)
    stored.pop("majority_baseline", None)  # release 0.1 pooled the answers of all attributes
    found = figures(vsa.evaluate(config_of(run)), like=stored.keys() - {"on"})
    assert found == pytest.approx(stored, abs=1.3)  # one question of 80
    assert "could not be drawn" not in (run / "report.html").read_text()


def test_a_parser_writes_the_programs_that_it_wrote(tmp_path):
    """It is too small to get any right, so its accuracy would hide a change."""

    def programs(folder):
        lines = (folder / "predictions/rendered_valA.jsonl").read_text().splitlines()
        return [json.loads(line)["prediction"] for line in lines]

    run = shutil.copytree(STORED / "seq2seq", tmp_path / "run")
    engine.evaluate(config_of(run))
    assert programs(run) == programs(STORED / "seq2seq")
    assert len(set(programs(run))) > 5


def has_the_stored_dropout():
    torch.manual_seed(0)
    return torch.dropout(torch.ones(8), 0.5, train=True).tolist() == [0, 0, 2, 0, 0, 0, 2, 2]


def test_an_unfinished_run_resumes_to_its_stored_weights(run):
    (run / "model_final.pth").unlink()
    engine.train(config_of(run), resume=True)
    assert "Resuming from" in (run / "log.txt").read_text()
    if run.name in ("seq2seq", "recognizer") and not has_the_stored_dropout():
        pytest.skip("this build of PyTorch draws other dropout masks")
    assert_same_weights(run, STORED / run.name, atol=2e-4, rtol=1e-3)


def test_a_study_finds_its_runs_done_and_gives_the_same_summary(tmp_path, monkeypatch):
    shutil.copytree(STORED / "study", tmp_path / "study")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(engine, "train", None)
    assert main(["report", "study"]) == 0
    assert main(["study", "--config-file", "study/study.yaml"]) == 0
    now, stored = (json.loads((f / "study/study.json").read_text()) for f in (tmp_path, STORED))
    assert [cell["values"] for cell in now["cells"]] == [cell["values"] for cell in stored["cells"]]
    assert now["runs"] == stored["runs"]
    assert now["tests"][0]["p_value"] == pytest.approx(stored["tests"][0]["p_value"])


@pytest.mark.parametrize("name", LOSSES)
def test_training_gives_the_stored_losses_at_every_step(name, tmp_path, monkeypatch):
    """On the crops that release 0.1 cut, since Pillow's rounding changes between its versions."""
    crops = Ragged(STORED / "crops/inputs")
    monkeypatch.setattr(ObjectStore, "inputs", lambda self, image: crops[image])
    stored = LOSSES[name]
    overrides = [part for pair in stored["overrides"].items() for part in pair]
    engine.train(vsa.get_cfg(stored["config"], [*overrides, "OUTPUT_DIR", tmp_path]))
    lines = map(json.loads, (tmp_path / "metrics.json").read_text().splitlines())
    for line, losses in zip(lines, stored["losses"], strict=True):
        assert {key: line[key] for key in losses} == pytest.approx(losses, rel=5e-3)
