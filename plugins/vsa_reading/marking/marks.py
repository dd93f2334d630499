"""The marks of a class: a row for each line, under its pupil and its exercise's number."""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from vsa.sheets import write_csv
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG

logger = logging.getLogger(__name__)

WORDS = (RIGHT, WRONG, UNSURE, OPEN)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
# What a spreadsheet would change into a date or another number: 1/2, 3-4, 1.10, 007, 1e5, may 3.
_CONVERTED = re.compile(rf"(?![1-9]\d{{0,10}}$)(?=.*\d)([\d\s/.,:%()+-]|(?<=\d)e|{_MONTH})+", re.I)


class Row(NamedTuple):
    image: str
    line: int | None  # None for a page that has no lines
    equation: str
    verdict: str
    reason: str
    x0: int | None = None
    y0: int | None = None
    x1: int | None = None
    y1: int | None = None
    pupil: str = ""
    exercise: str = ""
    mark: str = ""  # the exercise's verdict, on its first line only
    rounded: str = ""


class Numbering:
    """Gives the exercises on one pupil's pages numbers that differ."""

    def __init__(self) -> None:
        self._places, self._used = 0, Counter[str]()
        self._last = self._question = ""

    def number(self, label: str, text: str, among_labels: bool) -> str:
        """Empty for stray writing, which must not shift the exercises after it."""
        if not label and not re.search(r"[=<>≤≥≈]|\d[-+×÷·]\d", text):
            return ""
        self._places += 1
        if label:
            self._question = re.sub(r"\D+$", "", label) or self._question
            number = self._last = self._question + label if label.isalpha() else label
        elif among_labels:
            number = f"after {self._last}" if self._last else "at the top"
        else:
            number = str(self._places)
        self._used[number] += 1
        return number if self._used[number] == 1 else f"{number} #{self._used[number]}"


class Marks:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._numberings: dict[str, Numbering] = defaultdict(Numbering)

    def add(self, image: str, pupil: str, reading: dict[str, Any]) -> list[Row]:
        """Returns a row for each of the reading's lines, and gives each exercise its `number`."""
        lines, rows = reading["lines"], []
        among_labels = any(exercise["label"] for exercise in reading["exercises"])
        for exercise in reading["exercises"]:
            text = " ".join(lines[at]["equation"] for at in exercise["lines"])
            number = self._numberings[pupil].number(exercise["label"], text, among_labels)
            exercise["number"] = number
            for at in exercise["lines"]:
                line, mark = lines[at], exercise["verdict"] if at == exercise["lines"][0] else ""
                said = line["equation"], line["verdict"], line["reason"], *line["box"]
                rounded = "yes" * line["rounded"]
                rows.append(Row._make((image, at + 1, *said, pupil, number, mark, rounded)))
        self.rows += rows
        return rows

    def add_unread(self, image: str, pupil: str, reason: str) -> None:
        self.rows.append(Row(image, None, "", UNSURE, reason, pupil=pupil, mark=UNSURE))

    def write(self, path: Path) -> None:
        """A table with a row that this one lacks, such as a teacher's correction, is kept aside."""
        earlier = path.read_bytes() if path.exists() else b""
        # Without the byte-order mark, Excel garbles × and ÷.
        write_csv(path, Row._fields, ([*map(_as_text, row)] for row in self.rows), "utf-8-sig")
        if set(earlier.splitlines()) - set(path.read_bytes().splitlines()):
            names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
            (kept := next(name for name in names if not name.exists())).write_bytes(earlier)
            logger.warning("%s had other rows, so it is kept as %s.", path, kept.name)


def summary(rows: Iterable[Row]) -> str:
    counts = Counter(row.mark for row in rows)
    return ", ".join(f"{counts[word]} {word}" for word in WORDS if counts[word] or word != OPEN)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _CONVERTED.fullmatch(cell) else cell
