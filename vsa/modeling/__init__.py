"""What every model shares: its interface to the trainer, detectors, parsers and checkpoints."""

from vsa.lazy import found_on_use
from vsa.modeling.detection import Detector, TrainableDetector, build_detector
from vsa.modeling.detector_model import DetectorModel
from vsa.modeling.interventions import Intervention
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
    "build_parser",
    "has_bf16",
    "load_model",
    "pick_device",
]

# The first release had the concept learner here.
_MOVED = (
    *("Component", "ConceptLearner", "ConceptSpace", "Encoder", "Executor"),
    *("Loss", "Pass", "Preparer", "Scorer"),
)
__all__ += _MOVED
__getattr__ = found_on_use(__name__, dict.fromkeys(_MOVED, "vsa.concepts"))
