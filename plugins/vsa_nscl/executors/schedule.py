"""Sorts the nodes of a batch of programs into groups that each run as one tensor step."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vsa.structures import OPERATIONS, Column, ProgramBatch, Type

NAMES = list(OPERATIONS)
CODES = {name: operation.code for name, operation in OPERATIONS.items()}
OUTPUTS = np.array([operation.output for operation in OPERATIONS.values()])
READS_NUMBERS = np.array([Type.NUMBER in operation.inputs for operation in OPERATIONS.values()])
LAST_LEVEL = 1 << 20


class Group(NamedTuple):
    """Nodes of one operation. Positions count among the sorted sets, or among the values."""

    operation: str
    size: int
    first: Tensor  # (size,) positions of the inputs
    second: Tensor
    rows: Tensor  # (size,) rows of the operation's table, flattened over (image, argument)


class Schedule(NamedTuple):
    set_levels: list[list[Group]]  # a level reads only the levels before it
    readouts: list[Group]  # sets -> numbers and truth values
    comparisons: list[Group]  # numbers -> truth values
    queries: list[Group]  # sets -> words; at most one group
    filters: (
        Tensor  # (sets, FILTERS_PER_NODE) rows of the concept table; row C of an image is "any"
    )
    hop_rows: Tensor  # the `rows` of all `relate` groups, end to end
    value_positions: Tensor  # (Q,) of each answer among the values, or one past them
    word_positions: Tensor  # (Q,) the same among the words


def schedule(programs: ProgramBatch, device: torch.device) -> Schedule:
    """Runs on the CPU with no loop over questions, and sends one array to the device."""
    vocabulary, nodes = programs.vocabulary, programs.nodes
    concepts, relations = len(vocabulary.concepts), len(vocabulary.relations)
    attributes = len(vocabulary.attributes)
    lengths = np.diff(programs.offsets)
    images, starts = programs.images.repeat(lengths), programs.offsets[:-1].repeat(lengths)
    codes, arguments = nodes[:, Column.OPERATION], nodes[:, Column.ARGUMENT]

    # `same` is `relate` on the attributes' part of the pair table.
    is_same = codes == CODES["same"]
    codes, arguments = np.where(is_same, CODES["relate"], codes), arguments + is_same * relations
    table_sizes = np.full(len(NAMES), attributes)
    table_sizes[[CODES["relate"], CODES["most"]]] = relations + attributes
    table_sizes[CODES["has"]] = concepts + 1
    rows = images * table_sizes[codes] + arguments

    # Nothing turns a value back into a set, so all readouts can wait until the sets are done.
    is_set, is_word = OUTPUTS[codes] == Type.SET, OUTPUTS[codes] == Type.WORD
    levels = np.where(
        is_set, nodes[:, Column.LEVEL], LAST_LEVEL + READS_NUMBERS[codes] + 2 * is_word
    )
    keys = levels * len(NAMES) + codes
    order = np.argsort(keys, kind="stable")
    sets, words = int(is_set.sum()), int(is_word.sum())
    values = len(nodes) - sets - words
    positions = np.empty_like(order)
    positions[order] = np.concatenate([np.arange(size) for size in (sets, values, words)])

    filters = nodes[order[:sets], Column.FILTERS :] % (concepts + 1)
    last = programs.offsets[1:] - 1
    parts = [
        positions[starts + nodes[:, Column.FIRST]][order],
        positions[starts + nodes[:, Column.SECOND]][order],
        rows[order],
        (filters + images[order[:sets], None] * (concepts + 1)).ravel(),
        rows[order][codes[order] == CODES["relate"]],
        np.where(is_word[last], values, positions[last]),
        np.where(is_word[last], positions[last], words),
    ]
    sent = torch.from_numpy(np.concatenate(parts)).to(device, non_blocking=True)
    *columns, filter_rows, hop_rows, value_positions, word_positions = sent.split_with_sizes(
        [len(part) for part in parts]
    )

    group_keys, sizes = (array.tolist() for array in np.unique(keys, return_counts=True))
    by_level: dict[int, list[Group]] = {}
    for key, size, *slices in zip(
        group_keys, sizes, *(column.split_with_sizes(sizes) for column in columns), strict=True
    ):
        level, code = divmod(key, len(NAMES))
        by_level.setdefault(level, []).append(Group(NAMES[code], size, *slices))
    readouts, comparisons, queries = (by_level.pop(LAST_LEVEL + phase, []) for phase in range(3))
    return Schedule(
        list(by_level.values()),
        readouts,
        comparisons,
        queries,
        filter_rows.view(sets, -1),
        hop_rows,
        value_positions,
        word_positions,
    )
