"""One pass of a concept learner over a batch, as its components see it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from vsa.concepts.space import ConceptSpace
from vsa.config import CfgNode
from vsa.structures import Answers, ObjectBatch, QuestionBatch, Scores, ScoreTables, Vocabulary


class Learner(Protocol):
    """The part of `ConceptLearner` that a component may run again, on inputs of its own."""

    cfg: CfgNode
    space: ConceptSpace

    @property
    def device(self) -> torch.device: ...

    def eval(self) -> Any: ...

    def parameters(self) -> Iterator[torch.nn.Parameter]: ...

    @property
    def vocabulary(self) -> Vocabulary: ...

    def embed(self, objects: ObjectBatch) -> Scores: ...

    def score(self, scores: Scores) -> Scores: ...

    def tabulate(self, scores: Scores) -> ScoreTables: ...

    def answer(self, batch: QuestionBatch, scores: Scores) -> Pass: ...


@dataclass(frozen=True)
class Pass:
    """All that one pass over a batch computed. Losses, scorers and evaluators read it."""

    learner: Learner  # its `space`, and `embed`, `score` and `answer` to run a part again
    batch: QuestionBatch  # the objects, the programs and the true answers
    scores: Scores  # what the last scorer gave
    tables: ScoreTables  # what the executor read, derived from `scores`
    answers: Answers  # what the executor gave
