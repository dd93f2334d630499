"""Shows a picture's symbols to a trained model, laid out as its training images were."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchvision.ops import box_iou

from vsa import UserError
from vsa.config import CfgNode
from vsa.data import read_image
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.modeling import Model, load_model
from vsa.structures import to_device
from vsa_correctness.data.glyphs import SYMBOLS
from vsa_correctness.data.scenes import CANVAS_CELLS, cell_boxes, paint_canvas
from vsa_correctness.data.strips import StripBatch, join_cells
from vsa_correctness.reading.marks import find_marks
from vsa_correctness.reading.truth import is_true

UNREAD = "?"
MIN_IOU = 0.5

Guess = tuple[str, float]  # a symbol and the confidence in it


def read_equation(image: str | Path, run: str | Path, host: CfgNode) -> dict[str, Any]:
    """The `symbols` in a picture, the `equation` they make, and whether it is `true`."""
    lines = find_marks(read_image(image))
    marks = list(chain.from_iterable(lines))
    if not marks:
        raise UserError(f"{image} shows no writing. Give a picture of one equation on plain paper.")
    check_limit(str(image), len(marks), "symbols", MAX_OBJECTS)
    model = load_model(run, host)
    readers = {"recognition": _recognize, "detection": _detect}
    if model.task not in readers or not set(getattr(model, "class_names", ())) <= set(SYMBOLS):
        raise UserError(f"{run} was not trained on equations. Train correctness/remedy.yaml.")
    with torch.no_grad():
        guesses = readers[model.task](model, [np.stack([m.glyph for m in ms]) for ms in lines])
    symbols = (symbol for symbol, _ in guesses)
    texts = ["".join(next(symbols) for _ in line) for line in lines]
    return {
        "symbols": [
            {"symbol": symbol, "box": mark.box, "confidence": round(confidence, 4)}
            for (symbol, confidence), mark in zip(guesses, marks, strict=True)
        ],
        "equation": ", ".join(texts),
        "true": is_true(texts),
    }


def _recognize(model: Model, lines: Sequence[np.ndarray]) -> list[Guess]:
    guesses = []
    for glyphs in lines:
        strip = torch.from_numpy(join_cells(glyphs))[None]
        unknown = torch.zeros(1, len(glyphs), dtype=torch.long)
        batch = to_device(StripBatch(strip, unknown, unknown[:, 0]), model.device)
        confidences, classes = model.predict(batch)[0].max(-1)
        if len(classes) != len(glyphs):
            raise UserError("This run does not read each symbol. Train correctness/remedy.yaml.")
        guesses += [(SYMBOLS[i], float(p)) for i, p in zip(classes, confidences, strict=True)]
    return guesses


def _detect(model: Any, lines: Sequence[np.ndarray]) -> list[Guess]:
    lengths = [len(line) for line in lines]
    check_limit("The picture", len(lengths), "lines", CANVAS_CELLS)
    check_limit("A line of the picture", max(lengths), "symbols", CANVAS_CELLS)
    row, column = (CANVAS_CELLS - len(lengths)) // 2, (CANVAS_CELLS - max(lengths)) // 2
    cells = cell_boxes(lengths, row, column)
    (found,) = model.detector.detect([paint_canvas(np.concatenate(lines), cells)])
    guesses = []
    for overlaps in box_iou(torch.from_numpy(cells), torch.from_numpy(found.boxes)).numpy():
        candidates = (
            (model.class_names[found.classes[i]], float(found.scores[i]))
            for i in np.flatnonzero(overlaps >= MIN_IOU)
        )
        guesses.append(max(candidates, key=lambda guess: guess[1], default=(UNREAD, 0.0)))
    return guesses
