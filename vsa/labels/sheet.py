"""Labels in a table: the user's own, or that of a well-known dataset or tool."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vsa.config import CfgNode
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_text
from vsa.labels.facts import check_turns, inspect_images, is_file
from vsa.labels.images import ImageFolder, NameIndex, files_under
from vsa.labels.layout import split_named, split_of_file
from vsa.labels.records import Record, read_records
from vsa.labels.rows import Rows, columns_of, name_from
from vsa.sheets import Sheet, read_table, spelling

logger = logging.getLogger(__name__)

IMAGE_COLUMNS = (
    *("image", "img_filename", "filename", "file_name", "image_id", "path", "file", "image_path"),
    *("filepath", "file_path", "filepaths", "img_path", "image_name", "img_name", "imageid", "img"),
)
ID_COLUMNS = ("id", "id_code", "name")  # these name images only if such images are there
CORNERS = (("x0", "y0", "x1", "y1"), ("xmin", "ymin", "xmax", "ymax"))
BOX_COLUMNS = (
    *CORNERS,
    *(("x_min", "y_min", "x_max", "y_max"), ("x1", "y1", "x2", "y2")),
    ("left", "top", "right", "bottom"),
    *(("x", "y", "w", "h"), ("x", "y", "width", "height"), ("left", "top", "width", "height")),
    *(("bbox_x", "bbox_y", "bbox_width", "bbox_height"), ("xmin", "ymin", "width", "height")),
    ("x_center", "y_center", "width", "height"),
)
CELEBA_LABELS, CELEBA_SPLITS = "list_attr_celeba", "list_eval_partition"
CELEBA_IMAGES = ("img_align_celeba/img_align_celeba", "img_align_celeba", "../Img/img_align_celeba")
SOUGHT_FILES = 50


def read_sheet(path: Path, images: Path | None, keys: CfgNode) -> Rows:
    names = (spelling(keys.IMAGE_COLUMN),) if keys.IMAGE_COLUMN else (*IMAGE_COLUMNS, *ID_COLUMNS)
    sheet = _read(path, names)
    columns, column = dict(sheet.columns), next(name for name in names if name in sheet.columns)
    if "" in (cells := columns.pop(column)):
        line = sheet.lines[cells.index("")]
        raise UserError(f"{path}, line {line} names no image. Fill it in, or delete the row.")
    if "partition" in columns:
        columns.setdefault("split", columns.pop("partition"))
    if "split" not in columns and (listed := _celeba_splits(path, keys)):
        columns["split"] = [listed.get(name, "") for name in cells]
    if images is None:
        homes = (path.parent / home for home in CELEBA_IMAGES if "image_id" in sheet.columns)
        images = next((home for home in homes if home.is_dir()), path.parent)
    rows = Rows(ImageFolder(images), cells, columns, lines=sheet.lines, headings=sheet.headings)
    if not _find_images(path, rows, keys) and column in ID_COLUMNS and not keys.IMAGE_COLUMN:
        raise _no_image_column(path, names)
    if sides := box_columns(columns, CORNERS if keys.VERSION == 1 else BOX_COLUMNS):
        _add_boxes(path, rows, sides, keys)
    return rows


def box_columns(
    columns: Mapping[str, Any], known: Sequence[tuple[str, ...]] = BOX_COLUMNS
) -> tuple[str, ...]:
    return next((each for each in known if columns.keys() >= set(each)), ())


def read_boxes(path: Path, sides: Sequence[str], columns: Mapping[str, list[str]]) -> np.ndarray:
    """(rows, 4) corners, in pixels or in shares, from the columns `sides`. An empty cell is 0."""
    try:
        cells = [[cell.replace(",", ".") or "0" for cell in columns[name]] for name in sides]
        boxes = np.array(cells, float).T
    except ValueError as error:
        raise UserError(f"{path}: each side of a box must be a number: {error}.") from error
    if sides[2].endswith(("w", "width")):
        if sides[0] in ("x", "bbox_x") and are_shares(boxes):
            raise UserError(
                f"{path} gives boxes as shares of the image, where {sides[0]} may be the centre or "
                "the left edge. Name the columns x_center, y_center, width and height, or left, "
                "top, width and height."
            )
        boxes[:, :2] -= boxes[:, 2:] / 2 * (sides[0] == "x_center")
        boxes[:, 2:] += boxes[:, :2]
    return boxes


def are_shares(boxes: np.ndarray) -> bool:
    """No set of boxes in pixels stays within the first pixel and a half."""
    return bool(boxes.size and np.nanmax(boxes) < 1.5)


def fold_one_hot(rows: Rows, wanted: Sequence[str]) -> None:
    """Turns columns of 0 and 1, of which each row has one, into its class."""
    if rows.classes or (wanted and rows.columns.keys() >= set(wanted)):
        return
    marks = {
        name: np.isin(cells, ("1", "1.0"))
        for name, cells in rows.columns.items()
        if set(cells) <= {"0", "1", "0.0", "1.0", ""} and name == name.lower()
    }
    if len(marks) < 2 or not marks.keys().isdisjoint(wanted):
        return
    others = rows.columns.keys() - {*marks, "split"}
    ones = np.sum([*marks.values()], 0)[np.any([np.array(rows.columns[n]) != "" for n in marks], 0)]
    # Two flags that are each other's opposite may be two attributes, if the table has more.
    if len(ones) and ones.max() == 1 and ones.mean() > 0.9 and (len(marks) > 2 or not others):
        names = ["" if name == "unlabeled" else rows.headings.get(name, name) for name in marks]
        which = np.argmax([*marks.values(), np.ones(len(rows.images))], 0)
        rows.classes = np.array([*names, ""], object)[which].tolist()
        rows.columns = {name: cells for name, cells in rows.columns.items() if name not in marks}
        logger.info("The columns %s are one-hot, and so are one class.", ", ".join(marks))


def _add_boxes(path: Path, rows: Rows, sides: Sequence[str], keys: CfgNode) -> None:
    rows.boxes = read_boxes(path, sides, rows.columns)
    sizes = ("width", "height", "image_width", "image_height") * (keys.VERSION > 1)
    rows.columns = {name: c for name, c in rows.columns.items() if name not in (*sides, *sizes)}
    facts = inspect_images([*map(rows.folder.locate, rows.images)])
    check_turns(path, rows.images, facts)
    if not are_shares(rows.boxes):
        rows.boxes /= np.reshape([each.size * 2 for each in facts], (-1, 4))


def _find_images(path: Path, rows: Rows, keys: CfgNode) -> bool:
    """Whether the images are there. If none is at its name, it may lack a folder or a suffix."""
    sought = rows.images[:: len(rows.images) // SOUGHT_FILES + 1]
    if any(is_file(rows.folder.locate(name)) for name in sought):
        return True
    root = rows.folder.path
    index = NameIndex([name_from(root, file) for file in files_under(root, IMAGE_SUFFIXES)])
    if not any(index.fitting(name, wholly=True) for name in sought):
        return False
    for row, name in enumerate(rows.images):
        fitting = index.fitting(name, wholly=True)
        if len(fitting) > 1:  # as train/1.jpg and test/1.jpg, or cat/1.jpg and dog/1.jpg
            hints = {spelling(cells[row]) for cells in rows.columns.values()}
            hints |= {split_named(hint, keys) for hint in hints} | {split_of_file(path, keys)}
            folders = ({split_named(p, keys) or spelling(p) for p in f.split("/")} for f in fitting)
            scores = [len(hints & each) for each in folders]
            fitting = [f for f, score in zip(fitting, scores, strict=True) if score == max(scores)]
        if len(fitting) > 1:
            raise UserError(
                f"{path}, line {rows.lines[row]}: {name} fits both {fitting[0]} and {fitting[1]}. "
                "Give the images' folder as LABELS.IMAGE_ROOT, or write their paths."
            )
        rows.images[row] = fitting[0] if fitting else name
    logger.info("%s: taking %s for %s, and so on.", path, rows.images[0], sought[0])
    return True


def _read(path: Path, image_columns: tuple[str, ...]) -> Sheet:
    if path.name == f"{CELEBA_LABELS}.txt":  # a count, the attributes, and then rows with a name
        lines = [line.split() for line in read_text(path).strip().splitlines()]
        header, rows = lines[1] if len(lines) > 1 else [], lines[2:]
        names = ["image_id", *map(spelling, header)]
        if not rows or any(len(row) != len(names) for row in rows):
            raise UserError(f"{path} needs an image and {len(header)} values in each row.")
        columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
        return Sheet(columns, [*range(3, len(rows) + 3)])
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        try:
            return read_table(path, [image_columns])
        except UserError as error:
            raise (
                _no_image_column(path, image_columns) if "header line" in str(error) else error
            ) from None
    records = [each for record in read_records(path, ()) for each in _objects_in(record)]
    fields = [record.fields for record in records]
    if nested := {k for each in fields for k, v in each.items() if isinstance(v, list | dict)}:
        logger.warning("%s: the nested fields %s are not read.", path, ", ".join(sorted(nested)))
    columns = {name: cells for name, cells in columns_of(fields).items() if name not in nested}
    if columns.keys().isdisjoint(image_columns):
        raise _no_image_column(path, image_columns)
    return Sheet(columns, [record.number for record in records])


def _no_image_column(path: Path, names: Sequence[str]) -> UserError:
    return UserError(
        f"{path} needs a header line or field with the column {names[0]}. If the images' column "
        "has another name, give it as LABELS.IMAGE_COLUMN."
    )


def _objects_in(record: Record) -> list[Record]:
    """A record for each of the `objects` of a Hugging Face ImageFolder, which have COCO's boxes."""
    objects = (fields := dict(record.fields)).get("objects")
    if not isinstance(objects, dict | list):
        return [record]
    del fields["objects"]
    try:
        if isinstance(objects, dict):
            lists = zip(*objects.values(), strict=True)
            objects = [dict(zip(objects, each, strict=True)) for each in lists]
        found = []
        for each in objects:
            labels = {spelling(k): v for k, v in each.items() if k not in ("bbox", "id", "area")}
            box = dict(zip(("x", "y", "w", "h"), each["bbox"], strict=True))
            found.append(record._replace(fields=fields | labels | box))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{record.place}: `objects` needs lists of one length, with a `bbox` of x, y, width "
            "and height for each."
        ) from error
    return found


def _celeba_splits(path: Path, keys: CfgNode) -> dict[str, str]:
    if (table := path.with_name(f"{CELEBA_SPLITS}.csv")).is_file():
        listed = read_table(table, ["image_id", "partition"]).columns
        return dict(zip(listed["image_id"], listed["partition"], strict=True))
    for home in (path.parent, path.parent.parent / "Eval") if keys.VERSION > 1 else ():
        if (text := home / f"{CELEBA_SPLITS}.txt").is_file():
            return read_pairs(text)
    return {}


def read_pairs(path: Path) -> dict[str, str]:
    """The first two words of each line."""
    lines = map(str.split, read_text(path).splitlines())
    return {words[0]: words[1] for words in lines if len(words) > 1}
