"""Average precision as COCO defines it, and how many objects a detector finds and invents."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from vsa.data import ImageDataset
from vsa.evaluation.evaluator import Evaluator, percent
from vsa.modeling.detector_model import DetectionBatch, DetectorModel
from vsa.structures import Detections, match_boxes


class ImageRecord(NamedTuple):
    image: int
    found: Detections
    true: Detections
    ignored: np.ndarray = np.empty((0, 4))  # the dataset's `ignored_boxes`


class DetectionEvaluator(Evaluator):
    """`mAP` is AP at IoU 0.5 and `AP` its mean over IoU 0.5 to 0.95, both averaged over classes.

    `precision` and `recall` count the detections that reach the detector's `min_score`.
    """

    metric = "mAP"

    dataset: ImageDataset
    model: DetectorModel

    @property
    def can_score(self) -> bool:
        return self.dataset.boxes(0) is not None

    def process(self, batch: DetectionBatch, outputs: list[Detections]) -> list[ImageRecord]:
        ignored = map(self.dataset.ignored_boxes, batch.indices)
        return list(map(ImageRecord, batch.indices, outputs, batch.targets, ignored))

    def predictions(self, records: list[ImageRecord]) -> Iterator[dict[str, Any]]:
        for image, found, *_ in records:
            yield {
                "image": self.dataset.image_name(image),
                "boxes": found.boxes.astype(float).round(2).tolist(),
                "classes": [self.model.class_names[index] for index in found.classes],
                "scores": found.scores.astype(float).round(4).tolist(),
            }

    def summarize(self, records: list[ImageRecord]) -> dict[str, Any]:
        records = [*map(_without_ignored, records)]
        _, found, true, _ = zip(*records, strict=True)
        min_score = self.model.detector.min_score
        objects = sum(len(image.boxes) for image in true)
        detections = sum(int((image.scores >= min_score).sum()) for image in found)
        counts = {"images": len(records), "objects": objects, "detections": detections}
        if not objects:
            return counts
        hits = sum(count_hits(record.found, record.true, min_score) for record in records)
        names, by_class = self.model.class_names, average_precisions(found, true)
        return {
            "mAP": percent([precisions[0] for precisions in by_class.values()]),
            "AP": percent(list(by_class.values())),
            "precision": percent(hits / max(detections, 1)),
            "recall": percent(hits / objects),
            **counts,
            "by_class": {names[index]: percent(row[0]) for index, row in by_class.items()},
        }


def _without_ignored(record: ImageRecord) -> ImageRecord:
    """As COCO scores crowds: a stray detection that lies mostly in one does not count."""
    if not len(regions := record.ignored):
        return record
    boxes = record.found.boxes
    near = np.maximum(boxes[:, None, :2], regions[:, :2])
    inside = (np.minimum(boxes[:, None, 2:], regions[:, 2:]) - near).clip(0).prod(-1).max(1)
    kept = inside < 0.5 * (boxes[:, 2:] - boxes[:, :2]).prod(-1)
    kept[match_boxes(boxes, record.true.boxes)[:, 0]] = True
    return record._replace(found=Detections(*(part[kept] for part in astuple(record.found))))


def count_hits(found: Detections, true: Detections, min_score: float) -> int:
    """The true objects that a detection of their class overlaps by IoU 0.5, one to one."""
    kept = found.scores >= min_score
    return sum(
        len(match_boxes(found.boxes[kept & (found.classes == i)], true.boxes[true.classes == i]))
        for i in np.unique(true.classes)
    )


def average_precisions(
    found: Sequence[Detections], true: Sequence[Detections]
) -> dict[int, np.ndarray]:
    """For each class that has a true object, its (10,) AP at IoU 0.5, 0.55, ..., 0.95."""
    classes = np.unique(np.concatenate([image.classes for image in true])).tolist()
    with redirect_stdout(io.StringIO()):  # pycocotools narrates every step
        coco = COCOeval(_as_coco(true, classes), _as_coco(found, classes), "bbox")
        # COCO's defaults would repeat the work for four object sizes and three detection limits.
        coco.params.areaRng = [[0, np.inf]]
        coco.params.maxDets = [max(len(image.boxes) for image in found)]
        coco.evaluate()
        coco.accumulate()
    precisions = coco.eval["precision"][..., 0, 0]  # (IoU thresholds, recall levels, classes)
    return dict(zip(classes, precisions.mean(axis=1).T, strict=True))


def _as_coco(images: Sequence[Detections], classes: list[int]) -> COCO:
    annotations: list[dict[str, Any]] = []
    for index, image in enumerate(images):
        rows = zip(image.boxes.tolist(), image.classes.tolist(), image.scores.tolist(), strict=True)
        for (left, top, right, bottom), category, score in rows:
            annotations.append(
                {
                    "id": len(annotations) + 1,  # to pycocotools, 0 means "no match"
                    "image_id": index,
                    "category_id": category,
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "score": score,
                    "iscrowd": 0,
                }
            )
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(len(images))],
        "categories": [{"id": index} for index in classes],
        "annotations": annotations,
    }
    coco.createIndex()
    return coco
