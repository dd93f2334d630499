"""`vsa export`: the ONNX file against the run itself."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import vsa
from photographs import CHAIN, label_cfg, read_rows, write_rows
from vsa import engine
from vsa.cli import main


@pytest.fixture(scope="module")
def run(swatches, tmp_path_factory):
    """Two tied attributes with a free one between them, and names that PyTorch gives its values."""
    folder, body = tmp_path_factory.mktemp("run"), read_rows(swatches / "labels.csv")[1:]
    rows = [[*row, "ÄB"[number % 2]] for number, row in enumerate(body)]
    table = write_rows(folder / "a.csv", [["image", "split", "mean", "softmax", "pixels"], *rows])
    settings = ["LABELS.FILE", table, "LABELS.IMAGE_ROOT", swatches, "LABELS.HOLD_OUT", CHAIN]
    engine.train(label_cfg("robust", swatches, folder, *settings))
    assert main(["export", "--run", str(folder), "--output", str(folder / "model.onnx")]) == 0
    return folder


@pytest.mark.parametrize("size", [(28, 28), (75, 41), (20, 24)])
def test_the_file_gives_the_runs_probabilities_at_any_size(swatches, run, size, monkeypatch):
    monkeypatch.setattr("vsa.features.crops.has_bf16", lambda device: True)
    monkeypatch.setattr("vsa.classifier.model.CLOSE", np.inf)  # a close call is read in float32
    session = onnxruntime.InferenceSession(run / "model.onnx")
    concepts = json.loads(session.get_modelmeta().custom_metadata_map["concepts"])
    assert [output.name for output in session.get_outputs()] == [*concepts]
    assert concepts["mean"] == ["blue", "green", "red"] and concepts["pixels"] == ["B", "Ä"]
    pixels = np.stack([Image.open(p).resize(size) for p in swatches.glob("images/test/*/0.png")])
    expected = vsa.Predictor(run).predict(pixels)
    for rows in slice(None), slice(1):
        outputs = session.run(None, {session.get_inputs()[0].name: pixels[rows]})
        for name, found in zip(concepts, outputs, strict=True):
            chosen = [concepts[name].index(each.concepts[name]) for each in expected[rows]]
            sure = [each.confidences[name] for each in expected[rows]]
            np.testing.assert_allclose(found[np.arange(len(found)), chosen], sure, atol=0.02)


def test_the_file_names_no_path_of_this_machine(run):
    assert str(Path(vsa.__file__).parent).encode() not in (run / "model.onnx").read_bytes()


def test_only_an_earlier_export_is_replaced(run, tmp_path, capsys):
    (tmp_path / "mine.onnx").write_bytes(b"\x08\x07\x12\x07pytorch")
    for name, message in ("mine.onnx", "not written by"), ("labels.csv", "must end in .onnx"):
        assert main(["export", "--run", str(run), "--output", str(tmp_path / name)]) == 2
        assert message in capsys.readouterr().err
    vsa.classifier.export._refuse_to_replace(run / "model.onnx")
    assert main(["export", "--run", "shipped://learner.pth"]) == 2
    assert "holds no classifier" in capsys.readouterr().err
