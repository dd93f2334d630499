"""How a concept learner reached an answer, as data and as a picture (Figures 10 and 11)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from vsa.concepts.components import Executor
from vsa.concepts.notebook import as_html
from vsa.concepts.open_learner import View
from vsa.concepts.perceiver import Perceiver
from vsa.report.drawing import draw_boxes, lay_out
from vsa.structures import (
    Program,
    ProgramBatch,
    ScoreTables,
    Type,
    Vocabulary,
    find_operation,
)
from vsa.structures.steps import trace_confidence

__all__ = ["Trace", "TracedStep"]

PANEL_SIDE = 320  # pixels
PANELS_IN_A_ROW = 4
NO_OBJECT = "No object was found in the image."
TIE = 0.05  # logits that differ by less are taken to be equal


@dataclass(frozen=True)
class TracedStep:
    """What one step of a program decided."""

    operation: str  # such as "filter"
    argument: str  # such as "red"; empty if it takes none
    inputs: tuple[int, ...]  # positions of earlier steps
    objects: tuple[int, ...]  # rows of `Trace.boxes`: those it selects, or else those it reads
    value: str | None  # a number, "yes" or "no", or a word; None if it gives objects

    def __str__(self) -> str:
        argument = f"[{self.argument}]" if self.argument else ""
        inputs = f"({', '.join(f'#{position}' for position in self.inputs)})" if self.inputs else ""
        return self.operation + argument + inputs


@dataclass(frozen=True)
class Trace:
    """An answer and its grounds. An executor that cannot trace leaves no steps or confidence."""

    answer: str  # such as "2", "yes" or "red"
    confidence: float | None  # that every decision on the way was right; from 0 to 1
    program: Program  # what the question was parsed to
    boxes: np.ndarray  # (n, 4) in the image's pixels
    steps: tuple[TracedStep, ...]  # one for each step of the program
    warnings: tuple[str, ...]  # reasons to doubt the answer
    image: np.ndarray | None = field(default=None, repr=False, compare=False)  # (H, W, 3)
    model: str = field(default="", compare=False)  # the run or config that `Predictor` used

    def to_dict(self) -> dict[str, Any]:
        """What `vsa ask --json` prints."""
        return {
            "answer": self.answer,
            "confidence": self.confidence,
            "program": str(self.program),
            "boxes": self.boxes.astype(float).round(1).tolist(),
            "steps": tuple(map(asdict, self.steps)),
            "warnings": self.warnings,
        }

    def draw(self, image: np.ndarray, heading: str = "") -> Image.Image:
        """A panel of the (H, W, 3) image for each step, with the step's objects boxed."""
        captions, pictures = zip(*draw_steps(self, image, PANEL_SIDE), strict=True)
        lines = [heading, f"Answer: {self.answer}", *self.warnings]
        return lay_out(pictures, captions, lines, PANELS_IN_A_ROW)

    def _repr_html_(self) -> str:
        certainty = "" if self.confidence is None else f" (confidence {self.confidence:.2f})"
        lines = [f"{self.answer}{certainty}", *self.warnings, str(self.program)]
        if self.image is None:
            return as_html(lines, None)
        captions, pictures = zip(*draw_steps(self, self.image, PANEL_SIDE), strict=True)
        return as_html(lines, lay_out(pictures, captions, [], PANELS_IN_A_ROW))


def draw_steps(trace: Trace, image: np.ndarray, side: int) -> list[tuple[str, Image.Image]]:
    """A caption and a picture for each step, in which its objects are boxed and numbered."""
    panels = [
        (f"#{position} {step}" + (f" = {step.value}" if step.value else ""), step.objects)
        for position, step in enumerate(trace.steps)
    ] or [("objects", tuple(range(len(trace.boxes))))]
    scale = min(2 * side / max(image.shape[:2]), 1)  # shrink a large image only once
    small = np.asarray(draw_boxes(image, trace.boxes[:0], (), round(scale * max(image.shape[:2]))))
    return [
        (caption, draw_boxes(small, scale * trace.boxes[list(rows)], [*map(str, rows)], side))
        for caption, rows in panels
    ]


