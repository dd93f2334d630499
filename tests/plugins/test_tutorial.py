"""Follows docs/plugins.md from top to bottom, and then looks at what it left."""

import json

import pytest
import yaml

import vsa
from manual import named_files, reader
from vsa import testing
from vsa.cli import main
from vsa.modeling.weights import read_checkpoint


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    with reader(folder) as user:
        user.follow("docs/plugins.md")
        yield folder / "output"


def logged(run):
    return {
        key for line in (run / "metrics.json").read_text().splitlines() for key in json.loads(line)
    }


def test_the_one_file_plugin_is_under_forty_lines():
    assert len(named_files("docs/plugins.md")["offsets.py"].splitlines()) < 40


def test_a_one_file_scorer_is_trained_with_its_key(output):
    checkpoint = read_checkpoint(output / "offsets")
    assert checkpoint["config"]["OFFSETS"] == {"PENALTY": 0.5}
    assert checkpoint["model"]["scorers.offsets.offsets"].shape == (15,)
    assert any("offsets" in key for key in logged(output / "offsets"))


def test_a_new_plugin_is_installed_and_its_scorer_learns(output, capsys):
    assert yaml.safe_load((output / "sharpen/config.yaml").read_text())["PLUGINS"] == []
    scale = json.loads((output / "sharpen/results.json").read_text())["sharpen_scale"]
    assert 1e-4 < abs(scale - 2) < 0.2
    assert main(["plugins"]) == 0
    assert "vsa_sharpen\n  scorers: sharpen\n" in capsys.readouterr().out


def test_an_outside_dataset_detector_executor_and_loss_train_together(output):
    results = json.loads((output / "tiles/results.json").read_text())["datasets"]["tiles_test"]
    assert (results["detector"], results["questions"]) == ("blobs", 120)
    assert results["accuracy"] > results["majority_baseline"] + 20
    assert read_checkpoint(output / "tiles")["config"]["MODEL"]["EXECUTOR"] == "clamped"
    assert any("indecision" in key for key in logged(output / "tiles"))


def test_a_run_with_one_attribute_and_no_relation_has_a_report(output):
    assert main(["report", "output/tiles", "PLUGINS", "examples/four_components.py"]) == 0
    assert "amber" in (output / "tiles/report.html").read_text(encoding="utf-8")


def test_the_example_components_keep_their_contracts(output):
    cfg = vsa.get_cfg(overrides=["PLUGINS", "examples/four_components.py"])
    testing.check_dataset("tiles_train", cfg)
    testing.check_detector("blobs", cfg, "tiles_test")
    testing.check_executor("clamped", cfg)
    testing.check_loss("indecision", cfg)
