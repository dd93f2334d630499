"""The trainer, its hooks, and the run folder."""

from vsa.engine.runs import RESULTS_VERSION, evaluate, train

__all__ = ["RESULTS_VERSION", "evaluate", "train"]
