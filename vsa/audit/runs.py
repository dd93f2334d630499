"""Has a trained model judge the labelled objects."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from vsa.audit.objects import Objects, TableObjects
from vsa.audit.predictions import code_concepts, concept_finder
from vsa.audit.problems import Problems
from vsa.concepts import ConceptLearner, Perceiver
from vsa.config import CfgNode, get_cfg
from vsa.data import ImageDataset, Labels, build_dataset, read_labels
from vsa.errors import UserError
from vsa.files import local_path
from vsa.modeling import load_model
from vsa.report import Run
from vsa.structures import Vocabulary, match_boxes

# The audit asks what objects are, not where: the learner is shown the labels' own boxes.
GIVEN = ("MODEL.DETECTOR", "annotated")


class TrainedRun:
    def __init__(self, folder: str | Path, overrides: Sequence[Any]) -> None:
        self.name = f"the run {Path(folder).resolve().name}"
        learner = load_model(folder, get_cfg(None, overrides), [*GIVEN, *overrides])
        if not isinstance(learner, Perceiver):
            raise UserError(f"{folder} holds no concept_learner or classifier to name attributes.")
        self.learner = learner

    def label_keys(self, labels: str | Path, attributes: Sequence[str]) -> list[Any]:
        """Its settings, if it trained on `labels`, so that the same rows are held out.

        Other labels that name no splits come from the field, and all test.
        """
        keys = self.learner.cfg.get("LABELS", {})
        if not keys.get("FILE") or local_path(keys.FILE).resolve() != local_path(labels).resolve():
            return ["LABELS.DEFAULT_SPLIT", "test"]
        if attributes and not set(attributes) >= set(self.learner.vocabulary.attributes):
            keys = {**keys, "HOLD_OUT": ()}  # it names concepts of attributes that are not read
        return [part for key, value in keys.items() for part in (f"LABELS.{key}", value)]

    def naming_keys(self) -> list[list[Any]]:
        """Settings by which the folders of other images may name its attributes."""
        keys = self.learner.cfg.LABELS
        names = ["LABELS.ATTRIBUTES", keys.ATTRIBUTES or self.learner.vocabulary.attributes]
        return [[*names, "LABELS.PATTERN", keys.PATTERN]] * bool(keys.PATTERN) + [names]

    def adopt(self, objects: Objects) -> dict[str, list[str]]:
        """Spells the objects' concepts as the run does, and returns its own for each attribute.

        A table also gains those that it lacks, since the run may answer with them.
        """
        vocabulary, known = self.learner.vocabulary, {}
        hierarchy, concepts = self.learner.summary().get("hierarchy", {}), dict(objects.concepts)
        for name in filter(vocabulary.attributes.__contains__, concepts):
            known[name] = words = [word.removeprefix(f"{name}=") for word in vocabulary.concepts]
            codes = [*map(concept_finder(words), concepts[name])]
            concepts[name] = [
                words[code] if code >= 0 and codes.count(code) == 1 else concept
                for concept, code in zip(concepts[name], codes, strict=True)
            ]
        taken = {word for words in concepts.values() for word in words}
        for name in known if isinstance(objects, TableObjects) else ():
            own = (w.removeprefix(f"{name}=") for w in hierarchy.get(name, ()) if w not in taken)
            concepts[name] = [*dict.fromkeys([*concepts[name], *own])]
        objects.concepts = concepts
        return known

    def taught_by(self, objects: TableObjects) -> TableObjects:
        """For `objects` from the field, the run's own labels, if they still exist and are alike."""
        if objects.training == "test" and self.learner.cfg.LABELS.FILE:
            with suppress(UserError):
                own = TableObjects(read_labels(self.learner.cfg))
                if own.has_images and [*own.concepts] == [*objects.concepts]:
                    return own
        return objects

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
        assert isinstance(dataset, ImageDataset)
        survey, judged = self.learner.survey(dataset), []
        starts = np.searchsorted(survey.images, np.arange(len(dataset) + 1))
        for image, found in enumerate(map(slice, starts, starts[1:])):
            boxes, concepts = survey.boxes[found], survey.concepts[found].tolist()
            judged += _name(self.learner.vocabulary, boxes, concepts, dataset.boxes(image))
        if not is_table:  # a table's dataset holds only its labelled objects
            judged = [judged[row] for row in np.searchsorted(objects.rows(split), rows)]
        assert len(judged) == len(rows)
        return {
            name: code_concepts(
                [each.get(name, "") for each in judged], name, objects.concepts, problems
            )
            for name in attributes
        }


def judged_labels(run: Run, dataset: ImageDataset, limit: int) -> Labels:
    """What the run's learner takes the objects of `limit` images for, in place of labels."""
    learner = run.model
    assert isinstance(learner, ConceptLearner)
    if dataset.boxes(0) is None:
        raise UserError("It has neither labels nor boxes.")
    feed, at_once = run.feed(dataset.name), run.cfg.TEST.IMS_PER_BATCH
    samples = range(0, len(feed), len(feed) // limit + 1)
    objects: list[list[dict[str, str]]] = [[] for _ in range(len(dataset))]
    for start in range(0, len(samples), at_once):
        batch, step = run.predict(dataset.name, samples[start : start + at_once])
        for image, concepts in zip(
            batch.images, step.tables.query.argmax(-1).tolist(), strict=True
        ):
            boxes = feed.objects.boxes[image]
            objects[image] = _name(learner.vocabulary, boxes, concepts, dataset.boxes(image))
    return Labels(learner.space.hierarchy(), objects)


def _name(
    words: Vocabulary, boxes: np.ndarray, concepts: Sequence[Sequence[int]], true: np.ndarray | None
) -> list[dict[str, str]]:
    """{attribute: concept} for each `true` box, from the one of `boxes` that it matches."""
    assert true is not None
    named: list[dict[str, str]] = [{} for _ in true]
    for found, box in match_boxes(boxes, true).tolist():
        chosen = (words.concepts[code] for code in concepts[found])
        named[box] = dict(zip(words.attributes, chosen, strict=True))
    return named
