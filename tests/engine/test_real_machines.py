"""Users' own files, changed data, other folders, damaged caches, and a system that refuses."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import vsa
from photographs import label_overrides, read_rows, write_rows
from support import ROOT, toy_cfg
from vsa import UserError, engine
from vsa.cli import main
from vsa.data import ItemCache, cached_rows
from vsa.modeling import load_model

VSA = [sys.executable, "-m", "vsa"]
TOY = ["train", "--config-file", str(ROOT / "tests/toy.yaml")]


@pytest.mark.parametrize("name", ["config.yaml", "results.json", "metrics.json", "report.html"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_users_file_in_the_output_folder_is_never_replaced(tmp_path, name, resume):
    (tmp_path / name).write_text("SEED: 1  # my notes")
    with pytest.raises(UserError, match=f"{name} was not written by a run"):
        vsa.train(toy_cfg(tmp_path), resume)
    assert (tmp_path / name).read_text() == "SEED: 1  # my notes"


def test_notes_in_a_runs_config_survive_a_resume(tmp_path):
    engine.train(toy_cfg(tmp_path))
    (tmp_path / "model_final.pth").unlink()
    text = "# my notes\n" + (config := tmp_path / "config.yaml").read_text()
    config.write_text(text)
    engine.train(vsa.get_cfg(config), resume=True)
    assert config.read_text() == text


@pytest.mark.parametrize("name", ["study.csv", "study.md", "report.html"])
def test_a_study_replaces_no_file_of_the_users(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    (tmp_path / "s.yaml").write_text(f"CONFIG: {ROOT / 'tests/toy.yaml'}\nVARIANTS: {{a: }}")
    assert (
        main(["study", "--config-file", str(tmp_path / "s.yaml"), "OUTPUT_DIR", str(tmp_path)]) == 2
    )
    assert name in capsys.readouterr().err and (tmp_path / name).read_text() == "mine"


@pytest.fixture(scope="module")
def trained(swatches, tmp_path_factory):
    """A project folder with a run whose data and backbone have relative paths."""
    project = tmp_path_factory.mktemp("project")
    shutil.copytree(swatches, project / "d")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project)
        overrides = label_overrides(Path("d"), "out", "SOLVER.CHECKPOINT_PERIOD", 30)
        assert main(["train", "--config-file", "labels/paper.yaml", *overrides]) == 0
    return project


@pytest.fixture
def project(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "project"))
    return Path.cwd()


def again(*arguments):
    return main(["train", "--config-file", "out/config.yaml", *arguments])


def relabel(split):
    rows = read_rows(Path("d/labels.csv"))
    next(row for row in rows if row[1] == split)[2] = "red"
    write_rows(Path("d/labels.csv"), rows)


@pytest.mark.parametrize("is_finished", [False, True])
@pytest.mark.parametrize("split", ["train", "val"])
def test_a_run_does_not_resume_on_changed_data(project, capsys, split, is_finished):
    if not is_finished:
        Path("out/model_final.pth").unlink()
    relabel(split)
    assert again("--resume") == 2
    assert f"data of labels_{split} has changed" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--resume", "--eval-only"])
def test_a_figure_is_not_replaced_by_one_of_changed_data(project, capsys, flag):
    before = Path("out/results.json").read_text()
    relabel("test")
    assert again(flag) == 2
    assert "labels_test, whose data has changed" in capsys.readouterr().err
    assert Path("out/results.json").read_text() == before


def test_a_study_does_not_reuse_runs_of_changed_data(project, capsys):
    Path("s.yaml").write_text("CONFIG: labels/erm.yaml\nVARIANTS: {a: }")
    command = ["study", "--config-file", "s.yaml", *label_overrides(Path("d"), "study")]
    assert main(command) == main(command) == 0
    relabel("train")
    assert main(command) == 2 and "labels_train has changed" in capsys.readouterr().err


def test_another_spelling_of_a_path_is_no_change(project):
    Path("out/model_final.pth").unlink()
    spelled = ["LABELS.FILE", project / "d/labels.csv", "PRETRAINED.WEIGHTS", "./d/backbone/"]
    engine.train(vsa.get_cfg("out/config.yaml", spelled), resume=True)
    assert "overrides" not in Path("out/results.json").read_text()


def test_a_run_finds_its_data_from_another_folder(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained / "out", tmp_path / "moved"))
    Path("report.html").unlink()
    assert main(["report", "."]) == 0
    assert "could not be drawn" not in Path("report.html").read_text()
    assert str(trained / "d/labels.csv") == load_model(".").cfg.LABELS.FILE
    results = engine.evaluate(vsa.get_cfg("config.yaml", ["OUTPUT_DIR", "."]))
    assert "overrides" not in results["datasets"]["labels_test"]


def test_a_full_report_is_not_replaced_by_a_poorer_one(project):
    before = Path("out/report.html").read_bytes()
    assert main(["report", "out", "LABELS.FILE", "gone.csv"]) == 0
    assert Path("out/report.html").read_bytes() == before
    assert "could not be drawn" in Path("out/report_partial.html").read_text()


@pytest.mark.parametrize("content", ["", "{}", '{"format_version": 1}', '{"format_ver'])
def test_damaged_results_are_named(tmp_path, content):
    engine.train(toy_cfg(tmp_path))
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(UserError, match=r"results\.json"):
        engine.evaluate(toy_cfg(tmp_path))


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 3)])
@pytest.mark.parametrize("file", ["*/rows.bin", "*/rows.npy", "*/rows.json", "*.sqlite"])
def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch, damage, file):
    monkeypatch.setenv("VSA_CACHE", str(tmp_path))
    for attempt in range(2):
        assert cached_rows("a", 0, lambda: [np.arange(9)])[0].tolist() == [*range(9)]
        ItemCache("b", 0).put({"item": b"value"})
        assert ItemCache("b", 0).get(["item", "other"]) == [b"value", None]
        if not attempt:
            damage(*tmp_path.glob(file))


def test_a_path_that_the_system_refuses_gets_one_message(capsys):
    long = "x" * 300
    for command in ([*TOY, "OUTPUT_DIR", long], ["report", long], ["train", "--config-file", long]):
        assert main(command) == 2
        assert "too long" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_log_on_a_full_disk_gives_no_traceback(tmp_path, capsys):
    (tmp_path / "log.txt").symlink_to("/dev/full")
    engine.train(toy_cfg(tmp_path))
    assert "Traceback" not in capsys.readouterr().err


def test_a_closed_pipe_and_a_poor_terminal_end_quietly(tmp_path):
    closed = subprocess.Popen([*VSA, "plugins"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    closed.stdout.close()
    assert (closed.stderr.read(), closed.wait()) == (b"", 0)
    (tmp_path / "红").mkdir()
    command, poor = [*VSA, "new-plugin", "红/mine"], os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"\\u7ea2" in subprocess.check_output(command, cwd=tmp_path, env=poor)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_loader_workers_end_with_a_killed_run(tmp_path):
    settings = ["OUTPUT_DIR", tmp_path, "SOLVER.MAX_ITER", "1000000", "DATALOADER.NUM_WORKERS", "2"]
    run = subprocess.Popen([*VSA, *TOY, *settings], stderr=subprocess.DEVNULL)
    while run.poll() is None and not list(tmp_path.glob("model_*.pth")):
        time.sleep(0.1)
    workers = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    run.send_signal(signal.SIGKILL)
    run.wait()

    def is_running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    for _ in range(300):
        time.sleep(0.1 * any(map(is_running, workers)))
    assert len(workers) >= 2 and not any(map(is_running, workers))


def test_several_processes_are_not_put_on_one_gpu(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    with pytest.raises(UserError, match="CUDA_VISIBLE_DEVICES"):
        engine.processes.launch(toy_cfg("unused", "MODEL.DEVICE", "cuda:1"), 2, [])
