"""A user's own images with their boxes and questions, named in the config."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vsa.plugins import Registries, hookimpl

if TYPE_CHECKING:
    from vsa.config import CfgNode

# Each dataset's node under `FILES`. `files_shifted` is a second test set, from another condition.
SPLITS = {f"files_{node.lower()}": node for node in ("TRAIN", "VAL", "TEST", "SHIFTED")}


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.FILES = type(cfg)()
    # The folder from which the relative paths under `FILES` start.
    cfg.FILES.ROOT = "."
    # A YAML or JSON file that lists `attributes`, `concepts`, `relations` and `synonyms`. A
    # parser that takes any word needs none.
    cfg.FILES.VOCABULARY = ""

    for node in SPLITS.values():
        split = cfg.FILES[node] = type(cfg)()
        # The folder of the split's images.
        split.IMAGES = ""
        # A COCO file, or a folder of YOLO or VOC files. Empty: a detector finds the objects.
        split.BOXES = ""
        # A CSV, TSV, JSON or JSON Lines file. Empty: the split serves detectors only.
        split.QUESTIONS = ""


@hookimpl
def register_components(registries: Registries) -> None:
    for name in SPLITS:
        registries.datasets.register(name, "vsa_files.dataset:load_split")
