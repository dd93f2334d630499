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
from vsa.concepts import OpenLearner, Perceiver, View
from vsa.concepts.description import Description, describe_view, refuse_other_worlds
from vsa.concepts.trace import Trace, trace_program, trace_view
from vsa.config import get_cfg
from vsa.errors import UserError
from vsa.features import AnyImage, as_pixels, whole_images
from vsa.limits import MAX_OBJECTS, check_limit
from vsa.modeling import Detector, Model, Parser, build_detector, build_parser, load_model
from vsa.modeling.model import build_model
from vsa.structures import Program, ScoreTables, clip_boxes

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
        A run folder or a checkpoint. Without one, `MODEL.FALLBACK_WEIGHTS` is used. For an image
        outside that learner's world, `ask` and `describe` then use `MODEL.FALLBACK_CONFIG`.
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
        self._host, self._overrides = get_cfg(None, overrides), list(overrides)
        self._source = str(run or self._host.MODEL.FALLBACK_WEIGHTS)
        may_choose = not (run or self._host.TEST.ANY_IMAGE)
        self._fallback = self._host.MODEL.FALLBACK_CONFIG if may_choose else ""
        self._last: _Scene | None = None
        if self._fallback and overrides:  # they may suit only the model that is yet to be chosen
            self._gate = load_model(self._source, self._host) if self._source else None
        else:
            self._gate = self.learner

    @cached_property
    def learner(self) -> Any:
        """The model of the run: a `Perceiver`, or an `OpenLearner`."""
        if not self._source:
            return load_perceiver(None, self._overrides)
        model = load_model(self._source, self._host, self._overrides)
        return model if isinstance(model, OpenLearner) else _require_perceiver(self._source, model)

    @property
    def bits(self) -> int:
        """The scale on which 16-bit images are read, as `as_pixels` takes it."""
        return getattr(self._gate, "bits", 0)

    @cached_property
    def parser(self) -> Parser:
        if isinstance(self.learner, OpenLearner):
            return self.learner.parser
        return build_parser(self.learner.cfg, self.learner.vocabulary)

    @cached_property
    def detector(self) -> Detector:
        """Built on first use, so that callers who bring their own boxes need none."""
        return build_detector(self.learner.cfg)

    def ask(self, image: AnyImage, question: str, boxes: ArrayLike | None = None) -> Trace:
        """The answer and its grounds. A question that cannot be parsed is a `UserError`.

        `boxes`, rows of (x0, y0, x1, y1) in pixels, takes the place of the detector. Questions in
        a row about one image detect and encode it once.
        """
        pixels = as_pixels(image, self.bits)
        source, model = self._choose(pixels)
        if isinstance(model, OpenLearner):
            program, notes = model.parser.parse_with_warnings(question)
            view = _view(model, pixels, program, boxes)
            trace = trace_view(model.executor, pixels.copy(), view, program)
        else:
            program, notes = self.parser.parse_with_warnings(question)
            scene = self._look(pixels, boxes)
            trace = trace_program(model, scene.pixels, scene.boxes.copy(), program, scene.tables)
        return replace(trace, warnings=(*notes, *trace.warnings), model=source)

    def describe(self, image: AnyImage, boxes: ArrayLike | None = None) -> Description:
        """Each object's box, concepts and probabilities, and the relations between objects."""
        pixels = as_pixels(image, self.bits)
        source, model = self._choose(pixels)
        if isinstance(model, OpenLearner):
            view = _view(model, pixels, None, boxes)
        else:
            scene = self._look(pixels, boxes)
            view = View(scene.boxes, scene.tables, model.vocabulary, model.hierarchy())
        return replace(describe_view(pixels.copy(), view), model=source)

    def predict(self, images: Iterable[AnyImage]) -> list[Prediction]:
        """One for each image, in order; or, with a detector of scenes, one for each object."""
        learner = _require_perceiver(self._source, self.learner)
        return predict(learner, Pictures(whole_images(images, learner.bits)))

    def _choose(self, pixels: np.ndarray) -> tuple[str, Perceiver | OpenLearner]:
        """The model that fits the image, after its name."""
        if not self._fallback or (self._last and np.array_equal(self._last.pixels, pixels)):
            return self._source, self.learner
        if not self._gate or (isinstance(self._gate, Perceiver) and self._gate.misfits(pixels)):
            return self._fallback, self._open_learner
        return self._source, self.learner

    @cached_property
    def _open_learner(self) -> OpenLearner:
        """Built on first use, so that an image of the learner's own world loads none of it."""
        model = build_model(get_cfg(self._fallback, self._overrides), {})
        if not isinstance(model, OpenLearner):
            raise UserError(f"MODEL.FALLBACK_CONFIG {self._fallback} has a model of fixed words.")
        return model.eval()

    def _look(self, pixels: np.ndarray, boxes: ArrayLike | None) -> _Scene:
        given = None if boxes is None else _as_boxes(boxes)
        source = (self.detector, self.detector.min_score) if given is None else given.tobytes()
        # A weight's version counts its changes, so that further training is seen.
        settings = source, self.learner, [p._version for p in self.learner.parameters()]
        last = self._last
        if last and last.settings == settings and np.array_equal(last.pixels, pixels):
            return last
        refuse_other_worlds(self.learner, pixels)
        found = _inside(pixels, self._detect(pixels) if given is None else given)
        self._last = _Scene(pixels.copy(), found, self.learner.look(pixels, found), settings)
        return self._last

    @torch.no_grad()
    def _detect(self, pixels: np.ndarray) -> np.ndarray:
        (found,) = self.detector.detect([pixels])
        boxes = found.boxes[found.scores >= self.detector.min_score]
        return boxes[np.argsort(boxes[:, 0] + boxes[:, 2])]  # numbered from left to right


@torch.no_grad()
def _view(
    model: OpenLearner, pixels: np.ndarray, program: Program | None, boxes: ArrayLike | None
) -> View:
    return model.view(pixels, program, None if boxes is None else _inside(pixels, _as_boxes(boxes)))


def _inside(pixels: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    check_limit("The image", len(boxes), "objects", MAX_OBJECTS)
    clipped, has_area = clip_boxes(boxes, pixels.shape[1], pixels.shape[0])
    if not has_area.all():
        logger.warning("Dropped %d boxes with no area in the image.", (~has_area).sum())
    return clipped[has_area]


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
    return _require_perceiver(str(source), load_model(source, host, overrides))


def _require_perceiver(source: str, model: Model) -> Perceiver:
    if not isinstance(model, Perceiver):
        holds = model.cfg.MODEL.META_ARCHITECTURE
        raise UserError(f"{source} holds a {holds}, not a concept_learner or a classifier.")
    return model
