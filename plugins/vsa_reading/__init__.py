"""Reads written arithmetic without correcting it, and audits readers that do correct it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from vsa.plugins import Registries, hookimpl
from vsa_reading.commands import audit_reader, read

if TYPE_CHECKING:
    from vsa.config import CfgNode


@hookimpl
def register_config(cfg: CfgNode) -> None:
    from vsa.files import ship  # iopath would slow down `vsa --help`

    ship(Path(__file__).with_name("assets"), "reading/")

    cfg.READING = type(cfg)()
    # A folder of .ttf and .otf fonts that generated print uses beside matplotlib's.
    cfg.READING.FONTS = ""
    # A folder of fonts that look handwritten, which generated handwriting traces.
    cfg.READING.HAND_FONTS = ""
    # Gzipped JSON from each letter to its drawings, which are lists of strokes of [x, y] points.
    cfg.READING.STROKES = ""
    # A tar archive of scanned symbols, dark on light, with names such as `7-001.png`.
    cfg.READING.SCANS = ""
    # The dilation of each convolution along the line, which sets how far `line_reader` sees.
    cfg.READING.DILATIONS = (1, 2, 1)


@hookimpl
def register_components(registries: Registries) -> None:
    for split in ("train", "val", "test"):
        registries.datasets.register(f"exercises_{split}", f"{__name__}.spotting.dataset:Exercises")
        for texts in ("lines", "sums_random", "sums_true"):
            registries.datasets.register(f"{texts}_{split}", f"{__name__}.stored.dataset:Lines")
    registries.models.register("symbol_reader", f"{__name__}.spotting.model:SymbolReader")
    registries.evaluators.register(
        "symbol_reading", f"{__name__}.spotting.evaluator:SymbolEvaluator"
    )
    registries.models.register("line_reader", f"{__name__}.stored.model:LineReader")
    registries.evaluators.register("line_reading", f"{__name__}.stored.evaluator:LineEvaluator")


@hookimpl
def register_commands(commands: Any) -> None:
    read.add_command(commands)
    audit_reader.add_command(commands)
