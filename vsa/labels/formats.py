"""Tells what kind of labels `LABELS.FILE` is, and reads them."""

from pathlib import Path

from vsa.config import CfgNode, require
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import local_path, read_json
from vsa.labels.box_files import YOLO_NAMES
from vsa.labels.boxes import read_coco, read_voc, read_yolo
from vsa.labels.images import ImageFolder, files_under
from vsa.labels.rows import Rows
from vsa.labels.sheet import read_sheet

TABLES = ("metadata.csv", "metadata.jsonl", "labels.csv")
YOLO_FILES = ("data.yaml", "dataset.yaml", *YOLO_NAMES)


def read_rows(keys: CfgNode) -> Rows:
    """`keys` is the node `LABELS`."""
    require(bool(keys.FILE), "LABELS.FILE", "a table of labels, or a folder of labelled images")
    path, images = (_existing(keys, key) for key in ("FILE", "IMAGE_ROOT"))
    assert path is not None
    if path.is_dir():
        return _read_folder(path, images, keys.IMAGE_COLUMN)
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml") or path.name in YOLO_NAMES:
        return read_yolo(path)
    if suffix == ".json" and _is_coco(path):
        return read_coco(path, images)
    if suffix == ".xml":
        raise UserError(f"{path} describes one image. Give the folder of all of them instead.")
    return read_sheet(path, images, keys.IMAGE_COLUMN)


def _read_folder(root: Path, images: Path | None, image_column: str) -> Rows:
    found = files_under(root, (*IMAGE_SUFFIXES, *TABLES, *YOLO_FILES, ".json", ".xml"))
    pictures = [path for path in found if path.suffix.lower() in IMAGE_SUFFIXES]
    others = [path for path in found if path.suffix.lower() not in IMAGE_SUFFIXES]
    if tables := [path for path in others if path.name in TABLES]:
        return Rows.joined(root, [read_sheet(path, images, image_column) for path in tables])
    if names := [path for path in others if path.name in YOLO_FILES and path.parent == root]:
        return read_yolo(names[0])
    if names := [path for path in others if path.name in YOLO_NAMES]:  # as labelImg leaves them
        return Rows.joined(root, [*map(read_yolo, names)])
    if cocos := [path for path in others if path.suffix == ".json" and _is_coco(path)]:
        return Rows.joined(root, [read_coco(path, images) for path in cocos])
    if vocs := [path for path in others if path.suffix == ".xml"]:
        return read_voc(root, vocs, files_under(images, IMAGE_SUFFIXES) if images else pictures)
    return Rows(ImageFolder(root), [path.relative_to(root).as_posix() for path in pictures])


def _is_coco(path: Path) -> bool:
    return isinstance(content := read_json(path), dict) and "annotations" in content


def _existing(keys: CfgNode, key: str) -> Path | None:
    path = local_path(keys[key]).absolute() if keys[key] else None
    if path is not None and not path.exists():
        raise UserError(f"LABELS.{key}: {path} does not exist.")
    return path
