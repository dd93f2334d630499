"""A user's own images with their boxes, questions or labels, named in the config."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any

from vsa.plugins import Registries, hookimpl
from vsa_files.command import add_command

if TYPE_CHECKING:
    from vsa.config import CfgNode

# Each dataset's node under `FILES`. `files_shifted` is a second test set, from another condition.
SPLITS = {f"files_{node.lower()}": node for node in ("TRAIN", "VAL", "TEST", "SHIFTED")}


@hookimpl
def register_config(cfg: CfgNode) -> None:
    cfg.FILES = type(cfg)()
    # The folder from which the relative paths under `FILES` start.
    cfg.FILES.ROOT = "."
    # A YAML or JSON file that lists `attributes`, `concepts`, `relations` and `synonyms`.
    cfg.FILES.VOCABULARY = ""

    for node in SPLITS.values():
        split = cfg.FILES[node] = type(cfg)()
        # The folder of the split's images.
        split.IMAGES = ""
        # A COCO file, or a folder of YOLO or VOC files. Empty: a detector finds the objects.
        split.BOXES = ""
        # A CSV, TSV, JSON or JSON Lines file. Empty: the split serves detectors only.
        split.QUESTIONS = ""

    cfg.LABELS = type(cfg)()
    # A table of labels, a COCO file, or a folder: of class folders, an ImageFolder, YOLO or VOC.
    cfg.LABELS.FILE = ""
    # The attributes to learn. Empty: every other column, or every field of `PATTERN`.
    cfg.LABELS.ATTRIBUTES = ()
    # Takes labels from a class name or a path, as in `{color}-{shape}`; `*` is any text, and
    # `s?` an s or none.
    cfg.LABELS.PATTERN = ""
    # The folder from which the images' names start. Empty: the folder of `FILE`.
    cfg.LABELS.IMAGE_ROOT = ""
    # The table's column of image names, if it is not `image` or that of a well-known dataset.
    cfg.LABELS.IMAGE_COLUMN = ""
    # Combinations to keep out of training and validation, as in `[[red, cube], [blue, ball]]`.
    cfg.LABELS.HOLD_OUT = ()
    # The share of the held-out rows that stays, to make them rare in place of missing.
    cfg.LABELS.KEEP = 0.0
    # If no row is in the split val, this share of the training images is drawn for it.
    cfg.LABELS.VAL_SHARE = 0.1
    # The same for the split test.
    cfg.LABELS.TEST_SHARE = 0.2
    # The most questions generated about one image of the datasets `labels_scenes_*`.
    cfg.LABELS.QUESTIONS_PER_SCENE = 40


@hookimpl
def register_components(registries: Registries) -> None:
    for name in SPLITS:
        registries.datasets.register(name, "vsa_files.dataset:load_split")
    registries.label_readers.register("files", "vsa_files.tables.reader:read_label_table")
    for kind, split in product(("labels", "labels_scenes"), ("train", "val", "test")):
        registries.datasets.register(f"{kind}_{split}", "vsa_files.tables.datasets:load_split")


@hookimpl
def register_commands(commands: Any) -> None:
    add_command(commands)
