"""One pass of a concept learner over a batch, as its components see it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from vsa.concepts.space import ConceptSpace
from vsa.structures import Answers, ObjectBatch, QuestionBatch, Scores, ScoreTables, Vocabulary


class Learner(Protocol):
    """The part of `ConceptLearner` that a component may run again, on inputs of its own."""

    space: ConceptSpace

    @property
    def vocabulary(self) -> Vocabulary: ...

    def embed(self, objects: ObjectBatch) -> Scores: ...

    def score(self, scores: Scores) -> Scores: ...

    def answer(self, batch: QuestionBatch, scores: Scores) -> Pass: ...


@dataclass(frozen=True)
class Pass:
    """All that one pass over a batch computed. Losses, scorers and evaluators read it."""

    learner: Learner
    batch: QuestionBatch
    scores: Scores
    tables: ScoreTables
    answers: Answers
