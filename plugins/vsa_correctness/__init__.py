"""Correctness bias: does a model trained only on true equations misread false ones?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl
from vsa_correctness.config import add_keys
from vsa_correctness.data.catalog import DATASETS, SPLITS

if TYPE_CHECKING:
    from vsa.config import CfgNode
    from vsa.report import Run, Section


@hookimpl
def register_config(cfg: CfgNode) -> None:
    add_keys(cfg)


@hookimpl
def register_components(registries: Registries) -> None:
    for name, recipe in DATASETS.items():
        registries.datasets.register(name, recipe)
    for split in SPLITS:
        registries.datasets.register(f"mnist_{split}", "vsa_correctness.data.digits:Digits")
    recognizers = "vsa_correctness.modeling.recognizers"
    registries.models.register("symbol_cnn", f"{recognizers}:SymbolCNN")
    registries.models.register("isolated_symbol_cnn", f"{recognizers}:IsolatedSymbolCNN")
    registries.detectors.register("yolo_v1", "vsa_correctness.modeling.yolo:YoloV1")
    registries.detectors.register("dense_yolo_v1", "vsa_correctness.modeling.yolo:DenseYoloV1")
    registries.evaluators.register("recognition", "vsa_correctness.evaluation:RecognitionEvaluator")


@hookimpl
def report_sections(run: Run) -> list[Section]:
    if not (ours := [name for name in run.test_sets if name in DATASETS]):
        return []
    from vsa_correctness.report import sections

    return list(sections(run, ours))
