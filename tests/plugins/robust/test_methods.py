"""The baselines and the remedy: their equations by hand, and whole runs on a small table."""

import math
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch.nn.functional import one_hot

import vsa
from photographs import CHAIN, COLORS, PATTERNS, label_cfg, read_rows, write_rows
from support import assert_same_weights, tiny_cfg
from vsa import UserError, engine
from vsa.data import build_dataset
from vsa.data.loaders import training_batches
from vsa.labels.datasets import LabelledObjects
from vsa.modeling.model import build_model
from vsa_robust.baselines.crm import extrapolated_offsets
from vsa_robust.baselines.dfr import fit_lasso
from vsa_robust.baselines.losses import conditional_counts
from vsa_robust.effects import discriminate, fit_effects

METHODS = [
    "erm",
    "balanced",
    "logit_adjustment",
    "group_dro",
    "jtt",
    "dfr",
    "crm",
    "paper",
    "robust",
]
BIASED = ["LABELS.HOLD_OUT", CHAIN]


def entry(results):
    return results["datasets"]["labels_test"]


def untrained(method, swatches, *overrides):
    cfg = label_cfg(method, swatches, "unused", *overrides)
    dataset = build_dataset(cfg, "labels_train")
    learner = build_model(cfg, dataset.vocabulary.to_dict())
    return learner, learner.stages(dataset), dataset


@pytest.mark.parametrize("method", METHODS)
def test_a_method_learns_without_the_labels_of_evaluation_and_resumes_exactly(
    method, swatches, tmp_path, monkeypatch
):
    settings = [*BIASED, "SOLVER.CHECKPOINT_PERIOD", 30]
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
    plain = entry(engine.train(label_cfg("erm", swatches, tmp_path / "erm", *BIASED)))
    results = vsa.train(label_cfg("robust", swatches, tmp_path / "robust", *BIASED))
    assert plain["unseen"]["accuracy"] < 90 < entry(results)["unseen"]["accuracy"]
    [advice], [notice] = plain["warnings"], entry(results)["warnings"]
    assert "The config labels/robust.yaml treats this." in advice
    assert notice == advice.replace("The config labels/robust.yaml", "This run")
    given = results["remedy"]["attributes"]
    assert "recolor" in given["pattern"]["ignores"] and "recolor" not in given["color"]["ignores"]
    page = (tmp_path / "robust/report.html").read_text()
    assert "Interventions ignored" in page and "could not be drawn" not in page


def test_without_a_bias_the_remedy_is_plain_training(swatches, tmp_path):
    for method in ("erm", "robust"):
        engine.train(label_cfg(method, swatches, tmp_path / method))
    first, second = (tmp_path / m / "predictions/labels_test.jsonl" for m in ("erm", "robust"))
    assert first.read_text() == second.read_text()


def test_combinations_that_nothing_can_separate_get_a_message(swatches, tmp_path, caplog):
    off_diagonal = [[c, p] for i, c in enumerate(COLORS) for j, p in enumerate(PATTERNS) if i != j]
    results = engine.train(label_cfg("robust", swatches, tmp_path, "LABELS.HOLD_OUT", off_diagonal))
    assert not results["remedy"]["attributes"] and entry(results)["seen"]["accuracy"] == 100
    assert "no method can" in caplog.text.lower()


def test_the_remedy_works_from_questions_that_never_state_a_combination(swatches, tmp_path):
    """Each training image is asked about one attribute only, so its group must be judged."""
    header, *body = read_rows(swatches / "labels.csv")
    kept = [row for row in body if row[1] == "test" or row[2:] not in CHAIN]
    for number, row in enumerate(row for row in kept if row[1] != "test"):
        row[2 + number % 2] = ""
    table = write_rows(tmp_path / "half.csv", [header, *kept])
    settings = ["LABELS.FILE", table, "LABELS.IMAGE_ROOT", swatches]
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


def test_the_balanced_sampler_draws_rare_groups_as_often_as_common_ones(swatches):
    _, [stage], dataset = untrained("balanced", swatches, *BIASED, "LABELS.KEEP", 0.3)
    groups = [str(labels) for [labels] in dataset.labels().objects]
    assert len({groups.count(group) for group in groups}) > 1
    totals = {group: stage.weights()[np.array(groups) == group].sum() for group in groups}
    assert totals == pytest.approx(dict.fromkeys(groups, 1))


def test_jtt_starts_afresh_and_repeats_the_first_models_errors(swatches):
    learner, (first, second), dataset = untrained("jtt", swatches)
    start = learner.space.mappings.weight.detach().clone()
    learner.space.mappings.weight.data.neg_()
    words = [
        [learner.vocabulary.concepts[c] for c in row] for row in learner.survey(dataset).concepts
    ]
    wrong = [
        w != list(labels.values())
        for w, [labels] in zip(words, dataset.labels().objects, strict=True)
    ]
    first.finish()
    assert second.weights().tolist() == [50 if each else 1 for each in wrong] and any(wrong)
    assert learner.space.mappings.weight.equal(start)


