"""Pascal VOC's labels: an XML file for each image."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.files import read_text
from vsa.labels.images import ImageFolder
from vsa.labels.layout import listed_splits, split_named
from vsa.labels.rows import IGNORED, Mark, Rows, name_from
from vsa.sheets import spelling

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(root: Path, files: Sequence[Path], images: Sequence[Path], keys: CfgNode) -> Rows:
    """An XML file describes the image of its own name, or else the one that it names."""
    by_stem: dict[str, list[Path]] = {}
    for image in images:
        by_stem.setdefault(image.stem, []).append(image)
    marks = []
    for path, found in zip(files, voc_marks(files, keys), strict=True):
        if found and not (fitting := by_stem.get(path.stem) or by_stem.get(found[0].image)):
            raise UserError(
                f"{path} has no image under {root}. Give its folder as LABELS.IMAGE_ROOT."
            )
        if found and fitting:
            image = max(fitting, key=lambda each: len(set(each.parents) & set(path.parents)))
            marks += [mark._replace(image=name_from(root, image)) for mark in found]
    rows = Rows.of_marks(root, ImageFolder(root), marks)
    homes = {root, *(path.parent.parent for path in files if keys.VERSION > 1)}
    lists = (path for home in sorted(homes) for path in home.glob("ImageSets/Main/*.txt"))
    # Lists such as cat_train.txt repeat train.txt.
    named = [(split_named(path.stem, keys), path) for path in lists if "_" not in path.stem]
    if splits := listed_splits(named, [*dict.fromkeys(rows.images)]):
        rows.columns["split"] = [splits.get(image, "") for image in rows.images]
    return rows


def voc_marks(files: Sequence[Path], keys: CfgNode) -> list[list[Mark]]:
    """For each file, its objects. Their `image` is the stem of the one that the file names.

    VOC counts pixels from 1 and includes both corners. A set with a corner at 0 does neither.
    """
    found = [_marks(path, keys) for path in files]
    corners = [side for marks in found for mark in marks for side in mark.box or ()]
    is_from_one = keys.VERSION > 1 and all(side >= 1 and side.is_integer() for side in corners)
    shift = np.array([1, 1, 0, 0]) * is_from_one
    return [[m._replace(box=(m.box - shift).tolist()) for m in marks] for marks in found]


def _marks(path: Path, keys: CfgNode) -> list[Mark]:
    try:
        tree = ElementTree.fromstring(read_text(path))
        size = [float(tree.findtext(f"size/{side}") or 0) for side in ("width", "height")]
        image, marks = Path(tree.findtext("filename", "")).stem, []
        for each in tree.findall("object"):
            box = [float(each.findtext(f"bndbox/{corner}", "")) for corner in CORNERS]
            attributes = each.findall("attributes/attribute") if keys.VERSION > 1 else ()
            labels = {spelling(a.findtext("name")): a.findtext("value") for a in attributes}
            if keys.VERSION > 1 and each.findtext("difficult", "").strip() == "1":
                labels[IGNORED] = "difficult"
            marks.append(Mark(image, each.findtext("name", ""), box, labels, size))
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{path} is not a VOC file with a `bndbox` in each object.") from error
    return marks
