"""Accuracy of answers, overall and by question type."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsa.concepts.feed import QuestionFeed
from vsa.concepts.learner import ConceptLearner
from vsa.concepts.passes import Pass
from vsa.data import QuestionDataset
from vsa.evaluation.audit import audit_attributes, audit_dependence, describe_bias
from vsa.evaluation.evaluator import Evaluator, percent
from vsa.structures import Column, QuestionBatch, find_operation, match_boxes

REFUSED = "refused"  # the type of a question that has no usable program


class ImageRecord(NamedTuple):
    image: int
    concepts: np.ndarray  # (n, K) each object's likeliest concept of each attribute
    answers: dict[int, tuple[str, str]]  # question -> its answer and its type
    confidences: dict[int, float]  # by question; none if the executor cannot tell


class QuestionAnsweringEvaluator(Evaluator):
    """A question that could not be parsed counts as wrong."""

    dataset: QuestionDataset
    model: ConceptLearner
    feed: QuestionFeed

    @property
    def can_score(self) -> bool:
        return bool(self.feed.table.answer_texts)

    def process(self, batch: QuestionBatch, outputs: Pass) -> list[ImageRecord]:
        programs, concepts = batch.programs, outputs.tables.query.argmax(-1).cpu().numpy()
        records = [
            ImageRecord(int(image), chosen[:count], {}, {})
            for image, chosen, count in zip(
                batch.images, concepts, batch.objects.counts, strict=True
            )
        ]
        answers = outputs.answers.spell(programs.answer_types, programs.vocabulary)
        for row, code in enumerate(programs.last_nodes[:, Column.OPERATION]):
            entry = answers[row], find_operation(programs.operations[code]).question_type
            records[programs.images[row]].answers[int(batch.questions[row])] = entry
        confidences = self.model.executor.confidence(programs, outputs.tables)
        for row, value in enumerate([] if confidences is None else confidences.tolist()):
            records[programs.images[row]].confidences[int(batch.questions[row])] = round(value, 4)
        return records

    def predictions(self, records: list[ImageRecord]) -> Iterator[dict[str, Any]]:
        table = self.feed.table
        confidences = {i: value for record in records for i, value in record.confidences.items()}
        for index, (answer, kind) in enumerate(self._answers(records)):
            yield {
                "question_index": int(table.ids[index]),
                "image": self.dataset.image_name(int(table.images[index])),
                "question": table.text(index),
                "type": kind,
                "prediction": answer,
                "confidence": confidences.get(index),
                "answer": table.answer(index),
            }

    def summarize(self, records: list[ImageRecord]) -> dict[str, Any]:
        table, answers = self.feed.table, self._answers(records)
        kinds = np.array([kind for _, kind in answers])
        results: dict[str, Any] = {"questions": len(table), REFUSED: int((kinds == REFUSED).sum())}
        if (known := table.answers >= 0).any():
            right = np.array([answer == table.answer(i) for i, (answer, _) in enumerate(answers)])
            groups = {str(kind): known & (kinds == kind) for kind in np.unique(kinds[known])}
            majority = sum(np.bincount(table.answers[rows]).max() for rows in groups.values())
            results |= {
                "accuracy": percent(right[known]),
                "by_type": {kind: percent(right[rows]) for kind, rows in groups.items()},
                # Always giving the commonest answer of the question's type.
                "majority_baseline": percent(majority / known.sum()),
            }
        audit = self._audit(records)
        warnings = [describe_bias(pair) for pair in audit["dependence"] if pair["biased"]]
        return results | self.feed.sources | {"audit": audit, "warnings": warnings}

    def _answers(self, records: list[ImageRecord]) -> list[tuple[str | None, str]]:
        given = {index: entry for record in records for index, entry in record.answers.items()}
        return [given.get(index, (None, REFUSED)) for index in range(len(self.feed.table))]

    def _audit(self, records: list[ImageRecord]) -> dict[str, Any]:
        vocabulary, hierarchy = self.model.vocabulary, self.model.space.hierarchy()
        counts = self.model.combinations.cpu().numpy()
        audit: dict[str, Any] = {"dependence": audit_dependence(counts, hierarchy, vocabulary)}
        if (labels := self.dataset.labels()) is None:
            return audit
        judged = []
        for image, concepts, *_ in records:
            if (true_boxes := self.dataset.boxes(image)) is not None:
                truths = labels.objects[image]
                for found, true in match_boxes(self.feed.objects.boxes[image], true_boxes):
                    words = (vocabulary.concepts[concept] for concept in concepts[found])
                    guess = dict(zip(vocabulary.attributes, words, strict=True))
                    judged.append((guess, truths[true]))
        placed = [
            word in hierarchy.get(attribute, ())
            for attribute, words in labels.hierarchy.items()
            for word in words
            if word in vocabulary.concepts
        ]
        if placed:
            audit["hierarchy_accuracy"] = percent(placed)
        return audit | audit_attributes(judged)
