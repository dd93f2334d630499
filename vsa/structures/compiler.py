"""Compiles programs to integer rows, so that a whole batch runs as a few tensor steps.

A row is a node: one operation, then the filters that follow it. `unique` gets no row, since
every operation that takes an object implies it. A program's last row gives its answer.

A row's code is a position in a list of names that is kept with the rows. The list starts with the
basic operations, so rows mean the same whichever plugins are installed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vsa.structures.operations import BASIC_NAMES, OPERATIONS, Type, find_operation
from vsa.structures.programs import Program, Step
from vsa.structures.vocabulary import Vocabulary

FILTERS_PER_NODE = 4


class Column(IntEnum):
    """The fields of a row; -1 marks an unused one."""

    OPERATION = 0  # its code; `filter` here only carries filters that did not fit before
    LEVEL = 1  # one more than the highest level among its inputs; 0 for `scene`
    FIRST = 2  # input rows, counted from the program's first
    SECOND = 3
    ARGUMENT = 4  # a position among `Operation.words`
    FILTERS = 5  # the first of FILTERS_PER_NODE concepts


ROW_WIDTH = Column.FILTERS + FILTERS_PER_NODE
_LEVEL, _FILTERS = int(Column.LEVEL), int(Column.FILTERS)  # plain ints index lists faster


def compile_program(
    program: Program, vocabulary: Vocabulary, operations: list[str] | None = None
) -> list[list[int]]:
    """The program's rows, (nodes, ROW_WIDTH). A word outside `vocabulary` is a `UserError`.

    `operations` names the codes so far, basic ones first, and gains the names that it lacks.
    """
    rows: list[list[int]] = []
    names = list(BASIC_NAMES) if operations is None else operations

    def emit(step: Step) -> int:
        inputs = [emit(program.steps[position]) for position in step.inputs]
        if step.operation == "unique":
            return inputs[0]
        operation = find_operation(step.operation)
        argument = operation.index(step.argument, vocabulary) if step.argument else -1
        if step.operation not in names:
            names.append(step.operation)
        filters = [-1] * FILTERS_PER_NODE
        if step.operation == "filter":
            row = rows[inputs[0]]
            if row[-1] == -1:
                row[row.index(-1, _FILTERS)] = argument
                return inputs[0]
            filters[0], argument = argument, -1
        level = 1 + max([rows[source][_LEVEL] for source in inputs], default=-1)
        code = names.index(step.operation)
        rows.append([code, level, *[*inputs, -1, -1][:2], argument, *filters])
        return len(rows) - 1

    emit(program.steps[-1])
    return rows


def decompile(
    rows: np.ndarray, vocabulary: Vocabulary, operations: Sequence[str] = BASIC_NAMES
) -> Program:
    """The inverse of `compile_program`."""
    steps: list[Step] = []

    def add(name: str, inputs: Sequence[int] = (), argument: int = -1) -> int:
        word = find_operation(name).words(vocabulary)[argument] if argument >= 0 else ""
        steps.append(Step(name, tuple(inputs), word))
        return len(steps) - 1

    def expand(row: int, wanted: Type | None = None) -> int:
        code, _, first, second, argument, *filters = rows[row].tolist()
        operation = find_operation(operations[code])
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
        if code != OPERATIONS["filter"].code:
            depth += 1 + (first_filter >= 0)
        depths.append(depth)
    return depths[-1]


@dataclass(frozen=True)
class ProgramBatch:
    """The compiled programs of Q questions. It stays on the CPU, where control flow is decided."""

    nodes: np.ndarray  # (nodes, ROW_WIDTH), one program after another
    offsets: np.ndarray  # (Q + 1,) program q is nodes[offsets[q] : offsets[q + 1]]
    images: np.ndarray  # (Q,) the image of the batch that each question is about
    vocabulary: Vocabulary  # the words that the rows number
    operations: tuple[str, ...] = BASIC_NAMES  # the name of each code

    @classmethod
    def compile(
        cls, programs: Sequence[Program], images: Sequence[int], vocabulary: Vocabulary
    ) -> ProgramBatch:
        names = list(BASIC_NAMES)
        compiled = [compile_program(program, vocabulary, names) for program in programs]
        nodes = np.array([row for rows in compiled for row in rows], np.int64)
        offsets = np.cumsum([0, *map(len, compiled)])
        about = np.array(images, np.int64)
        return cls(nodes.reshape(-1, ROW_WIDTH), offsets, about, vocabulary, tuple(names))

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, question: int) -> Program:
        start, end = self.offsets[question : question + 2]
        return decompile(self.nodes[start:end], self.vocabulary, self.operations)

    @property
    def last_nodes(self) -> np.ndarray:
        """(Q, ROW_WIDTH) the rows that give the answers."""
        return self.nodes[self.offsets[1:] - 1]

    @property
    def answer_types(self) -> np.ndarray:
        """(Q,) `Type.NUMBER`, `Type.TRUTH` or `Type.WORD`."""
        return output_types(self.operations)[self.last_nodes[:, Column.OPERATION]]


def output_types(operations: Sequence[str]) -> np.ndarray:
    """(codes,) the `Type` that each gives."""
    return np.array([int(find_operation(name).output) for name in operations])


class Translation:
    """Renumbers the words in compiled rows from one vocabulary to another."""

    MISSING = -2

    def __init__(
        self, source: Vocabulary, target: Vocabulary, operations: Sequence[str] = BASIC_NAMES
    ) -> None:
        found = [find_operation(name) for name in operations]
        longest = max(len(operation.words(source)) for operation in found)
        # By code and argument. The extra last column leaves -1 as it is.
        self._numbers = np.full((len(found), longest + 1), -1)
        for code, operation in enumerate(found):
            known = {word: number for number, word in enumerate(operation.words(target))}
            numbers = [known.get(word, self.MISSING) for word in operation.words(source)]
            self._numbers[code, : len(numbers)] = numbers

    def apply(self, rows: np.ndarray) -> np.ndarray:
        rows = rows.astype(np.int64)
        arguments = self._numbers[rows[:, Column.OPERATION], rows[:, Column.ARGUMENT]]
        rows[:, Column.ARGUMENT] = arguments
        rows[:, _FILTERS:] = self._numbers[OPERATIONS["filter"].code, rows[:, _FILTERS:]]
        return rows

    def fails(self, rows: np.ndarray) -> np.ndarray:
        """(rows,) which hold a word that the target lacks."""
        return (self.apply(rows) == self.MISSING).any(axis=1)
