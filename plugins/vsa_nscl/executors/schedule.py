"""Sorts the nodes of a batch of programs into groups that each run as one tensor step."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.structures import (
    OPERATIONS,
    Column,
    Operation,
    ProgramBatch,
    Type,
    Vocabulary,
    find_operation,
)

CODES = {name: operation.code for name, operation in OPERATIONS.items()}
# Results are kept in three pools, one for each shape.
SETS, VALUES, WORDS = POOLS = range(3)
POOL_OF = {
    Type.SET: SETS,
    Type.OBJECT: SETS,
    Type.NUMBER: VALUES,
    Type.TRUTH: VALUES,
    Type.WORD: WORDS,
}
LAST_LEVEL = 1 << 20


class Group(NamedTuple):
    """Nodes of one operation. A position counts within the pool that holds its type."""

    operation: Operation
    size: int
    first: Tensor  # (size,) positions of the inputs
    second: Tensor
    rows: Tensor  # (size,) rows of the operation's table, flattened over (image, argument)


class Round(NamedTuple):
    """Groups that fill one pool, and read only what earlier rounds gave."""

    pool: int
    groups: list[Group]


class Schedule(NamedTuple):
    rounds: list[Round]
    filters: Tensor  # (sets, FILTERS_PER_NODE) rows of the concept table; an image's last is "any"
    hop_rows: Tensor  # the `rows` of all `relate` groups, end to end
    value_positions: Tensor  # (Q,) of each answer among the values, or one past them
    word_positions: Tensor  # (Q,) the same among the words
    questions: np.ndarray  # (nodes,) the question of each node, in the order that they run


def table_size(operation: Operation, vocabulary: Vocabulary) -> int:
    """The rows that one image has in `Group.rows` of a registered operation."""
    return max(len(operation.words(vocabulary)), 1)


def schedule(programs: ProgramBatch, device: torch.device) -> Schedule:
    """Runs on the CPU with no loop over questions, and sends one array to the device."""
    vocabulary, nodes = programs.vocabulary, programs.nodes
    operations = [find_operation(name) for name in programs.operations]
    concepts, relations = len(vocabulary.concepts), len(vocabulary.relations)
    attributes = len(vocabulary.attributes)
    questions = np.arange(len(programs)).repeat(np.diff(programs.offsets))
    images, starts = programs.images[questions], programs.offsets[questions]
    codes, arguments = nodes[:, Column.OPERATION], nodes[:, Column.ARGUMENT]

    # `same` is `relate` on the attributes' part of the pair table.
    is_same = codes == CODES["same"]
    codes, arguments = np.where(is_same, CODES["relate"], codes), arguments + is_same * relations
    table_sizes = np.full(len(operations), attributes)
    table_sizes[[CODES["relate"], CODES["most"]]] = relations + attributes
    table_sizes[CODES["has"]] = concepts + 1
    table_sizes[len(OPERATIONS) :] = [
        table_size(operation, vocabulary) for operation in operations[len(OPERATIONS) :]
    ]
    rows = images * table_sizes[codes] + np.maximum(arguments, 0)

    # No basic operation turns a value back into a set, so readouts can wait until the sets are
    # done and then run together. Programs with another operation run strictly level by level.
    pools = np.array([POOL_OF[operation.output] for operation in operations])[codes]
    delays = np.array([LAST_LEVEL + (Type.NUMBER in operation.inputs) for operation in operations])
    waits = pools != SETS
    if len(operations) > len(OPERATIONS):
        waits &= ~np.isin(questions, questions[codes >= len(OPERATIONS)])
    levels = np.where(waits, delays[codes], nodes[:, Column.LEVEL])
    keys = (levels * len(POOLS) + pools) * len(operations) + codes
    order = np.argsort(keys, kind="stable")
    ordered_pools, positions = pools[order], np.empty_like(order)
    sets, _, _ = pooled = [order[ordered_pools == pool] for pool in POOLS]
    for members in pooled:
        positions[members] = np.arange(len(members))

    filters = nodes[sets, Column.FILTERS :] % (concepts + 1)
    last = programs.offsets[1:] - 1
    is_word = pools[last] == WORDS
    parts = [
        positions[starts + nodes[:, Column.FIRST]][order],
        positions[starts + nodes[:, Column.SECOND]][order],
        rows[order],
        (filters + images[sets, None] * (concepts + 1)).ravel(),
        rows[sets[codes[sets] == CODES["relate"]]],
        np.where(is_word, len(pooled[VALUES]), positions[last]),
        np.where(is_word, positions[last], len(pooled[WORDS])),
    ]
    sent = torch.from_numpy(np.concatenate(parts)).to(device, non_blocking=True)
    *columns, filter_rows, hop_rows, value_positions, word_positions = sent.split_with_sizes(
        [len(part) for part in parts]
    )

    group_keys, sizes = (array.tolist() for array in np.unique(keys, return_counts=True))
    by_round: dict[int, list[Group]] = {}
    for key, size, *slices in zip(
        group_keys, sizes, *(column.split_with_sizes(sizes) for column in columns), strict=True
    ):
        round_key, code = divmod(key, len(operations))
        by_round.setdefault(round_key, []).append(Group(operations[code], size, *slices))
    return Schedule(
        [Round(key % len(POOLS), groups) for key, groups in by_round.items()],
        filter_rows.view(filters.shape),
        hop_rows,
        value_positions,
        word_positions,
        questions[order],
    )
