"""Scores a line reader on generated lines."""

from typing import Any

from vsa.evaluation import Evaluator, percent
from vsa_reading.stored.dataset import LineBatch
from vsa_reading.stored.symbols import spell


class LineEvaluator(Evaluator):
    """The share of lines that are read exactly."""

    def process(self, batch: LineBatch, outputs: list[str]) -> list[dict[str, str]]:
        written = (spell(line.tolist()) for line in batch.classes.split(batch.lengths.tolist()))
        return [{"read": a, "written": b} for a, b in zip(outputs, written, strict=True)]

    def summarize(self, records: list[dict[str, str]]) -> dict[str, Any]:
        right = [record["read"] == record["written"] for record in records]
        return {"accuracy": percent(right), "images": len(records)}
