"""Perception that stays right when its training data is biased."""

from typing import TYPE_CHECKING

from vsa import audit
from vsa.errors import UserError
from vsa.lazy import found_on_use

if TYPE_CHECKING:
    from vsa.api.predictor import Predictor
    from vsa.api.runs import evaluate, train
    from vsa.config import get_cfg
    from vsa.features.transformer import ImageFeatures

__all__ = ["ImageFeatures", "Predictor", "UserError", "audit", "evaluate", "get_cfg", "train"]

# Imported on first use, so that `vsa --help` does not wait for PyTorch.
_HOMES = {
    "ImageFeatures": "vsa.features.transformer",
    "Predictor": "vsa.api.predictor",
    "evaluate": "vsa.api.runs",
    "get_cfg": "vsa.config",
    "train": "vsa.api.runs",
}
__getattr__ = found_on_use(__name__, _HOMES)
