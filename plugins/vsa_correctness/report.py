"""Report sections: what a recogniser confuses, and what a detector finds."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from vsa.report import Picture, Run, Section, Table, draw_boxes, heat_map
from vsa_correctness.data.strips import ANSWER_DIGITS

EXAMPLES = 4
DRAWN_FROM = 0.5  # the least score of a drawn detection
PICTURE_WIDTH = 450


def sections(run: Run, names: list[str]) -> Iterator[Section]:
    """The sections for those test sets of `run` that are this plugin's."""
    results = run.results["datasets"]
    if strips := [name for name in names if "confusion" in results[name]]:
        yield Section(
            "Confusions",
            [
                "Rows are the symbols written and columns the symbols read. Errors are shaded.",
                *(_confusion(name, **results[name]["confusion"]) for name in strips),
            ],
        )
        if misread := [picture for name in strips for picture in _misread_answers(run, name)]:
            note = "A wrong answer that is read as the right one is a false correction."
            yield Section("Misread answers", [f"{note} Those come first.", *misread])
    if scenes := [name for name in names if "mAP" in results[name]]:
        note = f"Detections that score {DRAWN_FROM} or more, in the first images of each set."
        yield Section("Detections", [note, *(p for name in scenes for p in _detections(run, name))])


def _confusion(name: str, classes: list[str], counts: list[list[int]]) -> Table:
    errors = np.array(counts) * ~np.eye(len(classes), dtype=bool)
    return heat_map(counts, classes, classes, name, shades=errors / max(errors.max(), 1))


def _misread_answers(run: Run, name: str) -> Iterator[Picture]:
    misread = [
        line
        for line in run.predictions(name)
        if line["read"][-ANSWER_DIGITS:] != line["written"][-ANSWER_DIGITS:]
    ]
    misread.sort(key=lambda line: not line["read"].endswith(line["solution"]))
    for line in misread[:EXAMPLES]:
        strip, _, _ = run.dataset(name).sample(line["index"], np.random.default_rng(line["index"]))
        yield Picture(strip, f"{name}: {line['written']} read as {line['read']}")


def _detections(run: Run, name: str) -> Iterator[Picture]:
    for index, line in enumerate(islice(run.predictions(name), EXAMPLES // 2)):
        kept = [row for row, score in enumerate(line["scores"]) if score >= DRAWN_FROM]
        boxes, labels = np.reshape(line["boxes"], (-1, 4))[kept], [line["classes"][i] for i in kept]
        drawn = draw_boxes(run.dataset(name).image(index), boxes, labels, PICTURE_WIDTH)
        yield Picture(drawn, f"{name}, image {index}")
