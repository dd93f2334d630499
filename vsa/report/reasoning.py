"""Step-by-step traces of right and wrong answers."""

from __future__ import annotations

from vsa.report.blocks import Block, Note, Picture
from vsa.report.concepts import learner
from vsa.report.drawing import draw_boxes
from vsa.report.run import Run
from vsa.report.trace import trace_program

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
    image, boxes = dataset.image(question.image), feed.objects.boxes[question.image]
    trace = trace_program(learner(run), image, boxes.copy(), question.program)
    wrong = question.answer not in (None, trace.answer)
    verdict = (
        f", but the answer is {question.answer}" if wrong else ", rightly" * bool(question.answer)
    )
    text = " ".join([f"“{question.text}” The model says {trace.answer}{verdict}.", *trace.warnings])
    panels = [
        Picture(
            draw_boxes(image, boxes[list(step.objects)], long_side=PANEL_SIDE),
            f"#{position} {step}" + (f" = {step.value}" if step.value else ""),
        )
        for position, step in enumerate(trace.steps)
    ] or [Picture(draw_boxes(image, boxes, long_side=PANEL_SIDE), str(trace.program))]
    text += f" ({name}, {dataset.image_name(question.image)})"
    return [Note(text) if wrong else text, *panels]
