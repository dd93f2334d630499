"""Training that resists tied attributes: the field's baselines, and our remedy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.report import Run, Section


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.ROBUST = type(cfg)()
    # Interventions that an attribute learns to ignore, unless they hide the attribute itself.
    cfg.ROBUST.INTERVENTIONS = ("recolor", "invert", "relight")
    # Training objects that are encoded again under each intervention.
    cfg.ROBUST.INTERVENED_OBJECTS = 200
    # Added to the variance of every feature, as a multiple of their mean variance.
    cfg.ROBUST.SHRINKAGE = 1.0
    # The most that a boundary moves from an unseen combination towards a seen one; 1 reaches it.
    cfg.ROBUST.BOOST = 0.3
    # The points of accuracy on `DATASETS.VAL` that moving the boundaries may cost.
    cfg.ROBUST.TOLERANCE = 0.3

    cfg.BASELINES = type(cfg)()
    # η of group DRO: how quickly a group with a high loss gains weight.
    cfg.BASELINES.DRO_RATE = 0.01
    # The share of lesson 2 that JTT spends on the model whose errors it collects.
    cfg.BASELINES.JTT_FRACTION = 0.02
    # λ of JTT: how often each of those errors is repeated.
    cfg.BASELINES.JTT_REPEATS = 50.0
    # The fits that DFR averages.
    cfg.BASELINES.DFR_FITS = 20
    # The inverse strength of DFR's L1 penalty.
    cfg.BASELINES.DFR_C = 1.0


@hookimpl
def register_components(registries: Registries) -> None:
    baselines = "vsa_robust.baselines"
    registries.samplers.register("balanced", f"{baselines}.samplers:BalancedSampler")
    registries.samplers.register("jtt", f"{baselines}.samplers:JttSampler")
    registries.losses.register("adjusted_answer", f"{baselines}.losses:AdjustedAnswerLoss")
    registries.losses.register("group_dro", f"{baselines}.losses:GroupDroLoss")
    registries.scorers.register("dfr", f"{baselines}.dfr:DfrScorer")
    registries.scorers.register("crm", f"{baselines}.crm:CrmScorer")
    registries.scorers.register("additive", "vsa_robust.additive:AdditiveScorer")


@hookimpl
def report_sections(run: Run) -> list[Section]:
    if "remedy" not in run.results:
        return []
    from vsa_robust.report import remedy_section

    return [remedy_section(run)]
