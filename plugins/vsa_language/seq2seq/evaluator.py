"""The `parsing` evaluator: the share of questions that get their annotated program."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from vsa.data import QuestionDataset
from vsa.evaluation import Evaluator, percent
from vsa.structures import Program, Step
from vsa_language.seq2seq.feed import ParserBatch

_SYMMETRIC = ("intersect", "union", "equal", "equal_count")


def same_program(first: Program, second: Program) -> bool:
    """Equal but for the order of a symmetric operation's inputs, which wording does not fix."""

    def tree(program: Program, step: Step) -> tuple[Any, ...]:
        inputs = [tree(program, program.steps[position]) for position in step.inputs]
        if step.operation in _SYMMETRIC:
            inputs.sort()
        return step.operation, step.argument, inputs

    return tree(first, first.steps[-1]) == tree(second, second.steps[-1])


class ParsingEvaluator(Evaluator):
    """A refused question counts as wrong. One without an annotated program is only predicted."""

    dataset: QuestionDataset

    def process(self, batch: ParserBatch, outputs: list[Program | None]) -> list[dict[str, Any]]:
        records = []
        for row, predicted in zip(batch.questions, outputs, strict=True):
            question = self.dataset.questions[row]
            record: dict[str, Any] = {
                "question_index": question.id,
                "question": question.text,
                "prediction": predicted and str(predicted),
            }
            if question.program:
                record |= {
                    "program": str(question.program),
                    "type": question.program.last_operation.question_type,
                    "correct": predicted is not None and same_program(predicted, question.program),
                }
            records.append(record)
        return records

    def summarize(self, records: list[dict[str, Any]]) -> dict[str, Any]:
        refused = sum(record["prediction"] is None for record in records)
        results: dict[str, Any] = {"questions": len(records), "refused": refused}
        by_type = defaultdict(list)
        for record in records:
            if "program" in record:
                by_type[record["type"]].append(record["correct"])
        if by_type:
            results["accuracy"] = percent([hit for hits in by_type.values() for hit in hits])
            results["by_type"] = {kind: percent(by_type[kind]) for kind in sorted(by_type)}
        return results
