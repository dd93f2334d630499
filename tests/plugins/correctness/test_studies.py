import json
import re
import shlex
from pathlib import Path

import pytest
import torch
from PIL import Image

from vsa.cli import main
from vsa.data import build_dataset
from vsa.engine.checks import check_training_config
from vsa.modeling import load_model
from vsa.study.design import read_study

ROOT = Path(__file__).parents[3]
CONFIGS = ROOT / "configs" / "correctness"
STUDIES = [p for p in ROOT.glob("configs/studies/*.yaml") if "correctness/" in p.read_text("utf-8")]


@pytest.mark.parametrize("path", sorted(STUDIES), ids=lambda path: path.stem)
def test_a_study_chooses_on_its_own_condition_and_reports_on_test_sets(path):
    for name, variant in read_study(path).variants.items():
        sets = variant.testing.DATASETS
        assert ("random" in sets.TRAIN[0]) == (name == "train_random")
        assert sets.VAL[0] == sets.TRAIN[0].replace("_train", "_val")
        assert all(test.endswith("_test") for test in sets.TEST)


@pytest.mark.parametrize("name", sorted(path.stem for path in CONFIGS.glob("paper/*.yaml")))
def test_the_paper_s_configs_use_sgd_for_whole_epochs(configure, name):
    cfg = check_training_config(configure(f"paper/{name}", "CORRECTNESS.TRAIN_DRAWS", 100))
    assert cfg.SOLVER.OPTIMIZER == "sgd"
    rates = {"arithmetic": 5e-3, "recognition": 3e-4}
    assert rates.get(name, 1e-4) == cfg.SOLVER.BASE_LR
    if "yolo" in name:
        assert (cfg.SOLVER.IMS_PER_BATCH, cfg.SOLVER.MAX_ITER) == (100, 5 * cfg.TEST.EVAL_PERIOD)
        assert 5 * len(build_dataset(cfg, cfg.DATASETS.TRAIN[0])) == 100 * cfg.SOLVER.MAX_ITER


@pytest.mark.parametrize("task", ["subtraction", "algebra", "particles"])
def test_detectron2_trains_on_the_same_data_by_config_alone(train, task):
    pytest.importorskip("detectron2")
    model = load_model(train(f"{task}_detectron2", 1, []))
    classes = {"subtraction": 12, "algebra": 14, "particles": 2}[task]
    assert model.detector.network.num_classes == classes


def test_the_documented_audit_of_a_user_s_model(dataset, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "correctness.md").read_text("utf-8").split("## Audit")[1]
    plugin, study, frozen = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("my_reader.py").write_text(plugin)
    small = "CORRECTNESS.TRAIN_DRAWS 1 CORRECTNESS.TEST_DRAWS 1"

    def run(command, extra):
        assert main(shlex.split(f"{command} {small} {extra}".replace("\\\n", ""))[1:]) == 0

    run(study, "SEEDS 0 SOLVER.MAX_ITER 2")
    cells = json.loads(Path("output/my_audit/study.json").read_text())["cells"]
    assert sum(cell["metric"] == "accuracy" and len(cell["values"]) for cell in cells) == 4

    start = next(Path("output").rglob("model_final.pth"))
    run(frozen, f"MODEL.WEIGHTS {start} DATASETS.TEST subtraction_near_miss_test")
    before, after = (torch.load(p)["model"] for p in (start, "output/my_model/model_final.pth"))
    assert all(torch.equal(before[name], after[name]) for name in before)
    assert "false_correction_rate" in Path("output/my_model/results.json").read_text()

    strip = dataset("subtraction_correct_test").sample(0, None)[0]
    Image.fromarray(strip).save("sum.png")
    read = ["read", "sum.png", "--run", "output/my_model"]
    assert main([*read, "PLUGINS", "my_reader.py"]) == 0
    assert main(read) == main([*read, "PLUGINS", "my_reader.py", "SEED", "1"]) == 2


def report(run):
    assert main(["report", str(run)]) == 0
    return (run / "report.html").read_text("utf-8")


def test_a_recogniser_s_report_shows_its_confusions(remedy_run):
    page = report(remedy_run)
    assert "Confusions" in page
    assert re.search(r"subtraction_near_miss_test: \d\d-\d\d=\d\d read as", page)


def test_a_detector_s_report_draws_its_detections(particles_run):
    assert "particles_random_test, image 1" in report(particles_run)
