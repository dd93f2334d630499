"""The report on a class: totals, the most-missed exercises, and what the teacher must look at."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps

from vsa.report import Heading, Note, Picture, Section, Table, write_page
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG
from vsa_reading.marking.marks import WORDS, Row, summary

TITLE = "Marks"
MOST_MISSED = 10
CROP_SIZE = (640, 160)  # at most
CAPTION_WIDTH = 300
TOTALS = (
    "Each exercise counts once, however many lines it has. An unsure one needs your eye, and an "
    "open one, such as an equation with no working, is neither true nor false."
)


class Crop(Picture):
    """Waits in a file until the report is written, so that many pages take no more memory."""

    def __init__(self, spool: IO[bytes], image: Image.Image, caption: str) -> None:
        self._spool, self._start, self.caption = spool, spool.seek(0, os.SEEK_END), caption
        spool.write(f"{Picture(image).uri}\n".encode())

    @property
    def uri(self) -> str:  # type: ignore[override]
        self._spool.seek(self._start)
        return self._spool.readline().decode().rstrip()


class Report:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._crops: dict[str, list[Crop]] = defaultdict(list)

    def add(self, image: np.ndarray, rows: Sequence[Row]) -> None:
        """Keeps a crop of each line that is unsure, or in an exercise that is open."""
        mark = ""
        for row in rows:
            mark = row.mark or mark
            if row.verdict == UNSURE or mark == OPEN:
                where = f"{row.image}{row.exercise and f', exercise {row.exercise}'}"
                caption = f"{where}. Read as {row.equation[:200]}: {row.reason}."
                self._crops[row.pupil].append(Crop(self._spool, _crop(image, row), caption))

    def write(self, path: Path, rows: Sequence[Row], skipped: Sequence[str]) -> None:
        pupils: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            pupils[row.pupil].append(row)
        unread = [f"{row.image}: {row.reason}" for row in rows if row.line is None]
        crops: list[Any] = [
            block for name, its in self._crops.items() for block in (Heading(name), *its)
        ]
        sections = [
            Section("Totals", [_totals(pupils), TOTALS]),
            Section("Most missed", _most_missed(rows)),
            Section("Not marked", [*map(Note, (*unread, *skipped))]),
            Section("To check", crops),
            Section("Each pupil", [*_exercises(pupils)]),
        ]
        write_page(path, TITLE, summary(rows), [each for each in sections if each.blocks])


def _crop(image: np.ndarray, row: Row) -> Image.Image:
    box = np.array([row.x0, row.y0, row.x1, row.y1])
    margin = min(box[2:] - box[:2]) // 3 + 4
    left, top = np.clip(box[:2] - margin, 0, np.subtract(image.shape[1::-1], 1))
    crop = Image.fromarray(image[top : box[3] + margin, left : box[2] + margin])
    crop.thumbnail(CROP_SIZE)
    return ImageOps.expand(crop, (0, 0, max(CAPTION_WIDTH - crop.width, 0), 0), "white")


def _totals(pupils: dict[str, list[Row]]) -> Table:
    def total(name: str, rows: list[Row]) -> list[Any]:
        counts = Counter(row.mark for row in rows)
        return [name, len({row.image for row in rows}), *(counts[word] for word in WORDS)]

    everyone = [row for rows in pupils.values() for row in rows]
    table = [total(*pupil) for pupil in (*pupils.items(), ("All", everyone))]
    return Table(["Pupil", "Pages", *map(str.title, WORDS)], table)


def _most_missed(rows: Sequence[Row]) -> list[Table]:
    counts = Counter((row.exercise, row.mark) for row in rows)
    examples = {row.exercise: row.equation for row in reversed(rows) if row.verdict == WRONG}
    missed = Counter(row.exercise for row in rows if row.mark == WRONG).most_common(MOST_MISSED)
    table = [
        [number, wrong, counts[number, RIGHT], counts[number, UNSURE], examples[number]]
        for number, wrong in missed
    ]
    return [Table(["Exercise", "Wrong", "Right", "Unsure", "A wrong line"], table)] if table else []


def _exercises(pupils: dict[str, list[Row]]) -> Iterator[Heading | Table]:
    for name, rows in pupils.items():
        table = [
            [row.exercise if row.mark else "", row.mark, row.equation, row.verdict, row.reason]
            for row in rows
        ]
        yield Heading(name)
        yield Table(["Exercise", "Mark", "Line", "Verdict", "Reason"], table)
