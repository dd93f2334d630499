"""The learner's audit, on judgements written by hand."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support import WORDS, plane_space, tiny_cfg
from vsa import engine
from vsa.cli.results import print_results
from vsa.concepts import ConceptLearner
from vsa.concepts.audit import Judged, audit_learner
from vsa.data import Labels, build_dataset

BOXES = np.array([[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]], np.float32)
RED_CUBE, RED_CONE = {"color": "red", "shape": "cube"}, {"color": "red", "shape": "cone"}


def audit(truths, guesses, boxes=BOXES):
    counts = np.zeros((5, 5), int)
    counts[:2, 2:] = [[200, 100, 2], [0, 100, 200]]
    learner = SimpleNamespace(
        space=plane_space(),
        vocabulary=WORDS,
        chain=[],
        combinations=torch.tensor(counts + counts.T),
        combinations_are_exact=False,
        source_p_values=torch.zeros(2, 2),
    )
    learner.training_dependence = partial(ConceptLearner.training_dependence, learner)
    labels = Labels({"color": ["red"], "shape": ["cube", "cone"]}, [truths, [RED_CUBE]])
    dataset = SimpleNamespace(name="test", labels=lambda: labels, boxes=lambda image: BOXES)
    dataset.sources, dataset.repeated = lambda: np.arange(2), lambda: np.zeros(2, bool)
    codes = np.array([[WORDS.concepts.index(w) for w in guess.values()] for guess in guesses])
    return audit_learner(learner, dataset, {0: Judged(boxes, codes)})


def test_accuracy_by_attribute_combination_and_group():
    entry = audit([RED_CUBE, RED_CONE, RED_CONE], [RED_CUBE, RED_CUBE, RED_CONE])
    assert entry["audit"]["by_attribute"] == {"color": 100, "shape": 66.6667}
    assert entry["audit"]["by_combination"] == {"color/shape": {"red cone": 50, "red cube": 100}}
    assert (entry["seen"]["accuracy"], entry["unseen"]["accuracy"]) == (100, 50)
    assert entry["worst_group"]["group"] == RED_CONE
    assert entry["audit"]["mistakes"] == [
        {"group": RED_CONE, "predicted": {"shape": "cube"}, "image": 0, "box": 1}
    ]
    assert "Not found: blue cube. Rare: red cone (2)." in entry["warnings"][0]


def test_an_object_without_a_box_is_counted_and_wrong():
    entry = audit([RED_CUBE, RED_CUBE, {}], [RED_CUBE, RED_CUBE], BOXES[:2] * [[1], [9]])
    counts = {"matched": 1, "missed": 1, "not_asked_about": 1, "extra_boxes": 1}
    assert entry["audit"]["matching"] == counts
    assert (entry["worst_group"]["accuracy"], entry["worst_group"]["count"]) == (50, 2)
    assert "no box matches 1 of 2" in entry["warnings"][-1]


def test_a_label_outside_the_vocabulary_forms_groups():
    truths = [RED_CUBE | {"place": place} for place in ("land", "land", "water")]
    entry = audit(truths, [RED_CUBE, RED_CUBE, RED_CONE])
    assert entry["worst_group"]["group"] == RED_CUBE | {"place": "water"}
    assert entry["worst_group"]["accuracy"] == 0


def test_a_run_prints_its_worst_group_and_keeps_attributes_apart_in_its_baseline(tmp_path, capsys):
    results = engine.train(cfg := tiny_cfg(tmp_path))
    entry, answers = results["datasets"]["rendered_valA"], {}
    for question in build_dataset(cfg, "rendered_valA").questions:
        last = question.program.steps[-1]
        kind = last.operation, last.argument if last.operation == "query" else ""
        answers.setdefault(kind, []).append(question.answer)
    majority = sum(max(map(given.count, given)) for given in answers.values())
    assert entry["majority_baseline"] == pytest.approx(100 * majority / entry["questions"], 1e-4)
    assert sum(group["count"] for group in entry["groups"]) == entry["objects"]["count"] > 0
    print_results(results, "")
    assert " ".join(entry["worst_group"]["group"].values()) in capsys.readouterr().out
