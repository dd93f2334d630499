"""The interfaces that plugins implement, and the models that wire them together."""

from vsa.modeling.components import Component, Encoder, Executor, Loss, Preparer, Scorer
from vsa.modeling.concept_learner import ConceptLearner, Pass
from vsa.modeling.concept_space import ConceptSpace
from vsa.modeling.detection import Detector, TrainableDetector, build_detector
from vsa.modeling.detector_model import DetectorModel
from vsa.modeling.model import Model, Stage, pick_device
from vsa.modeling.parsing import Parser, build_parser
from vsa.modeling.weights import load_model

__all__ = [
    "Component",
    "ConceptLearner",
    "ConceptSpace",
    "Detector",
    "DetectorModel",
    "Encoder",
    "Executor",
    "Loss",
    "Model",
    "Parser",
    "Pass",
    "Preparer",
    "Scorer",
    "Stage",
    "TrainableDetector",
    "build_detector",
    "build_parser",
    "load_model",
    "pick_device",
]
