"""Interventions on colour and tone, and the loss that keeps other attributes still under one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.RECOLOR = type(cfg)()
    # The one attribute that recolouring may change.
    cfg.RECOLOR.ATTRIBUTE = "color"
    # Multiplies the mean cosine distance between an object's embeddings before and after.
    cfg.RECOLOR.WEIGHT = 2.0
    # Multiplies the answer loss on the recoloured embeddings.
    cfg.RECOLOR.ANSWER_WEIGHT = 1.0


@hookimpl
def register_components(registries: Registries) -> None:
    registries.losses.register("recolor", "vsa_recolor.loss:RecolorLoss")
    for name in ("recolor", "gray", "invert", "relight"):
        registries.interventions.register(name, f"vsa_recolor.interventions:{name.title()}")
