"""Objects as a pretrained backbone sees them, from Hugging Face, timm or a folder."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.PRETRAINED = type(cfg)()
    # The backbone of the encoder `pretrained`: a Hugging Face name, a timm name, or a folder.
    cfg.PRETRAINED.WEIGHTS = "facebook/dinov2-small"
    # Each object's box is resized to a square with this side, in pixels.
    cfg.PRETRAINED.SIZE = 98
    # Where features are taken, as shares of the backbone's layers.
    cfg.PRETRAINED.DEPTHS = (0.5, 0.67, 0.83, 1.0)
    # Trains the backbone too, in place of caching its features. Meant for a GPU.
    cfg.PRETRAINED.FINE_TUNE = False
    # In fine-tuning, the backbone's learning rate as a share of `SOLVER.BASE_LR`.
    cfg.PRETRAINED.RATE_FACTOR = 0.01


@hookimpl
def register_components(registries: Registries) -> None:
    registries.encoders.register("pretrained", "vsa_pretrained.encoder:PretrainedEncoder")
