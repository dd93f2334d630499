"""Which of the writing on a page makes up its exercises, and under which numbers."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

import numpy as np

from vsa_reading.lines import Doubt, Line
from vsa_reading.page.doubts import doubts_of_roles
from vsa_reading.page.numbering import find_labels
from vsa_reading.page.pieces import Piece, box_of, gaps_of, height_of, is_speck, text_of, wordiness
from vsa_reading.parsing.items import FRACTION
from vsa_reading.parsing.line import read_row, with_decimal_points
from vsa_reading.symbols import RELATIONS
from vsa_reading.tree import Column

# In heights of a digit:
WORD_GAP = 0.3
LABEL_LEFT, LABEL_ABOVE = 9, 2.5  # from a label to its exercise
_DAY = r"(?:[0-2]?\d|3[01])"
_DATE = re.compile(
    rf"[a-z?:÷]*(?:{_DAY}([./]){_DAY}\1(?:20)?\d\d|{_DAY}-{_DAY}-20\d\d|20\d\d([-./]){_DAY}\2{_DAY})\.?"
)
_SHORT_DATE = re.compile(rf"{_DAY}[./]{_DAY}\.?")
_INSTRUCTIONS = [
    "calculate",
    "compute",
    "evaluate",
    "expand",
    "factorise",
    "find",
    "simplify",
    "solve",
    "workout",
]
_MATHEMATICS = re.compile(rf"(?![+×÷/{RELATIONS}]).*[-+×÷{RELATIONS}{FRACTION}]")
_HEADING = re.compile(r"[n?]ame|[d?]ate|class|[p?]age\d")


def read_exercises(pieces: list[Piece], columns: list[Line], height: float) -> list[Line]:
    """Each piece read without its label. Names, dates and titles are left out."""
    lines, loose, words = list(columns), list[tuple[str, Piece]](), list[Piece]()
    for piece, (label, length) in zip(pieces, find_labels(pieces, height), strict=True):
        if length and is_speck(piece[length:]):
            loose.append((label, piece))
        else:
            instruction, rest = _split_instruction(piece[length:], height)
            words += [rest] if not length and _is_words(rest) else []
            lead = text_of(piece[:length]).replace(":", "÷")
            for line in _read(rest, label, height):
                doubts = [] if _is_harmless(instruction) else [Doubt(0, "follows a word")]
                lines.append(line.doubting(*doubts)._replace(lead=lead))
    for label, piece in loose:  # it stands before or above its exercise, unless that is not begun
        box = box_of(piece)
        distances = [np.inf if line.label else _distance(box, line, height) for line in lines]
        if min(distances, default=np.inf) < np.inf:
            nearest = int(np.argmin(distances))
            lines[nearest] = lines[nearest]._replace(label=label)
        else:
            lines += _read(piece, label, height)
    return list(_without_headings(lines, words))


def _read(piece: Piece, label: str, height: float) -> list[Line]:
    if text_of(piece).endswith("=-"):  # the blank for an answer
        piece = piece[:-1]
    row, symbols, spots, _ = with_decimal_points(read_row(piece, height_of(piece, height)))
    return [Line(symbols, tuple(doubts_of_roles(spots)), row, label)] if symbols else []


def _is_words(piece: Piece) -> bool:
    """Whether it is mostly words, and states nothing."""
    text, words = text_of(piece), sum(map(wordiness, piece))
    return words > max(1.5, 0.3 * len(piece)) and not re.search(rf"[{RELATIONS}]|\d[+×÷]\d", text)


def _split_instruction(piece: Piece, height: float) -> tuple[str, Piece]:
    """The words that lead in, as "Solve:" does, and the rest."""
    found = re.match(r"[a-z?01]{4,}[:.]?", text_of(piece))
    gaps = gaps_of(piece, height)
    for end in range(min(found.end(), len(piece) - 3), 3, -1) if found else ():
        is_apart = gaps[end - 1] > WORD_GAP or piece[end - 1].name == ":"
        are_words = np.mean([*map(wordiness, piece[:end])]) > 0.7 > wordiness(piece[end])
        if is_apart and are_words and _MATHEMATICS.match(text_of(piece[end:])):
            return text_of(piece[:end]), piece[end:]
    return "", piece


def _is_harmless(instruction: str) -> bool:
    """ "Solve" leaves a line's meaning as it is, and "Double" or "Round" does not."""
    word = instruction.strip(":.").translate(str.maketrans("01", "ol"))
    return not word or bool(difflib.get_close_matches(word, _INSTRUCTIONS, 1, 0.7))


def _is_exercise(line: Line) -> bool:
    if isinstance(line.row[0], Column) or set(line.text) & set(RELATIONS):
        return True
    return bool(re.search(r"[\w)][-+×÷/][-(√]*\w", line.text)) and not _DATE.fullmatch(line.text)


def _without_headings(lines: list[Line], words: list[Piece]) -> Iterator[Line]:
    """`lines` less names, dates and titles. The boxes of `words` are those of some of them."""
    boxes = [box_of(piece) for piece in words]

    def may_be_heading(line: Line) -> bool:
        if line.label or set(line.text) & set(RELATIONS):
            return False
        has_words = any(box[1] < line.box[1::2].mean() < box[3] for box in boxes)
        asks = re.search(r"\d(?:[-+×÷]|is|makes?)\d", line.text)
        return bool(_SHORT_DATE.fullmatch(line.text) or (has_words and not asks))

    tops = [line.box[1] for line in lines if _is_exercise(line) and not may_be_heading(line)]
    for line in lines:
        is_named = _HEADING.match(line.text) and not set(line.text) & set(RELATIONS)
        is_above = may_be_heading(line) and line.box[1::2].mean() < min(tops, default=0)
        if line.label or not tops or not (is_above or is_named or _DATE.fullmatch(line.text)):
            yield line


def _distance(label: np.ndarray, line: Line, height: float) -> float:
    """A label may stand over the sign of a column sum, and so within its box."""
    left = line.symbols[0].box[0] if isinstance(line.row[0], Column) else line.box[0]
    across, down = (left - label[2]) / height, (line.box[1] - label[1::2].mean()) / height
    is_before = -1 < across < LABEL_LEFT and down < 0.3 and label[1::2].mean() < line.box[3]
    is_above = 0 < down < LABEL_ABOVE and -2.5 < across < LABEL_LEFT / 2
    return max(across, 0) + 3 * max(down, 0) if is_before or is_above else np.inf
