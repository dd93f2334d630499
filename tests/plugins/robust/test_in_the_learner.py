"""The remedy as a scorer of the concept learner. tests/release runs the stored baselines."""

import shutil

import pytest
import torch

import vsa
from photographs import CHAIN, label_cfg, read_rows, write_rows
from support import assert_same_weights, tiny_cfg
from vsa import UserError, engine
from vsa.labels.datasets import LabelledObjects
from vsa_robust.stored.losses import conditional_counts

PLAIN, REMEDY = (["MODEL.SCORERS", f"nscl,superordinate{more}"] for more in ("", ",additive"))
BIASED = ["LABELS.HOLD_OUT", CHAIN]


def entry(results):
    return results["datasets"]["labels_test"]


@pytest.mark.parametrize(
    ("method", "parts"),
    [
        ("paper", []),
        ("robust", REMEDY),
        ("robust", ["MODEL.SCORERS", "nscl,superordinate,dfr", "BASELINES.DFR_FITS", 2]),
        ("robust", [*PLAIN, "MODEL.LOSSES", "adjusted_answer"]),
    ],
)
def test_a_method_learns_without_the_labels_of_evaluation_and_resumes_exactly(
    method, parts, swatches, tmp_path, monkeypatch
):
    settings = [*BIASED, *parts, "SOLVER.CHECKPOINT_PERIOD", 30]
    found = entry(engine.train(label_cfg(method, swatches, tmp_path / "whole", *settings)))
    assert found["seen"]["accuracy"] > 70 and found["unseen"]["count"] == 16
    broken = shutil.copytree(tmp_path / "whole", tmp_path / "broken")
    for name in ("model_final.pth", "model_0000049.pth", "results.json"):
        (broken / name).unlink()
    labels = LabelledObjects.labels
    hidden = lambda self: labels(self) if self.name == "labels_val" else 1 / 0  # noqa: E731
    monkeypatch.setattr(LabelledObjects, "labels", hidden)
    engine.train(label_cfg(method, swatches, broken, *settings, "DATASETS.TEST", []), resume=True)
    assert_same_weights(broken, tmp_path / "whole")


def test_the_remedy_finds_the_tie_and_stays_right_where_plain_training_does_not(swatches, tmp_path):
    plain = entry(engine.train(label_cfg("erm", swatches, tmp_path / "erm", *BIASED, *PLAIN)))
    results = vsa.train(label_cfg("robust", swatches, tmp_path / "robust", *BIASED, *REMEDY))
    assert plain["unseen"]["accuracy"] < 90 < entry(results)["unseen"]["accuracy"]
    [advice], [notice] = plain["warnings"], entry(results)["warnings"]
    assert "The config labels/robust.yaml treats this." in advice
    assert notice == advice.replace("The config labels/robust.yaml", "This run")
    given = results["remedy"]["attributes"]
    assert "recolor" not in given["color"]["ignores"]
    page = (tmp_path / "robust/report.html").read_text()
    assert "reads color apart from pattern" in page and "could not be drawn" not in page


def test_the_remedy_works_from_questions_that_never_state_a_combination(swatches, tmp_path):
    """Each training image is asked about one attribute only, so its group must be judged."""
    header, *body = read_rows(swatches / "labels.csv")
    kept = [row for row in body if row[1] == "test" or row[2:] not in CHAIN]
    for number, row in enumerate(row for row in kept if row[1] != "test"):
        row[2 + number % 2] = ""
    table = write_rows(tmp_path / "half.csv", [header, *kept])
    settings = ["LABELS.FILE", table, "LABELS.IMAGE_ROOT", swatches, *REMEDY]
    results = engine.train(label_cfg("robust", swatches, tmp_path / "run", *settings))
    assert not entry(results)["audit"]["dependence"][0]["exact"]
    assert results["remedy"]["attributes"].keys() == {"color", "pattern"}
    assert entry(results)["unseen"]["accuracy"] > 90


def test_a_baseline_refuses_questions_about_scenes(tmp_path):
    with pytest.raises(UserError, match="needs each object's labels"):
        engine.train(tiny_cfg(tmp_path, "MODEL.SAMPLER", "balanced"))


def test_automatic_shortcuts_are_those_of_tied_pairs(swatches, tmp_path):
    tied = engine.train(label_cfg("paper", swatches, tmp_path / "tied", *BIASED))["shortcut"]
    assert [(p["source"], p["target"]) for p in tied["pairs"]] == [
        ("color", "pattern"),
        ("pattern", "color"),
    ]
    assert engine.train(label_cfg("paper", swatches, tmp_path / "free"))["shortcut"]["pairs"] == []


def test_logit_adjustment_counts_each_concept_among_objects_that_share_the_others():
    groups, counts = torch.tensor([[0, 2], [0, 3], [1, 3], [0, -1]]), torch.tensor([5, 2, 7, 1])
    assert conditional_counts(groups, counts, 4).tolist() == [
        [5, 0, 5, 2],
        [2, 7, 5, 2],
        [2, 7, 0, 7],
        [8, 7, 5, 2],
    ]
