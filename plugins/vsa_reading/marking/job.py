"""Reads and marks pages one at a time, and keeps only their rows."""

from __future__ import annotations

import json
import logging
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import numpy as np

from vsa import UserError
from vsa.files import write_trace
from vsa.progress import track
from vsa_reading.checking import judge
from vsa_reading.marking.marks import Marks, summary
from vsa_reading.marking.outputs import plan_outputs, plan_traces
from vsa_reading.marking.pictures import Picture, find_pictures, load_pictures
from vsa_reading.marking.pupils import pupils_of
from vsa_reading.marking.report import Report
from vsa_reading.marking.trace import draw_trace

if TYPE_CHECKING:
    from vsa_reading.loading import Reader

logger = logging.getLogger(__name__)

NO_WRITING = "shows no writing"


def mark_pages(
    given: Sequence[Path],
    load: Callable[[], Reader],
    output: Path | None,
    trace: Path | None,
    pupils: str | None,
    as_json: bool,
) -> None:
    outputs = plan_outputs(output)
    pictures, skipped = find_pictures(given, outputs.holds)
    many = len(pictures) > 1 or len(given) > 1 or given[0].is_dir()
    traces, marked = plan_traces(trace, pictures, many), outputs.plan_pages(pictures)
    pupil_of = dict(zip(pictures, pupils_of(pictures, pupils), strict=True))
    # What is printed waits in a file, since a progress bar takes over the standard output.
    with TemporaryFile() as crops, TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
        marks, report = Marks(), Report(crops)
        for picture, image, reading, failure in _read(pictures, load(), many):
            rows = marks.add(str(picture), pupil_of[picture], reading)
            if not rows:
                marks.add_unread(str(picture), pupil_of[picture], failure)
            if image is not None and (traces or marked):
                page = draw_trace(image, reading)
                if traces:
                    write_trace(traces[picture], page)
                if marked:
                    write_trace(marked[picture], page)
                    report.add(image, rows)
            if as_json:
                place = {"image": str(picture.path), "page": picture.page or 1} if many else {}
                print(
                    json.dumps(place | reading | ({} if rows else {"reason": failure})), file=said
                )
            elif not output:
                texts = _as_text(reading, f"{picture}: " if many else "")
                print(*texts or [f"{picture}: {failure}"], sep="\n", file=said)
        if outputs.table:
            marks.write(outputs.table)
        if outputs.report:
            report.write(outputs.report, marks.rows, skipped)
        if output and not as_json:
            print(f"{summary(marks.rows)}: {outputs.report or output}", file=said)
        said.seek(0)
        shutil.copyfileobj(said, sys.stdout)


def _read(
    pictures: Sequence[Picture], read: Reader, many: bool
) -> Iterator[tuple[Picture, np.ndarray | None, dict[str, Any], str]]:
    """Each picture with its pixels, its reading, and the reason if that has no lines."""
    unreadable, shown = 0, track(pictures, "Reading") if many else pictures
    for picture, image in zip(shown, load_pictures(pictures), strict=True):
        try:
            if isinstance(image, UserError):
                unreadable += 1
                raise image
            reading, failure = judge(read(image)), f"it {NO_WRITING}"
        except UserError as error:  # one page must not cost the others' marks
            if not many or unreadable == len(pictures):
                raise
            logger.warning("%s is not marked. %s", picture, error)
            reading, failure = judge([]), str(error)
        if not reading["lines"] and not many:
            raise UserError(f"{picture} {NO_WRITING}.")
        yield picture, None if isinstance(image, UserError) else image, reading, failure


def _as_text(reading: dict[str, Any], prefix: str) -> list[str]:
    texts = []
    if len(reading["lines"]) == 1 and not prefix:
        texts.append("symbol  confidence  box")
        for found in reading["symbols"]:
            texts.append(f"{found['symbol']:<6}  {found['confidence']:>10.3f}  {found['box']}")
    for line in reading["lines"]:
        verdict = {True: "is true", False: "is false", None: "gets no verdict"}[line["true"]]
        reason = line["reason"] and f": {line['reason']}"
        texts.append(f"{prefix}{line['equation']} {verdict}{reason}")
    return texts
