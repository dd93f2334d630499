"""The registered detector `detectron2`, which imports Detectron2 only for a model that needs it."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from vsa.config import CfgNode, require
from vsa.modeling import TrainableDetector
from vsa_detectron2.portable import SHIPPED, PortableDetector


class Detectron2Entry(TrainableDetector):
    """It only chooses and builds one of the two real classes."""

    @classmethod
    def check_training_config(cls, cfg: CfgNode) -> None:
        import_module("vsa_detectron2.detector")  # says how to get Detectron2, if it is missing

    @classmethod
    def untrained(cls, cfg: CfgNode, class_names: Sequence[str]) -> Any:
        from vsa_detectron2.detector import Detectron2Detector

        return _with_min_score(Detectron2Detector.untrained(cfg, class_names), cfg)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> Any:
        keys = cfg.DETECTRON2
        is_own = keys.CONFIG_FILE or keys.OPTIONS or keys.WEIGHTS
        if not is_own and cfg.MODEL.DETECTOR_WEIGHTS in ("", SHIPPED):
            return _with_min_score(PortableDetector.from_config(cfg), cfg)
        from vsa_detectron2.detector import Detectron2Detector

        return _with_min_score(Detectron2Detector.from_config(cfg), cfg)


def _with_min_score(detector: Any, cfg: CfgNode) -> Any:
    detector.min_score = cfg.DETECTRON2.MIN_SCORE
    require(0 <= detector.min_score <= 1, "DETECTRON2.MIN_SCORE", "between 0 and 1")
    return detector
