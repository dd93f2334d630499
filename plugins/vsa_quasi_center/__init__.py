"""Quasi-centre visual concept clustering: Eq. 5 to 8."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.report import Run, Section


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.QUASI_CENTER = type(cfg)()
    # α of Eq. 8: how much the distance to a centre lowers a concept's score.
    cfg.QUASI_CENTER.ALPHA = 0.01
    # A superordinate uses distances once each of its concepts has this many samples.
    cfg.QUASI_CENTER.MIN_SAMPLES = 50


@hookimpl
def register_components(registries: Registries) -> None:
    registries.scorers.register("quasi_center", "vsa_quasi_center.scorer:QuasiCenterScorer")


@hookimpl
def report_sections(run: Run) -> list[Section]:
    if "hierarchy" not in run.results or "quasi_center" not in run.cfg.MODEL.SCORERS:
        return []
    from vsa_quasi_center.report import centers_section

    return [centers_section(run)]
