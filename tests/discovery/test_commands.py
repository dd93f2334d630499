"""`vsa audit` and `vsa train` on labels of one attribute."""

import json

import numpy as np
import pytest

import vsa
from photographs import read_rows, write_rows
from vsa import engine
from vsa.cli import main


def audit(framed, output, *arguments):
    command = ["audit", framed / "labels.csv", "--attributes", "pattern", "--output", output]
    return main([*map(str, (*command, *arguments))])


def train(labels, folder, *keys, method="robust"):
    keys = ["LABELS.FILE", labels, "LABELS.ATTRIBUTES", "pattern", "OUTPUT_DIR", folder, *keys]
    keys += ["LABELS.NEAR_DUPLICATES", False, "ROBUST.INTERVENTIONS", []]
    return vsa.get_cfg(f"labels/{method}.yaml", keys)


def accuracy(results):
    return results["datasets"]["labels_test"]["accuracy"]


@pytest.fixture(scope="module")
def run(framed, tiny, tmp_path_factory):
    vsa.train(train(framed / "labels.csv", folder := tmp_path_factory.mktemp("run"), *tiny))
    return folder


def test_the_audit_opens_with_the_cause_and_holds_a_model_against_it(framed, tiny_siglip, tmp_path):
    _, *rows = read_rows(framed / "labels.csv")
    lazy = [[row[0], ("bands", "stripes")[int(row[3])]] for row in rows if row[1] == "test"]
    said = write_rows(tmp_path / "said.csv", [["image", "pattern"], *lazy])
    assert audit(framed, tmp_path, "--predictions", said, "--suspect", "<b>", *tiny_siglip) == 0
    results = json.loads((tmp_path / "audit.json").read_text())
    [entry] = results["shortcuts"]
    assert (entry["attribute"], entry["family"]) == ("pattern", "border")
    assert entry["ties"] == {"bands": [], "stripes": ["a frame"]} and entry["p_value"] < 1e-9
    assert (entry["with"]["accuracy"], entry["against"]["accuracy"]) == (100, 0)
    assert results["confusion"]["pattern"]["bands"] == {"bands": 20, "stripes": 20}
    assert {"style", "suspected", "noise"} <= set(results["discovery"]["families"])
    first, second = (finding["text"] for finding in results["findings"][:2])
    assert "stripes goes with a frame (90%)" in first and "stripes without a frame" in first
    assert second.startswith("The model leans on border")
    guessed = [[row[0], ("other", "a frame")[int(row[3])]] for row in rows]
    assert read_rows(tmp_path / "groups.csv") == [["image", "border"], *guessed]
    page = (tmp_path / "report.html").read_text()
    assert page.index("stripes goes with") < page.index("% right on")
    assert "stripes, counterexamples" in page and "no tie: &lt;b&gt;" in page


