"""A dataset's questions as the model trains and is tested on them, one at a time."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsa import UserError
from vsa.data import Feed, QuestionDataset
from vsa.evaluation import Evaluator, percent
from vsa.modeling import Parser
from vsa.structures import Program

logger = logging.getLogger(__name__)

REFUSED = "refused"  # the type of a question that has no program
REFUSALS_LOGGED = 3


class Asked(NamedTuple):
    question: int  # its position in the dataset's table
    image: np.ndarray  # (H, W, 3)
    program: Program
    answer: str | None


class OpenFeed(Feed):
    """One sample for each question that parses."""

    def __init__(self, dataset: QuestionDataset, programs: dict[int, Program]) -> None:
        self.dataset, self.programs = dataset, list(programs.items())

    def __len__(self) -> int:
        return len(self.programs)

    def sample(self, index: int, rng: np.random.Generator) -> Asked:
        (question, program), table = self.programs[index], self.dataset.questions
        image = self.dataset.image(int(table.images[question]))
        return Asked(question, image, program, table.answer(question))

    def collate(self, samples: list[Any]) -> list[Asked]:
        return samples


def parse_questions(
    parser: Parser, dataset: QuestionDataset, warn: bool = True
) -> dict[int, Program]:
    """By each question's position. Those that the parser refuses are left out."""
    table = dataset.questions
    outcomes = dict(enumerate(parser.parse_many([*map(table.text, range(len(table)))])))
    refusals = {i: error for i, error in outcomes.items() if isinstance(error, UserError)}
    if refusals and warn:
        for index, error in [*refusals.items()][:REFUSALS_LOGGED]:
            logger.warning("Question %d: %s", table.ids[index], error)
        logger.warning(
            "%s: %d of %d questions have no program. They are left out of training and count as "
            "wrong in tests.",
            *(dataset.name, len(refusals), len(table)),
        )
    return {i: program for i, program in outcomes.items() if isinstance(program, Program)}


class OpenEvaluator(Evaluator):
    """A question that could not be parsed counts as wrong."""

    dataset_type = QuestionDataset

    @property
    def can_score(self) -> bool:
        return bool(self.dataset.questions.answer_texts)

    def process(self, batch: list[Asked], outputs: list[str]) -> list[tuple[int, str, str]]:
        return [
            (asked.question, answer, asked.program.last_operation.question_type)
            for asked, answer in zip(batch, outputs, strict=True)
        ]

    def predictions(self, records: list[tuple[int, str, str]]) -> Iterator[dict[str, Any]]:
        table, given = self.dataset.questions, {index: rest for index, *rest in records}
        for index in range(len(table)):
            prediction, kind = given.get(index, (None, REFUSED))
            yield {
                "question_index": int(table.ids[index]),
                "image": self.dataset.image_name(int(table.images[index])),
                "question": table.text(index),
                "type": kind,
                "prediction": prediction,
                "answer": table.answer(index),
            }

    def summarize(self, records: list[tuple[int, str, str]]) -> dict[str, Any]:
        lines, by_type = list(self.predictions(records)), dict[str, list[bool]]()
        for line in (line for line in lines if line["answer"] is not None):
            by_type.setdefault(line["type"], []).append(line["prediction"] == line["answer"])
        results: dict[str, Any] = {"questions": len(lines), REFUSED: len(lines) - len(records)}
        if by_type:
            results["accuracy"] = percent([hit for hits in by_type.values() for hit in hits])
            results["by_type"] = {kind: percent(by_type[kind]) for kind in sorted(by_type)}
        return results | {"detector": self.model.detector.name, "parser": self.model.parser.name}
