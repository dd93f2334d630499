"""Perception that stays right when its training data is biased."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vsa.errors import UserError

if TYPE_CHECKING:
    from vsa.api.predictor import Predictor
    from vsa.api.runs import evaluate, train
    from vsa.config import get_cfg

__all__ = ["Predictor", "UserError", "evaluate", "get_cfg", "train"]

# Imported on first use, so that `vsa --help` does not wait for PyTorch.
_HOMES = {
    "Predictor": "vsa.api.predictor",
    "evaluate": "vsa.api.runs",
    "get_cfg": "vsa.config",
    "train": "vsa.api.runs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vsa' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
