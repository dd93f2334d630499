"""Checks that a registered component keeps its contract. Each raises `AssertionError` if not.

A check takes the component's registered name and, optionally, the config to build it from.
"""

from vsa.testing.datasets import check_dataset
from vsa.testing.detectors import check_detector
from vsa.testing.executors import check_executor
from vsa.testing.losses import check_loss
from vsa.testing.scorers import check_scorer

__all__ = ["check_dataset", "check_detector", "check_executor", "check_loss", "check_scorer"]
