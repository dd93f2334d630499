import json
import runpy
import subprocess
import sys

from support import ROOT
from vsa.cli import main

SMALL = "CLEVR.RENDERED.DEV_SCENES 8 CLEVR.RENDERED.IMAGE_WIDTH 120 NSCL.BACKBONE.SHORT_SIDE 32"


def test_each_figure_comes_with_its_baseline(monkeypatch, capsys):
    names = ["executor_batch_32", "train_step", "inference", "question_generation", "loading"]
    arguments = ["--json", "--seconds", "1e-9", *(f"--only={name}" for name in names)]
    monkeypatch.setattr(sys, "argv", ["benchmark.py", *arguments, *SMALL.split()])
    monkeypatch.setattr("torch.set_num_threads", lambda threads: None)
    runpy.run_path(str(ROOT / "tools/benchmark.py"), run_name="__main__")
    results = json.loads(capsys.readouterr().out)
    assert list(results) == names
    assert all(figures["rate"] > 0 and figures["baseline_rate"] > 0 for figures in results.values())
    assert "encoder_alone_rate" in results["train_step"]


def test_the_scale_benchmark_measures_each_size(tmp_path):
    small = ["CLEVR.RENDERED.TRAIN_SCENES", "4", "CLEVR.RENDERED.IMAGE_WIDTH", "120"]
    assert main(["generate", "rendered_train", "--output", str(tmp_path), *small]) == 0
    options = ["--questions", "90", "--loads", "1", "--steps", "1"]
    command = [ROOT / "tools/benchmark_scale.py", tmp_path, *options]
    results = json.loads(subprocess.check_output([sys.executable, *command]))
    assert list(results) == ["90"]
    assert results["90"]["step_ms"] > 0 < results["90"]["peak_gb"]
