"""Compiles programs to integer rows, so that a whole batch runs as a few tensor steps.

A row is a node: one operation, then the filters that follow it. `unique` gets no row, since
every operation that takes an object implies it. A program's last row gives its answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vsa.structures.operations import BY_CODE, OPERATIONS, Argument, Type
from vsa.structures.programs import Program, Step
from vsa.structures.vocabulary import Vocabulary

FILTERS_PER_NODE = 4


class Column(IntEnum):
    """The fields of a row; -1 marks an unused one."""

    OPERATION = 0  # Operation.code; `filter` here only carries filters that did not fit before
    LEVEL = 1  # one more than the highest level among its inputs; 0 for `scene`
    FIRST = 2  # input rows, counted from the program's first
    SECOND = 3
    ARGUMENT = 4
    FILTERS = 5  # the first of FILTERS_PER_NODE concepts


ROW_WIDTH = Column.FILTERS + FILTERS_PER_NODE
_LEVEL, _FILTERS = int(Column.LEVEL), int(Column.FILTERS)  # plain ints index lists faster


def compile_program(program: Program, vocabulary: Vocabulary) -> list[list[int]]:
    """The program's rows, (nodes, ROW_WIDTH). A word outside `vocabulary` is a `UserError`."""
    rows: list[list[int]] = []

    def emit(step: Step) -> int:
        inputs = [emit(program.steps[position]) for position in step.inputs]
        if step.operation == "unique":
            return inputs[0]
        operation = OPERATIONS[step.operation]
        argument = vocabulary.index(operation.argument, step.argument) if step.argument else -1  # type: ignore[arg-type]
        filters = [-1] * FILTERS_PER_NODE
        if step.operation == "filter":
            row = rows[inputs[0]]
            if row[-1] == -1:
                row[row.index(-1, _FILTERS)] = argument
                return inputs[0]
            filters[0], argument = argument, -1
        level = 1 + max([rows[source][_LEVEL] for source in inputs], default=-1)
        rows.append([operation.code, level, *[*inputs, -1, -1][:2], argument, *filters])
        return len(rows) - 1

    emit(program.steps[-1])
    return rows


def decompile(rows: np.ndarray, vocabulary: Vocabulary) -> Program:
    """The inverse of `compile_program`."""
    steps: list[Step] = []

    def add(name: str, inputs: Sequence[int] = (), argument: int = -1) -> int:
        kind = OPERATIONS[name].argument
        steps.append(Step(name, tuple(inputs), vocabulary.words(kind)[argument] if kind else ""))
        return len(steps) - 1

    def expand(row: int, wanted: Type | None = None) -> int:
        code, _, first, second, argument, *filters = rows[row].tolist()
        operation = BY_CODE[code]
        inputs = [expand(*pair) for pair in zip((first, second), operation.inputs, strict=False)]
        last = inputs[0] if operation.name == "filter" else add(operation.name, inputs, argument)
        for concept in filters:
            last = add("filter", [last], concept) if concept >= 0 else last
        return add("unique", [last]) if wanted is Type.OBJECT else last

    expand(len(rows) - 1)
    return Program(steps)


def program_depth(rows: Sequence[Sequence[int]]) -> int:
    """The longest chain of steps, without `unique` and with consecutive filters counted once."""
    depths: list[int] = []
    for code, _, first, second, _, first_filter, *_ in rows:
        depth = max(depths[first] if first >= 0 else 0, depths[second] if second >= 0 else 0)
        if BY_CODE[code].name != "filter":
            depth += 1 + (first_filter >= 0)
        depths.append(depth)
    return depths[-1]


@dataclass(frozen=True)
class ProgramBatch:
    """The compiled programs of Q questions. It stays on the CPU, where control flow is decided."""

    nodes: np.ndarray  # (nodes, ROW_WIDTH), one program after another
    offsets: np.ndarray  # (Q + 1,) program q is nodes[offsets[q] : offsets[q + 1]]
    images: np.ndarray  # (Q,) the image of the batch that each question is about
    vocabulary: Vocabulary

    @classmethod
    def compile(
        cls, programs: Sequence[Program], images: Sequence[int], vocabulary: Vocabulary
    ) -> ProgramBatch:
        compiled = [compile_program(program, vocabulary) for program in programs]
        nodes = np.array([row for rows in compiled for row in rows], np.int64)
        offsets = np.cumsum([0, *map(len, compiled)])
        return cls(nodes.reshape(-1, ROW_WIDTH), offsets, np.array(images, np.int64), vocabulary)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, question: int) -> Program:
        start, end = self.offsets[question : question + 2]
        return decompile(self.nodes[start:end], self.vocabulary)

    @property
    def last_nodes(self) -> np.ndarray:
        """(Q, ROW_WIDTH) the rows that give the answers."""
        return self.nodes[self.offsets[1:] - 1]

    @property
    def answer_types(self) -> np.ndarray:
        """(Q,) `Type.NUMBER`, `Type.TRUTH` or `Type.WORD`."""
        return OUTPUT_TYPES[self.last_nodes[:, Column.OPERATION]]


OUTPUT_TYPES = np.array([operation.output for operation in BY_CODE])


class Translation:
    """Renumbers the words in compiled rows from one vocabulary to another."""

    MISSING = -2

    def __init__(self, source: Vocabulary, target: Vocabulary) -> None:
        longest = max(len(source.words(kind)) for kind in Argument)
        # By operation and argument. The extra last column leaves -1 as it is.
        self._numbers = np.full((len(BY_CODE), longest + 1), -1)
        for operation in BY_CODE:
            if kind := operation.argument:
                known = target.words(kind)
                numbers = [
                    known.index(w) if w in known else self.MISSING for w in source.words(kind)
                ]
                self._numbers[operation.code, : len(numbers)] = numbers

    def apply(self, rows: np.ndarray) -> np.ndarray:
        rows = rows.astype(np.int64)
        arguments = self._numbers[rows[:, Column.OPERATION], rows[:, Column.ARGUMENT]]
        rows[:, Column.ARGUMENT] = arguments
        rows[:, _FILTERS:] = self._numbers[OPERATIONS["filter"].code, rows[:, _FILTERS:]]
        return rows

    def fails(self, rows: np.ndarray) -> np.ndarray:
        """(rows,) which hold a word that the target lacks."""
        return (self.apply(rows) == self.MISSING).any(axis=1)
