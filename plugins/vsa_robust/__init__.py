"""The remedy as a scorer of the concept learner, and the parts that stored label runs name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.report import Run, Section


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.BASELINES = type(cfg)()
    # η of the loss `group_dro`: how quickly a group with a high loss gains weight.
    cfg.BASELINES.DRO_RATE = 0.01
    # The share of lesson 2 that the sampler `jtt` spends on the model whose errors it collects.
    cfg.BASELINES.JTT_FRACTION = 0.02
    # λ of JTT: how often each of those errors is repeated.
    cfg.BASELINES.JTT_REPEATS = 50.0
    # The fits that the scorer `dfr` averages.
    cfg.BASELINES.DFR_FITS = 20
    # The inverse strength of DFR's L1 penalty.
    cfg.BASELINES.DFR_C = 1.0


@hookimpl
def register_components(registries: Registries) -> None:
    stored = "vsa_robust.stored"
    registries.samplers.register("balanced", f"{stored}.samplers:BalancedSampler")
    registries.samplers.register("jtt", f"{stored}.samplers:JttSampler")
    registries.losses.register("adjusted_answer", f"{stored}.losses:AdjustedAnswerLoss")
    registries.losses.register("group_dro", f"{stored}.losses:GroupDroLoss")
    registries.scorers.register("dfr", f"{stored}.dfr:DfrScorer")
    registries.scorers.register("crm", f"{stored}.crm:CrmScorer")
    registries.scorers.register("additive", "vsa_robust.additive:AdditiveScorer")


@hookimpl
def report_sections(run: Run) -> list[Section]:
    if "remedy" not in run.results:
        return []
    from vsa.estimators import describe_choices
    from vsa.report import Section

    return [Section("Remedy", describe_choices(run.results["remedy"]))]
