"""A run's own config.yaml, after its folder has been moved or copied."""

import shutil

import pytest

from support import assert_same_weights, toy_cfg
from vsa import engine
from vsa.cli import main


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.setattr("vsa.api.runs.write_report", lambda *arguments: "no report")
    engine.train(toy_cfg(tmp_path / "original"))
    shutil.copytree(tmp_path / "original", tmp_path / "a cöpy")
    (tmp_path / "a cöpy/results.json").unlink()
    return tmp_path / "a cöpy"


def train(folder, *arguments):
    return main(["train", "--config-file", str(folder / "config.yaml"), *map(str, arguments)])


def test_a_copied_run_resumes_where_it_now_is(copy, tmp_path):
    (copy / "model_final.pth").unlink()
    assert train(copy, "--resume") == 0
    assert_same_weights(copy, tmp_path / "original")


def test_a_moved_run_is_evaluated_where_it_now_is(copy, tmp_path):
    expected = (tmp_path / "original/results.json").read_text()
    shutil.rmtree(tmp_path / "original")
    assert train(copy, "--eval-only") == 0
    assert (copy / "results.json").read_text() == expected
    assert not (tmp_path / "original").exists()


def test_a_moved_evaluation_is_repeated_where_it_now_is(copy, tmp_path):
    engine.evaluate(toy_cfg(tmp_path / "tested", "MODEL.WEIGHTS", copy))
    moved = (tmp_path / "tested").rename(tmp_path / "moved")
    assert train(moved, "--eval-only") == 0
    assert not (tmp_path / "tested").exists()


def test_a_given_output_dir_still_wins(copy, tmp_path):
    assert train(copy, "--resume", "OUTPUT_DIR", tmp_path / "new") == 0
    assert (tmp_path / "new/results.json").exists() and not (copy / "results.json").exists()
