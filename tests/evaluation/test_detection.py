from types import SimpleNamespace

import numpy as np
import pytest

from vsa.evaluation.detection import DetectionEvaluator, ImageRecord
from vsa.structures import Detections

A, B, FAR = (0, 0, 10, 10), (20, 0, 30, 10), (50, 50, 60, 60)


def detections(*rows):
    """From (box, class, score) rows."""
    boxes, classes, scores = zip(*rows, strict=True) if rows else ((), (), ())
    boxes = np.array(boxes, np.float32).reshape(-1, 4)
    return Detections(boxes, np.array(classes, np.int64), np.array(scores, np.float32))


def evaluator():
    model = SimpleNamespace(class_names=("a", "b", "c"), detector=SimpleNamespace(min_score=0.5))
    return DetectionEvaluator(SimpleNamespace(image_name="{}.png".format), model, None)


def summarize(*images):
    """From a (found rows, true (box, class) rows) pair for each image."""
    return evaluator().summarize(
        [
            ImageRecord(index, detections(*found), detections(*((*row, 1) for row in true)))
            for index, (found, true) in enumerate(images)
        ]
    )


def test_a_false_alarm_between_two_hits(capsys):
    results = summarize(([(A, 0, 0.9), (FAR, 0, 0.8)], [(A, 0)]), ([(B, 0, 0.7)], [(B, 0)]))
    # Precision is 1 at 51 of the 101 recall levels, and 2/3 at the rest.
    assert results["mAP"] == pytest.approx(100 * (51 + 50 * 2 / 3) / 101, abs=1e-3)
    assert (results["precision"], results["recall"]) == pytest.approx((200 / 3, 100), abs=1e-3)
    assert capsys.readouterr().out == ""


def test_a_loose_box_passes_only_the_low_thresholds():
    results = summarize(([((0, 0, 10, 6.2), 0, 0.9)], [(A, 0)]))
    assert (results["mAP"], results["AP"]) == (100, 30)


def test_a_weak_detection_counts_for_map_but_not_for_recall():
    results = summarize(([(A, 0, 0.9), (B, 0, 0.2)], [(A, 0), (B, 0)]))
    assert (results["mAP"], results["precision"], results["recall"]) == (100, 100, 50)


def test_a_second_detection_of_one_object_is_a_false_alarm():
    assert summarize(([(A, 0, 0.9), (A, 0, 0.8)], [(A, 0)]))["precision"] == 50


def test_the_wrong_class_misses_and_absent_classes_are_not_averaged():
    results = summarize(([(A, 0, 0.9), (B, 1, 0.9)], [(A, 0), (B, 2)]))
    assert results["by_class"] == {"a": 100, "c": 0}
    assert (results["mAP"], results["precision"], results["recall"]) == (50, 50, 50)


def test_finding_nothing_scores_zero():
    results = summarize(([], [(A, 0)]), ([], []))
    assert [results[name] for name in ("mAP", "AP", "precision", "recall")] == [0] * 4


def test_a_dataset_without_boxes_gets_predictions_and_no_score():
    assert summarize(([(A, 1, 0.9)], [])) == {"images": 1, "objects": 0, "detections": 1}
    lines = evaluator().predictions([ImageRecord(3, detections((A, 1, 0.9)), detections())])
    assert list(lines) == [
        {"image": "3.png", "boxes": [list(A)], "classes": ["b"], "scores": [0.9]}
    ]
