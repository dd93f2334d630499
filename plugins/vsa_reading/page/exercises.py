"""Which of the writing on a page makes up its exercises, under which numbers, in which order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vsa_reading.lines import Line
from vsa_reading.page.rows import Piece, box_of, gaps_of, text_of, wordiness
from vsa_reading.parsing.items import FRACTION
from vsa_reading.symbols import RELATIONS
from vsa_reading.tree import Column

# In heights of a digit:
WORD_GAP = 0.3
LABEL_LEFT, LABEL_ABOVE = 9, 2.5  # from a label to its exercise
NEXT_LINE = 2.0  # between two lines of working
_DATE = re.compile(r"[a-z?:]*(\d{1,2}|\d{4})([-./])\d{1,2}\2(\d{1,2}|\d{4})\.?")
_MATHEMATICS = re.compile(rf"(?![+×÷/{RELATIONS}]).*[-+×÷{RELATIONS}{FRACTION}]")
_HEADING = re.compile(r"[n?]ame|[d?]ate|class|[p?]age\d")


class Label(NamedTuple):
    name: str
    box: np.ndarray


def is_words(piece: Piece) -> bool:
    """Whether it is mostly words, and states nothing."""
    text, words = text_of(piece), sum(map(wordiness, piece))
    return words > max(1.5, 0.3 * len(piece)) and not re.search(rf"[{RELATIONS}]|\d[+×÷]\d", text)


def without_instruction(piece: Piece, height: float) -> Piece:
    """Less the words that lead in, as "Solve:" does."""
    found = re.match(r"[a-z?01]{4,}[:.]?", text_of(piece))
    gaps = gaps_of(piece, height)
    for end in range(min(found.end(), len(piece) - 3), 3, -1) if found else ():
        is_apart = gaps[end - 1] > WORD_GAP or piece[end - 1].name == ":"
        are_words = np.mean([*map(wordiness, piece[:end])]) > 0.7 > wordiness(piece[end])
        if is_apart and are_words and _MATHEMATICS.match(text_of(piece[end:])):
            return piece[end:]
    return piece


def is_exercise(line: Line) -> bool:
    if isinstance(line.row[0], Column) or set(line.text) & set(RELATIONS):
        return True
    return bool(re.search(r"[\w)][-+×÷/][-(√]*\w", line.text)) and not _DATE.fullmatch(line.text)


def without_headings(lines: list[Line], words: list[Piece]) -> Iterator[Line]:
    """`lines` less names, dates and titles. The boxes of `words` are those of some of them."""
    boxes = [box_of(piece) for piece in words]

    def has_words(line: Line) -> bool:
        return any(box[1] < line.box[1::2].mean() < box[3] for box in boxes)

    def is_plain(line: Line) -> bool:
        return bool(line.label) or not has_words(line) or bool(set(line.text) & set(RELATIONS))

    tops = [line.box[1] for line in lines if is_exercise(line) and is_plain(line)]
    for line in lines:
        is_heading = not is_plain(line) and (
            line.box[1::2].mean() < min(tops, default=0) or _HEADING.match(line.text)
        )
        if not (tops and not line.label and (is_heading or _DATE.fullmatch(line.text))):
            yield line


def labelled(
    lines: list[Line], labels: list[Label], height: float
) -> tuple[list[Line], list[Label]]:
    """`lines` with those of `labels` that stand before or above them; and the labels left over."""
    lines, left_over = list(lines), []
    for label in labels:
        distances = [
            np.inf if line.label else _distance(label.box, line.box, height) for line in lines
        ]
        if min(distances, default=np.inf) < np.inf:
            nearest = int(np.argmin(distances))
            lines[nearest] = lines[nearest]._replace(label=label.name)
        else:
            left_over.append(label)
    return lines, left_over


def _distance(label: np.ndarray, line: np.ndarray, height: float) -> float:
    across, down = (line[0] - label[2]) / height, (line[1] - label[1::2].mean()) / height
    is_before = -1 < across < LABEL_LEFT and down < 0.3 and label[1::2].mean() < line[3]
    is_above = 0 < down < LABEL_ABOVE and -2.5 < across < LABEL_LEFT / 2
    return max(across, 0) + 3 * max(down, 0) if is_before or is_above else np.inf


def in_reading_order(lines: list[Line], height: float) -> list[Line]:
    """Row by row, but with the lines of one piece of working together."""
    blocks: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1::2].mean()):
        above = [block for block in blocks if _continues(block, line, height)]
        if above:
            max(above, key=lambda block: block[-1].box[3]).append(line._replace(follows=True))
        else:
            blocks.append([line])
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


def _continues(block: list[Line], line: Line, height: float) -> bool:
    last, box = block[-1].box, line.box
    is_below = -0.5 * height < box[1] - last[3] < NEXT_LINE * height and box[1::2].mean() > last[3]
    is_below &= min(last[2], box[2]) - max(last[0], box[0]) > -height * (line.text[0] in RELATIONS)
    may_be_working = line.text[0] in RELATIONS or any(map(str.islower, line.text)) or block[0].label
    is_column = any(isinstance(each.row[0], Column) for each in (block[-1], line))
    return bool(is_below and may_be_working and not line.label and not is_column)
