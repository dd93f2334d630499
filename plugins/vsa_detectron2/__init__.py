"""Detectors built by Detectron2, and the weights that let `vsa ask` work without training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    from vsa.files import ship  # iopath would slow down `vsa --help`

    ship(Path(__file__).with_name("assets"))

    cfg.DETECTRON2 = type(cfg)()
    # A Detectron2 config: a file, or a name in its model zoo. Empty for the small CPU model.
    cfg.DETECTRON2.CONFIG_FILE = ""
    # Changes to that config, each written as `KEY VALUE`.
    cfg.DETECTRON2.OPTIONS = ()
    # A `.pth` or `.pkl` in Detectron2's own format, in place of that config's `MODEL.WEIGHTS`.
    cfg.DETECTRON2.WEIGHTS = ""
    # Detections that score less are not taken for objects.
    cfg.DETECTRON2.MIN_SCORE = 0.45
    # In training, how far brightness, contrast, saturation and noise vary, from 0 to 1.
    # Above 0 the colour channels are also shuffled, so leave it where colour tells the class.
    cfg.DETECTRON2.COLOR_JITTER = 0.0


@hookimpl
def register_components(registries: Registries) -> None:
    registries.detectors.register("detectron2", "vsa_detectron2.entry:Detectron2Entry")
