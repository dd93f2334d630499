"""What every model shares: its interface to the trainer, detectors, parsers and checkpoints."""

from vsa.modeling.detection import Detector, TrainableDetector, build_detector
from vsa.modeling.detector_model import DetectorModel
from vsa.modeling.interventions import Intervention, build_interventions
from vsa.modeling.model import Model, Stage, has_bf16, pick_device
from vsa.modeling.parsing import Parser, build_parser
from vsa.modeling.weights import load_model

__all__ = [
    "Detector",
    "DetectorModel",
    "Intervention",
    "Model",
    "Parser",
    "Stage",
    "TrainableDetector",
    "build_detector",
    "build_interventions",
    "build_parser",
    "has_bf16",
    "load_model",
    "pick_device",
]
