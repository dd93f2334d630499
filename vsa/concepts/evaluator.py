"""Accuracy of answers, overall and by question type."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsa.concepts.audit import Judged, audit_learner
from vsa.concepts.feed import QuestionFeed
from vsa.concepts.learner import ConceptLearner
from vsa.concepts.passes import Pass
from vsa.data import QuestionDataset
from vsa.evaluation.evaluator import Evaluator, percent
from vsa.structures import Column, QuestionBatch, find_operation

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
            results |= {
                "accuracy": percent(right[known]),
                "by_type": {kind: percent(right[rows]) for kind, rows in groups.items()},
                "majority_baseline": percent(self._majority(kinds, known) / known.sum()),
            }
        boxes = self.feed.objects.boxes
        judged = {image: Judged(boxes[image], concepts) for image, concepts, *_ in records}
        return results | self.feed.sources | audit_learner(self.model, self.dataset, judged)

    def _majority(self, kinds: np.ndarray, known: np.ndarray) -> int:
        """The right answers of always giving the commonest for a type and the attribute asked."""
        table, asked = self.feed.table, np.full(len(kinds), -1)
        queries = np.flatnonzero(kinds == "query")
        asked[queries] = table.nodes.rows[table.nodes.offsets[queries + 1] - 1, Column.ARGUMENT]
        return sum(
            int(np.bincount(table.answers[known & (kinds == kind) & (asked == attribute)]).max())
            for kind, attribute in set(zip(kinds[known], asked[known], strict=True))
        )

    def _answers(self, records: list[ImageRecord]) -> list[tuple[str | None, str]]:
        given = {index: entry for record in records for index, entry in record.answers.items()}
        return [given.get(index, (None, REFUSED)) for index in range(len(self.feed.table))]
