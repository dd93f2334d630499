"""The contract of `vsa.data.Dataset` and its subclasses."""

import pickle
from typing import Any

import numpy as np

from vsa.config import CfgNode
from vsa.data import Dataset, Feed, ImageDataset, QuestionDataset, QuestionTable, build_dataset
from vsa.plugins import registries
from vsa.testing.expectations import alike, expect, expect_json, seeded

SAMPLES = 4  # read from each dataset, spread from its first to its last


def check_dataset(name: str, cfg: CfgNode | None = None) -> None:
    """Builds the dataset twice, sends it through pickle, and compares a few samples."""
    with seeded(cfg) as cfg:
        dataset, rebuilt = build_dataset(cfg, name), build_dataset(cfg, name)
        expect(isinstance(dataset, Dataset), "a dataset must subclass vsa.data.Dataset")
        expect(len(dataset) > 0, "a dataset must not be empty")
        expect(dataset.evaluators, "evaluators must name an evaluator for at least one task")
        for evaluator in dataset.evaluators.values():
            expect(evaluator in registries(cfg).evaluators, f"{evaluator} must be an evaluator")
        expect_json(dataset.describe(), "describe")
        copies: list[Any] = [dataset, rebuilt, _through_pickle(dataset)]
        indices = np.unique(np.linspace(0, len(dataset) - 1, SAMPLES).astype(int)).tolist()
        if isinstance(dataset, ImageDataset):
            _check_images(dataset, copies, indices)
        if isinstance(dataset, QuestionDataset):
            _check_questions(dataset, indices)
        if isinstance(dataset, Feed):
            first, *others = (
                copy.collate([copy.sample(i, np.random.default_rng(i)) for i in indices])
                for copy in [copies[0], *copies]
            )
            same = all(alike(first, other) for other in others)
            expect(same, "sample must take all its randomness from rng")


def expect_boxes(boxes: np.ndarray, classes: np.ndarray) -> None:
    expect(isinstance(boxes, np.ndarray), "boxes must be a NumPy array")
    expect(boxes.shape[1:] == (4,), "boxes must have the shape (n, 4), even where n is 0")
    expect(boxes.dtype == np.float32 and np.isfinite(boxes).all(), "boxes must be finite float32")
    expect((boxes[:, 2:] >= boxes[:, :2]).all(), "a box must be (x0, y0, x1, y1)")
    expect(not len(boxes) or boxes.max() > 1, "boxes must be in pixels")
    is_classes = classes.shape == (len(boxes),) and classes.dtype == np.int64
    expect(is_classes, "there must be one int64 class for each box")


def _through_pickle(dataset: Dataset) -> Any:
    try:
        return pickle.loads(pickle.dumps(dataset))
    except (pickle.PickleError, AttributeError, TypeError) as error:
        raise AssertionError(f"Broken contract: a dataset must pickle ({error}).") from error


def _check_images(dataset: ImageDataset, copies: list[Any], indices: list[int]) -> None:
    expect_json(dataset.fingerprint, "fingerprint")
    stable = all(copy.fingerprint == dataset.fingerprint for copy in copies)
    expect(stable, "the fingerprint must stay the same while the data does")
    for index in indices:
        image, boxes = dataset.image(index), dataset.boxes(index)
        is_rgb = isinstance(image, np.ndarray) and image.shape[2:] == (3,)
        expect(is_rgb and image.dtype == np.uint8, "an image must be an (H, W, 3) uint8 array")
        expect(isinstance(dataset.image_name(index), str), "image_name must return text")
        same = all(alike([image, boxes], [c.image(index), c.boxes(index)]) for c in copies)
        expect(same, "an index must always give the same image and boxes")
        if boxes is not None:
            classes = dataset.classes(index)
            expect_boxes(boxes, classes)
            named = (classes >= 0) & (classes < len(dataset.class_names))
            expect(named.all(), "classes must index class_names")


def _check_questions(dataset: QuestionDataset, indices: list[int]) -> None:
    table, labels = dataset.questions, dataset.labels()
    expect(isinstance(table, QuestionTable) and len(table), "questions must be a QuestionTable")
    inside = (table.images >= 0) & (table.images < len(dataset))
    expect(inside.all(), "a question's image must be a position in the dataset")
    if labels is None:
        return
    expect(len(labels.objects) == len(dataset), "labels must have an entry for each image")
    for index in indices:
        boxes, objects = dataset.boxes(index), labels.objects[index]
        expect(boxes is None or len(objects) == len(boxes), "there must be a label for each box")
        for attribute, concept in (pair for label in objects for pair in label.items()):
            placed = concept in labels.hierarchy.get(attribute, ())
            expect(placed, f"the labels' hierarchy must have {concept} under {attribute}")