def test_group_dro_weighs_each_groups_mean_loss_by_its_exponential(swatches):
    learner, [stage], dataset = untrained("group_dro", swatches, "BASELINES.DRO_RATE", 1)
    batch = next(training_batches(learner.cfg, stage.feed, 0, range(1)))
    step, losses = learner.predict(batch), {}
    for question, image in enumerate(batch.images[batch.programs.images]):
        loss = -step.answers.words[question].log_softmax(0)[batch.targets[question]].item()
        losses.setdefault(str(dataset.labels().objects[image]), []).append(loss)
    means = [np.mean(each) for each in losses.values()] + [0] * (9 - len(losses))
    expected = np.average(means, weights=np.exp(means))
    assert learner.losses["group_dro"](step).item() == pytest.approx(expected, rel=1e-5)


def test_logit_adjustment_counts_each_concept_among_objects_that_share_the_others():
    groups, counts = torch.tensor([[0, 2], [0, 3], [1, 3], [0, -1]]), torch.tensor([5, 2, 7, 1])
    assert conditional_counts(groups, counts, 4).tolist() == [
        [5, 0, 5, 2],
        [2, 7, 5, 2],
        [2, 7, 0, 7],
        [8, 7, 5, 2],
    ]


def test_crms_extrapolated_offset_by_hand():
    every, seen = (
        torch.tensor([[1.0, 2.0], [3.0, 8.0]]).log(),
        torch.tensor([[1.0, 1], [2, 2]]).log(),
    )
    expected = [math.log(1 / 2 + 3 / 4), math.log(2 / 2 + 8 / 4)]
    assert extrapolated_offsets(every, seen).tolist() == pytest.approx(expected)


def test_dfrs_fit_reaches_the_optimum_that_scipy_finds():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(40, 3)), rng.integers(3, size=40)
    features[:, 0] += labels

    def objective(flat):
        fit = flat.reshape(4, 3)
        log_p = log_softmax(features @ fit[:-1] + fit[-1], axis=1)
        return -log_p[np.arange(40), labels].sum() + 2 * abs(fit[:-1]).sum()

    inputs = torch.tensor(features).float(), torch.tensor(labels)[:, None]
    ours = fit_lasso(*inputs, torch.ones(1, 3, dtype=torch.bool), 2).numpy()
    assert objective(ours) <= minimize(objective, np.zeros(12), method="Powell").fun + 1e-3
    assert (ours == 0).any()


@pytest.mark.parametrize("seed", range(3))
def test_additive_features_are_read_right_on_combinations_that_were_never_seen(seed):
    torch.manual_seed(seed)
    world = SimpleNamespace(own=torch.randn(3, 20), tied=10 * torch.randn(3, 20))
    own, tied = torch.randint(3, (2, 600))
    features = world.own[own] + world.tied[tied] + 0.3 * torch.randn(600, 20)
    seen = (tied == own) | (tied == own + 1)
    effects = fit_effects(features[seen], one_hot(own[seen]).float(), [one_hot(tied[seen]).float()])
    torch.testing.assert_close(effects.means, world.own + world.tied.mean(0), atol=0.4, rtol=0)
    weight, bias, gaps = discriminate(effects, 1.0, [])
    assert (features @ weight + bias).argmax(1).equal(own)
    at_means = effects.means @ weight + bias
    torch.testing.assert_close(at_means.diagonal()[:, None] - at_means, gaps, atol=0.05, rtol=1e-3)


def test_dfr_refuses_a_val_split_that_lacks_a_concept(swatches, tmp_path):
    rows = [row for row in read_rows(swatches / "labels.csv") if row[1:3] != ["val", "red"]]
    table = ["LABELS.FILE", write_rows(tmp_path / "a.csv", rows), "LABELS.IMAGE_ROOT", swatches]
    with pytest.raises(UserError, match="which has no red"):
        untrained("dfr", swatches, *table)


def test_an_audit_of_a_run_on_another_table_knows_what_the_run_has_seen(swatches, tmp_path):
    own = entry(engine.train(label_cfg("erm", swatches, tmp_path / "run", *BIASED)))
    copy = shutil.copy(swatches / "labels.csv", tmp_path)
    options = {"run": tmp_path / "run", "leaks": False}
    found = vsa.audit(copy, overrides=["LABELS.IMAGE_ROOT", swatches], **options)
    assert found["unseen"] == own["unseen"]
    assert vsa.audit(swatches / "labels.csv", "color", **options)["objects"]["count"] == 36
