"""A trained model, for a Python program."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike

from vsa.api.predictions import Pictures, Prediction, predict
from vsa.concepts import Perceiver
from vsa.concepts.description import Description, describe_image, refuse_other_worlds
from vsa.concepts.trace import Trace, trace_program
from vsa.config import get_cfg
from vsa.errors import UserError
from vsa.features import AnyImage, as_pixels, whole_images
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.modeling import Detector, Parser, build_detector, build_parser, load_model
from vsa.structures import ScoreTables, clip_boxes

logger = logging.getLogger(__name__)


class _Scene(NamedTuple):
    """An image that has been detected and encoded."""

    pixels: np.ndarray  # (H, W, 3)
    boxes: np.ndarray  # (n, 4)
    tables: ScoreTables
    settings: Any  # all else that the boxes and tables depend on


class Predictor:
    """A trained model with a detector and a parser. Build it once, and use it many times.

    An image is a path, a PIL image, an (H, W, 3) uint8 RGB array or the bytes of a file.

    Parameters
    ----------
    run : str or path, optional
        A run folder or a checkpoint. Without one, `MODEL.FALLBACK_WEIGHTS` is used.
    overrides : sequence
        `[KEY, VALUE, ...]`, which changes the config that the run was trained with.

    Examples
    --------
    >>> predictor = vsa.Predictor()
    >>> predictor.ask("shipped://example.png", "How many red things are there?").answer
    '2'
    >>> predictor.predict(["shipped://example.png"])[0].unfamiliar
    False
    """

    def __init__(self, run: str | Path | None = None, overrides: Sequence[Any] = ()) -> None:
        self.learner = load_perceiver(run, overrides)
        self._last: _Scene | None = None

    @cached_property
    def parser(self) -> Parser:
        return build_parser(self.learner.cfg, self.learner.vocabulary)

    @cached_property
    def detector(self) -> Detector:
        """Built on first use, so that callers who bring their own boxes need none."""
        return build_detector(self.learner.cfg)

    def ask(self, image: AnyImage, question: str, boxes: ArrayLike | None = None) -> Trace:
        """The answer and its grounds. A question that cannot be parsed is a `UserError`.

        `boxes`, rows of
        (x0, y0, x1, y1) in pixels, takes the place of the detector. Questions in a row about one
        image detect and encode it once.
        """
        pixels, (program, notes) = (
            as_pixels(image, self.learner.bits),
            self.parser.parse_with_warnings(question),
        )
        scene = self._look(pixels, boxes)
        trace = trace_program(self.learner, scene.pixels, scene.boxes.copy(), program, scene.tables)
        return replace(trace, warnings=(*notes, *trace.warnings))

    def describe(self, image: AnyImage, boxes: ArrayLike | None = None) -> Description:
        """Each object's box, concepts and probabilities, and the relations between objects."""
        scene = self._look(as_pixels(image, self.learner.bits), boxes)
        return describe_image(self.learner, scene.pixels, scene.boxes, scene.tables)

    def predict(self, images: Iterable[AnyImage]) -> list[Prediction]:
        """One for each image, in order; or, with a detector of scenes, one for each object."""
        return predict(self.learner, Pictures(whole_images(images, self.learner.bits)))

    def _look(self, pixels: np.ndarray, boxes: ArrayLike | None) -> _Scene:
        given = None if boxes is None else _as_boxes(boxes)
        source = (self.detector, self.detector.min_score) if given is None else given.tobytes()
        # A weight's version counts its changes, so that further training is seen.
        settings = source, self.learner, [p._version for p in self.learner.parameters()]
        last = self._last
        if last and last.settings == settings and np.array_equal(last.pixels, pixels):
            return last
        refuse_other_worlds(self.learner, pixels)
        found = self._detect(pixels) if given is None else given
        check_limit("The image", len(found), "objects", MAX_OBJECTS)
        clipped, has_area = clip_boxes(found, pixels.shape[1], pixels.shape[0])
        if not has_area.all():
            logger.warning("Dropped %d boxes with no area in the image.", (~has_area).sum())
        tables = self.learner.look(pixels, clipped[has_area])
        self._last = _Scene(pixels.copy(), clipped[has_area], tables, settings)
        return self._last

    @torch.no_grad()
    def _detect(self, pixels: np.ndarray) -> np.ndarray:
        (found,) = self.detector.detect([pixels])
        boxes = found.boxes[found.scores >= self.detector.min_score]
        return boxes[np.argsort(boxes[:, 0] + boxes[:, 2])]  # numbered from left to right


def _as_boxes(boxes: ArrayLike) -> np.ndarray:
    expected = "Boxes must be rows of (x0, y0, x1, y1)"
    try:
        rows = np.asarray(boxes, np.float32)
    except (TypeError, ValueError) as error:
        raise UserError(f"{expected}: {error}") from error
    if rows.size and rows.shape[1:] != (4,):
        raise UserError(f"{expected}, not of shape {rows.shape}.")
    return rows


def load_perceiver(run: str | Path | None, overrides: Sequence[Any]) -> Perceiver:
    host = get_cfg(None, overrides)
    if not (source := run or host.MODEL.FALLBACK_WEIGHTS):
        raise UserError("No plugin ships a trained learner. Name a run of your own.")
    model = load_model(source, host, overrides)
    if not isinstance(model, Perceiver):
        holds = model.cfg.MODEL.META_ARCHITECTURE
        raise UserError(f"{source} holds a {holds}, not a concept_learner or a classifier.")
    return model
