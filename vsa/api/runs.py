"""Training and evaluation, each ending in a report."""

from typing import Any

from vsa import engine
from vsa.config import CfgNode
from vsa.engine.processes import join_processes


def train(cfg: CfgNode, resume: bool = False) -> dict[str, Any]:
    """Trains into `OUTPUT_DIR`, tests on `DATASETS.TEST`, and returns the results."""
    with join_processes(cfg):
        return engine.train(cfg, resume)


def evaluate(cfg: CfgNode) -> dict[str, Any]:
    """Tests `MODEL.WEIGHTS`, or else the finished run in `OUTPUT_DIR`, and returns the results."""
    with join_processes(cfg):
        return engine.evaluate(cfg)