def test_without_the_model_the_rest_runs_and_says_how_to_get_it(framed, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    keys = ["PRETRAINED.WEIGHTS", tmp_path / "empty", "DISCOVERY.MAX_OBJECTS", 100]
    (tmp_path / "empty/config.json").write_text('{"model_type": "siglip"}')
    assert audit(framed, tmp_path, *keys) == 0
    said = capsys.readouterr().out
    assert "Shortcut by border" in said and "were left out" in said and "hf download" in said
    assert "a sample of 100 of the 160" in said


def test_groups_that_the_user_has_edited_are_kept(framed, tiny, tmp_path, capsys):
    assert audit(framed, tmp_path, *tiny) == audit(framed, tmp_path, *tiny) == 0
    edited = (tmp_path / "groups.csv").read_text().replace("a frame", "mine")
    (tmp_path / "groups.csv").write_text(edited)
    assert audit(framed, tmp_path, *tiny) == 2 and "groups.csv" in capsys.readouterr().err
    assert audit(framed, tmp_path, "--no-leaks") == 0
    assert (tmp_path / "groups.csv").read_text() == edited


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--suspect", "snow"], "needs a SigLIP model"),
        (["--suspect", "snow", "--no-leaks"], "switched off"),
        (["--suspect", "snow", "--attributes", "pattern,frame"], "one attribute at a time"),
        (["DISCOVERY.ALLOW", "plaec"], "Did you mean place"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(framed, tiny, tmp_path, capsys, arguments, message):
    assert audit(framed, tmp_path, *arguments, *tiny) == 2 and message in capsys.readouterr().err
    assert not [*tmp_path.iterdir()]


def test_an_unreadable_image_is_counted_and_the_search_goes_on(framed, tiny, tmp_path):
    rows = [*read_rows(framed / "labels.csv"), ["lost.png", "train", "bands", 0]]
    keys = [*tiny, "LABELS.IMAGE_ROOT", framed]
    results = vsa.audit(write_rows(tmp_path / "a.csv", rows), "pattern", overrides=keys)
    assert results["problems"]["unreadable_images"]["count"] == 1 and results["shortcuts"]


def test_training_beats_plain_says_what_it_did_and_can_be_overruled(framed, tiny, run, tmp_path):
    results, labels = json.loads((run / "results.json").read_text()), framed / "labels.csv"
    plain = engine.train(train(labels, tmp_path / "plain", *tiny, method="erm"))
    assert accuracy(results) >= accuracy(plain) + 5 and "shortcuts" not in plain
    assert results["trained_against"] == {"border": ["a frame"]}
    for text in (run / "report.html").read_text(), (run / "log.txt").read_text():
        assert "trained against the guessed border" in text
    allowed = engine.train(train(labels, tmp_path / "allowed", *tiny, "DISCOVERY.ALLOW", "border"))
    assert allowed["trained_against"] == {}
    first, second = (tmp_path / m / "predictions/labels_test.jsonl" for m in ("plain", "allowed"))
    assert first.read_text() == second.read_text()


def test_no_group_label_and_no_test_label_reaches_training(framed, tiny, run, tmp_path):
    header, *rows = read_rows(framed / "labels.csv")
    other = {"bands": "stripes", "stripes": "bands"}
    bare = [[image, split, other[p] if split == "test" else p] for image, split, p, _ in rows]
    labels = write_rows(tmp_path / "bare.csv", [header[:3], *bare])
    engine.train(train(labels, tmp_path / "run", *tiny, "LABELS.IMAGE_ROOT", framed))
    images = [framed / row[0] for row in rows[-20:]]
    assert vsa.Predictor(tmp_path / "run").predict(images) == vsa.Predictor(run).predict(images)


def test_the_run_shows_only_the_user_s_attribute(framed, run, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    predictor, image = vsa.Predictor(run), vsa.data.read_image(framed / "161.png")
    assert (
        json.loads((run / "results.json").read_text())["estimator"]["choices"]["method"] == "groups"
    )
    [found] = predictor.predict([image])
    assert found.concepts == {"pattern": "stripes"}
    assert predictor.ask(image, "What pattern is the object?").answer == "stripes"
    assert main(["export", "--run", str(run), "--output", str(tmp_path / "a.onnx")]) == 0
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    [probabilities] = session.run(None, {"pixels": image[None]})
    assert np.max(probabilities) == pytest.approx(found.confidences["pattern"], abs=0.05)


def test_a_folder_from_the_field_is_held_against_the_run_s_shortcut(framed, tiny, run, tmp_path):
    for image, split, pattern, _ in read_rows(framed / "labels.csv"):
        if split == "test":
            (tmp_path / pattern).mkdir(exist_ok=True)
            (tmp_path / pattern / image).write_bytes((framed / image).read_bytes())
    [entry] = vsa.audit(tmp_path, run=run, overrides=tiny)["shortcuts"]
    assert entry["with"]["count"] == entry["against"]["count"] == 40
