"""Parsers, which turn questions into programs."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Self

from vsa.config import CfgNode
from vsa.data import Question, QuestionDataset, QuestionTable
from vsa.errors import UserError
from vsa.plugins import registries
from vsa.progress import track
from vsa.structures import Program, Vocabulary

logger = logging.getLogger(__name__)

REFUSALS_LOGGED = 3
QUESTIONS_AT_ONCE = 256


class Parser(ABC):
    """Chosen by `MODEL.PARSER`. Its programs use only the words of its vocabulary."""

    name: str = ""  # `build_parser` sets it
    # Its programs may hold words outside the vocabulary, so a dataset needs to list none.
    takes_any_word: ClassVar[bool] = False

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @classmethod
    def from_config(cls, cfg: CfgNode, vocabulary: Vocabulary) -> Self:
        return cls(vocabulary)

    @property
    def fingerprint(self) -> Any:
        """A cache key that changes whenever programs would. None parses anew in every run."""
        return None

    def covers(self, dataset: QuestionDataset | None) -> bool:
        """Whether it can serve `dataset`, or with None a typed question."""
        return True

    @abstractmethod
    def parse(self, question: str) -> Program:
        """The question's program. One outside the language is a `UserError`."""

    def parse_with_warnings(self, question: str) -> tuple[Program, tuple[str, ...]]:
        """The program, and a sentence for each word that the parser corrected or guessed at."""
        return self.parse(question), ()

    def parse_many(self, questions: Sequence[str]) -> Iterator[Program | UserError]:
        """Each question's program or refusal. A parser that is faster in batches overrides it."""
        for question in questions:
            try:
                yield self.parse(question)
            except UserError as refusal:
                yield refusal

    def parse_all(self, dataset: QuestionDataset) -> QuestionTable:
        """The dataset's questions with this parser's programs; none for those it refuses."""
        table = dataset.questions

        def outcomes() -> Iterator[Program | UserError]:
            rows = range(len(table))
            for start in rows[::QUESTIONS_AT_ONCE]:
                yield from self.parse_many([*map(table.text, rows[start:][:QUESTIONS_AT_ONCE])])

        def parse_each() -> Iterator[Question]:
            refusals = 0
            parsed = track(outcomes(), f"Parsing {dataset.name}", len(table))
            for index, outcome in enumerate(parsed):
                program = outcome if isinstance(outcome, Program) else None
                if program is None and (refusals := refusals + 1) <= REFUSALS_LOGGED:
                    logger.warning("Question %d: %s", table.ids[index], outcome)
                place = int(table.ids[index]), int(table.images[index])
                yield Question(*place, table.text(index), program, table.answer(index))

        questions: Iterable[Question] = parse_each()
        if (identity := self.fingerprint) is None:
            questions = list(questions)
            identity = [str(question.program) for question in questions]
        key = [table.folder.name, self.vocabulary.to_dict(), identity]
        return QuestionTable.cached(key, lambda: (self.vocabulary, questions))


class AnnotatedParser(Parser):
    """The dataset's own programs."""

    def covers(self, dataset: QuestionDataset | None) -> bool:
        return dataset is not None and bool(dataset.questions.depths.any())

    def parse(self, question: str) -> Program:
        raise UserError("A typed question has no annotated program. Set MODEL.PARSER.")

    def parse_all(self, dataset: QuestionDataset) -> QuestionTable:
        return dataset.questions


def build_parser(
    cfg: CfgNode, vocabulary: Vocabulary, dataset: QuestionDataset | None = None
) -> Parser:
    """`MODEL.PARSER`, or `MODEL.FALLBACK_PARSER` where that cannot serve `dataset`."""
    for name in filter(None, (cfg.MODEL.PARSER, cfg.MODEL.FALLBACK_PARSER)):
        parser: Parser = registries(cfg).parsers.get(name).from_config(cfg, vocabulary)
        parser.name = name
        if parser.covers(dataset):
            if dataset is not None and name != cfg.MODEL.PARSER:
                logger.info("%s has no programs: using the parser %s.", dataset.name, name)
            return parser
    subject = getattr(dataset, "name", "The question")
    raise UserError(f"{subject} has no programs. Set MODEL.PARSER.")
