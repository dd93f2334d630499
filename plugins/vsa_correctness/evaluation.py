"""How well a recogniser reads, and how often it puts a wrong answer right."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from vsa.evaluation import Evaluator, percent
from vsa_correctness.data.handwriting import encode
from vsa_correctness.data.strips import ANSWER_DIGITS, StripBatch, Strips


class Reading(NamedTuple):
    sample: int
    read: list[int]
    written: list[int]


class RecognitionEvaluator(Evaluator):
    """Scores a model whose `predict` gives (B, P, classes) probabilities for a `StripBatch`."""

    dataset: Strips

    def process(self, batch: StripBatch, outputs: Tensor) -> list[Reading]:
        columns = batch.indices.tolist(), outputs.argmax(-1).tolist(), batch.targets.tolist()
        return [Reading(*row) for row in zip(*columns, strict=True)]

    def summarize(self, records: list[Reading]) -> dict[str, Any]:
        samples, read, written = map(np.array, zip(*records, strict=True))
        solutions = np.array([encode(self._solution(sample)) for sample in samples])
        read_answers, answers = read[:, -ANSWER_DIGITS:], written[:, -ANSWER_DIGITS:]
        names = self.dataset.class_names
        confusion = np.zeros((len(names), len(names)), int)
        np.add.at(confusion, (written, read), 1)
        results = {
            "accuracy": percent(read == written),
            "answer_accuracy": percent((read_answers == answers).all(axis=1)),
            "answer_digit_accuracy": percent(read_answers == answers),
            "images": len(records),
            "confusion": {"classes": list(names), "counts": confusion.tolist()},
        }
        if (wrong := (answers != solutions).any(axis=1)).any():
            corrected = (read_answers == solutions).all(axis=1)
            results["false_correction_rate"] = percent(corrected[wrong])
        return results

    def predictions(self, records: list[Reading]) -> Iterator[dict[str, Any]]:
        names = self.dataset.class_names
        for sample, read, written in records:
            yield {
                "index": sample,
                "read": "".join(names[symbol] for symbol in read),
                "written": "".join(names[symbol] for symbol in written),
                "solution": self._solution(sample),
            }

    def _solution(self, sample: int) -> str:
        return self.dataset.handwriting.equation(sample).solution
