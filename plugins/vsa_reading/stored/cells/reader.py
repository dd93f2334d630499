"""Shows a picture's symbols to a recogniser or detector, laid out as its training images were."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torchvision.ops import box_iou

from vsa import UserError
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.modeling import Model
from vsa.structures import to_device
from vsa_reading.lines import Doubt, Line, Symbol
from vsa_reading.stored.cells.marks import GLYPH_SIZE, find_marks
from vsa_reading.symbols import OTHER

CELL_SYMBOLS = "0123456789-=+a"  # in the order of a recogniser's classes
CANVAS_CELLS = 10  # along each side of a detector's image
MIN_IOU = 0.5
SURE_FROM = 0.5

Guess = tuple[str, float]  # a symbol and the confidence in it


class StripBatch(NamedTuple):
    """What a model of the task `recognition` takes. Only `images` means anything here."""

    images: Tensor  # (1, 28, 28 cells) uint8, white ink on black
    targets: Tensor  # (1, cells)
    indices: Tensor  # (1,)


def reads_cells(model: Model) -> bool:
    known = set(getattr(model, "class_names", ())) <= set(CELL_SYMBOLS)
    return known and model.task in ("recognition", "detection")


def read_cells(
    model: Model, second_reader: Callable[[np.ndarray], list[Line]], image: np.ndarray
) -> list[Line]:
    """The lines of an (H, W, 3) picture as `model` reads them.

    Such a model names a symbol that it never saw as surely as any other, and cannot tell that two
    were cut out as one. So a symbol is in doubt unless `second_reader` finds the same there.
    """
    if not (rows := find_marks(image)):
        return []
    check_limit("The picture", sum(map(len, rows)), "symbols", MAX_OBJECTS)
    guess = _recognize if model.task == "recognition" else _detect
    with torch.no_grad():
        guesses = iter(guess(model, [np.stack([mark.glyph for mark in row]) for row in rows]))
    others, lines = [symbol for line in second_reader(image) for symbol in line.symbols], []
    for row in rows:
        symbols = [
            Symbol(name, np.array(mark.box), confidence)
            for mark, (name, confidence) in zip(row, guesses, strict=False)
        ]
        lines.append(Line(symbols, tuple(_doubts(symbols, others))))
    return lines


def _doubts(symbols: list[Symbol], others: list[Symbol]) -> Iterator[Doubt]:
    boxes = np.array([symbol.box for symbol in symbols])
    centres, found = (boxes[:, :2] + boxes[:, 2:]) / 2, [""] * len(symbols)
    for other in others:
        centre = (other.box[:2] + other.box[2:]) / 2
        if boxes[:, 1].min() <= centre[1] <= boxes[:, 3].max():
            found[np.linalg.norm(centres - centre, axis=1).argmin()] += other.name
    for index, (symbol, names) in enumerate(zip(symbols, found, strict=True)):
        if names != symbol.name or symbol.confidence < SURE_FROM:
            yield Doubt(index, "is doubtful")


def _recognize(model: Model, lines: Sequence[np.ndarray]) -> list[Guess]:
    guesses = []
    for glyphs in lines:
        strip = torch.from_numpy(np.hstack(list(glyphs)))[None]
        unknown = torch.zeros(1, len(glyphs), dtype=torch.long)
        batch = to_device(StripBatch(strip, unknown, unknown[:, 0]), model.device)
        confidences, classes = model.predict(batch)[0].max(-1)
        if len(classes) != len(glyphs):
            raise UserError("This run does not read each symbol. Train correctness/remedy.yaml.")
        guesses += [(CELL_SYMBOLS[i], float(p)) for i, p in zip(classes, confidences, strict=True)]
    return guesses


def _detect(model: Any, lines: Sequence[np.ndarray]) -> list[Guess]:
    lengths = [len(line) for line in lines]
    check_limit("The picture", len(lengths), "lines", CANVAS_CELLS)
    check_limit("A line of the picture", max(lengths), "symbols", CANVAS_CELLS)
    middle = (CANVAS_CELLS - max(lengths)) // 2, (CANVAS_CELLS - len(lengths)) // 2
    places = np.array([(x, y) for y, length in enumerate(lengths) for x in range(length)]) + middle
    cells = GLYPH_SIZE * np.c_[places, places + 1]
    canvas = np.zeros((CANVAS_CELLS * GLYPH_SIZE, CANVAS_CELLS * GLYPH_SIZE, 3), np.uint8)
    for glyph, (left, top, right, bottom) in zip(np.concatenate(lines), cells, strict=True):
        canvas[top:bottom, left:right] = glyph[..., None]
    (found,) = model.detector.detect([canvas])
    guesses = []
    for overlaps in box_iou(torch.from_numpy(cells).float(), torch.from_numpy(found.boxes)).numpy():
        candidates = (
            (model.class_names[found.classes[i]], float(found.scores[i]))
            for i in np.flatnonzero(overlaps >= MIN_IOU)
        )
        guesses.append(max(candidates, key=lambda guess: guess[1], default=(OTHER, 0.0)))
    return guesses
