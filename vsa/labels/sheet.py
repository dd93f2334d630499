"""Labels in a table: the user's own, Waterbirds', SubpopBench's, CelebA's or an ImageFolder's."""

from pathlib import Path

import numpy as np

from vsa.errors import UserError
from vsa.labels.facts import check_turns, inspect_images
from vsa.labels.images import ImageFolder
from vsa.labels.records import read_records
from vsa.labels.rows import Rows
from vsa.sheets import Sheet, read_table, spelling

IMAGE_COLUMNS = ("image", "img_filename", "filename", "file_name", "image_id", "path", "file")
BOX_COLUMNS = (("x0", "y0", "x1", "y1"), ("xmin", "ymin", "xmax", "ymax"))
CELEBA_SPLITS = "list_eval_partition.csv"
CELEBA_IMAGES = ("img_align_celeba/img_align_celeba", "img_align_celeba")


def read_sheet(path: Path, images: Path | None, image_column: str) -> Rows:
    candidates = (spelling(image_column),) if image_column else IMAGE_COLUMNS
    sheet = _read(path, candidates)
    columns = dict(sheet.columns)
    names = columns.pop(next(name for name in candidates if name in columns))
    if "" in names:
        line = sheet.lines[names.index("")]
        raise UserError(f"{path}, line {line} names no image. Fill it in, or delete the row.")
    if "partition" in columns:
        columns.setdefault("split", columns.pop("partition"))
    if "split" not in columns and (beside := path.with_name(CELEBA_SPLITS)).is_file():
        listed = read_table(beside, ["image_id", "partition"]).columns
        splits = dict(zip(listed["image_id"], listed["partition"], strict=True))
        columns["split"] = [splits.get(name, "") for name in names]
    if images is None:
        homes = (path.parent / home for home in CELEBA_IMAGES if "image_id" in sheet.columns)
        images = next((home for home in homes if home.is_dir()), path.parent)
    rows = Rows(ImageFolder(images), names, columns, lines=sheet.lines)
    if corners := next((each for each in BOX_COLUMNS if columns.keys() >= set(each)), None):
        rows.boxes = _boxes(path, rows, [columns.pop(name) for name in corners])
    return rows


def _boxes(path: Path, rows: Rows, corners: list[list[str]]) -> np.ndarray:
    """(rows, 4) as shares of the images, from columns in pixels."""
    try:
        pixels = np.array([[cell.replace(",", ".") for cell in each] for each in corners], float).T
    except ValueError as error:
        raise UserError(
            f"{path}: each corner of a box must be a number of pixels: {error}."
        ) from error
    facts = inspect_images([*map(rows.folder.locate, rows.images)])
    check_turns(path, rows.images, facts)
    return pixels / np.reshape([each.size * 2 for each in facts], (-1, 4))


def _read(path: Path, image_columns: tuple[str, ...]) -> Sheet:
    advice = "If the images' column has another name, give it as LABELS.IMAGE_COLUMN."
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        try:
            return read_table(path, [image_columns])
        except UserError as error:
            raise UserError(f"{error} {advice}" if "header line" in str(error) else error) from None
    records = read_records(path, ())
    names = dict.fromkeys(name for record in records for name in record.fields)
    if names.keys().isdisjoint(image_columns):
        raise UserError(f"{path} needs the field {image_columns[0]}. {advice}")
    cells = {name: [record.fields.get(name) for record in records] for name in names}
    columns = {name: ["" if c is None else str(c) for c in cells[name]] for name in names}
    return Sheet(columns, [record.number for record in records])
