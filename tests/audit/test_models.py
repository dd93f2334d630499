import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import vsa
from manual import named_files
from support import tiny_cfg, tiny_overrides
from vsa import engine
from vsa.cli import main
from vsa.data import build_dataset
from vsa.evaluation import is_tied

EXAMPLES = named_files("docs/audit.md")


def by_color(image):
    red, _, blue = image.getpixel((15, 15))
    return {"Shape": "Circle" if red > blue else "Square"}


def audit_example(name, folder, *flags):
    assert len([line for line in EXAMPLES[name].splitlines() if line]) < 15
    (folder / name).write_text(EXAMPLES[name])
    command = ["audit", "labels.csv", "--model", f"{folder / name}:predict", "--no-leaks", *flags]
    assert main([*command, "--output", str(folder)]) == 0
    return json.loads((folder / "audit.json").read_text())


def test_the_manual_s_scikit_learn_classifier_leans_on_the_colour(tied, tmp_path):
    results = audit_example("probe.py", tmp_path)
    assert results["seen"]["interval"][0] > results["unseen"]["interval"][1]
    assert not results["worst_group"]["seen"] and not results["warnings"]


def test_the_manual_s_hugging_face_classifier(drawn, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    drawn(tmp_path, train=4, test=8)
    monkeypatch.chdir(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "image_size": 32}
    labels = {0: "circle", 1: "square"}
    config = transformers.ViTConfig(**sizes, num_hidden_layers=1, id2label=labels)
    model = transformers.ViTForImageClassification(config)
    model.classifier.bias.data[1] = 100  # it always says square
    model.save_pretrained("my-classifier")
    transformers.ViTImageProcessor(size=32).save_pretrained("my-classifier")
    for group in audit_example("hub.py", tmp_path)["groups"]:
        assert group["accuracy"] == 100 * (group["group"]["shape"] == "square")


def test_flips_show_that_a_model_reads_shape_from_colour(tied):
    def flips(model):
        results = vsa.audit("labels.csv", model=model, leaks=False)
        return {flip["intervention"]: flip["flipped"] for flip in results["flips"]}

    red = 100 * np.mean([row["color"] == "red" for row in tied])
    assert flips(by_color)["gray"] == pytest.approx(red)
    assert set(flips(lambda image: {"shape": "circle"}).values()) == {0}


def test_a_call_that_raises_is_named_and_wrong(tied):
    calls = iter([1 / 2, None, *[{"shape": "circle"}] * 999])

    def model(image):
        return next(calls) or {}["boom"]

    results = vsa.audit("labels.csv", model=model, leaks=False)
    assert results["problems"]["raised"]["count"] == 2
    assert f"{tied[1]['image']} (KeyError: 'boom')" in results["warnings"][0]
    assert results["objects"]["accuracy"] == 100 * 39 / 80
    assert results["answered"]["share"] == 100 * 78 / 80
    with pytest.raises(vsa.UserError, match="every image, the first with ZeroDivisionError"):
        vsa.audit("labels.csv", model=lambda image: 1 / 0)


COUNTING = """
from pathlib import Path

def predict(image):
    calls = Path(__file__).with_name("calls")
    if calls.read_text() == "." * 7:
        calls.write_text("." * 8)
        raise KeyboardInterrupt
    calls.write_text(calls.read_text() + ".")
    return {"shape": "circle"}
"""


def test_a_stopped_audit_continues_and_an_edited_model_starts_again(tied, tmp_path):
    def audit(source):
        (tmp_path / "slow.py").write_text(source)
        model = ["--model", f"{tmp_path / 'slow.py'}:predict", "--limit", "10", "--no-leaks"]
        status = main(["audit", "labels.csv", *model, "--output", str(tmp_path)])
        return status, len((tmp_path / "calls").read_text())

    (tmp_path / "calls").touch()
    assert audit(COUNTING) == (130, 8)
    with (tmp_path / "audit-answers.jsonl").open("a") as stream:
        stream.write('\n["cut sh')
    status, calls = audit(COUNTING)
    whole = 10 * (1 + len(json.loads((tmp_path / "audit.json").read_text())["flips"]))
    assert (status, calls) == (0, whole + 1 + 3)  # the call that was stopped, and the sample
    assert audit(COUNTING) == (0, calls + whole)


class Stoppable:
    """A model of either kind whose weights are its `shape`, and that stops after some calls."""

    def __init__(self, shape, calls=10**9):
        self.shape, self.left, self.calls = shape, calls, 0

    def __call__(self, image, question=None):
        self.calls += 1
        if self.calls > self.left:
            raise KeyboardInterrupt
        return self.shape if question else {"shape": self.shape}


@pytest.mark.parametrize("kind", ["model", "vqa"])
@pytest.mark.parametrize("shape", ["circle", "square"])
def test_a_stopped_audit_s_answers_count_only_if_the_model_repeats_them(
    kind, shape, drawn, written, tmp_path
):
    rows = [row for row in drawn(tmp_path / "old", train=0, test=40) if row["shape"] == "circle"]
    rows[-1]["shape"] = "square"
    asked = [row | {"question": "What?", "answer": row["shape"]} for row in rows]
    written(tmp_path / "old/table.csv", asked)

    def audit(folder, model, output="audit"):
        arguments = {kind: model, "leaks": False, "output": tmp_path / output}
        results = vsa.audit(tmp_path / folder / "table.csv", "shape", **arguments)
        return results["objects" if kind == "model" else "questions"]["accuracy"]

    with pytest.raises(KeyboardInterrupt):
        audit("old", Stoppable("circle", 15))
    (tmp_path / "old").rename(tmp_path / "moved")
    resumed, fresh = Stoppable(shape), Stoppable(shape)
    expected = 95 if shape == "circle" else 5
    assert audit("moved", resumed) == audit("moved", fresh, "other") == expected
    assert fresh.calls - resumed.calls == (15 - 3 if shape == "circle" else 0)


def test_a_function_in_memory_is_asked_again_after_a_finished_audit(tied, tmp_path):
    for shape in ("circle", "square"):
        model = lambda image: {"shape": shape}  # noqa: B023, E731
        results = vsa.audit("labels.csv", model=model, limit=20, leaks=False, output=tmp_path)
        assert results["worst_group"]["group"]["shape"] != shape


def test_a_question_answerer_is_compared_on_the_rendered_conditions(tmp_path):
    cfg, names = tiny_cfg("unused"), "rendered_valA,rendered_valB"
    seen = build_dataset(cfg, "rendered_valA")
    known = {(seen.image(q.image).tobytes(), q.text): q.answer for q in seen.questions}

    def memoriser(image, question):
        answer = known.get((image.tobytes(), question), "no idea")
        return {"2": "Two.", "sphere": "a ball"}.get(answer, answer.title())

    tiny = tiny_overrides("unused")
    results = vsa.audit(
        names, vqa=memoriser, limit=50, leaks=False, output=tmp_path, overrides=tiny
    )
    rates = results["conditions"]["accuracy"].values()
    assert [(rate["accuracy"], rate["count"]) for rate in rates] == [(100, 50), (0, 50)]
    assert results["conditions"]["p_value"] < 0.001
    assert results["problems"]["unknown_answers"] == {"count": 50, "examples": ["'No Idea'"]}
    assert "Said: No Idea" in (tmp_path / "report.html").read_text()


def test_a_question_answerer_is_tested_on_a_user_s_questions(tied, written, tmp_path):
    rows = [
        {
            "image": Path(r["image"]).resolve(),
            "question": "Which shape?",
            "answer": r["shape"],
            "color": r["color"],
        }
        for r in tied
    ]
    table = written(tmp_path / "questions.csv", rows)
    results = vsa.audit(table, "color,answer", vqa=lambda image, _: by_color(image)["Shape"])
    right = {" ".join(g["group"].values()) for g in results["groups"] if g["accuracy"]}
    assert right == {"red circle", "blue square"}


def test_the_audit_of_a_run_agrees_with_its_own_evaluation(tmp_path):
    own = engine.train(tiny_cfg(tmp_path))["datasets"]["rendered_valA"]
    results = vsa.audit(
        "rendered_valA", run=tmp_path, leaks=False, overrides=tiny_overrides(tmp_path)
    )
    assert results["objects"] == own["objects"]
    assert results["worst_group"]["accuracy"] == own["worst_group"]["accuracy"]


def test_a_run_on_a_table_finds_the_background_and_is_audited_on_its_own_split(drawn, tmp_path):
    drawn(tmp_path, train=200, test=0, ground=1)
    table, run = tmp_path / "labels.csv", tmp_path / "run"
    data = ["LABELS.FILE", table, "DATASETS.TRAIN", "labels_train", "DATASETS.VAL", "labels_val"]
    own = vsa.train(tiny_cfg(run, *data, "DATASETS.TEST", "labels_test", config="files/base.yaml"))
    assert "The background alone predicts shape" in (run / "report.html").read_text()
    results = vsa.audit(table, run=run, leaks=False)
    assert results["objects"] == own["datasets"]["labels_test"]["objects"]


def test_a_run_without_labels_is_searched_for_leaks_by_its_own_judgements(
    drawn, tmp_path, monkeypatch
):
    drawn(tmp_path, train=120, test=20, tie=1, ground=1)
    data = ["LABELS.FILE", tmp_path / "labels.csv", "DATASETS.TRAIN", "labels_train"]
    data += ["DATASETS.VAL", "labels_val", "DATASETS.TEST", "labels_test", "SOLVER.MAX_ITER", 60]
    cfg = tiny_cfg(tmp_path / "run", *data, config="files/base.yaml")
    monkeypatch.setattr(type(build_dataset(cfg, "labels_train")), "labels", lambda dataset: None)
    vsa.train(cfg)
    page = (tmp_path / "run/report.html").read_text()
    assert "judgements stand in" in page and "The background alone predicts" in page


def test_a_folder_from_the_field_is_judged_against_what_the_run_trained_on(drawn, tmp_path):
    rows = drawn(tmp_path, train=120, test=40, tie=1)
    data = ["LABELS.FILE", tmp_path / "labels.csv", "DATASETS.TRAIN", "labels_train"]
    data += ["DATASETS.VAL", "labels_val", "DATASETS.TEST", "labels_test"]
    own = engine.train(tiny_cfg(tmp_path / "run", *data, config="files/base.yaml"))
    for row in rows[120:]:
        (home := tmp_path / "field" / f"{row['color']}-{row['shape']}".upper()).mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(tmp_path / row["image"], home)
    results = vsa.audit(tmp_path / "field", run=tmp_path / "run", leaks=False)
    for key in ("objects", "seen", "unseen"):
        assert results[key]["by_attribute"] == own["datasets"]["labels_test"][key]["by_attribute"]
    text = " ".join(finding["text"] for finding in results["findings"])
    assert results["model"]["split"] == "test" and "flatter" not in text
    assert "In the run's training data, color and shape depend on each other" in text


def test_a_run_does_not_take_the_like_objects_of_few_photographs_for_a_tie(
    drawn, written, tmp_path
):
    rows = drawn(tmp_path, train=12, test=8, tie=0.75, seed=2)
    boxes = [{"x0": x, "y0": 0, "x1": 32, "y1": 32} for x in range(10)]
    table = written(tmp_path / "labels.csv", [row | box for row in rows for box in boxes])
    data = ["LABELS.FILE", table, "LABELS.VAL_SHARE", 0, "DATASETS.TRAIN", "labels_train"]
    data += ["DATASETS.VAL", [], "DATASETS.TEST", "labels_test", "MODEL.SCORERS", "nscl"]
    entry = engine.train(tiny_cfg(tmp_path / "run", *data, config="files/base.yaml"))["datasets"][
        "labels_test"
    ]
    for (pair,) in entry["audit"]["dependence"], vsa.audit(table, leaks=False)["dependence"]:
        assert (
            is_tied([[*line.values()] for line in pair["counts"].values()]) and not pair["biased"]
        )
    low, high = entry["objects"]["interval"]
    assert high - low > 28  # as of eight objects, and not of eighty
