"""Superordinate shortcut learning: Eq. 9, and the correction at test time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.report import Run, Section


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.SHORTCUT = type(cfg)()
    # The (source, target) attributes between which a shortcut is learned and then blocked.
    # `auto` takes both directions of every pair that the training data ties.
    cfg.SHORTCUT.PAIRS = (("color", "shape"),)
    # Width of h's hidden layer.
    cfg.SHORTCUT.HIDDEN_DIM = 64
    # Where p(target | source) is subtracted: `probability` or `log`. `temperature` is a control
    # that subtracts nothing and only softens the target's scores. Needs no retraining.
    cfg.SHORTCUT.SPACE = "log"
    # In log space, p(target | source) counts as at least this. Needs no retraining.
    cfg.SHORTCUT.FLOOR = 0.01
    # How much is subtracted; with `CHOOSE_STRENGTH`, the most. Needs no retraining.
    cfg.SHORTCUT.STRENGTH = 1.0
    # Takes the largest strength that costs at most `TOLERANCE` on `DATASETS.VAL`.
    cfg.SHORTCUT.CHOOSE_STRENGTH = True
    # In points of accuracy.
    cfg.SHORTCUT.TOLERANCE = 0.3


@hookimpl
def register_components(registries: Registries) -> None:
    registries.scorers.register("shortcut", "vsa_shortcut.scorer:ShortcutScorer")


@hookimpl
def report_sections(run: Run) -> list[Section]:
    if "shortcut" not in run.results:
        return []
    from vsa_shortcut.report import shortcut_section

    return [shortcut_section(run)]