@torch.no_grad()
def trace_program(
    learner: Perceiver,
    image: np.ndarray,
    boxes: np.ndarray,
    program: Program,
    tables: ScoreTables | None = None,
) -> Trace:
    """Runs `program` on the objects in `boxes` (n, 4), which lie inside the (H, W, 3) image.

    `tables` spares encoding it, if `Perceiver.look` has done that already.
    """
    view = View(boxes, tables or learner.look(image, boxes), learner.vocabulary, {})
    trace = trace_view(learner.executor, image, view, program)
    return replace(trace, warnings=(*[NO_OBJECT] * (not len(boxes)), *trace.warnings))


@torch.no_grad()
def trace_view(executor: Executor, image: np.ndarray, view: View, program: Program) -> Trace:
    """Runs `program` on a view of the (H, W, 3) image."""
    boxes, tables, vocabulary, *_ = view
    programs = ProgramBatch.compile([program], [0], vocabulary)
    (answer,) = executor(programs, tables).spell(programs.answer_types, vocabulary)
    values = executor.trace(program, tables, vocabulary)
    steps = read_steps(program, values, vocabulary, len(boxes))
    certainty = float(trace_confidence(program, values)) if values else None
    warnings = [*view.warnings, *find_warnings(steps)]
    if values and program.last_operation.function and program.last_operation.output is Type.WORD:
        warnings += _doubt_word(steps, values[-1], vocabulary)
    return Trace(answer, certainty, program, boxes, steps, tuple(warnings), image)


def read_steps(
    program: Program, values: Sequence[Tensor], vocabulary: Vocabulary, object_count: int
) -> tuple[TracedStep, ...]:
    """Turns the values of `Executor.trace` into decisions."""
    steps: list[TracedStep] = []
    for (name, inputs, argument), value in zip(program.steps, values, strict=False):
        objects, text = sorted({i for source in inputs for i in steps[source].objects}), None
        match find_operation(name).output:
            case Type.SET:
                objects = [i for i in range(object_count) if value[i] > 0]
            case Type.OBJECT:
                objects = [int(value.argmax())] if object_count else []
            case Type.NUMBER:
                text = str(int(value.round()))
            case Type.TRUTH:
                text = "yes" if value > 0 else "no"
            case Type.WORD:
                text = vocabulary.concepts[int(value.argmax())]
        steps.append(TracedStep(name, argument, inputs, tuple(objects), text))
    return tuple(steps)


def find_warnings(steps: Sequence[TracedStep]) -> list[str]:
    """Says where "the X" did not pick out exactly one object, or an assumption failed."""
    warnings = []
    read = {source for step in steps for source in step.inputs}  # a `unique` may be only a check
    for position, step in enumerate(steps):
        if step.operation == "unique" and (matches := len(steps[step.inputs[0]].objects)) != 1:
            found = f"{matches} objects" if matches else "no object"
            taken = (
                f" The answer takes the likeliest, object {step.objects[0]}."
                if step.objects and position in read
                else ""
            )
            warnings.append(f'"The {_describe(steps, step.inputs[0])}" matches {found}.{taken}')
        elif step.value == "no" and position not in read and position < len(steps) - 1:
            warnings.append(f"The question assumes {step}, which does not hold.")
    return list(dict.fromkeys(warnings))


def _doubt_word(steps: Sequence[TracedStep], logits: Tensor, vocabulary: Vocabulary) -> list[str]:
    """Says where a concept that was to be chosen among several has no support, or no lead."""
    for position in steps[-1].inputs:
        if steps[position].value is None and not steps[position].objects:
            return [f'"The {_describe(steps, position)}" matches no object.']
    best = [
        c for c, lag in zip(vocabulary.concepts, logits.max() - logits, strict=True) if lag < TIE
    ]
    doubts = [f"It is a tie between {' and '.join(best)}."] if len(best) > 1 else []
    if logits.max() < 0:
        doubts.append("No concept fits the question. The answer is the nearest.")
    return doubts


def _describe(steps: Sequence[TracedStep], position: int) -> str:
    """The set that a step gives, in words close to the question's."""
    step, words = steps[position], ""
    while step.operation == "filter":
        step, words = steps[position := step.inputs[0]], f"{step.argument} {words}"
    noun = words.strip() or "object"
    if step.operation == "scene":
        return noun
    if step.operation not in ("relate", "same"):
        return f"{noun} in step #{position}"
    link = (
        f"{step.argument} of" if step.operation == "relate" else f"of the same {step.argument} as"
    )
    return f"{noun} {link} the {_describe(steps, steps[step.inputs[0]].inputs[0])}"
