"""What a registered operation sees when it runs, and how sure any step is of its result."""

from __future__ import annotations

import math
from collections.abc import Sequence

from torch import Tensor

from vsa.errors import UserError
from vsa.structures.operations import Operation, Type, find_operation
from vsa.structures.programs import Program
from vsa.structures.scores import IMPOSSIBLE, ScoreTables


class StepTables:
    """`ScoreTables` with one row for each of G steps: the row of the image that it is about."""

    def __init__(self, tables: ScoreTables, images: Tensor, soft: bool) -> None:
        """`images` is (G,). `soft` is true in training, where results should pass gradients."""
        self._tables, self._images, self.soft = tables, images, soft

    def run(self, operation: Operation, inputs: Sequence[Tensor], arguments: Tensor) -> Tensor:
        """The values of the G steps. No set holds padding, whatever the operation made of it."""
        assert operation.function is not None
        result = operation.function(self, *inputs, *([arguments] if operation.argument else []))
        sizes = {Type.SET: self._tables.valid.shape[1:], Type.WORD: self._tables.query.shape[3:]}
        shape = (len(self._images), *sizes.get(operation.output, ()))
        if result.shape != shape:
            raise UserError(
                f"The operation {operation.name} must give a tensor of shape {shape}, not "
                f"{tuple(result.shape)}."
            )
        result = result.to(self._tables.concepts.dtype)
        return result.where(self.valid, IMPOSSIBLE) if operation.output is Type.SET else result

    def members(self, logits: Tensor) -> Tensor:
        """What each entry adds to a count: its probability in training, and else 0 or 1."""
        return logits.sigmoid() if self.soft else (logits > 0).to(logits.dtype)

    @property
    def valid(self) -> Tensor:
        """(G, N) False for padding."""
        return self._rows(self._tables.valid)

    @property
    def concepts(self) -> Tensor:
        """(G, N, C)."""
        return self._rows(self._tables.concepts)

    @property
    def relations(self) -> Tensor:
        """(G, N, N, R)."""
        return self._rows(self._tables.relations)

    @property
    def same(self) -> Tensor:
        """(G, N, N, K)."""
        return self._rows(self._tables.same)

    @property
    def query(self) -> Tensor:
        """(G, N, K, C)."""
        return self._rows(self._tables.query)

    @property
    def boxes(self) -> Tensor:
        """(G, N, 4) as shares of the image's width and height."""
        if self._tables.boxes is None:
            raise UserError("The question needs the objects' boxes: set `ScoreTables.boxes`.")
        return self._rows(self._tables.boxes)

    @property
    def aspects(self) -> Tensor:
        """(G,) the image's width over its height."""
        if self._tables.aspects is None:
            return self._tables.concepts.new_ones(len(self._images))
        return self._rows(self._tables.aspects)

    def _rows(self, table: Tensor) -> Tensor:
        return table.index_select(0, self._images)


def step_confidence(operation: Operation, inputs: Sequence[Tensor], result: Tensor) -> Tensor:
    """(G,) the probability that what each of G steps decides is right, if its inputs are."""
    certain = result.new_ones(len(result))
    if operation.output is Type.OBJECT:  # that it is in the set, and no other object is
        return (inputs[0] * (2 * result - 1)).sigmoid().prod(1)
    if operation.output is Type.WORD:
        return result.softmax(1).amax(1)
    if operation.output is Type.NUMBER:  # that each object is rightly counted or left out
        for kind, value in zip(operation.inputs, inputs, strict=True):
            certain = certain * value.abs().sigmoid().prod(1) if kind is Type.SET else certain
    if operation.output is Type.TRUTH and {Type.SET, Type.OBJECT} & {*operation.inputs}:
        return result.abs().sigmoid()
    return certain  # a set decides nothing until it is read, and arithmetic and logic are exact


def trace_confidence(program: Program, values: Sequence[Tensor]) -> Tensor:
    """The product of `step_confidence` over what the answer reads, given each step's value."""

    def product(position: int) -> Tensor:
        name, sources, _ = program.steps[position]
        inputs = [values[source][None] for source in sources]
        (own,) = step_confidence(find_operation(name), inputs, values[position][None])
        return math.prod(map(product, sources), start=own)

    return product(len(program.steps) - 1)
