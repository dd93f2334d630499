"""Images with boxes, for detectors: equations on a canvas, and colliding particles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vsa.config import CfgNode
from vsa.data import ImageDataset, digest
from vsa_correctness.data import particles
from vsa_correctness.data.catalog import SPLITS
from vsa_correctness.data.equations import algebra_equations, subtraction_equations
from vsa_correctness.data.glyphs import SUBTRACTION_SYMBOLS, SYMBOLS
from vsa_correctness.data.handwriting import Handwriting, draws_for
from vsa_correctness.data.strokes import GLYPH_SIZE

CANVAS_CELLS = 10
PARTICLE_SCENES_PER_DRAW = 1000
# Raise it when the pixels of a sample change, so that cached detections are not reused.
_DRAWING_VERSION = 2


def cell_boxes(line_lengths: Sequence[int], row: int, column: int) -> np.ndarray:
    """(n, 4) float32 boxes of left-aligned lines of glyphs, starting at the given cell."""
    cells = [(column + x, row + y) for y, length in enumerate(line_lengths) for x in range(length)]
    corners = GLYPH_SIZE * np.array(cells, np.float32)
    return np.hstack([corners, corners + GLYPH_SIZE])


def paint_canvas(glyphs: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(280, 280, 3) uint8: black, with each of `glyphs` (n, 28, 28) in its box."""
    side = CANVAS_CELLS * GLYPH_SIZE
    canvas = np.zeros((side, side, 3), np.uint8)
    for glyph, (left, top, right, bottom) in zip(glyphs, boxes.astype(int).tolist(), strict=True):
        canvas[top:bottom, left:right] = glyph[..., None]
    return canvas


class Canvases(ImageDataset):
    """An equation at a random place on a 10x10 grid, one symbol to a cell. A box is its cell."""

    def __init__(self, handwriting: Handwriting, symbols: str) -> None:
        self.handwriting = handwriting
        self.class_names = tuple(symbols)

    @classmethod
    def subtraction(cls, cfg: CfgNode, condition: str, split: str) -> Canvases:
        problems = subtraction_equations(split)
        return cls(Handwriting.from_config(cfg, problems, condition, split), SUBTRACTION_SYMBOLS)

    @classmethod
    def algebra(cls, cfg: CfgNode, condition: str, split: str) -> Canvases:
        problems = algebra_equations(split)
        return cls(Handwriting.from_config(cfg, problems, condition, split), SYMBOLS)

    def __len__(self) -> int:
        return len(self.handwriting)

    @property
    def fingerprint(self) -> Any:
        written = self.handwriting
        return [_DRAWING_VERSION, digest(written.equations), repr(written.source), len(self)]

    def describe(self) -> dict[str, Any]:
        return self.handwriting.describe()

    def image(self, index: int) -> np.ndarray:
        return paint_canvas(self.handwriting.glyphs(index), self.boxes(index))

    def boxes(self, index: int) -> np.ndarray:
        lengths = [len(line) for line in self.handwriting.equation(index).text.splitlines()]
        room = CANVAS_CELLS - len(lengths) + 1, CANVAS_CELLS - max(lengths) + 1
        return cell_boxes(lengths, *self.handwriting.place(index, *room))

    def classes(self, index: int) -> np.ndarray:
        return self.handwriting.symbols(index)


class ParticleScenes(ImageDataset):
    """Three frames side by side, with a box for each particle in each frame."""

    class_names = tuple(particles.COLOURS)

    def __init__(
        self, simulate: Callable[[np.random.Generator], np.ndarray], split: str, size: int
    ) -> None:
        self.simulate, self.split, self.size = simulate, split, size

    @classmethod
    def from_config(cls, cfg: CfgNode, condition: str, split: str) -> ParticleScenes:
        simulate = {"correct": particles.physical_track, "random": particles.mixed_track}[condition]
        return cls(simulate, split, PARTICLE_SCENES_PER_DRAW * draws_for(cfg, split))

    def __len__(self) -> int:
        return self.size

    @property
    def fingerprint(self) -> Any:
        return [_DRAWING_VERSION, self.simulate.__name__, self.split, self.size]

    def describe(self) -> dict[str, Any]:
        return {"source": "simulated particles"}

    def image(self, index: int) -> np.ndarray:
        rng = self._rng(index)
        return particles.draw_track(self.simulate(rng), rng)

    def boxes(self, index: int) -> np.ndarray:
        centres = particles.image_centres(self.simulate(self._rng(index)))
        return np.hstack([centres - particles.RADIUS, centres + particles.RADIUS], dtype=np.float32)

    def classes(self, index: int) -> np.ndarray:
        return np.tile(np.arange(len(self.class_names)), len(particles.TIMES))

    def _rng(self, index: int) -> np.random.Generator:
        return np.random.default_rng([SPLITS.index(self.split), index])
