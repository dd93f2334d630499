"""Has a trained concept learner judge the labelled objects."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vsa import Predictor
from vsa.concepts import ConceptLearner
from vsa.config import CfgNode
from vsa.data import ImageDataset, Labels, Question, QuestionDataset, QuestionTable, build_dataset
from vsa.errors import UserError
from vsa.files import local_path
from vsa.progress import track
from vsa.report import Run
from vsa.structures import Program, Vocabulary, match_boxes, to_device
from vsa_audit.objects import Objects, TableObjects
from vsa_audit.predictions import code_concepts
from vsa_audit.problems import Problems

# The audit asks what objects are, not where: the learner is shown the labels' own boxes.
GIVEN = ("MODEL.DETECTOR", "annotated", "MODEL.PARSER", "annotated", "TEST.BOX_JITTER", 0)


class TrainedRun:
    def __init__(self, folder: str | Path, overrides: Sequence[Any]) -> None:
        self.name = f"the run {Path(folder).resolve().name}"
        self.learner = Predictor(folder, [*GIVEN, *overrides]).learner

    def label_keys(self, labels: str | Path) -> list[Any]:
        """Its settings, if it trained on `labels`, so that the same rows are held out."""
        keys = self.learner.cfg.get("LABELS", {})
        if not keys.get("FILE") or local_path(keys.FILE).resolve() != local_path(labels).resolve():
            return []
        return [part for key, value in keys.items() for part in (f"LABELS.{key}", value)]

    def predict(
        self, cfg: CfgNode, objects: Objects, split: str, rows: np.ndarray, problems: Problems
    ) -> dict[str, np.ndarray]:
        """For each attribute that the learner knows, its codes (n,) for the labelled `rows`."""
        known = self.learner.vocabulary.attributes
        if not (attributes := [name for name in objects.concepts if name in known]):
            raise UserError(
                f"None of the attributes is known to {self.name}, which has {', '.join(known)}."
            )
        is_table = isinstance(objects, TableObjects)
        dataset = build_dataset(cfg, f"labels_{split}" if is_table else split)
        assert isinstance(dataset, QuestionDataset)
        judged = [
            each
            for _, image in _judge(self.learner, dataset, range(len(dataset)))
            for each in image
        ]
        if not is_table:  # a table's dataset holds only its labelled objects
            judged = [judged[row] for row in np.searchsorted(objects.rows(split), rows)]
        assert len(judged) == len(rows)
        return {
            name: code_concepts(
                [each.get(name, "") for each in judged], name, objects.concepts, problems
            )
            for name in attributes
        }


def judged_labels(run: Run, dataset: QuestionDataset, limit: int) -> Labels:
    """What the run's learner takes the objects of `limit` images for, in place of labels."""
    assert isinstance(run.model, ConceptLearner)
    if dataset.boxes(0) is None:
        raise UserError("It has neither labels nor boxes.")
    judged = dict(_judge(run.model, dataset, range(0, len(dataset), -(-len(dataset) // limit))))
    return Labels(run.model.space.hierarchy(), [judged.get(i, []) for i in range(len(dataset))])


def _judge(
    learner: ConceptLearner, dataset: QuestionDataset, images: Sequence[int]
) -> Iterator[tuple[int, list[dict[str, str]]]]:
    """Each of `images`, with {attribute: concept} for each of its boxes."""
    words, at_once = learner.vocabulary, learner.cfg.TEST.IMS_PER_BATCH
    feed = learner.feed(_Shown(dataset, images, words), training=False)
    for start in track(range(0, len(feed), at_once), f"Judging {dataset.name}"):
        indices = range(len(feed))[start : start + at_once]
        batch = feed.collate([feed.sample(i, np.random.default_rng([i])) for i in indices])
        with torch.no_grad():
            codes = learner.predict(to_device(batch, learner.device)).tables.query.argmax(-1)
        for index, chosen in zip(indices, codes.tolist(), strict=True):
            boxes = dataset.boxes(images[index])
            assert boxes is not None
            objects: list[dict[str, str]] = [{} for _ in boxes]
            for found, box in match_boxes(feed.objects.boxes[index], boxes):
                concepts = (words.concepts[code] for code in chosen[found])
                objects[box] = dict(zip(words.attributes, concepts, strict=True))
            yield images[index], objects


class _Shown(QuestionDataset):
    """Some images of `dataset`, each with one question that any learner can be asked."""

    def __init__(self, dataset: ImageDataset, images: Sequence[int], words: Vocabulary) -> None:
        self.name, self._dataset, self._images, self._words = dataset.name, dataset, images, words

    def __len__(self) -> int:
        return len(self._images)

    @property
    def fingerprint(self) -> Any:
        is_whole = len(self) == len(self._dataset)  # then it shares what evaluation has cached
        return (
            self._dataset.fingerprint if is_whole else [self._dataset.fingerprint, [*self._images]]
        )

    @property
    def questions(self) -> QuestionTable:
        count = Program.parse("count(scene)")
        asked = (Question(index, index, "", count) for index in range(len(self)))
        key = ["one for each image", len(self), self._words.to_dict()]
        return QuestionTable.cached(key, lambda: (self._words, asked))

    def image(self, index: int) -> np.ndarray:
        return self._dataset.image(self._images[index])

    def image_size(self, index: int) -> tuple[int, int]:
        return self._dataset.image_size(self._images[index])

    def image_key(self, index: int) -> str:
        return self._dataset.image_key(self._images[index])

    def boxes(self, index: int) -> np.ndarray | None:
        return self._dataset.boxes(self._images[index])
