"""Training and evaluation, each ending in a report."""

import logging
from pathlib import Path
from typing import Any

from vsa import engine
from vsa.config import CfgNode
from vsa.engine.processes import join_processes
from vsa.logs import log_to_console
from vsa.report import write_report

logger = logging.getLogger(__name__)


def train(cfg: CfgNode, resume: bool = False) -> dict[str, Any]:
    """Trains into `OUTPUT_DIR`, tests on `DATASETS.TEST`, and returns the results."""
    _show_log()
    with join_processes(cfg) as is_main:
        results = engine.train(cfg, resume)
    if is_main:
        _report(cfg)
    return results


def evaluate(cfg: CfgNode) -> dict[str, Any]:
    """Tests `MODEL.WEIGHTS`, or else the finished run in `OUTPUT_DIR`, and returns the results."""
    _show_log()
    with join_processes(cfg) as is_main:
        results = engine.evaluate(cfg)
    if is_main:
        _report(cfg)
    return results


def _show_log() -> None:
    """Warnings must reach a caller who has not set up logging."""
    if not logging.getLogger().handlers:
        log_to_console()


def _report(cfg: CfgNode) -> None:
    """The run is already saved, so a report that fails is only worth a warning."""
    folder = Path(cfg.OUTPUT_DIR).expanduser()
    try:
        logger.info("Wrote %s", write_report(folder, cfg.checked()))
    except Exception as error:
        logger.warning(
            "The run is saved, but its report failed (%s: %s). To try again: vsa report %s",
            *(type(error).__name__, error, folder),
        )
