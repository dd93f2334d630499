"""Boxes in any format as a `CocoFile`, for datasets whose labels are questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vsa.config import CfgNode, read_yaml
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_json
from vsa.labels.coco import CocoFile
from vsa.labels.images import ImageFolder, files_under
from vsa.labels.rows import IGNORED, Mark, name_from
from vsa.labels.tools import cvat_marks, is_cvat
from vsa.labels.voc import voc_marks
from vsa.labels.yolo import YOLO_NAMES, YOLO_SETTINGS, yolo_objects


def read_box_file(path: Path, folder: ImageFolder, keys: CfgNode) -> CocoFile:
    """A COCO or CVAT file, or one file or a folder of YOLO's or VOC's, named after their images."""
    if not path.is_dir() and path.suffix.lower() not in (".xml", ".txt"):
        return CocoFile(path, folder, read_json(path), keys.VERSION)
    names = [name_from(folder.path, file) for file in files_under(folder.path, IMAGE_SUFFIXES)]
    if path.is_file() and is_cvat(path):
        marks = cvat_marks(path, folder)
    else:
        marks = _of_each_image(path, folder, names, keys)
    # These formats may leave out an image that has no objects.
    images: dict[str, Any] = {name: {"id": name, "file_name": name} for name in names}
    annotations = []
    for image, _, box, labels, (width, height) in marks:
        if box is not None:
            images[image] |= {"width": width, "height": height}
            bbox = [box[0], box[1], box[2] - box[0], box[3] - box[1]]
            attributes = {name: value for name, value in labels.items() if name == name.lower()}
            crowd = {"iscrowd": int(IGNORED in labels)}
            annotations.append({"image_id": image, "bbox": bbox, "attributes": attributes} | crowd)
    if not annotations:
        raise UserError(f"{path} has no YOLO, VOC or CVAT boxes for an image in {folder.path}.")
    content = {"images": [*images.values()], "annotations": annotations}
    return CocoFile(path, folder, content, keys.VERSION)


def _of_each_image(
    path: Path, folder: ImageFolder, names: Sequence[str], keys: CfgNode
) -> list[Mark]:
    root = path if path.is_dir() else path.parent
    files = files_under(path, (".xml", ".txt")) if path.is_dir() else [path]
    by_stem = {f.relative_to(root).with_suffix(""): f for f in files if f.name not in YOLO_NAMES}
    found = {
        n: by_stem.get(Path(n).with_suffix("")) or by_stem.get(Path(Path(n).stem)) for n in names
    }
    voc, yolo = (
        {name: file for name, file in found.items() if file and file.suffix.lower() == suffix}
        for suffix in (".xml", ".txt")
    )
    marks = [
        mark._replace(image=name)
        for name, each in zip(voc, voc_marks([*voc.values()], keys), strict=True)
        for mark in each
    ]
    beside = (home / name for home in (root, *root.parents[:2]) for name in YOLO_SETTINGS)
    settings = next((read_yaml(file) for file in beside if yolo and file.is_file()), None)
    objects = yolo_objects([*yolo.values()], settings)
    for name, facts, each in zip(yolo, folder.inspect([*yolo]), objects, strict=True):
        marks += [Mark(name, k, np.multiply(box, facts.size * 2).tolist()) for k, box in each]
    return marks
