"""The trainer, its hooks, and the run folder."""

from vsa.engine.results import RESULTS_VERSION
from vsa.engine.runs import evaluate, train

__all__ = ["RESULTS_VERSION", "evaluate", "train"]
