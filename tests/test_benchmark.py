import json
import runpy
import sys

from support import ROOT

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
