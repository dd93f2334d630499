"""The order in which a page's lines are read, and which of them may be working."""

import re

import numpy as np

from vsa_reading.lines import Line
from vsa_reading.symbols import RELATIONS
from vsa_reading.tree import Column

# In heights of a digit, between two lines of working: with no label to hold them, and under one.
NEXT_LINE, UNDER_LABEL = 3.0, 7.0


def in_reading_order(lines: list[Line], height: float) -> list[Line]:
    """Row by row, but with the lines of one piece of working together."""
    blocks: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1::2].mean()):
        above = [block for block in blocks if _continues(block, line, height)]
        if above:
            min(above, key=lambda block: _offset(block[-1].box, line.box)).append(
                line._replace(follows=True)
            )
        else:
            blocks.append([line])
    for answer in [block for block in blocks if len(block) == 1]:
        if beside := [block for block in blocks if _answers(answer[0], block, height)]:
            max(beside, key=lambda block: block[-1].box[2]).append(
                answer.pop()._replace(follows=True)
            )
            blocks = [block for block in blocks if block]
    rows: list[list[list[Line]]] = []
    for block in blocks:
        if not rows or _start(block[0], height) > _start(rows[-1][0][0], height) + 0.8 * height:
            rows.append([])
        rows[-1].append(block)
    return [
        line for row in rows for block in sorted(row, key=lambda b: b[0].box[0]) for line in block
    ]


def _start(line: Line, height: float) -> float:
    """The y of the middle of its first row."""
    return line.box[1] + height / 2 if isinstance(line.row[0], Column) else line.box[1::2].mean()


def _offset(above: np.ndarray, below: np.ndarray) -> float:
    aside = max(above[0] - below[2], below[0] - above[2], 0)
    return float(below[1] - above[3] + 3 * aside)


def _answers(line: Line, block: list[Line], height: float) -> bool:
    """Whether `line` is the x=3 that stands beside the last step of a labelled exercise."""
    last = block[-1].box
    is_beside = (
        last[1] < line.box[1::2].mean() < last[3]
        and 0 < line.box[0] - last[2] < UNDER_LABEL * height
    )
    return bool(is_beside and block[0].label and not line.label and re.match("[a-z]?=", line.text))


def _continues(block: list[Line], line: Line, height: float) -> bool:
    last, box = block[-1].box, line.box
    reach = height * (UNDER_LABEL if block[0].label or line.text[0] in RELATIONS else NEXT_LINE)
    is_below = -0.5 * height < box[1] - last[3] < reach and box[1::2].mean() > last[3]
    is_below &= min(last[2], box[2]) - max(last[0], box[0]) > -5 * height * (
        line.text[0] in RELATIONS
    )
    may_be_working = line.text[0] in RELATIONS or any(map(str.islower, line.text)) or block[0].label
    is_column = any(isinstance(each.row[0], Column) for each in (block[-1], line))
    return bool(is_below and may_be_working and not line.label and not is_column)
