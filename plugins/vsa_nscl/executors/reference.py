"""The readable executor: one question, and one step, at a time."""

import torch
from torch import Tensor

from vsa import UserError
from vsa.concepts import Executor
from vsa.config import CfgNode
from vsa.plugins import registries
from vsa.structures import (
    CERTAIN,
    IMPOSSIBLE,
    OPERATIONS,
    Answers,
    Program,
    ProgramBatch,
    ScoreTables,
    StepTables,
    Type,
    Vocabulary,
    find_operation,
)
from vsa_nscl.executors import semantics


class ImageOperations:
    """One method for each entry of `OPERATIONS`, on one image.

    A set is (N,) logits and an object (N,) weights. An argument comes last, as an index.
    """

    def __init__(self, tables: ScoreTables, image: int, soft: bool) -> None:
        self.valid, self.soft = tables.valid[image], soft
        self.concepts, self.relations = tables.concepts[image], tables.relations[image]
        self.sameness, self.queries = tables.same[image], tables.query[image]

    def scene(self) -> Tensor:
        return self._without_padding(torch.full_like(self.concepts[:, 0], CERTAIN))

    def filter(self, objects: Tensor, concept: int) -> Tensor:
        return torch.minimum(objects, self.concepts[:, concept])

    def unique(self, objects: Tensor) -> Tensor:
        return semantics.choose(objects, self.soft)

    def relate(self, anchor: Tensor, relation: int) -> Tensor:
        return self._without_padding(anchor @ semantics.exclude_self(self.relations[..., relation]))

    def same(self, anchor: Tensor, attribute: int) -> Tensor:
        return self._without_padding(anchor @ semantics.exclude_self(self.sameness[..., attribute]))

    def intersect(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.minimum(first, second)

    def union(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.maximum(first, second)

    def difference(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.minimum(first, -second)

    def most(self, objects: Tensor, relation: int) -> Tensor:
        return semantics.most(objects, semantics.exclude_self(self.relations[..., relation]))

    def count(self, objects: Tensor) -> Tensor:
        return semantics.count(objects, self.soft)

    def exist(self, objects: Tensor) -> Tensor:
        return objects.amax()

    def has(self, anchor: Tensor, concept: int) -> Tensor:
        return anchor @ self._without_padding(self.concepts[:, concept])

    def query(self, anchor: Tensor, attribute: int) -> Tensor:
        return anchor @ self.queries[:, attribute]

    def equal(self, first: Tensor, second: Tensor, attribute: int) -> Tensor:
        return first @ self.sameness[..., attribute] @ second

    def equal_count(self, first: Tensor, second: Tensor) -> Tensor:
        return semantics.equal(first - second)

    def greater_than(self, first: Tensor, second: Tensor) -> Tensor:
        return semantics.greater(first - second)

    def less_than(self, first: Tensor, second: Tensor) -> Tensor:
        return semantics.greater(second - first)

    def _without_padding(self, objects: Tensor) -> Tensor:
        return objects.masked_fill(~self.valid, IMPOSSIBLE)


class ReferenceExecutor(Executor):
    @classmethod
    def check_config(cls, cfg: CfgNode) -> None:
        for name, plugins in registries(cfg).operations.owners.items():
            if name in OPERATIONS:
                raise UserError(f"Plugin {plugins[0]} must rename {name!r}: the operation exists.")

    def trace(
        self, program: Program, tables: ScoreTables, vocabulary: Vocabulary, image: int = 0
    ) -> list[Tensor]:
        basic = ImageOperations(tables, image, soft=self.training)
        device = tables.valid.device
        values: list[Tensor] = []
        for name, sources, word in program.steps:
            operation, inputs = find_operation(name), [values[source] for source in sources]
            argument = [operation.index(word, vocabulary)] if word else []
            if name in OPERATIONS:
                values.append(getattr(basic, name)(*inputs, *argument))
            else:
                step = StepTables(tables, torch.tensor([image], device=device), self.training)
                rows = [value[None] for value in inputs]
                values.append(step.run(operation, rows, torch.tensor(argument, device=device))[0])
        return values

    def forward(self, programs: ProgramBatch, tables: ScoreTables) -> Answers:
        no_words = tables.concepts.new_zeros(tables.concepts.shape[-1])
        values, words = [], []
        for question, kind in enumerate(programs.answer_types):
            image = programs.images[question]
            answer = self.trace(programs[question], tables, programs.vocabulary, image)[-1]
            values.append(no_words[0] if kind == Type.WORD else answer)
            words.append(answer if kind == Type.WORD else no_words)
        return Answers(torch.stack(values), torch.stack(words))
