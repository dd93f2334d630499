"""Step-by-step traces of right and wrong answers."""

from __future__ import annotations

from vsa.concepts.report.hierarchy import learner
from vsa.concepts.report.images import small_image
from vsa.concepts.trace import draw_steps, trace_program
from vsa.report.blocks import Block, Note, Picture
from vsa.report.run import Run

PANEL_SIDE = 240  # pixels; four panels fill a row
STEPS = range(5, 9)  # enough to be worth following, and at most two rows


def traces(run: Run) -> list[Block]:
    return [
        block
        for name in run.test_sets
        for question in _examples(run, name)
        for block in _trace(run, name, question)
    ]


def _examples(run: Run, name: str) -> list[int]:
    """The first right and the first wrong answer, among programs of a handy length if any are."""
    table = run.feed(name).table
    handy: dict[bool, int] = {}
    others: dict[bool, int] = {}
    for index, line in zip(range(len(table)), run.predictions(name), strict=False):
        wrong = line["prediction"] != line["answer"]
        if line["prediction"] is not None and wrong not in handy:
            found = handy if len(table[index].program.steps) in STEPS else others
            found.setdefault(wrong, index)
        if len(handy) == 2:
            break
    return [index for _, index in sorted((others | handy).items())]


def _trace(run: Run, name: str, index: int) -> list[Block]:
    feed, dataset = run.feed(name), run.dataset(name)
    question = feed.table[index]
    image, scale = small_image(run, name, question.image)
    boxes = scale * feed.objects.boxes[question.image]
    trace = trace_program(learner(run), image, boxes, question.program)
    wrong = question.answer not in (None, trace.answer)
    verdict = f", but the answer is {question.answer}" if wrong else ", rightly"
    sentences = [
        f"“{question.text}” The model says {trace.answer}{verdict if question.answer else ''}.",
        *trace.warnings,
        f"({name}, {dataset.image_name(question.image)})",
    ]
    panels = [Picture(picture, text) for text, picture in draw_steps(trace, image, PANEL_SIDE)]
    return [Note(" ".join(sentences)) if wrong else " ".join(sentences), *panels]
