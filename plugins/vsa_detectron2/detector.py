"""Any Detectron2 box detector as one of ours."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from vsa import UserError
from vsa.config import CfgNode, require
from vsa.modeling import TrainableDetector, pick_device
from vsa.structures import Detections

if find_spec("detectron2") is None:
    raise UserError(
        "Any detector but the shipped one needs Detectron2, which is not installed. Get it: "
        "micromamba install -c conda-forge detectron2"
    )

from detectron2.config import CfgNode as Detectron2Config
from detectron2.layers import nms
from detectron2.modeling import RetinaNet, build_model
from detectron2.utils.events import EventStorage

from vsa_detectron2 import aligned  # noqa: F401 (registers the small model)
from vsa_detectron2.inputs import inference_input, training_inputs
from vsa_detectron2.settings import read_settings
from vsa_detectron2.weights import load_weights

SAME_OBJECT_IOU = 0.7  # for boxes that a model gave different classes

# Detectron2 0.6 causes this each time it lays out anchors.
warnings.filterwarnings("ignore", "torch.meshgrid: in an upcoming release")


class Detectron2Detector(TrainableDetector):
    def __init__(
        self, settings: Detectron2Config, color_jitter: float = 0.0, merge_classes: bool = False
    ) -> None:
        """`merge_classes` makes every class of the model plain "object"."""
        super().__init__()
        self.settings, self.color_jitter, self.merge_classes = settings, color_jitter, merge_classes
        require(settings.INPUT.FORMAT in ("RGB", "BGR"), "Detectron2's INPUT.FORMAT", "RGB or BGR")
        try:
            self.network = build_model(settings)
        except (AssertionError, KeyError, IndexError, ValueError) as error:
            raise UserError(
                f"Detectron2 cannot build DETECTRON2.CONFIG_FILE with its OPTIONS: {error!r}"
            ) from error
        if type(self.network) is RetinaNet:
            # Its running mean is a plain attribute, which a resumed run would lose.
            self.network.register_buffer("loss_normalizer", torch.tensor(100.0))

    @classmethod
    def untrained(cls, cfg: CfgNode, class_names: Sequence[str]) -> Self:
        keys, settings = cfg.DETECTRON2, read_settings(cfg.DETECTRON2)
        require(0 <= keys.COLOR_JITTER <= 1, "DETECTRON2.COLOR_JITTER", "between 0 and 1")
        model = settings.MODEL
        model.ROI_HEADS.NUM_CLASSES = model.RETINANET.NUM_CLASSES = len(class_names)
        return cls(settings, keys.COLOR_JITTER)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Self:
        """A model that Detectron2 trained, or else `MODEL.DETECTOR_WEIGHTS`."""
        keys = cfg.DETECTRON2
        if keys.CONFIG_FILE or keys.OPTIONS or keys.WEIGHTS:
            return cls._trained_elsewhere(cfg)
        return super().from_config(cfg)

    @classmethod
    def _trained_elsewhere(cls, cfg: CfgNode) -> Self:
        if cfg.MODEL.DETECTOR_WEIGHTS:
            raise UserError(
                "MODEL.DETECTOR_WEIGHTS carries its own config. Leave DETECTRON2.CONFIG_FILE, "
                "OPTIONS and WEIGHTS empty, or give Detectron2's weights as DETECTRON2.WEIGHTS."
            )
        settings = read_settings(cfg.DETECTRON2)
        require(bool(settings.MODEL.WEIGHTS), "DETECTRON2.WEIGHTS", "a trained model's weights")
        with torch.random.fork_rng(devices=[]):  # building must not shift the caller's draws
            detector = cls(settings, merge_classes=True)
        load_weights(detector.network, settings.MODEL.WEIGHTS, whole=True)
        return detector.to(pick_device(cfg)).eval()

    def initialize(self) -> None:
        if self.settings.MODEL.WEIGHTS:
            load_weights(self.network, self.settings.MODEL.WEIGHTS, whole=False)

    @property
    def fingerprint(self) -> Any:
        return [super().fingerprint, self.settings.dump(), self.merge_classes]

    def losses(
        self, images: Sequence[np.ndarray], targets: Sequence[Detections]
    ) -> dict[str, Tensor]:
        inputs = training_inputs(self.settings.INPUT, images, targets, self.color_jitter)
        try:
            with EventStorage():  # models log to it, and fail without one
                losses = self.network(inputs)
        except FloatingPointError as error:
            raise UserError(f"{error} Try a lower SOLVER.BASE_LR.") from error
        return {name.removeprefix("loss_"): loss for name, loss in losses.items()}

    def detect(self, images: Sequence[np.ndarray]) -> list[Detections]:
        # One by one: padding to a batch's largest image would make results depend on the batch.
        return [self._detect_one(image) for image in images]

    @torch.no_grad()
    def _detect_one(self, image: np.ndarray) -> Detections:
        (output,) = self.network([inference_input(self.settings.INPUT, image)])
        found = output["instances"].to("cpu")
        if self.merge_classes:
            found = found[nms(found.pred_boxes.tensor, found.scores, SAME_OBJECT_IOU)]
            found.pred_classes.zero_()
        boxes, classes, scores = found.pred_boxes.tensor, found.pred_classes, found.scores
        return Detections(boxes.numpy(), classes.numpy(), scores.numpy())
